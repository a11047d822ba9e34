package solver

import (
	"math"
	"slices"

	"optimize/internal/linalg"
)

// ConstraintFunctions evaluates the functions c(x) that constraints limit, together with the objective.
type ConstraintFunctions interface {
	// Constraints sets c and returns the objective.
	Constraints(x, c []float64) float64
	Jacobian(x []float64) *linalg.Rows
	// LagrangianHessian and LagrangianNoise are those of weight·f + Σ y·c.
	LagrangianHessian(x []float64, weight float64, y []float64) *linalg.Sym
	LagrangianNoise(x []float64, weight float64, y, noise []float64)
	// ConstraintNoise bounds the rounding error of each c, and returns that of f.
	ConstraintNoise(x, noise []float64) float64
}

// Constraints keep the unknowns, and then M functions of them, between Lower and
// Upper. An absent limit is infinite, and equal limits make an equation.
type Constraints struct {
	Lower, Upper []float64
	M            int
	Functions    ConstraintFunctions

	system *kkt // kept from run to run, since its pattern does not change
}

// clip moves x to the nearest point within the bounds. Nil constraints have none.
func (c *Constraints) clip(x []float64) {
	for i := 0; c != nil && i < len(x); i++ {
		x[i] = min(max(x[i], c.Lower[i]), c.Upper[i])
	}
}

// Clipped returns the nearest point to x within the bounds.
func (c *Constraints) Clipped(x []float64) []float64 {
	x = slices.Clone(x)
	c.clip(x)
	return x
}

// reflect is clip, but bounces off a bound instead of stopping on it.
func (c *Constraints) reflect(x []float64) {
	for i := 0; c != nil && i < len(x); i++ {
		if x[i] < c.Lower[i] {
			x[i] += 2 * (c.Lower[i] - x[i])
		} else if x[i] > c.Upper[i] {
			x[i] -= 2 * (x[i] - c.Upper[i])
		}
	}
	c.clip(x)
}

// excess returns how far value is outside limit k.
func (c *Constraints) excess(k int, value float64) float64 {
	return max(c.Lower[k]-value, value-c.Upper[k], 0)
}

// allow reports whether x is within the bounds, and meets the other constraints
// to rounding error or would after a change of slack times each unknown's size.
func (c *Constraints) allow(x []float64, sizes span, slack float64) bool {
	if c == nil {
		return true
	}
	for i, v := range x {
		if c.excess(i, v) != 0 {
			return false
		}
	}
	values := make([]float64, 2*c.M)
	c.Functions.Constraints(x, values[:c.M])
	var jacobian *linalg.Rows
	for j, v := range values[:c.M] {
		excess := c.excess(len(x)+j, v)
		if excess == 0 {
			continue
		}
		if jacobian == nil {
			c.Functions.ConstraintNoise(x, values[c.M:])
			jacobian = c.Functions.Jacobian(x)
		}
		if !(excess <= noiseMargin*values[c.M+j]+slack*sensitivity(jacobian, j, x, sizes)) {
			return false
		}
	}
	return true
}

// sensitivity returns how much constraint j would change if every unknown changed by its size.
func sensitivity(jacobian *linalg.Rows, j int, x []float64, sizes span) (total float64) {
	cols, slopes := jacobian.Row(j)
	for k, i := range cols {
		if isFinite(slopes[k]) {
			total += math.Abs(slopes[k]) * sizes.size(x, int(i))
		}
	}
	return total
}

// feasible is allow for a point whose history is not known.
func (p *Problem) feasible(x []float64) bool {
	if p.Constraints == nil {
		return true
	}
	sizes := make(span, len(x))
	for i := range sizes {
		sizes[i] = norm(x[max(0, i-8):min(len(x), i+8)])
	}
	return p.Constraints.allow(x, sizes, 1e-10)
}

// values returns f and then each constraint's function.
func (p *Problem) values(x []float64) []float64 {
	if p.Constraints == nil {
		return []float64{p.Exact.Value(x)}
	}
	values := make([]float64, 1+p.Constraints.M)
	values[0] = p.Constraints.Functions.Constraints(x, values[1:])
	return values
}

// magnitudes returns, for each of values, the size of the numbers that go into it.
func (p *Problem) magnitudes(x []float64) []float64 {
	sizes := []float64{p.Exact.Noise(x)}
	if p.Constraints != nil {
		sizes = append(sizes, make([]float64, p.Constraints.M)...)
		p.Constraints.Functions.ConstraintNoise(x, sizes[1:])
	}
	for k := range sizes {
		sizes[k] *= 0x1p50
	}
	return sizes
}
