package solver

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

const (
	sufficientFall = 1e-4 // Armijo's share of the fall that the slope promises
	maxTrials      = 100
)

// A ray is f along a direction from a point.
type ray struct {
	*Evaluator
	from    *Point
	d       []float64
	slope   float64 // at from
	rounded float64 // f's rounding error there; negative until it is needed
}

func (f *Evaluator) ray(from *Point, d []float64) ray {
	return ray{f, from, d, vec.Dot(from.Grad, d), -1}
}

// at evaluates q = from + t·d and returns the slope there, or NaN outside the domain.
func (r *ray) at(q *Point, t float64) (slope float64) {
	vec.AddScaled(q.X, r.from.X, r.d, t)
	if r.Eval(q); q.F == math.Inf(-1) && !r.outOfRange(q.F) {
		return 0
	} else if !isFinite(q.F) {
		return math.NaN()
	}
	if slope = vec.Dot(q.Grad, r.d); !isFinite(slope) {
		return math.NaN()
	}
	return slope
}

// above reports whether value exceeds reference by more than rounding explains.
func (r *ray) above(value, reference float64) bool {
	if value <= reference {
		return false
	}
	if r.rounded < 0 {
		r.rounded = r.noise(r.from.X)
	}
	return !(value <= reference+r.rounded)
}

// falls is Armijo's test. Once changes in f are lost in rounding the slope
// decides instead: on a parabola the two tests agree (Hager and Zhang 2005).
func (r *ray) falls(t, value, slope float64) bool {
	if math.IsNaN(slope) {
		return false
	}
	target := r.from.F + sufficientFall*t*r.slope
	return value < r.from.F && value <= target || slope <= -0.9*r.slope && !r.above(value, target)
}

// search moves p along the descent direction d, trying the step t first. It
// shortens a step that does not lower f, or that leaves the domain, and lengthens
// one at whose end the slope is still more than steep times what it was.
func (f *Evaluator) search(p *Point, d []float64, t, steep float64) error {
	r, q := f.ray(p, d), &f.trial
	if !(r.slope < 0) {
		return errStuck
	}
	slope, tooLong := r.at(q, t), math.Inf(1)
	for trial := 0; !r.falls(t, q.F, slope); trial++ {
		if trial == maxTrials || slices.Equal(q.X, p.X) || f.driver.cancelled() {
			return errStuck
		}
		tooLong, t = t, r.shorten(t, q.F, trial)
		slope = r.at(q, t)
	}
	for growth := 2.0; slope < steep*r.slope && t*growth < 0.9*tooLong && q.F > -hugeValue && vec.MaxAbs(q.X) < hugeSize; {
		f.needSpare()
		further := r.at(&f.spare, t*growth)
		if math.IsNaN(further) || r.above(f.spare.F, q.F) || f.spare.F >= q.F && further >= 0 {
			break
		}
		q.become(&f.spare)
		t, slope = t*growth, further
		if math.Abs(slope-r.slope) < -1e-3*r.slope { // as straight as a line: no feature is near
			growth = min(2*growth, 1024)
		} else {
			growth = 2
		}
	}
	if wall := r.wallBefore(t); wall < t {
		return f.search(p, d, 0.9*wall, math.Inf(1))
	}
	if slices.Equal(q.X, p.X) {
		return errStuck
	}
	p.become(q)
	p.Step = t
	return nil
}

// wallBefore returns a step short of t at which an unknown is zero and f rises to a pole, or else t.
// Beyond such a wall lies another problem, such as a likelihood with a negative scale.
func (r *ray) wallBefore(t float64) float64 {
	if !r.HasPoles || len(r.d) > 50 {
		return t
	}
	for i, x := range r.from.X {
		zero := -x / r.d[i]
		if !(zero > 0 && zero < t) {
			continue
		}
		r.needSpare()
		at := func(share float64) float64 {
			vec.AddScaled(r.spare.X, r.from.X, r.d, zero*(1-share))
			r.spare.X[i] = share * x
			return r.Value(r.spare.X)
		}
		if isFinite(at(0)) {
			continue
		}
		if near := at(1e-16); at(1e-24)-near > 1e-10*math.Abs(near) {
			t = zero
		}
	}
	return t
}

// shorten returns the next step to try after t, where f was value.
func (r *ray) shorten(t, value float64, trial int) float64 {
	next := t / 4
	if excess := value - r.from.F - t*r.slope; isFinite(excess) && excess > 0 {
		next = min(max(-r.slope*t*t/(2*excess), t/10), t/2) // the parabola's minimum
	}
	if trial == 1 { // twice too long: perhaps by many powers of ten
		next = min(next, 1e4/r.reach(r.from.X, r.d))
	}
	if trial > 20 {
		next = t / 100
	}
	return next
}

// minimize moves p to the nearest minimum of f along the descent direction d, by
// finding where the slope is zero: secant steps, kept within a bracket.
func (f *Evaluator) minimize(p *Point, d []float64, t float64) error {
	r, q := f.ray(p, d), &f.trial
	if !(r.slope < 0) {
		return errStuck
	}
	f.needSpare()
	lo, hi, valueAtLo := 0.0, math.Inf(1), p.F
	last, lastSlope := 0.0, r.slope
	best, bestSlope := 0.0, r.slope
	for trial := 0; trial < maxTrials && !f.driver.cancelled(); trial++ {
		slope := r.at(q, t)
		if math.IsNaN(slope) || r.above(q.F, valueAtLo) {
			hi = t
		} else {
			if slope < 0 {
				lo, valueAtLo = t, q.F
			} else {
				hi = t
			}
			if math.Abs(slope) < math.Abs(bestSlope) || slope < 0 && bestSlope < 0 {
				best, bestSlope = t, slope
				f.spare.become(q)
			}
		}
		next := t - slope*(t-last)/(slope-lastSlope)
		if best > 0 && (math.Abs(bestSlope) <= -1e-11*r.slope || math.Abs(next-best) <= 1e-9*best || hi-lo <= 1e-9*lo || f.spare.F < -hugeValue) {
			break
		}
		if !math.IsNaN(slope) {
			last, lastSlope = t, slope
		}
		switch useSecant := next > lo && next < hi && trial%8 != 7; {
		case math.IsInf(hi, 1) && !(useSecant && next < 4*t):
			t *= float64(min(2+trial/2, 16)) // gently at first, so as not to leap the nearest minimum
		case useSecant:
			t = next
		case lo == 0:
			t = r.shorten(hi, math.NaN(), trial)
		default:
			t = (lo + hi) / 2
		}
	}
	if best == 0 || slices.Equal(f.spare.X, p.X) {
		return errStuck
	}
	p.become(&f.spare)
	p.Step = best
	return nil
}

// leaps returns how many times longer than the unknowns a Newton step is, if it is vast only because
// the curvature vanishes here; and else 0. Such a step would pass over every minimum nearby.
func (f *Evaluator) leaps(p *Point, d []float64, shifted bool) float64 {
	extent := vec.MaxAbs(f.span)
	if extent <= leastSpan {
		extent = 1
	}
	times := vec.MaxAbs(d) / extent
	if !(times > 100) {
		return 0
	}
	if !shifted {
		vec.Add(f.trial.X, p.X, d)
		if promised := vec.Dot(p.Grad, d) / 2; math.Abs(f.Value(f.trial.X)-p.F-promised) < -promised/2 {
			return 0
		}
	}
	return times
}

// firstStep returns a step along d that changes no unknown by more than a tenth of its size.
func (f *Evaluator) firstStep(p *Point, d []float64) float64 { return 0.1 / f.reach(p.X, d) }
