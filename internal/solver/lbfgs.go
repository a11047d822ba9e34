package solver

import (
	"slices"

	"optimize/internal/vec"
)

// LBFGS is Newton's method with the inverse Hessian estimated from the last few
// steps and the changes in gradient over them (Nocedal 1980).
type LBFGS struct {
	pairs []pair // oldest first
	next  pair
}

type pair struct {
	s, y      []float64 // the step, and the change in gradient
	sy, alpha float64
}

const rememberedPairs = 8

func (m *LBFGS) Name() string { return "lbfgs" }

func (m *LBFGS) Step(f *Evaluator, p *Point) error {
	n := len(p.X)
	d := f.direction()
	if m.next.s == nil {
		m.next = pair{s: vec.New(n), y: vec.New(n)}
	}
	t := 1.0
	if m.direction(d, p.Grad); len(m.pairs) == 0 {
		t = f.firstStep(p, d)
	}
	copy(m.next.y, p.Grad)
	if err := f.search(p, d, t, 0.9); err != nil {
		m.pairs = nil
		return err
	}
	vec.Scale(m.next.s, d, p.Step)
	vec.Sub(m.next.y, p.Grad, m.next.y)
	if m.next.sy = vec.Dot(m.next.s, m.next.y); m.next.sy > 0 { // else the estimate would not stay positive definite
		m.pairs, m.next = append(m.pairs, m.next), pair{}
		if len(m.pairs) > rememberedPairs {
			m.next = m.pairs[0]
			m.pairs = slices.Delete(m.pairs, 0, 1)
		}
	}
	return nil
}

// direction is the two-loop recursion.
func (m *LBFGS) direction(d, grad []float64) {
	vec.Neg(d, grad)
	if len(m.pairs) == 0 {
		return
	}
	for i := range slices.Backward(m.pairs) {
		k := &m.pairs[i]
		k.alpha = vec.Dot(k.s, d) / k.sy
		vec.AddScaled(d, d, k.y, -k.alpha)
	}
	last := m.pairs[len(m.pairs)-1]
	vec.Scale(d, d, last.sy/vec.Dot(last.y, last.y))
	for _, k := range m.pairs {
		vec.AddScaled(d, d, k.s, k.alpha-vec.Dot(k.y, d)/k.sy)
	}
}
