package guess

import (
	"slices"

	"optimize/internal/graph"
)

// none stands for an index that does not apply.
const none = -1

// A formula is the residual and its derivatives as a list of steps, arguments first.
// Unlike a compiled program it shows its inner values, and runs on any rows.
type formula struct {
	steps                     []step
	stepOf                    map[*graph.Node]int
	residual, response, model int
	parameters, slopes        []int // by parameter: its step, and that of the residual's derivative
}

// A step is an operation, or a leaf: a parameter, or a part that has none in it.
type step struct {
	node      *graph.Node
	args      []int
	parameter int     // or none
	column    int     // of a leaf that differs from row to row; or none
	constant  float64 // of any other leaf that is no parameter
}

func (s *step) isLeaf() bool { return len(s.args) == 0 }

func compile(fit Fit, parameters []*graph.Node) *formula {
	g := fit.Env.Graph
	slopes := slices.Repeat([]*graph.Node{g.Const(0)}, len(parameters))
	for _, p := range g.Gradient(fit.Residual, g.Const(1)) {
		slopes[slices.Index(parameters, p.Of)] = p.Value
	}
	isOperation := func(n *graph.Node) bool { return n.Varies() && !n.IsLeaf() }
	nodes := g.Walk(isOperation, append([]*graph.Node{fit.Model, fit.Response, fit.Residual}, slopes...)...)

	f := &formula{steps: make([]step, len(nodes)), stepOf: make(map[*graph.Node]int, len(nodes))}
	columns, args := 0, make([]int, 0, 2*len(nodes))
	for i, n := range nodes {
		s := step{node: n, parameter: slices.Index(parameters, n), column: none}
		if isOperation(n) {
			for _, a := range n.Args {
				args = append(args, f.stepOf[a])
			}
			s.args = args[len(args)-len(n.Args):]
		} else if n.Loops != 0 {
			s.column = columns
			columns++
		}
		f.steps[i], f.stepOf[n] = s, i
	}
	f.residual, f.response, f.model = f.stepOf[fit.Residual], f.stepOf[fit.Response], f.stepOf[fit.Model]
	for j, n := range parameters {
		f.parameters, f.slopes = append(f.parameters, f.stepOf[n]), append(f.slopes, f.stepOf[slopes[j]])
	}
	return f
}

// needs returns, in order, the steps that go into some others.
func (f *formula) needs(outputs ...int) []int {
	needed := make([]bool, len(f.steps))
	for _, i := range outputs {
		needed[i] = true
	}
	order := make([]int, 0, len(f.steps))
	for i := len(f.steps) - 1; i >= 0; i-- {
		if needed[i] {
			order = append(order, i)
			for _, a := range f.steps[i].args {
				needed[a] = true
			}
		}
	}
	slices.Reverse(order)
	return order
}

// apply computes an operation on single numbers, given a way to get its arguments.
func (s *step) apply(arg func(i int) float64) float64 {
	a := arg(s.args[0])
	switch {
	case len(s.args) == 1:
		return s.node.Op.Function().Unary(a)
	case s.node.Op != graph.Select:
		return s.node.Op.Function().Binary(a, arg(s.args[1]))
	case a != 0:
		return arg(s.args[1])
	}
	return arg(s.args[2])
}

func isSum(op graph.Op) bool { return op == graph.Add || op == graph.Sub }

func isWave(op graph.Op) bool { return op == graph.Sin || op == graph.Cos || op == graph.Tan }

func isScaling(op graph.Op) bool {
	return op == graph.Mul || op == graph.Div || op == graph.Neg || op == graph.Square
}

func isEdge(op graph.Op) bool {
	switch op {
	case graph.Less, graph.LessEq, graph.Min, graph.Max, graph.Abs, graph.Sign, graph.Floor, graph.Ceil, graph.Mod:
		return true
	}
	return false
}
