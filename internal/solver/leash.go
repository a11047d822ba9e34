package solver

import (
	"math"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// A leash adds to a smoothed problem a pull toward a point, which fades with the width.
type leash struct {
	Objective
	ConstraintFunctions
	centre    []float64
	stiffness []float64 // for each unit of width
	width     float64
	energy    float64 // about that of its first pull
}

func newLeash(problem *Problem, x []float64, width float64) *leash {
	energy := math.Abs(problem.Smoothed(width).Exact.Value(x) - problem.Exact.Value(x))
	l := &leash{centre: x, stiffness: vec.New(len(x)), energy: energy}
	for i, v := range x {
		size := max(math.Abs(v), unitOf(v, 0, 0), width)
		l.stiffness[i] = energy / width / (size * size)
	}
	return l
}

func (l *leash) around(smooth *Problem, width float64) *Problem {
	held := *smooth
	l.Objective, l.width, held.Exact = smooth.Exact, width, l
	if smooth.Constraints != nil {
		limits := *smooth.Constraints
		l.ConstraintFunctions, limits.Functions, held.Constraints = limits.Functions, l, &limits
	}
	return &held
}

// pull returns the added energy, and adds its gradient to g unless that is nil.
func (l *leash) pull(x, g []float64) (energy float64) {
	for i, v := range x {
		force := l.width * l.stiffness[i] * (v - l.centre[i])
		if energy += force * (v - l.centre[i]) / 2; g != nil {
			g[i] += force
		}
	}
	return energy
}

// isSlack reports whether the leash, if there is one, is too weak to be what holds a minimum in place.
// Where f has come down to nothing, as a hinge loss does, it is on its floor however hard the leash pulls.
func (l *leash) isSlack(minimum Point) bool {
	return l == nil || min(l.pull(minimum.X, nil), math.Abs(minimum.F)) <= negligible*(math.Abs(minimum.F)+l.energy)
}

func (l *leash) stiffen(h *linalg.Sym, weight float64) *linalg.Sym {
	if h != nil {
		vec.AddScaled(h.Val[:h.N], h.Val, l.stiffness, weight*l.width)
	}
	return h
}

func (l *leash) Value(x []float64) float64       { return l.Objective.Value(x) + l.pull(x, nil) }
func (l *leash) Gradient(x, g []float64) float64 { return l.Objective.Gradient(x, g) + l.pull(x, g) }
func (l *leash) Hessian(x []float64) *linalg.Sym { return l.stiffen(l.Objective.Hessian(x), 1) }

func (l *leash) Constraints(x, c []float64) float64 {
	return l.ConstraintFunctions.Constraints(x, c) + l.pull(x, nil)
}

func (l *leash) LagrangianHessian(x []float64, weight float64, y []float64) *linalg.Sym {
	return l.stiffen(l.ConstraintFunctions.LagrangianHessian(x, weight, y), weight)
}
