package solver

import (
	"cmp"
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

// constrained minimizes a smooth problem with constraints. It also returns the iteration that got there, if one did.
func (d *Driver) constrained(problem *Problem, start []float64, rough bool) (Result, *interior) {
	f := newEvaluator(d, problem, start)
	f.guessUnits(start)
	result := Result{Point: Point{X: slices.Clone(start), Grad: vec.New(len(start)), F: math.NaN()}}
	result.Verdict = Verdict{Stalled, "f or a constraint is not finite inside the bounds here", "try another start"}
	var ip *interior
	var first Point
	for round, again := 0, true; again && round < interiorRounds; round++ {
		if round > 0 {
			f.objective = f.Exact
			f.inferUnits(result.X)
		}
		if ip = newInterior(f, result.X, nil, nil); ip == nil {
			break
		}
		if !ip.prepare() {
			result.Verdict = tooLarge
			break
		}
		if round == 0 {
			first = Point{X: slices.Clone(ip.x()), F: ip.f}
		}
		wasInfeasible := result.Status == Infeasible
		result = ip.run(rough, round > 0)
		// Bad units can make a problem look infeasible, so that takes two rounds in a row.
		lost := result.Status == Stalled && result.Active == nil || result.Status == MaxIter
		again = !d.Spent() && (lost && problem.Smoothed == nil || result.Status == Infeasible && !wasInfeasible)
	}
	if result.Status == Converged && !result.Isolated && !rough {
		result.Verdict = *cmp.Or(ip.endlessValley(&first, &result), &result.Verdict)
	}
	if result.Status == Unbounded || result.Status == Diverged {
		result = d.unlessInfeasible(problem, start, result)
	}
	result.Method, result.Evaluations, result.Exactly = "interior-point", d.evaluations, problem.Differences != nil && f.isExact()
	return result, ip
}

// resume goes on from where an iteration ended, on a problem that has changed a little. Without one it starts at x.
func (d *Driver) resume(ip *interior, problem *Problem, x []float64) (Result, *interior) {
	if ip == nil {
		return d.constrained(problem, x, false)
	}
	problem.Constraints.system, ip.Problem = ip.Constraints.system, problem
	ip.evaluate()
	ip.innerSteps, ip.violation = 0, math.Inf(1)
	return ip.run(true, false), ip
}

// run iterates to a result. After a second chance, a dead end far from the start counts as a runaway.
func (ip *interior) run(rough, secondChance bool) Result {
	solution, verdict := ip.solve(true)
	if solution == nil {
		if far := ip.runaway(1e12); far != nil && secondChance && !ip.driver.Spent() && (verdict.Status == Stalled || verdict.Status == MaxIter) {
			verdict = *far
		}
		return ip.result(verdict)
	}
	result := solution.judge(rough)
	if unknown := ip.crept(solution); result.Status == Converged && unknown >= 0 {
		result.Verdict = ip.asymptote(unknown)
	}
	ip.driver.observe(&result.Point)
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
			ip.note(&p)
			ip.driver.observe(&p)
			if v := ip.driver.tolerated(p.GradNorm, lastValue-ip.f); v != nil && ip.feasible(ip.x()) {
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
	case ip.delta < hopeless && !ip.Constraints.allow(ip.x(), ip.span, 1e-10):
		return &infeasible
	case ip.delta < hopeless:
		return stalled(errStuck)
	case steps >= interiorIterations && ip.driver.MaxIter == 0, steps >= iterationsAtKinks && ip.Smoothed != nil:
		return outOfIterations(ip.driver.iterations)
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
	bare.Exact, bare.Differences, bare.Constraints, limits.Functions = alone, nil, &limits, alone
	side, charge := d.quietly()
	found, _ := side.constrained(&bare, start, true)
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
	for j, y := range ip.y {
		r.unfairGain += math.Abs(y) * ip.Constraints.excess(ip.n+j, ip.c[j])
	}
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
