package solver

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

// Default limits on the iterations of one run.
const (
	firstOrderIterations = 100_000
	newtonIterations     = 5000
	iterationsAtKinks    = 200 // before smoothing takes over
)

// Descent returns the plan for gd, steepest or cd.
func Descent(method Method, fixedSteps []float64) Plan {
	return Plan{Method: method, FixedSteps: fixedSteps, MaxIter: firstOrderIterations}
}

// NewtonPlan returns the plan for Newton's method on n unknowns.
func NewtonPlan(n int, fixedSteps []float64, pure bool) Plan {
	plan := Plan{Method: &Newton{Steps: fixedSteps}, Safeguarded: true, MaxIter: newtonIterations + 4*n}
	if pure {
		plan.Method, plan.Safeguarded, plan.FixedSteps = &PureNewton{Steps: fixedSteps}, false, []float64{1}
	}
	if fixedSteps != nil {
		plan.FixedSteps, plan.MaxIter = fixedSteps, firstOrderIterations
	}
	return plan
}

// LBFGSPlan returns the plan for L-BFGS, with Newton to finish if it cannot.
func LBFGSPlan(n, patience int) Plan {
	return Plan{Method: &LBFGS{}, Finish: &Newton{}, Patience: patience, Safeguarded: true, MaxIter: patience + newtonIterations + 4*n}
}

// A Choice is the method that the user asks Solve for.
type Choice string

const (
	Auto        Choice = "auto"
	WithNewton  Choice = "newton"
	WithLBFGS   Choice = "lbfgs"
	WithSimplex Choice = "simplex"
)

// plan picks Newton's method unless a Hessian costs as much as a whole run of L-BFGS might.
func (c Choice) plan(problem *Problem, n int) Plan {
	if c == WithLBFGS {
		return LBFGSPlan(n, 20_000)
	}
	if c == Auto && n > 200 {
		if cost := problem.HessianCost(); cost > 100 {
			return LBFGSPlan(n, int(min(10*cost, 20_000)))
		}
	}
	return NewtonPlan(n, nil, false)
}

// Solve finds a minimum with no tuning, by whatever the problem needs.
func (d *Driver) Solve(problem *Problem, choice Choice, start []float64) Result {
	if choice == WithSimplex {
		return d.bySimplex(problem, start)
	}
	first := d.descend(problem, choice, start)
	return d.retry(problem, first, start, func(side *Driver, x []float64) Result { return side.descend(problem, choice, x) })
}

// bySimplex searches by values alone. A formula has derivatives, so they then judge the point, and finish if need be.
func (d *Driver) bySimplex(problem *Problem, start []float64) Result {
	found := d.Simplex(problem.Exact.Value, problem.Constraints, start, 1e-8)
	if d.Spent() || d.FTol > 0 || found.Status == Unbounded {
		return found
	}
	result := d.descend(problem, WithNewton, found.X)
	result.Method = found.Method
	result.Exactly = true
	return result
}

// descend is one attempt from one start.
func (d *Driver) descend(problem *Problem, choice Choice, start []float64) Result {
	return d.pastKinks(problem, choice, start, d.smoothRun(problem, choice, start, false))
}

// pastKinks goes on from a result if kinks may be what stopped it.
func (d *Driver) pastKinks(problem *Problem, choice Choice, start []float64, result Result) Result {
	if problem.Smoothed == nil || result.Status.OK() || result.Status == Unbounded || result.Reason == flat.Reason || d.Spent() {
		return result
	}
	return d.throughKinks(problem, choice, start, result)
}

// smoothRun treats the problem as smooth. A rough run ends at any stationary point.
func (d *Driver) smoothRun(problem *Problem, choice Choice, start []float64, rough bool) Result {
	if problem.Constraints != nil {
		result, _ := d.constrained(problem, start, rough)
		return result
	}
	plan := choice.plan(problem, len(start))
	if plan.rough, plan.atKinks = rough, problem.Smoothed != nil; plan.atKinks {
		plan.MaxIter = plan.Patience + iterationsAtKinks
	}
	return d.Run(problem, plan, start)
}

// retryTerms bounds the work, in terms evaluated, of all fresh starts together.
const retryTerms = 2e8

// retry tries other starts after a run that ended on a plateau, at a dead end or
// on its way to infinity. Only a minimum at least as low as that end replaces it.
func (d *Driver) retry(problem *Problem, first Result, start []float64, attempt func(side *Driver, x []float64) Result) Result {
	if first.Status.OK() || first.Status == Unbounded || d.Spent() {
		return first
	}
	side, charge := d.quietly()
	side.MaxEvals = int(retryTerms / float64(1000+problem.Terms+10*len(start)))
	if d.MaxEvals > 0 {
		side.MaxEvals = min(side.MaxEvals, d.MaxEvals-d.evaluations)
	}
	result := first
	var random sequence
	for try := 0; try < 12 && side.evaluations+d.evaluations/4 < side.MaxEvals && side.limit() == nil; try++ {
		x := otherStart(start, try, &random)
		if problem.Constraints.clip(x); !isFinite(problem.Exact.Value(x)) || try < 3 && slices.Equal(x, start) {
			continue
		}
		found := attempt(side, x)
		// Where the constraints were not met, the first run's value is no standard.
		asLow := found.F < first.F || found.F <= first.F+1e-9*math.Abs(first.F) && first.Reason != flat.Reason
		if found.Status == Converged && (asLow || !problem.feasible(first.X) || math.IsNaN(first.F)) {
			result = found
			d.observe(&result.Point)
			result.Reason += ", after a fresh start"
			break
		}
	}
	charge()
	result.Evaluations = d.evaluations
	return result
}

// otherStart first draws the start toward the origin, since far from it
// exponentials saturate and small terms are lost; then it scatters it.
func otherStart(start []float64, try int, random *sequence) []float64 {
	x := vec.New(len(start))
	if try < 3 {
		vec.Scale(x, start, math.Pow10(-try-1))
		return x
	}
	for i, v := range start {
		if x[i] = v * math.Pow(10, 2*random.uniform()-1.5); v == 0 || try >= 9 {
			x[i] = random.jolt() * math.Pow10(try%3-1) * max(math.Abs(v), 1)
		}
	}
	return x
}
