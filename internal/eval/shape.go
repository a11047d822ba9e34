package eval

import (
	"slices"

	"optimize/internal/graph"
)

// A jobKind is one of the things that can be computed for a kernel's terms.
type jobKind uint8

const (
	valueJob jobKind = iota
	noiseJob
	gradientNoiseJob
	adjointJob // the gradient with respect to other stages only
	jacobianJob
	gradientJob
	fusedJob // value and gradient
	hessianJob
	rowsJob
	// Each of the last four has a twin that uses differences.
	jobKinds = rowsJob + 1 + differenceJobs

	differenceJobs = rowsJob - gradientJob + 1
)

// A Mode says how derivatives are found.
type Mode uint8

const (
	Exact Mode = iota
	Central
)

func (k jobKind) by(mode Mode) jobKind { return k + jobKind(mode)*differenceJobs }

// foldedNumbers bounds the memory for coefficients that are worked out once instead of on every pass.
const foldedNumbers = 1 << 26

type shapeKey struct {
	group
	weight *graph.Node
	small  bool
}

// A shape is a kernel without its data: what is compiled, and shared between cases.
type shape struct {
	shapeKey
	inputs   []*graph.Node
	slot     map[*graph.Node]int // the inverse of inputs
	programs [jobKinds]*program
	curved   []bool // by input: whether the gradient needs its value
}

func (e *Env) shapeOf(group group, indices []*graph.Node, terms int) *shape {
	key := shapeKey{group, e.Graph.Weight(indices), terms*min(e.Graph.Size(), 4096) <= foldedNumbers}
	s := e.shapes[key]
	if s == nil {
		s = &shape{shapeKey: key, inputs: e.Graph.Inputs(key.body)}
		s.slot = make(map[*graph.Node]int, len(s.inputs))
		for i, input := range s.inputs {
			s.slot[input] = i
		}
		e.shapes[key] = s
	}
	return s
}

// isVector reports whether n differs between the lanes of a block.
func (s *shape) isVector(n *graph.Node) bool { return n.Loops&s.varying != 0 }

// needsValueOf reports whether the terms are anything but linear in input i.
func (s *shape) needsValueOf(g *graph.Graph, i int) bool {
	if s.curved == nil {
		s.curved = make([]bool, len(s.inputs))
		var parts []*graph.Node
		for _, term := range g.Terms(s.body, g.Const(1)) {
			if parts = append(parts, term.Value); !term.Of.IsInput() {
				parts = append(parts, term.Of)
			}
		}
		for _, input := range g.Inputs(parts...) {
			s.curved[s.slot[input]] = true
		}
	}
	return s.curved[i]
}

// An output is a formula whose lanes are added to an array.
type output struct {
	node  *graph.Node
	space space
	of    [2]*graph.Node // the inputs that say where; nil for the term's own entry
	form  form
}

// A form is how a program hands over an output.
type form uint8

const (
	total form = iota // the sum over the lanes
	each              // a number for each lane, in the caller's buffer
)

// outputs returns the formulas that a job computes.
func (s *shape) outputs(g *graph.Graph, kind jobKind) (outputs []output, outers []graph.Outer) {
	gradient, hessian := g.Gradient, g.Hessian
	if kind > rowsJob {
		kind, gradient, hessian = kind-differenceJobs, g.DifferenceGradient, g.DifferenceHessian
	}
	add := func(n *graph.Node, to space, of ...*graph.Node) {
		out := output{node: n, space: to}
		copy(out.of[:], of)
		if slices.ContainsFunc(of, s.isVector) || (len(of) == 0 || to == jacobianSpace) && s.isVector(s.weight) {
			out.form = each
		}
		outputs = append(outputs, out)
	}
	// addPartials sends derivatives by unknowns to one array and those by stages to the next.
	addPartials := func(partials []graph.Partial, to space, unknownsToo bool) {
		for _, p := range partials {
			if p.Of.Op != graph.Unknown {
				add(p.Value, to+1, p.Of)
			} else if unknownsToo {
				add(p.Value, to, p.Of)
			}
		}
	}
	switch kind {
	case valueJob:
		add(s.body, entrySpace)
	case noiseJob:
		add(s.body, entrySpace)
		add(g.Add(g.Noise(s.body), g.Apply(graph.Abs, s.body)), entryErrorSpace)
	case gradientNoiseJob:
		addPartials(gradient(s.body, s.weight), gradientSpace, false)
		addPartials(g.GradientNoise(s.body, s.weight), gradientErrorSpace, true)
	case adjointJob, gradientJob, fusedJob:
		if kind == fusedJob {
			add(s.body, entrySpace)
		}
		addPartials(gradient(s.body, s.weight), gradientSpace, kind != adjointJob)
	case jacobianJob:
		for _, p := range gradient(s.body, g.Const(1)) {
			add(p.Value, jacobianSpace, p.Of)
		}
	case hessianJob:
		var entries []graph.Entry
		entries, outers = hessian(s.body, s.weight)
		for _, e := range entries {
			add(e.Value, hessianSpace, e.Row, e.Col)
		}
	case rowsJob:
		outputs = append(outputs, output{node: s.body, form: each})
		for _, p := range gradient(s.body, g.Const(1)) {
			outputs = append(outputs, output{node: p.Value, of: [2]*graph.Node{p.Of}, form: each})
		}
	}
	return outputs, outers
}
