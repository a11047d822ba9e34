// Package analysis says more about a point than the solver does: standard errors,
// goodness of fit, derived values, eigenvalues and the Taylor model.
package analysis

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mathext"

	"optimize/internal/model"
	"optimize/internal/solver"
	"optimize/internal/vec"
)

// The most unknowns for which errors, and their correlations, are worked out.
const (
	MaxWithErrors  = 20_000
	MaxCorrelation = 200
)

// An Answer is a result with all that was asked about it.
type Answer struct {
	solver.Result
	Instance *model.Instance
	Derived  []Derived
	Errors   *Errors   // nil unless asked for
	Fit      *Goodness // nil unless it is one
}

// A Derived is the value of one --report.
type Derived struct {
	Name          string
	Value, StdErr float64
}

// Errors describe how well the estimates are known. NaN stands for no figure.
type Errors struct {
	StdErr       []float64
	Coverage     float64 // standard errors on either side that make a 95% interval
	Correlation  [][]float64
	OnBound      []bool
	Undetermined []int
	Covariance   *Covariance // nil if there are no errors
	Missing      string      // why
}

// Goodness describes a fit as a whole.
type Goodness struct {
	Rows, DoF int
	R2, AIC   float64
}

// Options say which errors to work out.
type Options struct {
	Errors        bool // take a formula as a negative log-likelihood
	AbsoluteSigma bool // a fit's sigmas are standard deviations, not just relative weights
}

// Describe completes a result.
func Describe(in *model.Instance, result solver.Result, options Options) (*Answer, error) {
	a := &Answer{Result: result, Instance: in}
	if in.Fit || options.Errors {
		free := a.findErrors()
		if in.Fit {
			a.judgeFit(free, options.AbsoluteSigma)
		}
	}
	reports, err := in.Reports()
	for i, report := range reports {
		gradient := make([]float64, len(a.X))
		d := Derived{in.ReportNames()[i], report.Gradient(a.X, gradient), math.NaN()}
		if a.Errors != nil && a.Errors.Covariance != nil && a.Errors.Covariance.baseline(gradient) > 0 {
			d.StdErr = a.Errors.Covariance.StdErr(gradient)
		}
		a.Derived = append(a.Derived, d)
	}
	return a, err
}

const normalCoverage = 1.959963984540054

// findErrors sets the errors for a unit variance, and returns how many parameters the data really fix.
func (a *Answer) findErrors() (free int) {
	n := len(a.X)
	e := &Errors{StdErr: slices.Repeat([]float64{math.NaN()}, n), Coverage: normalCoverage, OnBound: make([]bool, n)}
	a.Errors, free = e, n
	for i := 0; i < n && a.Active != nil; i++ {
		if e.OnBound[i] = a.Active[i]; e.OnBound[i] {
			free--
		}
	}
	if e.Covariance, e.Missing = a.covariance(); e.Covariance == nil {
		return free
	}
	c, unit, slack := e.Covariance, make([]float64, n), 0.0
	for i := range n {
		unit[i] = 1
		variance, determined := c.unscaled(unit)
		if unit[i] = 0; n <= MaxCorrelation {
			e.Correlation = append(e.Correlation, slices.Clone(c.scratch))
		}
		switch {
		case e.OnBound[i]:
		case determined:
			e.StdErr[i] = math.Sqrt(variance)
		default:
			e.Undetermined = append(e.Undetermined, i)
			slack += variance * c.diagonal[i] * c.m.floor() // these add up to the number of free directions
		}
	}
	for i, row := range e.Correlation {
		for j := range i + 1 {
			row[j] = min(1, max(-1, row[j]/e.StdErr[i]/e.StdErr[j]))
			if i == j && e.StdErr[i] > 0 {
				row[j] = 1
			}
			e.Correlation[j][i] = row[j]
		}
	}
	return max(0, free-len(c.rows)-int(math.Round(slack)))
}

func (a *Answer) covariance() (c *Covariance, missing string) {
	in := a.Instance
	switch {
	case !a.Status.OK():
		return nil, "the run did not reach a minimum"
	case len(a.X) > MaxWithErrors:
		return nil, "there are too many unknowns"
	}
	var m information
	if r := in.Jacobian(a.X); r != nil {
		m = squareRoot{r}
	} else if h := in.Information(&a.Result); h != nil {
		m = sparse{h}
	} else {
		return nil, "the Hessian is too large"
	}
	if c = newCovariance(m, in.ActiveGradients(&a.Result), a.Errors.OnBound); c == nil {
		return nil, "the curvature here gives no covariance, or too many constraints are active"
	}
	return c, ""
}

// judgeFit sets the goodness of fit, and scales the errors by the residuals' variance.
func (a *Answer) judgeFit(free int, absoluteSigma bool) {
	in, e := a.Instance, a.Errors
	n := float64(in.Rows())
	a.Fit = &Goodness{Rows: in.Rows(), DoF: in.Rows() - free, R2: 1 - a.F/in.TotalSquares(a.X), AIC: a.F + 2*float64(free)}
	if absoluteSigma {
		return
	}
	a.Fit.AIC = n*math.Log(a.F/n) + 2*float64(free)
	if e.Covariance == nil {
		return
	}
	variance := a.F / float64(a.Fit.DoF)
	if a.Fit.DoF <= 0 {
		variance, e.Missing = math.NaN(), "there are no more rows than parameters"
	} else if in.Loss.IsRobust() && !math.IsInf(in.LossScale, 0) {
		variance = robustVariance(in.Weighted(a.X), in.Loss, in.LossScale, free)
	}
	e.Covariance.scale, e.Coverage = variance, studentCoverage(a.Fit.DoF)
	vec.Scale(e.StdErr, e.StdErr, math.Sqrt(variance))
}

// robustVariance is Huber's (1981) stand-in for σ² in the covariance of an M-estimate: Σψ²/(n − p) / mean(ψ′)².
func robustVariance(residuals []float64, loss model.Loss, scale float64, free int) float64 {
	c, n := loss.Threshold()*scale, float64(len(residuals))
	var squares, slopes float64
	for _, r := range residuals {
		psi, slope := r, 1.0
		if uu := r * r / (c * c); loss == model.Cauchy {
			psi, slope = r/(1+uu), (1-uu)/((1+uu)*(1+uu))
		} else if uu > 1 {
			psi, slope = c, 0
		}
		squares, slopes = squares+psi*psi, slopes+slope
	}
	return squares / (n - float64(free)) * (n / slopes) * (n / slopes)
}

// coverages remembers studentCoverage, which costs as much as a small fit.
var coverages struct {
	sync.Mutex
	byDoF map[int]float64
}

// studentCoverage returns the 97.5% point of Student's t distribution.
func studentCoverage(dof int) float64 {
	v, z := float64(dof), normalCoverage
	switch {
	case dof <= 0:
		return math.NaN()
	case dof > 10_000:
		return z + (z*z*z+z)/(4*v) + (5*z*z*z*z*z+16*z*z*z+3*z)/(96*v*v)
	}
	coverages.Lock()
	defer coverages.Unlock()
	if coverages.byDoF == nil {
		coverages.byDoF = map[int]float64{}
	}
	if coverages.byDoF[dof] == 0 {
		b := mathext.InvRegIncBeta(v/2, 0.5, 0.05)
		coverages.byDoF[dof] = math.Sqrt(v * (1 - b) / b)
	}
	return coverages.byDoF[dof]
}
