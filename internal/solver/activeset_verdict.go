package solver

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

// finish takes the last step, checks the limits and their multipliers there, and sees whether the point is regular.
func (a *activeSet) finish(definite bool) bool {
	for j, dy := range a.d[a.n:] {
		a.noMultiplier = a.noMultiplier || math.Abs(dy) > 0.05*math.Abs(a.y[j]) && math.Abs(a.y[j])*a.units.w[a.n+j] > 1e5*a.units.f
	}
	if a.stepIsNegligible() {
		a.advance()
	}
	for i, x := range a.x() { // what is on a bound but for rounding is on it
		if near := 1e3 * lastBits * a.size(a.w, i); a.open != nil && a.open[i] {
			continue
		} else if a.sides[i] == free && x-a.Constraints.Lower[i] <= near {
			a.sides[i] = onLower
		} else if a.sides[i] == free && a.Constraints.Upper[i]-x <= near {
			a.sides[i] = onUpper
		}
	}
	if !a.linearize() {
		return false
	}
	a.regular, a.rounding = definite && !a.noMultiplier && a.reach(a.x(), a.d[:a.n]) <= 100*nearby, nil
	for k, s := range a.sides {
		// A constraint that is not on its limit may have no multiplier.
		if k >= a.n && !a.negligible(k-a.n, max(a.Constraints.excess(k, a.c[k-a.n]), math.Abs(a.slope[k]))) {
			return false
		}
		if s != free && !a.fixed[k] {
			push := a.push(k)
			if push < -100*weakPush && !a.noMultiplier {
				return false
			}
			a.regular = a.regular && push > weakPush
		}
	}
	a.regular = a.regular && a.modelHolds()
	return a.regular || a.noMultiplier || a.isStationary()
}

// isStationary reports whether the forces on each free unknown balance. Without the
// model check a short step proves nothing: at a sharp bend every step is short.
func (a *activeSet) isStationary() bool {
	energy := 0.0
	for i, h := range a.diagonal {
		size := a.size(a.w, i)
		if total := math.Abs(h)*size*size + a.pressure[i]*size; isFinite(total) {
			energy = larger(energy, total)
		}
	}
	noise := vec.New(a.n)
	a.Constraints.Functions.LagrangianNoise(a.x(), 1, a.y, noise)
	for i, slope := range a.slope[:a.n] {
		atZero := math.Abs(a.w[i]) <= 10*lastBits*a.span[i] || a.open != nil && a.open[i] && a.gap(i) <= 10*lastBits*a.span[i]
		if slope = math.Abs(slope); !a.held[i] && !atZero && slope > 4*noiseMargin*noise[i]+1e-8*a.pressure[i] && slope*a.size(a.w, i) > 1e-17*energy {
			return false
		}
	}
	return true
}

// negligible reports whether rounding explains a gap between constraint j and its limit.
func (a *activeSet) negligible(j int, gap float64) bool {
	if gap == 0 || gap <= 1e-11*sensitivity(a.jacobian, j, a.w, a.span) {
		return true
	}
	if a.rounding == nil {
		a.rounding = vec.New(a.m)
		a.Constraints.Functions.ConstraintNoise(a.x(), a.rounding)
	}
	return gap <= noiseMargin*a.rounding[j]
}

// modelHolds is the judge's check of the same name, on the active limits.
func (a *activeSet) modelHolds() bool {
	store := slab(vec.New(4*a.n + 2*a.m))
	moved := *a
	moved.site, moved.slope, moved.pressure = newSite(a.Evaluator, a.x()), store.take(a.n+a.m), store.take(a.n)
	moved.d, moved.held = store.take(a.n+a.m), make([]bool, a.n+a.m)
	copy(moved.y, a.y)
	tolerance := store.take(a.n)
	for i := range tolerance {
		tolerance[i] = negligible * a.size(a.w, i)
	}
	testMove(moved.d[:a.n], a.d, tolerance)
	for i, move := range moved.d[:a.n] {
		if !a.held[i] {
			moved.w[i] += move
		}
	}
	a.Constraints.reflect(moved.x())
	holds := moved.linearize()
	vec.Sub(moved.slope, moved.slope, a.slope)
	holds = holds && moved.newtonStep()
	for i := 0; holds && i < a.n; i++ {
		holds = math.Abs(moved.w[i]+moved.d[i]-a.w[i]) <= modelError*tolerance[i]
	}
	a.jacobian = a.Constraints.Functions.Jacobian(a.x())
	return holds
}

