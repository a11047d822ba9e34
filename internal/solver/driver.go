package solver

import (
	"context"
	"errors"
	"fmt"
	"math"

	"optimize/internal/vec"
)

// A Method takes steps. It does not print, and does not decide when to stop.
type Method interface {
	Name() string
	// Step moves p and evaluates it there, or leaves it and says why it cannot.
	Step(f *Evaluator, p *Point) error
}

var errStuck = errors.New("no step lowers f")

// Options are the user's limits and choices. A zero limit is none, or for MaxIter the method's default.
type Options struct {
	MaxIter, MaxEvals  int
	NoSteps            bool // MaxIter is really zero
	Tol, FTol          float64
	ConjugateGradients bool
}

// A Driver runs methods, counting iterations and evaluations across all its runs.
type Driver struct {
	Options
	// Observe, if set, sees each iterate. The point is reused: clone it to keep it.
	Observe func(*Point)

	ctx                     context.Context
	iterations, evaluations int
	observed                bool
}

// NewDriver returns a driver whose runs end, with their best point, when ctx does.
func NewDriver(ctx context.Context, options Options) *Driver {
	return &Driver{ctx: ctx, Options: options}
}

func (d *Driver) cancelled() bool { return d.ctx.Err() != nil }

// observe numbers an iterate and shows it. The start of any later run counts as a step.
func (d *Driver) observe(p *Point) {
	if d.observed {
		d.iterations++
	}
	if p.Iter, d.observed = d.iterations, true; d.Observe != nil {
		d.Observe(p)
	}
}

// quietly returns a driver for side runs, which are neither shown nor limited, and the way to charge d for them.
func (d *Driver) quietly() (side *Driver, charge func()) {
	side = NewDriver(d.ctx, Options{ConjugateGradients: d.ConjugateGradients})
	return side, func() { d.evaluations += side.evaluations }
}

// Spent reports whether one of the user's limits has been reached.
func (d *Driver) Spent() bool { return d.limit() != nil }

// limit returns the verdict if one of the user's limits has been reached.
func (d *Driver) limit() *Verdict {
	switch {
	case d.cancelled():
		v := Cancelled(d.ctx)
		return &v
	case d.NoSteps || d.MaxIter > 0 && d.iterations >= d.MaxIter:
		return outOfIterations(d.MaxIter)
	case d.MaxEvals > 0 && d.evaluations >= d.MaxEvals:
		return &Verdict{MaxIter, fmt.Sprintf("no minimum was reached in %d evaluations", d.MaxEvals), "raise --max-evals"}
	}
	return nil
}

// Cancelled returns the verdict for a run whose context has ended.
func Cancelled(ctx context.Context) Verdict {
	if ctx.Err() == context.DeadlineExceeded {
		return Verdict{Timeout, "the time ran out; this is the best point so far", "raise --timeout, or save this with --format json and go on with --start @FILE"}
	}
	return Verdict{Status: Interrupted, Reason: "this is the best point so far"}
}

func outOfIterations(n int) *Verdict {
	return &Verdict{MaxIter, fmt.Sprintf("no minimum was reached in %d iterations", n), "raise --max-iter"}
}

// tolerated returns the verdict if the user's own test is met.
func (d *Driver) tolerated(gradNorm func() float64, fall float64) *Verdict {
	switch {
	case d.Tol > 0 && gradNorm() < d.Tol:
		return &Verdict{Status: Stopped, Reason: fmt.Sprintf("the gradient's norm, %.3g, is under --tol %g", gradNorm(), d.Tol)}
	case math.Abs(fall) < d.FTol:
		return &Verdict{Status: Stopped, Reason: fmt.Sprintf("the fall in f, %.3g, is under --ftol %g", math.Abs(fall), d.FTol)}
	}
	return nil
}

// A Plan is a method and the liberties that the driver may take with it.
type Plan struct {
	Method Method
	// Finish takes over when Method is stuck, or has taken Patience steps.
	Finish   Method
	Patience int
	// Safeguarded lets the driver add steps of its own: off a saddle or a plateau,
	// and a last Newton step. Without it every row is the method's.
	Safeguarded bool
	FixedSteps  []float64
	MaxIter     int // unless the user gives one

	selfTimed bool // the method says when it has arrived, by getting stuck
	rough     bool // any stationary point will do
	atKinks   bool // give up soon where steps keep being cut short
}

// A run is one method at work from one start.
type run struct {
	*Evaluator
	Plan
	at     Point
	before Point // the iterate before at; only X and F
	best   Point // the lowest before it, if that is lower than at
	start  Point // only X and F
	judge  judge

	steps, escapes, shortSteps, idle int
	nextTest, failedTests            int
	leastSlope                       float64 // the least gradient norm since the last step of any size
	testBelow                        float64 // a gradient norm that brings the next test forward
	exactly                          bool
}

