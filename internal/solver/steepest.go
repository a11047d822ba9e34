package solver

import "optimize/internal/vec"

// SteepestDescent is x ← x − γ∇f with γ = argmin f(x − γ∇f).
type SteepestDescent struct {
	recent [2]float64 // the last two γ: a zigzag repeats the earlier
}

func (m *SteepestDescent) Name() string { return "steepest" }

func (m *SteepestDescent) Step(f *Evaluator, p *Point) error {
	d := f.direction()
	vec.Neg(d, p.Grad)
	guess := m.recent[0]
	if guess == 0 {
		guess = f.firstStep(p, d)
	}
	err := f.minimize(p, d, guess)
	if m.recent = [2]float64{m.recent[1], p.Step}; err != nil {
		m.recent = [2]float64{}
	}
	return err
}
