package solver

import "optimize/internal/vec"

// GradientDescent is x ← x − γ∇f, plus Momentum times the previous step (Polyak 1964).
type GradientDescent struct {
	Steps    []float64 // γ, or several to take the best of; none for a line search
	Momentum float64

	d, lastGrad []float64
	rate        float64 // the γ to try first
}

func (m *GradientDescent) Name() string { return "gd" }

func (m *GradientDescent) Step(f *Evaluator, p *Point) error {
	if m.d == nil {
		m.d, m.lastGrad = vec.New(len(p.X)), vec.New(len(p.X))
	}
	vec.Scale(m.d, m.d, m.Momentum) // d ← βd − ∇f
	vec.Sub(m.d, m.d, p.Grad)
	if len(m.Steps) > 0 {
		return f.moveBy(p, m.d, f.bestOf(m.Steps, p, m.d))
	}

	if vec.Dot(m.d, p.Grad) >= 0 { // momentum points uphill: drop it
		vec.Neg(m.d, p.Grad)
	}
	if m.rate == 0 {
		m.rate = f.firstStep(p, m.d)
	}
	copy(m.lastGrad, p.Grad)
	if err := f.search(p, m.d, m.rate, 0.9); err != nil {
		m.rate = 0
		clear(m.d)
		return err
	}
	// Next try the inverse of the curvature just seen (Barzilai and Borwein 1988).
	change := m.lastGrad
	vec.Sub(change, p.Grad, m.lastGrad)
	if m.rate = p.Step * vec.Dot(m.d, change) / vec.Dot(change, change); !(m.rate > 0 && isFinite(m.rate)) {
		m.rate = p.Step
	}
	return nil
}
