package analysis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// An information matrix M is the inverse of a covariance, as JᵀJ is for a fit.
type information interface {
	diagonal() []float64
	// factor returns a function that applies (M + Σaaᵀ + diag(shift))⁻¹ in place, or nil if that is not positive definite.
	factor(rows [][]float64, shift []float64) func(v []float64)
	// floor is the shift, relative to the diagonal, that just outweighs M's rounding error.
	floor() float64
}

// squareRoot holds M as RᵀR, which keeps twice the digits.
type squareRoot struct{ r *linalg.Triangle }

func (s squareRoot) floor() float64 { return 1e-26 }

func (s squareRoot) diagonal() []float64 {
	d := make([]float64, len(s.r.Columns)-1)
	for j := range d {
		d[j] = vec.Dot(s.r.Columns[j], s.r.Columns[j])
	}
	return d
}

func (s squareRoot) factor(rows [][]float64, shift []float64) func(v []float64) {
	n := len(shift)
	r, extra := linalg.NewTriangle(n+1), make([][]float64, n)
	r.CopyFrom(s.r)
	storage := make([]float64, n*(n+len(rows)))
	for j := range extra {
		extra[j] = storage[j*(n+len(rows)):][:n+len(rows)]
		extra[j][j] = math.Sqrt(shift[j])
		for k, row := range rows {
			extra[j][n+k] = row[j]
		}
	}
	if r.Absorb(extra); !r.Finite() {
		return nil
	}
	return func(v []float64) {
		for j := range v {
			v[j] = (v[j] - vec.Dot(r.Columns[j][:j], v)) / r.Columns[j][j]
		}
		r.Solve(v, v)
	}
}

type sparse struct{ *linalg.Sym }

func (s sparse) floor() float64 { return 1e-13 }

func (s sparse) diagonal() []float64 {
	d := make([]float64, s.N)
	s.Diagonal(d)
	return d
}

func (s sparse) factor(rows [][]float64, shift []float64) func(v []float64) {
	m, old, rank := *s.Sym, len(s.U), len(s.U)+len(rows)
	if rank > linalg.MaxRank {
		return nil
	}
	m.U, m.C = slices.Concat(s.U, rows), make([]float64, rank*rank)
	for k := range rank {
		if m.C[k*rank+k] = 1; k < old {
			copy(m.C[k*rank:], s.C[k*old:][:old])
		}
	}
	ldl := linalg.Analyze(m.Pattern)
	if _, ok := ldl.Factor(&m, shift, 0); !ok {
		return nil
	}
	return ldl.Solve
}

// A Covariance is that of the estimates, given that the active constraints hold.
//
// M is inverted with a tiny shift. What the data determine does not depend on
// that shift; a variance that changes with it is one that they do not determine.
type Covariance struct {
	m        information
	rows     [][]float64 // the active constraints' gradients, scaled
	diagonal []float64
	held     []bool // on a bound
	scale    float64

	apply, applyShifted func(v []float64)
	scratch             []float64
}

// newCovariance returns nil if M is not positive semidefinite along the constraints.
func newCovariance(m information, rows [][]float64, held []bool) *Covariance {
	c := &Covariance{m: m, diagonal: m.diagonal(), held: held, scale: 1, scratch: make([]float64, len(held))}
	for i, d := range c.diagonal {
		if c.diagonal[i] = math.Abs(d); !(c.diagonal[i] > 1e-250) {
			c.diagonal[i] = 1e-100
		}
	}
	for _, row := range rows {
		if size := c.baseline(row); size > 0 {
			vec.Scale(row, row, 100/math.Sqrt(size))
			c.rows = append(c.rows, row)
		}
	}
	if c.apply = c.inverse(m.floor()); c.apply == nil {
		return nil
	}
	return c
}

// baseline returns the variance that g·x would have if the estimates were uncorrelated.
func (c *Covariance) baseline(g []float64) (variance float64) {
	for i, v := range g {
		if v != 0 && !c.held[i] {
			variance += v * v / c.diagonal[i]
		}
	}
	return variance
}

// inverse returns the product with V − VAᵀ(AVAᵀ)⁻¹AV, where V is the inverse of the shifted M and A holds the rows.
func (c *Covariance) inverse(floor float64) func(v []float64) {
	shift := make([]float64, len(c.held))
	for i, d := range c.diagonal {
		if shift[i] = floor * d; c.held[i] {
			shift[i] = 1e60 * d
		}
	}
	solve, k := c.m.factor(c.rows, shift), len(c.rows)
	if solve == nil || k == 0 {
		return solve
	}
	images, gram := make([][]float64, k), mat.NewSymDense(k, nil)
	for a, row := range c.rows {
		images[a] = slices.Clone(row)
		solve(images[a])
		for b := range a + 1 {
			gram.SetSym(a, b, vec.Dot(c.rows[b], images[a]))
		}
		gram.SetSym(a, a, gram.At(a, a)*(1+1e-13)) // the rows may be redundant
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(gram) {
		return nil
	}
	weights := mat.NewVecDense(k, nil)
	return func(v []float64) {
		for a, image := range images {
			weights.SetVec(a, vec.Dot(image, v))
		}
		solve(v)
		_ = cholesky.SolveVecTo(weights, weights) // it only warns of the redundancy
		for a, image := range images {
			vec.AddScaled(v, v, image, -weights.AtVec(a))
		}
	}
}

// unscaled returns gᵀVg, and leaves Vg in c.scratch.
func (c *Covariance) unscaled(g []float64) (variance float64, determined bool) {
	form := func(apply func([]float64)) float64 {
		copy(c.scratch, g)
		apply(c.scratch)
		return max(0, vec.Dot(g, c.scratch))
	}
	variance = form(c.apply)
	if variance*c.m.floor() <= 1e-10*c.baseline(g) {
		return variance, true
	}
	if c.applyShifted == nil {
		if c.applyShifted = c.inverse(100 * c.m.floor()); c.applyShifted == nil {
			return variance, false
		}
	}
	determined = form(c.applyShifted) > variance/2
	return form(c.apply), determined
}

// StdErr returns the standard error of a function of the estimates with gradient g, or NaN if the data do not determine it.
func (c *Covariance) StdErr(g []float64) float64 {
	if variance, determined := c.unscaled(g); determined {
		return math.Sqrt(c.scale * variance)
	}
	return math.NaN()
}