// judge returns the result at a settled point. One that is not regular is probed,
// and left for a lower one if there is any nearby.
func (a *activeSet) judge(rough bool) Result {
	verdict := Verdict{Status: Converged, Reason: "the constraints hold, the Newton step along them is negligible and the curvature is positive"}
	j := &judge{Evaluator: a.Evaluator, bold: true}
	for escapes := 0; !a.regular && !rough; escapes++ {
		var lower *activeSet
		found := a.newProbe(j, &lower).conclude()
		if limit := a.driver.limit(); limit != nil && found.kind != settled {
			return a.result(*limit)
		}
		if found.kind == settled && found.Status == Converged {
			verdict.Reason = "the constraints hold, and no point tried nearby that meets them is better"
			break
		}
		if found.kind == settled {
			return a.result(found.Verdict)
		} else if escapes == maxEscapes {
			return a.result(endless)
		}
		if lower == nil || &lower.w[0] != &j.lower[0] {
			a.inferUnits(j.lower)
			var ended Result
			if lower, ended = a.resolve(j.lower, nil); lower == nil {
				return ended
			}
		}
		a = lower
	}
	r := a.result(verdict)
	r.Isolated = !j.valley
	return r
}

// resolve solves the problem again from x: warm with the given units, or cold with none.
// If it finds no solution, it returns where and how it ended.
func (a *activeSet) resolve(x []float64, known *units) (*activeSet, Result) {
	ip := newInterior(a.Evaluator, x, known, a.y)
	if ip == nil {
		return nil, a.result(*stalled(errStuck))
	}
	if a.noMultiplier {
		clear(ip.y)
		clear(ip.lambda)
	}
	solution, verdict := ip.solve(false)
	if solution != nil {
		return solution, Result{}
	}
	return nil, ip.result(verdict)
}

// fitSpanToRoom shortens the span of each unknown that is near zero to what the slack
// constraints leave room for, so that kicks stay within a feasible region however small.
func (a *activeSet) fitSpanToRoom() {
	for j, c := range a.c {
		room := min(c-a.Constraints.Lower[a.n+j], a.Constraints.Upper[a.n+j]-c)
		cols, slopes := a.jacobian.Row(j)
		for e, i := range cols {
			if reach := room / math.Abs(slopes[e]); a.sides[a.n+j] == free && reach > 0 && reach < a.span[i] {
				a.span[i] = max(reach, math.Abs(a.w[i]))
			}
		}
	}
}

// newProbe returns a probe that keeps to the constraints, and leaves each solution that it finds in last.
func (a *activeSet) newProbe(j *judge, last **activeSet) *probe {
	a.fitSpanToRoom()
	j.gradNoise = vec.New(a.n)
	a.Exact.GradientNoise(a.x(), j.gradNoise)
	e := j.newProbe(&Point{X: a.x(), Grad: a.grad, F: a.f}, a.diagonal)
	active := 0
	for k, s := range a.sides {
		if s != free {
			active++
		}
		if k < a.n && isFinite(a.pressure[k]) { // what the last, negligible step could have changed
			e.margin += 1e-13 * a.pressure[k] * a.size(a.w, k)
			e.margin += 1e-20 * math.Abs(a.diagonal[k]) * a.size(a.w, k) * a.size(a.w, k)
		}
	}
	rounding := vec.New(a.m)
	a.Constraints.Functions.ConstraintNoise(a.x(), rounding)
	for j, y := range a.y { // what breaking the constraints by rounding alone could gain
		e.margin += 4 * noiseMargin * vec.ChainOf(math.Abs(y), rounding[j])
	}
	e.pinned = active >= a.n
	e.resolve = func(kicked []float64) *Point {
		var ended Result
		if *last, ended = a.resolve(kicked, a.units); *last != nil {
			return &Point{X: (*last).x(), F: (*last).f}
		}
		if ended.Status == Infeasible || !a.Constraints.allow(ended.X, a.span, 1e-3) && ended.Status != Unbounded {
			return nil
		}
		return &Point{X: ended.X, F: ended.F + 10*ended.unfairGain}
	}
	return e
}

// result reports each multiplier as the rate at which the minimum changes with its limit.
func (a *activeSet) result(v Verdict) Result {
	r := Result{Point: Point{X: a.x(), Grad: slices.Clone(a.slope[:a.n]), F: a.f, Step: 1}, Verdict: v}
	r.Multipliers, r.Active = vec.New(a.n+a.m), make([]bool, a.n+a.m)
	for k, s := range a.sides {
		switch r.Active[k] = s != free; {
		case s == free:
		case k < a.n:
			r.Multipliers[k], r.Grad[k] = a.slope[k], 0
		default:
			r.Multipliers[k] = 0 - a.y[k-a.n]
		}
		if s != free && a.noMultiplier {
			r.Multipliers[k] = math.NaN()
		}
	}
	return r
}
