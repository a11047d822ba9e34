package guess

import (
	"cmp"
	"math/bits"
	"slices"

	"optimize/internal/graph"
)

// A set has a bit for each nonlinear parameter. The last bit serves all that are left.
type set uint64

const lastMember set = 1 << 63

func (s set) size() int { return bits.OnesCount64(uint64(s)) }

// A plan is what a search needs to know of a formula, once it is settled which parameters are free.
type plan struct {
	*formula
	linear, nonlinear []int   // the free parameters
	traits            []trait // by step
	all               set
	parts             []set // groups of parameters that are worth drawing again by themselves
	edges             set   // the parameters that say where the formula jumps or bends
	waves             []int // the steps that are periodic in a column, with a free parameter in them
	axis              int   // the column that the nonlinear part is chiefly a function of; or none
}

// A trait is what one step depends on.
type trait struct {
	reads  set
	linear bool // it has a linear parameter in it
	byRow  bool
	axis   int // the first column in it; or none
}

func newPlan(f *formula, free []bool) *plan {
	p := &plan{formula: f, traits: make([]trait, len(f.steps)), axis: none}
	p.split(free)
	for k, j := range p.nonlinear {
		p.traits[f.parameters[j]].reads = 1 << min(k, 63)
	}
	for _, j := range p.linear {
		p.traits[f.parameters[j]].linear = true
	}
	for i, s := range f.steps {
		t := &p.traits[i]
		if t.axis = none; s.parameter == none {
			t.axis = s.column
		}
		t.byRow = s.column != none && (s.parameter == none || !free[s.parameter])
		for _, a := range s.args {
			arg := p.traits[a]
			t.reads, t.linear, t.byRow = t.reads|arg.reads, t.linear || arg.linear, t.byRow || arg.byRow
			if t.axis == none {
				t.axis = arg.axis
			}
		}
		if p.axis == none && t.reads != 0 {
			p.axis = t.axis
		}
		if i <= f.residual && t.byRow && isEdge(s.node.Op) {
			p.edges |= t.reads
		}
		if i <= f.residual && t.reads != 0 && t.axis != none && isWave(s.node.Op) {
			p.waves = append(p.waves, i)
		}
	}
	p.all = p.traits[f.residual].reads
	p.findParts()
	return p
}

// split chooses the linear parameters. In a*(1 + b*x) either will do but not both,
// and the outer one is the better choice, since it takes the units of the response.
func (p *plan) split(free []bool) {
	depth := slices.Repeat([]int{len(p.steps)}, len(p.steps)) // how many bracketed sums a step is in
	depth[p.residual] = 0
	for i := p.residual; i >= 0; i-- {
		for _, a := range p.steps[i].args {
			d := depth[i]
			if isSum(p.steps[a].node.Op) && !isSum(p.steps[i].node.Op) {
				d++
			}
			depth[a] = min(depth[a], d)
		}
	}
	var order []int
	for j := range free {
		if free[j] {
			order = append(order, j)
		}
	}
	slices.SortStableFunc(order, func(j, k int) int { return cmp.Compare(depth[p.parameters[j]], depth[p.parameters[k]]) })
	degree := make([]int, len(p.steps))
	for _, j := range order {
		if degree[p.parameters[j]] = 1; p.isLinear(degree) {
			p.linear = append(p.linear, j)
		} else {
			p.nonlinear, degree[p.parameters[j]] = append(p.nonlinear, j), 0
		}
	}
	slices.Sort(p.nonlinear)
}

// isLinear reports whether the residual is linear in the steps of degree 1. It sets
// the degree of every operation: 0, 1, or 2 for anything else.
func (p *plan) isLinear(degree []int) bool {
	for i, s := range p.steps[:p.residual+1] {
		if s.isLeaf() {
			continue
		}
		a, b := degree[s.args[0]], degree[s.args[len(s.args)-1]]
		switch s.node.Op {
		case graph.Add, graph.Sub, graph.Neg:
			a = max(a, b)
		case graph.Mul:
			a += b
		case graph.Div:
			a += 2 * b
		case graph.Select:
			a = max(2*a, degree[s.args[1]], b)
		default:
			a = 2 * (a + b)
		}
		degree[i] = min(a, 2)
	}
	return degree[p.residual] < 2
}

// findParts lists the parameters that belong to just one term, such as one peak of
// several, and then those of each factor within a term, such as a wave.
func (p *plan) findParts() {
	add := func(part set) {
		if part != 0 && part != p.all && !slices.Contains(p.parts, part) {
			p.parts = append(p.parts, part)
		}
	}
	var terms []set
	for _, j := range p.linear {
		if reads := p.traits[p.slopes[j]].reads; !slices.Contains(terms, reads) {
			terms = append(terms, reads)
		}
	}
	for _, term := range terms {
		own := term
		for _, other := range terms {
			if other&term != term {
				own &^= other
			}
		}
		add(own)
	}
	for i, s := range p.steps[:p.residual] {
		op := s.node.Op
		if t := p.traits[i]; t.byRow && !t.linear && !isSum(op) && !isScaling(op) {
			add(t.reads)
		} else if op == graph.Div && p.traits[s.args[1]].byRow {
			add(p.traits[s.args[1]].reads)
		}
	}
}

// members returns the parameters in a set.
func (p *plan) members(s set) (parameters []int) {
	for _, j := range p.nonlinear {
		if p.traits[p.parameters[j]].reads&s != 0 {
			parameters = append(parameters, j)
		}
	}
	return parameters
}
