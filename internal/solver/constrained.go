package solver

import (
	"math"
	"slices"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

const (
	interiorIterations = 600 // in one round
	interiorRounds     = 4   // each measures the units afresh
)

var (
	infeasible = Verdict{Infeasible, "the constraints cannot all be met anywhere near here", "relax or remove one of them, or start elsewhere"}
	tooLarge   = Verdict{Stalled, "the constraints' equations are too large to factor", "use fewer unknowns, or constraints that each involve fewer"}
)

// constrained minimizes a smooth problem with constraints.
func (d *Driver) constrained(problem *Problem, start []float64, rough bool) Result {
	f := newEvaluator(d, problem, start)
	result := Result{Point: Point{X: slices.Clone(start), Grad: vec.New(len(start)), F: math.NaN()}}
	result.Verdict = Verdict{Stalled, "f or a constraint is not finite inside the bounds here", "try another start"}
	for round := range interiorRounds {
		if round == 0 {
			f.guessUnits(start)
		} else {
			f.inferUnits(result.X)
		}
		ip := newInterior(f, result.X, nil, nil)
		if ip == nil {
			break
		}
		if !ip.prepare() {
			result.Verdict = tooLarge
			break
		}
		solution, verdict := ip.solve(true)
		if solution != nil {
			result = solution.judge(rough)
			d.observe(&result.Point)
			break
		}
		if far := ip.runaway(1e12); far != nil && (verdict.Status == Stalled || verdict.Status == MaxIter && !d.Spent()) && round > 0 {
			verdict = *far
		}
		// Bad units can make a problem look infeasible, so that takes two rounds in a row.
		again := verdict.Status == Stalled || verdict.Status == MaxIter || verdict.Status == Infeasible && result.Status != Infeasible
		if result = ip.result(verdict); !again || d.Spent() {
			break
		}
	}
	if result.Status == Unbounded || result.Status == Diverged {
		result = d.unlessInfeasible(problem, start, result)
	}
	result.Method, result.Evaluations = "interior-point", d.evaluations
	return result
}

// prepare analyses the step's matrix on first use, and reports whether it fits.
func (ip *interior) prepare() bool {
	if limits := ip.Constraints; limits.system == nil {
		if h := ip.hessian(); h != nil {
			limits.system = newKKT(h, ip.jacobian, ip.m)
		}
	}
	return ip.Constraints.system != nil
}

// solve iterates until the active limits can be settled on, or returns why they could not.
func (ip *interior) solve(shown bool) (*activeSet, Verdict) {
	tryBelow := 1e-3 // the μ from which a guess at the active limits is worth a try
	if ip.n > 100 {
		tryBelow = 1e-6
	}
	length, lastValue, failures := 0.0, math.NaN(), 0
	for steps := 0; ; steps++ {
		residual, multipliers := ip.residual()
		if shown {
			p := Point{X: ip.x(), Grad: ip.slope[:ip.n], F: ip.f, Step: length}
			ip.driver.observe(&p)
			if v := ip.driver.tolerated(p.GradNorm, lastValue-ip.f); v != nil && ip.mu < 1e-6 && ip.feasible(ip.x()) {
				return nil, *v
			}
		}
		if v := ip.ending(steps); v != nil {
			return nil, *v
		}
		for updates := 0; updates < 3 && (residual <= 10*ip.mu || failures > 0 || ip.innerSteps > 40 && ip.violationAt(ip.w, ip.c) > 1); updates++ {
			if ip.mu <= tryBelow && ip.violationAt(ip.w, ip.c) < 3e-2 {
				if a := ip.guessActive(); a.settle() {
					return a, Verdict{}
				}
				ip.differentiate()
				if tryBelow = ip.mu / 2; ip.mu == leastMu {
					return nil, *stalled(errStuck)
				}
			}
			ip.update(residual, multipliers)
			if residual, multipliers = ip.residual(); failures > 0 {
				break
			}
		}
		lastValue = ip.f
		var err error
		if length, err = ip.step(); err == nil && ip.reach(ip.x(), ip.d[:ip.n])*length > 10*lastBits || err == nil && ip.innerSteps < 3 {
			failures = 0
		} else if failures++; failures > 20 {
			return nil, *stalled(errStuck)
		}
	}
}

// ending returns the verdict if the iteration must end without a solution.
func (ip *interior) ending(steps int) *Verdict {
	if v := ip.driver.limit(); v != nil {
		return v
	}
	if v := ip.runaway(1e30); v != nil {
		return v
	}
	switch {
	case ip.delta < hopeless && ip.violationAt(ip.w, ip.c) > 1e-10:
		return &infeasible
	case ip.delta < hopeless:
		return stalled(errStuck)
	case steps >= interiorIterations && ip.driver.MaxIter == 0:
		return outOfIterations(ip.driver.iterations)
	}
	return nil
}

// runaway returns the verdict if an unknown has grown so many times from the start, or f has fallen far more.
func (ip *interior) runaway(times float64) *Verdict {
	growth := ip.solution[:ip.n]
	vec.Div(growth, ip.x(), ip.origin)
	switch grown := vec.MaxAbs(growth) > times; {
	case ip.f < -hugeValue, grown && -vec.Dot(ip.grad, ip.x()) > 1e-4*math.Abs(ip.f) && ip.f < 0:
		return unbounded()
	case grown:
		v := ip.asymptote(largest(growth))
		return &v
	}
	return nil
}

// withoutObjective is a problem's constraints alone.
type withoutObjective struct {
	Objective
	ConstraintFunctions
}

func (w withoutObjective) Gradient(_, g []float64) float64 { clear(g); return 0 }

func (w withoutObjective) Constraints(x, c []float64) float64 {
	w.ConstraintFunctions.Constraints(x, c)
	return 0
}

func (w withoutObjective) LagrangianHessian(x []float64, _ float64, y []float64) *linalg.Sym {
	return w.ConstraintFunctions.LagrangianHessian(x, 0, y)
}

// unlessInfeasible returns a runaway's result if the constraints can be met at all. The run may have left before it found out.
func (d *Driver) unlessInfeasible(problem *Problem, start []float64, runaway Result) Result {
	if _, already := problem.Exact.(withoutObjective); already || problem.Constraints.M == 0 {
		return runaway
	}
	bare, limits := *problem, *problem.Constraints
	alone := withoutObjective{problem.Exact, limits.Functions}
	bare.Exact, bare.Constraints, limits.Functions = alone, &limits, alone
	side, charge := d.quietly()
	found := side.constrained(&bare, start, true)
	if charge(); found.Status != Infeasible {
		return runaway
	}
	found.F = problem.Exact.Value(found.X)
	d.observe(&found.Point)
	return found
}

// result describes the iterate at which the method gave up.
func (ip *interior) result(v Verdict) Result {
	r := Result{Point: Point{Iter: ip.driver.iterations, X: ip.x(), Grad: ip.slope[:ip.n], F: ip.f}, Verdict: v}
	if v.Status == Stalled {
		r.Advice = "try another start, or rescale the unknowns to be near 1"
	}
	if v.Status != Infeasible {
		return r
	}
	// The penalty makes the multipliers of conflicting limits huge, and leaves the rest alone.
	forces := vec.New(ip.n + ip.m)
	addTransposed(forces, ip.jacobian, ip.y)
	copy(forces[ip.n:], ip.y)
	vec.Mul(forces, forces, ip.units.w)
	strongest := vec.MaxAbs(forces)
	r.Conflict = make([]bool, len(forces))
	for k, force := range forces {
		r.Conflict[k] = math.Abs(force) > 1e-4*strongest && (k >= ip.n || ip.fixed[k] || ip.zLower[k]+ip.zUpper[k] > 0.1*math.Abs(force)/ip.units.w[k])
	}
	return r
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
			if lower = a.resolve(j.lower, nil); lower == nil {
				return a.result(found.Verdict)
			}
		}
		a = lower
	}
	r := a.result(verdict)
	r.Isolated = !j.valley
	return r
}

// resolve solves the problem again from x: warm with the given units, or cold with none.
func (a *activeSet) resolve(x []float64, known *units) *activeSet {
	if known == nil {
		a.inferUnits(x)
	}
	ip := newInterior(a.Evaluator, x, known, a.y)
	if ip == nil {
		return nil
	}
	if known != nil && a.noMultiplier {
		clear(ip.y)
		clear(ip.lambda)
	}
	solution, _ := ip.solve(false)
	return solution
}

// newProbe returns a probe that keeps to the constraints, and leaves each solution that it finds in last.
func (a *activeSet) newProbe(j *judge, last **activeSet) *probe {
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
		if *last = a.resolve(kicked, a.units); *last == nil {
			return nil
		}
		return &Point{X: (*last).x(), F: (*last).f}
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
