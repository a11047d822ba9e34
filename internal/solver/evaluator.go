package solver

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

// An Evaluator is a method's view of the problem: it evaluates, counts, and
// knows the scale of each unknown.
type Evaluator struct {
	*Problem
	driver    *Driver
	objective Objective // Exact or Differences
	span
	origin    span    // with constraints: the first guess at the units
	history   []Point // of a small problem: an iterate for each large change; only X and F
	curvature curvature
	trial     Point
	spare     Point
	d         []float64
}

func newEvaluator(d *Driver, problem *Problem, start []float64) *Evaluator {
	f := &Evaluator{Problem: problem, driver: d, objective: problem.Exact, span: vec.New(len(start)), trial: newPoint(len(start))}
	if problem.Differences != nil {
		f.objective = problem.Differences
	}
	vec.Abs(f.span, start)
	return f
}

// direction returns room for a direction, good until the next step or test.
func (f *Evaluator) direction() []float64 {
	if f.d == nil {
		f.d = vec.New(len(f.span))
	}
	return f.d
}

func (f *Evaluator) needSpare() {
	if f.spare.X == nil {
		f.spare = newPoint(len(f.span))
	}
}

func (f *Evaluator) isExact() bool { return f.objective == f.Exact }

// Eval sets p's value and gradient.
func (f *Evaluator) Eval(p *Point) {
	f.driver.evaluations++
	p.F = f.objective.Gradient(p.X, p.Grad)
}

// Value returns the objective at x.
func (f *Evaluator) Value(x []float64) float64 {
	f.driver.evaluations++
	return f.Exact.Value(x)
}

// noise returns how far apart two values near x can be by rounding alone.
func (f *Evaluator) noise(x []float64) float64 {
	if noise := 2 * f.Exact.Noise(x); isFinite(noise) {
		return noise
	}
	return 0
}

// outOfRange reports whether a value may be infinite only as the logarithm of exponentials that left float64's range.
func (f *Evaluator) outOfRange(value float64) bool {
	return math.IsInf(value, 0) && f.Saturates && f.HasPoles
}

// moveBy takes the step t·d, whatever it does to f.
func (f *Evaluator) moveBy(p *Point, d []float64, t float64) error {
	if vec.AddScaled(f.trial.X, p.X, d, t); slices.Equal(f.trial.X, p.X) {
		return errStuck
	}
	f.Eval(&f.trial)
	p.become(&f.trial)
	p.Step = t
	return nil
}

// bestOf returns the step length, of those given, that makes f least along d.
func (f *Evaluator) bestOf(steps []float64, p *Point, d []float64) float64 {
	if len(steps) == 1 {
		return steps[0]
	}
	best, least := slices.Min(steps), math.Inf(1)
	for _, t := range steps {
		vec.AddScaled(f.trial.X, p.X, d, t)
		if value := f.Value(f.trial.X); value < least {
			best, least = t, value
		}
	}
	return best
}
