package solver

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

// The barrier only ever gets near a limit. Once it shows which limits are active,
// Newton's method on those alone, as equations, lands on them exactly; and its
// step, inertia and multipliers are the verdict's test, as they are without constraints.

// A side says which of its limits an unknown or a constraint is on.
type side int8

const (
	onLower side = -1
	free    side = 0
	onUpper side = 1
)

// An activeSet is a point on a guess at the active limits.
type activeSet struct {
	*site
	units *units
	sides []side
	fixed []bool // an equation: active with a multiplier of either sign
	held  []bool
	open  []bool // by unknown: f is not finite on its bound; nil if there are none

	slope    []float64 // of the Lagrangian, then each active constraint's distance from its limit
	pressure []float64 // the sum of the sizes of the terms in that slope
	diagonal []float64
	d        []float64
	rounding []float64 // of each constraint at the final point
	fresh    bool      // the guess has changed since the multipliers were found

	regular      bool // second-order conditions certify it
	noMultiplier bool // they grow without limit
}

// guessActive takes a limit to be active if its multiplier outweighs its gap.
func (ip *interior) guessActive() *activeSet {
	ip.objective = ip.Exact // what follows is the verdict's test
	size := ip.n + ip.m
	store := slab(vec.New(2*size + 2*ip.n))
	a := &activeSet{
		site: newSite(ip.Evaluator, ip.x()), units: ip.units, sides: make([]side, size), fixed: ip.fixed, held: make([]bool, size),
		slope: store.take(size), d: store.take(size), pressure: store.take(ip.n), diagonal: store.take(ip.n),
	}
	copy(a.y, ip.y)
	for k, w := range ip.w {
		unit := min(ip.units.w[k], ip.Constraints.Upper[k]-ip.Constraints.Lower[k])
		lower, upper := (w-ip.Constraints.Lower[k])/unit, (ip.Constraints.Upper[k]-w)/unit
		switch {
		case ip.fixed[k] || lower <= upper && lower < ip.zLower[k]*unit/ip.units.f:
			a.sides[k] = onLower
		case upper < ip.zUpper[k]*unit/ip.units.f:
			a.sides[k] = onUpper
		}
	}
	return a
}

func (a *activeSet) limit(k int) float64 {
	if a.sides[k] == onLower {
		return a.Constraints.Lower[k]
	}
	return a.Constraints.Upper[k]
}

// settle runs Newton's method, mending the guess as it goes, and reports whether
// it ends at a feasible point where no active limit holds f back the wrong way.
func (a *activeSet) settle() bool {
	last, changes, slow, failures := math.Inf(1), 0, 0, 0
	inside := slices.Clone(a.x())
	for iteration := 0; iteration < 200 && !a.driver.cancelled(); iteration++ {
		if !a.linearize() && !(a.openBounds(inside) && a.linearize()) {
			return false
		}
		if a.revise(iteration > 0) {
			if changes++; changes > 12 {
				return false
			}
			last = math.Inf(1)
			continue
		}
		definite, ok := a.factor()
		if !ok || !a.newtonStep() {
			return false
		}
		reach := a.reach(a.x(), a.d[:a.n])
		if reach > 0.9*last && (a.open == nil || reach > 1e-4) {
			slow++
		}
		if a.stepIsNegligible() || slow > 0 && a.inNoise() || slow > 3 && reach < 1e-7 {
			if a.finish(definite) {
				return true
			} else if failures++; failures > 8 {
				return false
			}
			continue
		}
		if slow > 3 && reach > 0.999*last || slow > 30 || a.overshoots() {
			return false
		}
		last = reach
		a.advance()
	}
	return false
}

// openBounds frees the unknowns whose bounds are the edge of f's domain, as 0 is for
// x·log x, and puts them back inside. It reports whether there were any.
func (a *activeSet) openBounds(inside []float64) (found bool) {
	if a.open == nil {
		a.open = make([]bool, a.n)
	}
	x := slices.Clone(inside)
	for i, s := range a.sides[:a.n] {
		if s != free && !a.fixed[i] {
			if x[i] = a.limit(i); a.n > 200 || !isFinite(a.Value(x)) {
				a.sides[i], a.open[i], a.w[i], found = free, true, inside[i], true
			}
			x[i] = inside[i]
		}
	}
	return found
}

