package solver

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

// The ways in which a run with constraints heads for infinity.

// grown returns the unknown that has grown most from the start, and how many times.
func (ip *interior) grown(x []float64) (unknown int, times float64) {
	growth := ip.solution[:ip.n]
	vec.Div(growth, x, ip.origin)
	unknown = largest(growth)
	return unknown, math.Abs(growth[unknown])
}

// crept returns an unknown that has grown vastly, though a hundredth of all such would
// do next to as well; or −1. Only rounding stops a run along such an asymptote.
func (ip *interior) crept(a *activeSet) int {
	unknown, times := ip.grown(a.x())
	if times < 1e6 {
		return -1
	}
	x := slices.Clone(a.x())
	for i := range x {
		if math.Abs(x[i]) > 1e4*ip.origin[i] {
			x[i] /= 100
		}
	}
	if ip.Constraints.allow(x, ip.span, 1e-8) && math.Abs(ip.Value(x)-a.f) <= 1e-8*math.Abs(a.grad[unknown]*a.w[unknown]) {
		return unknown
	}
	return -1
}

// runaway returns the verdict if an unknown has grown so many times from the start, or f has fallen far more.
func (ip *interior) runaway(times float64) *Verdict {
	switch unknown, grown := ip.grown(ip.x()); {
	case ip.f < -hugeValue, grown > times && -outwardSlope(ip.grad, ip.x()) > 1e-4*math.Abs(ip.f) && ip.f < -1e-6*math.Abs(ip.grad[unknown]*ip.w[unknown]):
		return unbounded()
	case grown > times:
		v := ip.asymptote(unknown)
		return &v
	}
	return nil
}

// endlessValley returns the verdict if the valley in which a run ended only falls toward infinity, and else nil.
func (ip *interior) endlessValley(start *Point, end *Result) *Verdict {
	unknown, times := ip.grown(end.X)
	if times > 1e6 { // further than a barrier pushes
		if v := ip.outran(start, &end.Point); v != nil {
			return v
		}
	}
	if times < 3 || ip.n > 100 || ip.Piecewise || !ip.Saturates && !ip.HasPoles {
		return nil
	}
	// An asymptote runs straight: level further out, and higher somewhere on the way back.
	margin, outer := 1e3*ip.noise(end.X), ip.floorAt(end, unknown, 2)
	if outer == nil || outer.F > end.F+margin {
		return nil
	}
	for multiple := 0.25; multiple*times > 0.25; multiple /= 4 {
		inner := ip.floorAt(end, unknown, multiple)
		if inner == nil {
			continue
		}
		bend := vec.New(ip.n)
		for i, x := range end.X {
			bend[i] = inner.X[i] - x - (multiple-1)*(outer.X[i]-x)
		}
		if ip.reach(end.X, bend) > 0.1 {
			break
		} else if inner.F > end.F+margin {
			v := ip.asymptote(unknown)
			return &v
		}
	}
	return nil
}

// floorAt returns the minimum with one unknown held at a multiple of its value, or nil if other limits then come into play.
func (ip *interior) floorAt(end *Result, unknown int, multiple float64) *Point {
	x := slices.Clone(end.X)
	if x[unknown] *= multiple; ip.Constraints.excess(unknown, x[unknown]) > 0 {
		return nil
	}
	held, limits := *ip.Problem, *ip.Constraints
	held.Constraints, limits.Lower, limits.Upper = &limits, slices.Clone(limits.Lower), slices.Clone(limits.Upper)
	limits.Lower[unknown], limits.Upper[unknown] = x[unknown], x[unknown]
	side, charge := ip.driver.quietly()
	found, _ := side.constrained(&held, x, true)
	if charge(); found.Status != Converged {
		return nil
	}
	if found.Active[unknown] = end.Active[unknown]; !slices.Equal(found.Active, end.Active) {
		return nil
	}
	return &found.Point
}