// Run minimizes an unconstrained problem from a start.
func (d *Driver) Run(problem *Problem, plan Plan, start []float64) Result {
	r := &run{Evaluator: newEvaluator(d, problem, start), Plan: plan, at: newPoint(len(start))}
	r.judge.Evaluator, r.judge.bold = r.Evaluator, plan.Safeguarded
	copy(r.at.X, start)
	r.Eval(&r.at)
	d.observe(&r.at)
	r.start, r.before = Point{Iter: r.at.Iter, X: start, F: r.at.F}, Point{X: vec.New(len(start)), F: math.NaN()}

	verdict := r.check()
	for verdict == nil {
		r.steps++
		r.remember()
		if err := r.step(); err != nil {
			verdict = r.recover(err)
			continue
		}
		r.arrive()
		verdict = r.check()
	}
	verdict = r.unlessOutrun(verdict)
	if (verdict.Status == Timeout || verdict.Status == Interrupted) && r.best.X != nil && !(r.at.F <= r.best.F) {
		r.at.become(&r.best)
		r.at.Step = r.best.Step
		d.observe(&r.at)
	}
	return Result{Point: r.at, Verdict: r.advise(*verdict), Method: r.name(plan), Evaluations: d.evaluations, Isolated: !r.judge.valley, Exactly: r.exactly}
}

// step counts as stuck a line search that goes on making tiny steps with no fall in the gradient.
// At a kink the steps need not be so tiny, and it takes more of them to be sure.
func (r *run) step() error {
	const patience = 2000
	if r.idle > patience {
		r.idle = 0
		return errStuck
	}
	err := r.Method.Step(r.Evaluator, &r.at)
	if r.FixedSteps != nil {
		return err
	}
	crawling := r.Smoothed != nil && (r.before.F-r.at.F <= negligible*math.Abs(r.at.F) || r.within(r.at.X, r.before.X, 1e-4))
	switch frozen := r.within(r.at.X, r.before.X, 1e-14); {
	case !crawling && !frozen:
		r.idle, r.leastSlope = 0, math.Inf(1)
	case r.at.GradNorm() < 0.9*r.leastSlope:
		r.idle, r.leastSlope = 0, r.at.GradNorm()
	case frozen || r.Safeguarded:
		r.idle += patience / 25
	default:
		r.idle++
	}
	return err
}

func (r *run) name(plan Plan) string {
	if r.Method != plan.Method {
		return plan.Method.Name() + "+" + r.Method.Name()
	}
	return r.Method.Name()
}

func (r *run) remember() {
	copy(r.before.X, r.at.X)
	r.before.F = r.at.F
	if r.FixedSteps != nil && (r.best.X == nil || r.at.F < r.best.F) { // only these runs can climb
		r.best = Point{X: append(r.best.X[:0], r.at.X...), Grad: append(r.best.Grad[:0], r.at.Grad...), F: r.at.F, Step: r.at.Step}
	}
}

func (r *run) arrive() {
	if r.include(r.at.X, r.trial.X); r.at.Iter == r.start.Iter+1 {
		r.assumeScale()
	}
	if r.FixedSteps == nil {
		r.note(&r.at)
	}
	r.judge.descended = r.at.F < r.start.F
	r.driver.observe(&r.at)
	if r.at.Step < 0.01 {
		r.shortSteps++
	}
}

// assumeScale gives the unknowns that started at zero some span, however little
// they move: else each of a decaying tail would be asked for digits of its own.
func (r *run) assumeScale() {
	for i, x := range r.start.X {
		if x == 0 && r.span[i] > 0 {
			r.span[i] = larger(r.span[i], leastSpan)
		}
	}
}

// check returns the verdict if the run is over.
func (r *run) check() *Verdict {
	if v := r.runaway(); v != nil {
		return v
	}
	if v := r.driver.tolerated(r.at.GradNorm, r.before.F-r.at.F); v != nil {
		return r.stopUnlessSaddle(v)
	}
	limit := r.driver.limit()
	if limit == nil && r.driver.MaxIter == 0 && r.steps >= r.MaxIter {
		limit = outOfIterations(r.driver.iterations)
	}
	if r.atKinks && r.shortSteps > 3 {
		return stalled(errStuck)
	}
	if limit == nil && r.mayHaveArrived() || limit != nil && limit.Status == MaxIter {
		if v := r.test(false); v != nil {
			return v
		}
	}
	if r.Finish != nil && r.steps >= r.Patience {
		r.handOver()
	}
	return limit
}

func (r *run) handOver() { r.Method, r.Finish, r.selfTimed = r.Finish, nil, false }

