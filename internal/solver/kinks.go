package solver

import (
	"math"
	"slices"
)

// A minimum at a kink of abs, min or max has no gradient to vanish. Round the kinks
// off over a width w, and there is a smooth minimum x(w) ≈ x* + w·v nearby; follow
// it as w shrinks tenfold at a time, and extrapolate to w = 0.

const maxNarrowings = 20

// throughKinks goes on from a run that the kinks stopped.
func (d *Driver) throughKinks(problem *Problem, choice Choice, start []float64, stopped Result) Result {
	x, width := stopped.X, firstWidth(problem, stopped.X)
	var last, limit []float64
	sizes := make(span, len(x))
	sizes.include(start, make([]float64, len(x)))
	result := stopped
	for level := 0; level < maxNarrowings; level, width = level+1, width/10 {
		smooth := problem.Smoothed(width)
		found := d.smoothRun(smooth, choice, x, level > 0)
		if found.Status == Unbounded || found.Status == Infeasible && level > 8 || d.Spent() {
			return unsmoothed(problem, found, found.X)
		}
		if found.Status != Converged {
			if found.Status != Diverged && found.Status != MaxIter {
				x = found.X
			}
			if last = nil; result.Status == Converged {
				break
			}
			continue
		}
		x = found.X
		if sizes.include(x, make([]float64, len(x))); last != nil {
			next := extrapolate(problem, sizes, last, x, 1.0/9)
			sharp := math.Abs(smooth.Exact.Value(x)-problem.Exact.Value(x)) <= 1e4*problem.Exact.Noise(x)
			best := unsmoothed(problem, found, next)
			// At a jump the limit is no minimum, and only narrowing gets near the least value.
			if arrived := agree(limit, next) && slices.Equal(best.X, next); arrived || sharp && problem.Constraints == nil || level >= 11 {
				best.Reason = "the minimum stays put as the kinks are made sharp"
				if result = best; arrived || sharp {
					break
				}
			}
			limit, x = next, extrapolate(problem, sizes, last, x, 0.1)
		}
		if last = found.X; !isFinite(smooth.Exact.Value(x)) {
			x = last
		}
	}
	if result.Status == Converged && !d.holdsAtKink(problem, &result) {
		result.Verdict = *stalled(errStuck)
	}
	if result.Status != Converged {
		result.Advice = "try another start"
	}
	result.Method += "+smoothing"
	result.Evaluations = d.evaluations
	d.observe(&result.Point)
	return result
}

// firstWidth returns about the greatest width that changes f, and each constraint, by less than a few percent.
func firstWidth(problem *Problem, x []float64) float64 {
	sharp, sizes := problem.values(x), problem.magnitudes(x)
	for width := 1e15; width > 1e-30; width /= 10 {
		changed := false
		for k, v := range problem.Smoothed(width).values(x) {
			changed = changed || !(math.Abs(v-sharp[k]) <= 0.03*sizes[k]) && sizes[k] > 0
		}
		if !changed && width < 1e15 {
			return width
		} else if !changed {
			break
		}
	}
	return 0.1
}

// extrapolate returns x + t·(x − last). A part that all but cancels is exactly zero, as the lasso's are.
func extrapolate(problem *Problem, sizes span, last, x []float64, t float64) []float64 {
	next := make([]float64, len(x))
	for i := range x {
		if next[i] = x[i] + t*(x[i]-last[i]); math.Abs(next[i]) <= 1e-4*math.Abs(x[i])+lastBits*sizes[i] {
			next[i] = 0
		}
	}
	problem.Constraints.clip(next)
	return next
}

func agree(a, b []float64) bool {
	return a != nil && slices.EqualFunc(a, b, func(p, q float64) bool { return math.Abs(p-q) <= 1e-11*math.Abs(q) })
}

// unsmoothed returns a smoothed run's result for the problem itself, moved to limit unless that is worse.
func unsmoothed(problem *Problem, found Result, limit []float64) Result {
	found.F = problem.Exact.Value(found.X)
	value := problem.Exact.Value(limit)
	if value <= found.F+problem.Exact.Noise(limit) && problem.feasible(limit) {
		found.X, found.F = limit, value
	}
	return found
}

// holdsAtKink checks the point against the sharp objective, in random directions.
func (d *Driver) holdsAtKink(problem *Problem, r *Result) bool {
	if problem.Constraints != nil {
		return true
	}
	margin, y := 1e5*problem.Exact.Noise(r.X), make([]float64, len(r.X))
	var random sequence
	for try := range 16 {
		for i, x := range r.X {
			y[i] = x + math.Pow10(-4-try%2*2)*random.jolt()*max(math.Abs(x), 1e-3*norm(r.X))
		}
		if d.evaluations++; problem.Exact.Value(y) < r.F-margin {
			return false
		}
	}
	return true
}
