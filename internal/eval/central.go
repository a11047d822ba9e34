package eval

import (
	"math"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// Differences is a Model's objective with derivatives by central differences.
type Differences struct {
	*Model
	floor []float64
}

// Differences returns the objective differenced with steps that follow each
// unknown's size, down to its size at the start or 1, whichever is less.
func (m *Model) Differences(start []float64) *Differences {
	return &Differences{m, stepFloor(start)}
}

func stepFloor(start []float64) []float64 {
	floor := make([]float64, len(start))
	for i, x := range start {
		if floor[i] = math.Abs(x); !(floor[i] > 1e-100 && floor[i] < 1) {
			floor[i] = 1
		}
	}
	return floor
}

// relativeStep is about ∛ε, which balances truncation against rounding.
const relativeStep = 0x1p-17

// exponentBits rounds a size down to a power of two, which makes x ± h and the division by h exact.
func exponentBits(v float64) uint64 { return math.Float64bits(v) & (0x7ff << 52) }

// setSteps chooses the steps for the point whose early entries have just been computed.
func (m *machine) setSteps(x, floor []float64) {
	if m.memory[stepSpace] == nil {
		m.memory[stepSpace], m.memory[entryStepSpace] = make([]float64, len(x)), make([]float64, m.entries)
	}
	steps := m.memory[stepSpace][:len(x)]
	floor = floor[:len(x)]
	for i, v := range x {
		steps[i] = math.Float64frombits(max(exponentBits(v), exponentBits(floor[i]))) * relativeStep
	}
	for i, v := range m.memory[entrySpace] {
		if v == 0 {
			v = 1
		}
		m.memory[entryStepSpace][i] = math.Float64frombits(max(exponentBits(v), exponentBits(1e-100))) * relativeStep
	}
}

// shrinkSteps shortens the steps that crossed the edge of the domain, which
// shows as a derivative that is not finite. It reports whether any could be.
func (m *Model) shrinkSteps(x, derivative []float64) (shrunk bool) {
	shrink := func(steps, values, derivative []float64) {
		for i, d := range derivative {
			if (math.IsNaN(d) || math.IsInf(d, 0)) && steps[i] > max(0x1p-44*math.Abs(values[i]), 1e-150) {
				steps[i] *= 0x1p-10
				shrunk = true
			}
		}
	}
	shrink(m.memory[stepSpace], x, derivative)
	shrink(m.memory[entryStepSpace], m.memory[entrySpace], m.memory[weightSpace])
	return shrunk
}

// edgeTries bounds how often steps are shortened; past it the point is on the edge itself.
const edgeTries = 8

// Gradient returns the objective at x and sets g to its gradient.
func (d *Differences) Gradient(x, g []float64) float64 {
	d.prepare(x, &d.objective)
	d.setSteps(x, d.floor)
	f := d.reverse(g, Central)
	for try := 0; !vec.AllFinite(g) && math.Abs(f) <= math.MaxFloat64; try++ {
		if try == edgeTries || !d.shrinkSteps(x, g) {
			return d.Model.Gradient(x, g)
		}
		d.prepare(x, &d.objective)
		d.reverse(g, Central)
	}
	return f
}

// Hessian returns the objective's second derivatives at x, or nil if they would not fit.
func (d *Differences) Hessian(x []float64) *linalg.Sym {
	p := d.seed(1, nil)
	d.prepare(x, p)
	d.setSteps(x, d.floor)
	h := d.assemble(p, Central)
	for try := 0; h != nil && !(vec.AllFinite(h.Val) && vec.AllFinite(h.C)); try++ {
		diagonal := make([]float64, len(x))
		if h.Diagonal(diagonal); try == edgeTries || !d.shrinkSteps(x, diagonal) {
			return d.Model.Hessian(x)
		}
		h = d.assemble(d.seed(1, nil), Central)
	}
	return h
}
