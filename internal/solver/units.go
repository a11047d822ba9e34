package solver

import (
	"math"
	"slices"
)

// units are typical sizes: of f, and of each unknown and then each constraint's function.
type units struct {
	f float64
	w []float64
}

// measure finds the units at a site. They steer the steps; no verdict depends on them.
func measure(s *site) *units {
	u := &units{w: make([]float64, s.n+s.m)}
	limits := s.Constraints
	copy(u.w, s.span)
	if h := s.hessian(); h != nil {
		diagonal := make([]float64, s.n)
		h.Diagonal(diagonal)
		for i, g := range s.grad {
			if energy := max(math.Abs(g), 0.1*math.Abs(diagonal[i])*u.w[i]) * u.w[i]; isFinite(energy) && limits.Lower[i] < limits.Upper[i] {
				u.f = max(u.f, energy/10)
			}
		}
	}
	if u.f < 1e-280 {
		u.f = 1
	}
	for j, c := range s.c {
		cols, slopes := s.jacobian.Row(j)
		size := 0.0
		for e, i := range cols {
			if isFinite(slopes[e]) {
				size = max(size, math.Abs(slopes[e])*u.w[i])
			}
		}
		if size = max(size, 1e-2*limits.excess(s.n+j, c)); size < 1e-140 {
			size = unitOf(c, limits.Lower[s.n+j], limits.Upper[s.n+j])
		}
		u.w[s.n+j] = size
	}
	return u
}

// unitOf guesses a quantity's scale from its value, or at zero from its limits.
func unitOf(value, lower, upper float64) float64 {
	if value != 0 {
		return math.Abs(value)
	}
	if width := upper - lower; width > 0 && width < 1 {
		return width
	}
	return 1
}

// coldShare is how far inside its limits a start is moved, as a share of its unit.
const coldShare = 1e-2

// inside returns value moved strictly between two limits, by a share of its unit.
func inside(value, lower, upper, unit, share float64) float64 {
	margin := share * min(unit, upper-lower)
	return min(max(value, lower+margin), upper-margin)
}

// Inside returns the point, strictly within the bounds, that a run from x starts at.
func (c *Constraints) Inside(x []float64) []float64 {
	moved := make([]float64, len(x))
	for i, v := range x {
		moved[i] = inside(v, c.Lower[i], c.Upper[i], c.unit(i, v), coldShare)
	}
	return moved
}

// unit guesses the scale of unknown i from its start.
func (c *Constraints) unit(i int, start float64) float64 {
	return max(unitOf(min(max(start, c.Lower[i]), c.Upper[i]), c.Lower[i], c.Upper[i]), math.Abs(start))
}

// guessUnits sets the span from a start.
func (f *Evaluator) guessUnits(start []float64) {
	for i, x := range start {
		f.span[i] = f.Constraints.unit(i, x)
	}
	f.origin = slices.Clone(f.span)
}

// inferUnits sets the span from a point that a run has reached. An unknown that is all
// but zero there gets the size at which it would matter as much as the others do.
func (f *Evaluator) inferUnits(x []float64) {
	s := newSite(f, x)
	f.Constraints.clip(s.x())
	s.evaluate()
	logs, counts := make([]float64, s.n), make([]float64, s.n)
	weigh := func(cols []int32, slopes []float64, effect float64) {
		for e, i := range cols {
			effect = larger(effect, math.Abs(slopes[e]*x[i]))
		}
		for e, i := range cols {
			if size := math.Log(effect / math.Abs(slopes[e])); isFinite(size) {
				logs[i], counts[i] = logs[i]+size, counts[i]+1
			}
		}
	}
	all := make([]int32, s.n)
	for i := range all {
		all[i] = int32(i)
	}
	weigh(all, s.grad, 0)
	for j, c := range s.c {
		cols, slopes := s.jacobian.Row(j)
		weigh(cols, slopes, f.Constraints.excess(s.n+j, c))
	}
	for i, v := range x {
		if counts[i] > 0 { // a slope can vanish too, so the size moves only so far at a time
			f.span[i] = min(math.Exp(logs[i]/counts[i]), 1e6*f.span[i], f.Constraints.Upper[i]-f.Constraints.Lower[i])
		}
		if math.Abs(v) > 1e-3*f.span[i] || f.span[i] == 0 {
			f.span[i] = f.Constraints.unit(i, v)
		}
	}
}
