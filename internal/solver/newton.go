package solver

import "optimize/internal/vec"

// Newton is x ← x + γd, where Hd = −∇f.
//
// Where H is not positive definite that d may point uphill, so the method solves
// (H + λD)d = −∇f instead, with the least λ it finds that makes the matrix so.
type Newton struct {
	Steps []float64 // γ, or several to take the best of; none for a line search

	shift float64 // the last λ that was needed
}

func (m *Newton) Name() string { return "newton" }

func (m *Newton) Step(f *Evaluator, p *Point) error {
	d := f.direction()
	h := f.curvatureAt(p)
	shift := 0.0
	for !h.solve(d, p.Grad, shift) {
		if shift = m.raise(shift); shift > maxShift || f.driver.cancelled() {
			return errStuck
		}
	}
	m.shift = shift
	vec.Neg(d, d)
	if len(m.Steps) > 0 {
		return f.moveBy(p, d, f.bestOf(m.Steps, p, d))
	}
	if times := f.leaps(p, d, shift > 0); times > 0 {
		return damped(f, p, d, shift, times)
	}
	return f.search(p, d, 1, 0.25)
}

// damped replaces a step that is many times too long. A larger λ shortens it only in the directions that lack curvature.
func damped(f *Evaluator, p *Point, d []float64, shift, times float64) error {
	for tries := 0; tries < 4 && times > 2 && shift < 1; tries++ {
		length := vec.MaxAbs(d)
		if shift = min(1, max(shift, singularShift)*times); !f.curvatureAt(p).solve(d, p.Grad, shift) {
			return errStuck
		}
		vec.Neg(d, d)
		times *= vec.MaxAbs(d) / length
	}
	return f.search(p, d, min(1, 1/f.reach(p.X, d)), 0.25)
}

// raise returns the next λ to try: first just enough for a singular H, then
// from a little under what the last step needed.
func (m *Newton) raise(shift float64) float64 {
	switch {
	case shift == 0 && m.shift <= 1e-6:
		return singularShift
	case shift <= singularShift && m.shift > singularShift:
		return max(m.shift/16, 4*singularShift)
	case shift <= singularShift:
		return roundingShift
	case shift < 1e-3 && shift > m.shift, shift > 1e3:
		return shift * 32
	}
	return shift * 4
}

// PureNewton is the bare iteration: it need not lower f, it heads for saddles as
// readily as for minima, and a singular Hessian stops it.
type PureNewton struct {
	Steps []float64 // γ, or several to take the best of; none for 1
}

func (m *PureNewton) Name() string { return "newton" }

func (m *PureNewton) Step(f *Evaluator, p *Point) error {
	d := f.direction()
	if err := f.solveAsIs(d, p); err != nil {
		return err
	}
	vec.Neg(d, d)
	if len(m.Steps) == 0 {
		return f.moveBy(p, d, 1)
	}
	return f.moveBy(p, d, f.bestOf(m.Steps, p, d))
}
