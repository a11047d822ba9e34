package solver

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"optimize/internal/vec"
)

// Past these a run is taken to be heading for infinity.
const (
	hugeValue = 1e250
	hugeSize  = 1e75
)

var saddle = Verdict{Saddle, "the gradient vanishes here, but there are better points nearby", "start elsewhere, or use optimize solve, which moves off such points"}

var endless = Verdict{Stalled, "wherever the gradient vanishes, f is lower a little further on, so there may be no minimum", "try another start, or limit the unknowns with solve --subject-to"}

var flat = Verdict{Stalled, "f is constant in every direction here", "start where f depends on the unknowns"}

func stalled(cause error) *Verdict {
	return &Verdict{Stalled, cause.Error() + ", but the point does not pass as a minimum", "try another start"}
}

func unbounded() *Verdict {
	return &Verdict{Unbounded, "f improves without limit", "check the formula's signs and --maximize, or limit the unknowns with solve --subject-to"}
}

func (f *Evaluator) asymptote(unknown int) Verdict {
	return Verdict{Diverged, fmt.Sprintf("f levels off as %s grows without limit, so no finite point here is best", f.Name(unknown)), "try another start, or add a bound or a penalty on " + f.Name(unknown)}
}

func largest(v []float64) (at int) {
	for i := range v {
		if math.Abs(v[i]) > math.Abs(v[at]) {
			at = i
		}
	}
	return at
}

// outwardSlope returns the change in f as the largest unknowns grow by their own size.
func outwardSlope(grad, x []float64) (slope float64) {
	floor := 1e-20 * vec.MaxAbs(x)
	for i, v := range x {
		if math.Abs(v) > floor {
			slope += grad[i] * v
		}
	}
	return slope
}

// runaway returns the verdict if the iterates have left every bound.
func (r *run) runaway() *Verdict {
	p := &r.at
	switch size := vec.MaxAbs(p.X); {
	case p.F < -hugeValue && p.F < r.start.F:
		return unbounded()
	case !isFinite(p.F) && size < 1e20:
		return &Verdict{Diverged, "a step left the region where f is finite", ""}
	case !isFinite(p.F) || p.F > r.start.F && size > 1e20 && size > 1e20*vec.MaxAbs(r.start.X):
		return &Verdict{Diverged, "the steps overshoot, and f gets worse without limit", ""}
	case size < hugeSize || size <= 10*vec.MaxAbs(r.start.X):
		return nil
	case p.F < 0 && -outwardSlope(p.Grad, p.X) > 1e-4*(r.start.F-p.F) || r.Piecewise && p.F < r.start.F-1e20:
		return unbounded()
	}
	v := r.asymptote(largest(p.X))
	return &v
}

// unlessOutrun returns the verdict, unless that is owed to having run far down an endless valley.
func (r *run) unlessOutrun(v *Verdict) *Verdict {
	inValley := v.Status == Converged && r.judge.valley
	if inValley || r.judge.noiseKnown && (v.Status == Stalled || v.Status == Saddle || v.Status == Converged && *v != regular.Verdict) {
		if far := r.outran(&r.start, &r.at); far != nil && (inValley || far.Status == Unbounded) {
			return far
		}
	}
	return v
}

// deadEnd returns the verdict for a point that is no minimum, and that the method cannot leave.
func (r *run) deadEnd(cause error) *Verdict {
	v := stalled(cause)
	switch fall := r.start.F - r.at.F; {
	case fall > 1e12*math.Abs(r.start.F) && fall > 1e12 && r.noise(r.at.X) > 1e-3*fall:
		return unbounded() // at a pole, as near as float64 can get
	case errors.Is(cause, errSingular) || errors.Is(cause, errIndefinite):
		v.Reason, v.Advice = cause.Error(), "leave out --pure: the safeguarded method goes on from such points"
	case r.Smoothed != nil:
		v.Reason, v.Advice = "the steps are caught at a kink or a jump", "use optimize solve, which finds minima at kinks"
	case r.atEdge():
		v.Reason, v.Advice = "f still improves at the edge of the region where it is defined", "state the edge as a bound, as in solve --subject-to 'x >= 0'"
	case r.FixedSteps != nil:
		v.Reason, v.Advice = "the step is too small to change the unknowns", "raise --step, or leave it out for a line search"
	}
	return v
}

func (r *run) atEdge() bool {
	x := slices.Clone(r.at.X)
	for i, g := range r.at.Grad {
		x[i] -= 1e-6 * r.size(x, i) * vec.SignOf(g)
	}
	return !isFinite(r.Value(x))
}

// advise adds to a verdict what only the method and its steps can suggest.
func (r *run) advise(v Verdict) Verdict {
	_, isDescent := r.Method.(*GradientDescent)
	_, isPure := r.Method.(*PureNewton)
	_, isNewton := r.Method.(*Newton)
	switch overshot := v.Status == Diverged && v.Advice == ""; {
	case isDescent && r.FixedSteps != nil && r.best.X != nil && (overshot || v.Status == MaxIter):
		if stable := r.stableStep(); stable > 0 && (overshot || slices.Min(r.FixedSteps) > 2*stable) {
			v.Advice = fmt.Sprintf("try --step %.1g, which is stable here, or leave --step out for a line search", stable)
		} else {
			v.Advice += ", or leave --step out for a line search"
		}
	case overshot && isPure:
		v.Advice = "leave out --pure, or damp the steps with --step 0.1"
	case overshot:
		v.Advice = "try a tenth of the --step, or leave it out for a line search"
	case v.Status == MaxIter && !isNewton && !isPure && !r.Safeguarded:
		v.Advice += ", or use optimize newton or solve, which need far fewer steps"
	}
	return v
}

// stableStep returns a round step under 1/λ, where λ is the greatest curvature at
// the start and at the best point. Descent is stable for steps under 2/λ.
func (r *run) stableStep() float64 {
	r.objective = r.Exact
	steepest := 0.0
	for _, x := range [][]float64{r.start.X, r.best.X} {
		p := Point{X: x, Grad: vec.New(len(x))}
		r.Eval(&p)
		steepest = max(steepest, r.curvatureAt(&p).steepest())
	}
	step := 1 / steepest
	if math.IsNaN(r.at.F) { // the step must also stay within the domain
		step = min(step, 5*r.firstStep(&r.best, r.best.Grad), slices.Min(r.FixedSteps)/2)
	}
	unit := math.Pow(10, math.Floor(math.Log10(step)))
	return math.Floor(step/unit) * unit
}
