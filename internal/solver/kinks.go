package solver

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

// A minimum at a kink of abs, min or max has no gradient to vanish. Round the kinks
// off over a width w, and there is a smooth minimum x(w) ≈ x* + w·v nearby; follow
// it as w shrinks tenfold at a time, and extrapolate to w = 0.

const maxNarrowings = 24

// A narrowing is that path so far. Only an unbroken run of minima, from a width that
// is well above rounding, is believed: at a narrow kink any point can pass for one.
type narrowing struct {
	driver  *Driver
	problem *Problem
	choice  Choice
	sizes   span

	minima  []Result  // the unbroken run
	limit   []float64 // extrapolated from its last two
	earlier []float64 // the limit before that
	barrier *interior // with constraints: goes on from each width to the next
	leash   *leash
	failure Result // the one that got lowest
}

// throughKinks goes on from a run that the kinks stopped.
func (d *Driver) throughKinks(problem *Problem, choice Choice, start []float64, stopped Result) Result {
	x := stopped.X
	if stopped.Status != Stalled && stopped.Status != MaxIter || !problem.feasible(x) || vec.MaxAbs(x) > 1e12*max(1, vec.MaxAbs(start)) {
		x = problem.Constraints.Clipped(start)
	}
	k := &narrowing{driver: d, problem: problem, choice: choice, failure: stopped, sizes: make(span, len(x))}
	vec.Abs(k.sizes, start)
	result := k.follow(x)
	if result.Status == Converged && !d.holdsAtKink(problem, &result) {
		result.Verdict = *stalled(errStuck)
	}
	if result.Status == Stalled && result.Reason != flat.Reason {
		result.Advice = "try another start"
	}
	result.Method, result.Evaluations = stopped.Method+"+smoothing", d.evaluations
	d.observe(&result.Point)
	return result
}

// follow returns the minimum, or else the failure.
func (k *narrowing) follow(x []float64) Result {
	width, lastBlur, failures := firstWidth(k.problem, x), math.Inf(1), 0
	for range maxNarrowings {
		found := k.solve(x, width)
		blur := k.blur(found.X, width)
		if blur == 0 && lastBlur > 1e6 && k.minima != nil && k.problem.Saturates {
			found.Verdict = flat // only underflow makes the kinks vanish at a stroke
		}
		switch {
		case found.Status == Converged && (k.minima != nil || blur > 1e6 || failures == 0):
			if k.add(found) || blur <= 10 && k.isSettled(10) || blur > lastBlur/2 && k.isSettled(1e4) && blur <= 1e4 {
				return k.best()
			}
			x = k.predict()
		case k.driver.Spent():
			found.F = k.problem.Exact.Value(found.X)
			return found
		case k.minima != nil && lastBlur <= 1e6 && k.isSettled(1e7), k.limitHolds(1e-8):
			return k.best() // rounding ends the path a little early
		default:
			found.F = k.problem.Exact.Value(found.X)
			if lower := found.F < k.failure.F || !k.problem.feasible(k.failure.X); !found.Status.OK() && lower && (k.problem.feasible(found.X) || found.Status == Infeasible) {
				if k.failure = found; found.Status == Unbounded {
					return found
				} else if found.Status != Diverged {
					x = found.X
				}
			}
			if failures, k.minima, k.limit, k.barrier = failures+1, nil, nil, nil; failures == 8 {
				return k.failure
			}
		}
		width, lastBlur = width/10, blur
	}
	return k.failure
}

// solve minimizes at one width. A run needs no probing if the one before passed.
func (k *narrowing) solve(x []float64, width float64) Result {
	d, smooth := k.driver, k.problem.Smoothed(width)
	if k.leash != nil {
		smooth = k.leash.around(smooth, width)
	}
	var found Result
	if smooth.Constraints == nil {
		found = d.smoothRun(smooth, k.choice, x, k.minima != nil)
	} else {
		found, k.barrier = d.resume(k.barrier, smooth, x)
	}
	// Smoothing gives a flat region a faint slope that leads off to infinity.
	if found.Status == Diverged && k.leash == nil && !k.problem.Saturates {
		k.failure, k.failure.F = found, k.problem.Exact.Value(found.X)
		k.leash, k.barrier = newLeash(k.problem, x, width), nil
		return k.solve(x, width)
	}
	return found
}