func (a *activeSet) gap(i int) float64 {
	return min(a.w[i]-a.Constraints.Lower[i], a.Constraints.Upper[i]-a.w[i])
}

// overshoots reports whether the step is too long to have come from near a solution.
func (a *activeSet) overshoots() bool {
	for i, d := range a.d[:a.n] {
		d = min(max(d, a.Constraints.Lower[i]-a.w[i]), a.Constraints.Upper[i]-a.w[i]) // a bound stops it
		if math.Abs(d) > 0.5*(a.span[i]+math.Abs(a.w[i])) {
			return true
		}
	}
	return false
}

// linearize puts the unknowns on their active bounds and evaluates everything there.
func (a *activeSet) linearize() bool {
	for k, s := range a.sides {
		if a.held[k] = (s != free) == (k < a.n); k < a.n && s != free {
			a.w[k] = a.limit(k)
		} else if k >= a.n && s == free {
			a.y[k-a.n] = 0
		}
	}
	if !a.evaluate() {
		return false
	}
	copy(a.slope, a.grad)
	vec.Abs(a.pressure, a.grad)
	for j, y := range a.y {
		if a.slope[a.n+j] = 0; a.sides[a.n+j] == free {
			continue
		}
		a.slope[a.n+j] = a.c[j] - a.limit(a.n+j)
		cols, slopes := a.jacobian.Row(j)
		for e, i := range cols {
			term := vec.ChainOf(y, slopes[e])
			a.slope[i] += term
			a.pressure[i] += math.Abs(term)
		}
	}
	return true
}

// push returns how hard f presses against active limit k, relative to the forces on
// the unknowns involved: positive if the limit holds it back, and negative if f would rather leave.
func (a *activeSet) push(k int) (push float64) {
	if k < a.n {
		if math.IsInf(a.slope[k], 0) {
			return -float64(a.sides[k]) * a.slope[k]
		}
		return vec.ChainOf(-float64(a.sides[k])*a.slope[k], 1/(a.pressure[k]+1e-6*math.Abs(a.diagonal[k])*a.size(a.w, k)))
	}
	cols, slopes := a.jacobian.Row(k - a.n)
	y := a.y[k-a.n]
	for e, i := range cols {
		if scale := a.pressure[i] + 1e-6*math.Abs(a.diagonal[i])*a.size(a.w, int(i)); scale > 0 {
			push = larger(push, math.Abs(y*slopes[e])/scale)
		}
	}
	return math.Copysign(push, float64(a.sides[k])*y)
}

// weakPush is the push under which a limit is only touched, not leant on.
const weakPush = 1e-8

// revise adds the constraints that the point breaks and, once the multipliers can be
// trusted, drops the limits that pull. It reports whether the guess has changed.
func (a *activeSet) revise(trusted bool) (changed bool) {
	for k, s := range a.sides {
		switch {
		case a.fixed[k]:
		case s != free && trusted && !a.fresh && a.push(k) < -weakPush:
			a.sides[k], changed = free, true
		case s != free && k >= a.n && a.isStranded(k-a.n):
			a.sides[k], changed = free, true
		case s == free && k >= a.n && a.Constraints.excess(k, a.c[k-a.n]) > lastBits*sensitivity(a.jacobian, k-a.n, a.w, a.span):
			a.sides[k], changed = onUpper, true
			if a.c[k-a.n] < a.Constraints.Lower[k] {
				a.sides[k] = onLower
			}
		}
	}
	a.fresh = changed
	return changed
}

// isStranded reports whether constraint j is short of its limit, with all its unknowns held on their bounds.
func (a *activeSet) isStranded(j int) bool {
	cols, _ := a.jacobian.Row(j)
	short := -float64(a.sides[a.n+j]) * a.slope[a.n+j]
	return short > 0 && !slices.ContainsFunc(cols, func(i int32) bool { return !a.held[i] }) && short > 1e-11*sensitivity(a.jacobian, j, a.w, a.span)
}