// mayHaveArrived is the cheap sign that the costly test may pass: the last step
// was tiny or did not lower f.
func (r *run) mayHaveArrived() bool {
	if r.selfTimed || math.IsNaN(r.before.F) || r.steps < r.nextTest && !(r.at.GradNorm() <= r.testBelow) {
		return false
	}
	if r.at.F >= r.before.F-1e-14*math.Abs(r.before.F) {
		return true
	}
	return r.within(r.at.X, r.before.X, nearby)
}

// test has the judge look at the point, with exact derivatives, and acts on what it finds.
func (r *run) test(stuck bool) *Verdict {
	p, objective := &r.at, r.objective
	if !r.isExact() {
		r.objective, p = r.Exact, &r.judge.exact
		*p = Point{X: r.at.X, Grad: append(p.Grad[:0], r.at.Grad...)}
		r.Eval(p)
	}
	finding := r.judge.examine(p, stuck, r.rough)
	_, isNewton := r.Method.(*Newton)
	// Near a minimum Newton's steps shrink so fast that a third failed test is the differences' fault.
	if r.failedTests++; finding.kind == onTheWay && !r.misled(p) && !(isNewton && r.failedTests > 2) {
		r.objective = objective
	}
	switch finding.kind {
	case regularMinimum:
		if r.Safeguarded && !r.selfTimed && r.driver.limit() == nil {
			r.polish(objective)
		}
		return &finding.Verdict
	case settled:
		return &finding.Verdict
	case lowerNearby:
		return r.escape(finding.Verdict)
	}
	r.adopt(objective)
	if !isNewton { // Newton reuses the test's Hessian
		r.nextTest, r.testBelow = r.steps+1+r.steps/2, r.at.GradNorm()/min(max(finding.miss/2, 2), 1e6)
	}
	return nil
}

// misled reports whether the error of the differences is a good part of the exact gradient.
func (r *run) misled(exact *Point) bool {
	var wrong, right float64
	for i, g := range exact.Grad {
		size := r.size(exact.X, i)
		wrong, right = max(wrong, math.Abs(g-r.at.Grad[i])*size), max(right, math.Abs(g)*size)
	}
	return !(wrong <= 0.1*right)
}

// adopt completes a change from differences to exact derivatives, if there was one.
func (r *run) adopt(previous Objective) {
	if r.objective != previous {
		r.exactly = true
		r.Eval(&r.at)
	}
}

// polish takes the Newton step that the judge found negligible, for the last digits.
func (r *run) polish(previous Objective) {
	if r.moveBy(&r.at, r.judge.step, 1) != nil {
		return
	}
	if !r.at.finite() {
		r.at.become(&r.trial)
		return
	}
	r.exactly = r.exactly || r.objective != previous
	r.driver.observe(&r.at)
}

// maxEscapes bounds the moves off saddles and plateaus, which a staircase would ask for without end.
const maxEscapes = 30

// escape moves to the lower point that the judge found, or if it may not, returns why this one is no minimum.
func (r *run) escape(here Verdict) *Verdict {
	if !r.Safeguarded {
		return &here
	}
	if r.escapes++; r.escapes > maxEscapes {
		return &endless
	}
	if limit := r.driver.limit(); limit != nil {
		return limit
	}
	if r.Differences != nil && !r.exactly {
		r.objective = r.Differences
	}
	r.remember()
	copy(r.at.X, r.judge.lower)
	r.Eval(&r.at)
	r.at.Step = 1
	r.arrive()
	return r.runaway()
}

// recover decides what follows a step that could not be taken.
func (r *run) recover(err error) *Verdict {
	if r.driver.cancelled() {
		return r.driver.limit()
	}
	if m, ok := r.Method.(*Marquardt); ok && m.certifies(r.Evaluator, r.at.X) {
		return &regular.Verdict
	}
	wasExact, iteration := r.isExact(), r.at.Iter
	// Only the last resort may end the run at a point that the judge cannot certify.
	if v := r.test(wasExact && r.Finish == nil); v != nil || r.at.Iter != iteration {
		return v
	}
	switch {
	case !wasExact:
		previous := r.objective
		r.objective = r.Exact
		r.adopt(previous)
	case r.Finish != nil:
		r.handOver()
	case r.Safeguarded && !r.atKinks && r.judge.findsLower(&r.at):
		return r.escape(*r.deadEnd(err))
	default:
		return r.deadEnd(err)
	}
	return nil
}

// stopUnlessSaddle ends a run that has met the user's own test.
func (r *run) stopUnlessSaddle(stopped *Verdict) *Verdict {
	previous := r.objective
	r.objective = r.Exact
	p := r.at.Clone()
	r.Eval(&p)
	if !r.judge.nearSaddle(&p) {
		return stopped
	}
	if r.Safeguarded && r.judge.findsLower(&p) {
		r.objective = previous
		return r.escape(saddle)
	}
	return &saddle
}