// blur returns how much the smoothing changes f or a constraint at x, in multiples of its rounding error.
func (k *narrowing) blur(x []float64, width float64) (blur float64) {
	sharp, sizes := k.problem.values(x), k.problem.magnitudes(x)
	for i, v := range k.problem.Smoothed(width).values(x) {
		if v != sharp[i] {
			blur = larger(blur, math.Abs(v-sharp[i])/(lastBits*sizes[i]))
		}
	}
	return blur
}

// add takes the next minimum, and reports whether the limit has stopped changing.
func (k *narrowing) add(found Result) (arrived bool) {
	k.sizes.include(found.X, vec.New(len(found.X)))
	found.F = k.problem.Exact.Value(found.X)
	if k.minima = append(k.minima[max(0, len(k.minima)-1):], found); len(k.minima) < 2 {
		return false
	}
	k.earlier, k.limit = k.limit, k.extrapolate(1.0/9)
	return k.limitHolds(1e-11)
}

// limitHolds reports whether the last narrowing moved the limit by no more than a share of itself.
func (k *narrowing) limitHolds(share float64) bool {
	agree := func(p, q float64) bool { return math.Abs(p-q) <= share*math.Abs(q) }
	if k.limit == nil || !slices.EqualFunc(k.earlier, k.limit, agree) {
		return false
	}
	// At a jump the limit is no minimum, and only narrowing gets near the least value.
	best := k.best()
	return slices.Equal(best.X, k.limit) && k.leash.isSlack(best.Point)
}

// isSettled reports whether the last narrowing changed f by no more than so many rounding errors.
func (k *narrowing) isSettled(errors float64) bool {
	return len(k.minima) == 2 && math.Abs(k.minima[0].F-k.minima[1].F) <= max(errors*8*k.problem.Exact.Noise(k.minima[1].X), 1e-11*math.Abs(k.minima[1].F))
}

// extrapolate goes on from the last minimum by t times the way it came. A part that all but cancels is exactly zero, as the lasso's are.
func (k *narrowing) extrapolate(t float64) []float64 {
	last, next := k.minima[0].X, slices.Clone(k.minima[len(k.minima)-1].X)
	for i, x := range next {
		if next[i] += t * (x - last[i]); math.Abs(next[i]) <= 1e-4*math.Abs(x)+lastBits*k.sizes[i] {
			next[i] = 0
		}
	}
	k.problem.Constraints.clip(next)
	return next
}

func (k *narrowing) predict() []float64 {
	if x := k.extrapolate(0.1); isFinite(k.problem.Exact.Value(x)) {
		return x
	}
	return k.minima[len(k.minima)-1].X
}

// best returns the last minimum, moved to the limit unless that is worse.
func (k *narrowing) best() Result {
	r := k.minima[1]
	r.Reason = "the minimum stays put as the kinks are made sharp"
	if value := k.problem.Exact.Value(k.limit); value <= r.F+k.problem.Exact.Noise(k.limit) && k.problem.feasible(k.limit) {
		r.X, r.F = k.limit, value
	}
	return r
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

// holdsAtKink checks the point against the sharp problem: it is feasible, and nothing at random nearby is lower.
func (d *Driver) holdsAtKink(problem *Problem, r *Result) bool {
	if problem.Constraints != nil {
		return problem.feasible(r.X)
	}
	margin, y, floor := 1e5*problem.Exact.Noise(r.X), vec.New(len(r.X)), 1e-3*norm(r.X)
	var random sequence
	level := true
	for try := range 24 {
		if try == 16 { // now leave the unknowns that are at zero, whose kinks can hide the slope of the rest
			floor = 0
		}
		for i, x := range r.X {
			y[i] = x + math.Pow10(-4-try%2*2)*random.jolt()*larger(math.Abs(x), floor)
		}
		value := problem.Exact.Value(y)
		if d.evaluations++; value < r.F-margin {
			return false
		}
		level = level && value == r.F
	}
	return !(level && problem.Saturates) // there an exponential has underflowed
}