// factor reports whether the Hessian is positive definite along the active limits, and
// whether at least a slight shift makes it so.
func (a *activeSet) factor() (definite, ok bool) {
	h, k := a.hessian(), a.Constraints.system
	k.assemble(h, a.jacobian, a.held)
	h.Diagonal(a.diagonal)
	// δ must be small beside the weakest combination of constraints, and a chain of m has one near 1/m².
	delta := min(1e-8, max(1e-13, 1e-5/float64(a.m*a.m)))
	for attempt, rho := range [...]float64{0, singularShift, 1e-10, 1e-7, 1e-9, 1e-6} {
		for i := range a.n {
			size := a.size(a.w, i)
			stiffness, typical := math.Abs(a.diagonal[i])+a.pressure[i]/size, a.units.f/(a.span[i]*a.span[i])
			if stiffness == 0 || attempt >= 4 {
				stiffness += typical
			}
			a.d[i] = 1 / (stiffness + 1e-3*typical)
			if k.shift[i] = rho * stiffness; a.held[i] {
				k.shift[i], a.d[i] = 1, 0
			} else if math.Abs(k.Val[i]) < delta*stiffness && a.m+len(h.U) > 0 { // a pivot must not be zero
				k.shift[i] += delta * stiffness
			}
		}
		for j := range a.m {
			cols, slopes := a.jacobian.Row(j)
			give := 0.0
			for e, i := range cols {
				give += vec.ChainOf(slopes[e]*slopes[e], a.d[i])
			}
			if k.shift[a.n+j] = -delta * give; a.held[a.n+j] || give < 1e-290 {
				k.shift[a.n+j], a.held[a.n+j] = -1, true
			}
		}
		if k.factor() {
			return rho == 0, true
		}
	}
	return false, false
}

func (a *activeSet) newtonStep() bool {
	for k, slope := range a.slope {
		if a.d[k] = -slope; a.held[k] {
			a.d[k] = 0
		}
	}
	return a.Constraints.system.solve(a.d, true)
}

// advance takes the step. An unknown that would cross a bound stops on it.
func (a *activeSet) advance() {
	vec.Add(a.y, a.y, a.d[a.n:])
	for i, d := range a.d[:a.n] {
		if a.held[i] {
			continue
		}
		if a.open != nil && a.open[i] { // it may go most of the way
			d = min(max(d, 0.99*(a.Constraints.Lower[i]-a.w[i])), 0.99*(a.Constraints.Upper[i]-a.w[i]))
		}
		if a.w[i] += d; a.w[i] <= a.Constraints.Lower[i] {
			a.sides[i], a.fresh = onLower, true
		} else if a.w[i] >= a.Constraints.Upper[i] {
			a.sides[i], a.fresh = onUpper, true
		}
	}
}

func (a *activeSet) stepIsNegligible() bool {
	for i, x := range a.x() {
		if math.Abs(a.d[i]) > a.tolerance(i, x, a.d[i]) {
			return false
		}
	}
	return true
}

// inNoise reports whether all that is left of the equations could be rounding error.
func (a *activeSet) inNoise() bool {
	noise := vec.New(a.n + a.m)
	a.Constraints.Functions.LagrangianNoise(a.x(), 1, a.y, noise[:a.n])
	a.Constraints.Functions.ConstraintNoise(a.x(), noise[a.n:])
	for k, slope := range a.slope {
		if !a.held[k] && math.Abs(slope) > 4*noiseMargin*noise[k] {
			return false
		}
	}
	return true
}

// onBounds returns the guess that the active limits are the bounds that x is on.
func onBounds(f *Evaluator, x []float64) *activeSet {
	f.guessUnits(x)
	ip := newInterior(f, x, nil, nil)
	if ip == nil || !ip.prepare() {
		return nil
	}
	a := ip.guessActive()
	copy(a.w, x)
	for i, v := range x {
		switch a.sides[i] = free; v {
		case f.Constraints.Lower[i]:
			a.sides[i] = onLower
		case f.Constraints.Upper[i]:
			a.sides[i] = onUpper
		}
	}
	return a
}
