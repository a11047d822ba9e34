package solver

import (
	"context"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// A Kind is what sort of point f has somewhere.
type Kind string

const (
	Minimum       Kind = "minimum"
	Maximum       Kind = "maximum"
	SaddlePoint   Kind = "saddle" // stationary, but neither; an inflection is one
	FlatPoint     Kind = "flat"
	NotStationary Kind = "not stationary"
)

// Classify says what kind of point x is, by the test that decides verdicts.
func Classify(ctx context.Context, problem *Problem, x []float64) Kind {
	up, stationary := look(ctx, problem, x)
	if up.Status == Converged || up.kind == onTheWay && problem.Smoothed != nil && staysPut(ctx, problem, x) {
		return Minimum
	}
	mirrored := *problem
	mirrored.Exact = negated{problem.Exact}
	switch down, _ := look(ctx, &mirrored, x); {
	case down.Status == Converged:
		return Maximum
	case up.kind != onTheWay && up.Status != Saddle && down.Status != Saddle:
		return FlatPoint
	case stationary:
		return SaddlePoint
	}
	return NotStationary
}

// staysPut reports whether solving from x ends at x, as it does from a minimum at a kink.
func staysPut(ctx context.Context, problem *Problem, x []float64) bool {
	r := NewDriver(ctx, Options{MaxIter: 1000}).descend(problem, WithNewton, x)
	return r.Status == Converged && make(span, len(x)).within(x, r.X, 10*negligible)
}

func look(ctx context.Context, problem *Problem, x []float64) (found finding, stationary bool) {
	j := judge{Evaluator: newEvaluator(NewDriver(ctx, Options{}), problem, x), bold: true}
	j.objective = problem.Exact
	for i := range j.span { // a lone point has no history to tell zero by
		j.span[i] = max(j.span[i], 1)
	}
	p := Point{X: x, Grad: vec.New(len(x))}
	j.Eval(&p)
	if found = j.examine(&p, true, false); found.kind != onTheWay || !p.finite() {
		return found, p.finite()
	}
	d := vec.New(len(x))
	return found, j.solveAsIs(d, &p) == nil && j.reach(x, d) <= 10*negligible
}

type negated struct{ Objective }

func (n negated) Value(x []float64) float64 { return -n.Objective.Value(x) }

func (n negated) Gradient(x, g []float64) float64 {
	f := n.Objective.Gradient(x, g)
	vec.Neg(g, g)
	return -f
}

func (n negated) Hessian(x []float64) *linalg.Sym {
	h := n.Objective.Hessian(x)
	if h != nil {
		vec.Neg(h.Val, h.Val)
		vec.Neg(h.C, h.C)
	}
	return h
}
