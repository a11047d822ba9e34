package solver

import (
	"math"
	"slices"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// Residuals are the terms r of an objective Σr².
type Residuals interface {
	// Triangulate sets t to the triangular factor of [J r] at x, and returns Σr².
	Triangulate(x []float64, t *linalg.Triangle) float64
}

// Marquardt is the Levenberg-Marquardt method: each step minimizes
// |r + Jd|² + λ|Dd|², where D holds the greatest lengths that J's columns have had.
// It works on J's QR factor, so it loses no digits to the normal equations.
type Marquardt struct {
	Residuals Residuals
	Bounds    *Constraints // steps stop at its bounds; may be nil
	Tolerance float64      // of a step, relative to each unknown

	here, there, damped *linalg.Triangle
	value               float64
	lambda, growth      float64
	scale, d            []float64
	rows                [][]float64
	slow                int
}

func (m *Marquardt) Name() string { return "levenberg-marquardt" }

// begin evaluates the start, and reports whether everything is finite there.
func (m *Marquardt) begin(x []float64) bool {
	n := len(x)
	if m.here == nil {
		m.here, m.there, m.damped = linalg.NewTriangle(n+1), linalg.NewTriangle(n+1), linalg.NewTriangle(n+1)
		m.scale, m.d, m.rows = vec.New(n), vec.New(n), linalg.NewTriangle(n+1).Columns
	}
	clear(m.scale)
	m.value, m.lambda, m.growth, m.slow = m.Residuals.Triangulate(x, m.here), 1e-3, 2, 0
	return isFinite(m.value) && m.here.Finite()
}

func (m *Marquardt) Step(f *Evaluator, p *Point) error {
	if m.here == nil && !m.begin(p.X) {
		return errStuck
	}
	if err := m.advance(f.driver, f.span, p.X, f.trial.X); err != nil {
		return err
	}
	m.describe(p)
	return nil
}

// describe sets p's value and gradient from the factor at hand.
func (m *Marquardt) describe(p *Point) {
	p.F, p.Step = m.value, 1
	for j := range p.Grad { // 2Jᵀr
		p.Grad[j] = 2 * vec.Dot(m.here.Columns[j], m.here.Columns[len(p.X)])
	}
}

// explained returns the part of Σr² that a Gauss-Newton step expects to remove.
func explained(t *linalg.Triangle) float64 {
	n := len(t.Columns) - 1
	return vec.Dot(t.Columns[n][:n], t.Columns[n])
}

// advance moves x by one accepted step.
func (m *Marquardt) advance(d *Driver, sizes span, x, trial []float64) error {
	for j := range x {
		m.scale[j] = max(m.scale[j], norm(m.here.Columns[j]))
	}
	expected := explained(m.here)
	if expected < 1e-8*m.value { // so near the minimum, damping only slows the last digits
		m.lambda = 0
	}
	for !d.cancelled() && m.lambda < 1e30 && m.slow < 12 {
		predicted := m.propose(x, trial)
		if reach := sizes.reach(x, m.d); !(reach > m.Tolerance) {
			if m.lambda == 0 || m.growth > 2 {
				break
			}
			m.lambda = 0
			continue
		}
		d.evaluations++
		value := m.Residuals.Triangulate(trial, m.there)
		gain := (m.value - value) / predicted
		// Once Σr² no longer shows the progress, the size of the next step does.
		final := m.lambda == 0 && value <= m.value*(1+1e-9) && explained(m.there) < expected
		if m.there.Finite() && (gain > 1e-4 && value < m.value || final) {
			if m.lambda == 0 && explained(m.there) > 0.7*expected {
				m.slow++
			}
			m.here, m.there, m.value, m.growth = m.there, m.here, value, 2
			m.lambda *= max(0.1, 1-math.Pow(2*min(gain, 1)-1, 3))      // after Nielsen (1999)
			if sizes.reach(x, m.d) < 1e-3 && math.Abs(gain-1) < 1e-3 { // an exact fit is near
				m.lambda = 0
			}
			copy(x, trial)
			return nil
		}
		if m.lambda == 0 && (predicted < 1e-13*m.value || sizes.reach(x, m.d) < 1e-8) {
			break
		}
		m.lambda, m.growth = max(m.lambda*m.growth, 1e-9), 2*m.growth
	}
	return errStuck
}

// propose sets the damped step and the trial point, and returns the fall that the linear model predicts.
func (m *Marquardt) propose(x, trial []float64) (predicted float64) {
	n, r := len(x), m.here.Columns
	m.damped.CopyFrom(m.here)
	for j := range m.rows {
		if clear(m.rows[j]); j < n {
			m.rows[j][j] = math.Sqrt(m.lambda+1e-28) * m.scale[j]
			if m.blocked(j, x[j]) {
				m.rows[j][j] = 1e30 * m.scale[j]
			}
		}
	}
	m.damped.Absorb(m.rows)
	m.damped.Solve(m.d, m.damped.Columns[n][:n])
	vec.Sub(trial, x, m.d)
	m.Bounds.clip(trial)
	vec.Sub(m.d, trial, x)
	for i := range n {
		change := 0.0
		for j := i; j < n; j++ {
			change += r[j][i] * m.d[j]
		}
		predicted -= change * (2*r[n][i] + change)
	}
	return predicted
}

// blocked reports whether unknown j is on a bound that descent would cross.
func (m *Marquardt) blocked(j int, x float64) bool {
	if m.Bounds == nil {
		return false
	}
	slope := vec.Dot(m.here.Columns[j], m.here.Columns[len(m.d)])
	return x <= m.Bounds.Lower[j] && slope >= 0 || x >= m.Bounds.Upper[j] && slope <= 0
}

// certifies is the judge's model check with JᵀJ for the Hessian. It works on R, so it
// can certify a fit whose Hessian is too ill-conditioned to hold. It moves x by R⁻¹u,
// for a random u far longer than what is left of the Gauss-Newton step, and sees
// whether the next step would undo just that.
func (m *Marquardt) certifies(f *Evaluator, x []float64) bool {
	n := len(x)
	if m.here == nil || f.Differences != nil || !m.here.Finite() {
		return false
	}
	if m.here.Solve(m.d, m.here.Columns[n][:n]); !(f.reach(x, m.d) <= negligible) && !(explained(m.here) <= f.roundingOfResiduals(x, m.value)) {
		return false
	}
	length := max(1e3*math.Sqrt(explained(m.here)), 1e-5*math.Sqrt(m.value))
	for j := range x { // well above the residuals' rounding error
		length = max(length, 1e-12*norm(m.here.Columns[j])*f.size(x, j))
	}
	u, moved := m.d, f.trial.X
	var random sequence
	for j := range u {
		u[j] = length * random.jolt()
	}
	m.here.Solve(moved, u)
	vec.Add(moved, moved, x)
	f.driver.evaluations++
	m.Residuals.Triangulate(moved, m.there)
	for j, want := range u {
		turned := vec.SignOf(m.here.Columns[j][j] * m.there.Columns[j][j])
		if !(math.Abs(turned*m.there.Columns[n][j]-m.here.Columns[n][j]-want) <= 0.15*length) {
			return false
		}
	}
	return true
}

// roundingOfResiduals bounds the sum of the squares of their rounding errors, from that of Σr² = value.
func (f *Evaluator) roundingOfResiduals(x []float64, value float64) float64 {
	noise := f.noise(x)
	return min(noise, noise*noise/value)
}

// Improve takes up to the given number of steps from x, in place and with no verdict, and returns Σr².
func (m *Marquardt) Improve(d *Driver, x []float64, steps int) float64 {
	return m.improve(d, x, steps, func() {})
}

func (m *Marquardt) improve(d *Driver, x []float64, steps int, visit func()) float64 {
	if !m.begin(x) {
		return math.Inf(1)
	}
	sizes, trial := span(vec.New(len(x))), vec.New(len(x))
	for visit(); steps > 0 && !d.Spent(); steps-- {
		if sizes.include(x, trial); m.advance(d, sizes, x, trial) != nil {
			break
		}
		visit()
	}
	return m.value
}

// Fit minimizes a problem whose objective is the sum of the squared residuals.
func (d *Driver) Fit(problem *Problem, residuals Residuals, start []float64) Result {
	if residuals == nil {
		return d.descend(problem, WithNewton, start)
	}
	method := &Marquardt{Residuals: residuals, Bounds: problem.Constraints, Tolerance: 1e-12}
	if problem.Terms > 100_000 { // the data's own noise is far above this, and each step is dear
		method.Tolerance = negligible / 4
	}
	if problem.Constraints == nil {
		plan := Plan{Method: method, Finish: &Newton{}, Patience: 2000, MaxIter: 2500, Safeguarded: true, selfTimed: true, atKinks: problem.Smoothed != nil}
		return d.pastKinks(problem, WithNewton, start, d.Run(problem, plan, start))
	}
	x := slices.Clone(start)
	if problem.Constraints.M == 0 {
		p := Point{X: x, Grad: vec.New(len(x))}
		problem.Constraints.clip(x)
		method.improve(d, x, 500, func() { method.describe(&p); d.observe(&p) })
		if a := onBounds(newEvaluator(d, problem, start), x); a != nil && !d.Spent() && a.settle() && a.regular {
			result := a.judge(false)
			d.observe(&result.Point)
			result.Method, result.Evaluations = method.Name(), d.evaluations
			return result
		}
	}
	return d.descend(problem, WithNewton, x)
}
