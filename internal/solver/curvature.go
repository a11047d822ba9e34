package solver

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// Shifts are multiples of a diagonal metric D that follows H's own scale.
const (
	singularShift = 1e-13 // just above the rounding error of a pivot
	roundingShift = 1e-9  // the most that rounding and differences may call for
	maxShift      = 1e60
)

// curvature is the Hessian at one point, and the means to solve (H + λD)d = b:
// a factorization if one fits, else conjugate gradients.
type curvature struct {
	f        *Evaluator
	source   Objective
	x        []float64
	grad     []float64   // the point's own, so good only until that moves
	h        *linalg.Sym // nil if it does not fit: products then come from gradients
	finite   bool
	diagonal []float64
	metric   []float64 // nil until a shift needs it
	shifts   []float64
	energy   float64 // the most that changing one unknown by its size would change f

	pattern  *linalg.Pattern
	ldl      *linalg.LDL // nil for conjugate gradients
	factored float64     // the λ of the factor in ldl, or −1
	cg       *linalg.CG
	strict   bool // a verdict hangs on the solution, not just a step
	probe    Point
	buffer   []float64
}

// curvatureAt returns the curvature at p, computing it unless it is at hand.
func (f *Evaluator) curvatureAt(p *Point) *curvature {
	c := &f.curvature
	if c.grad = p.Grad; c.source == f.objective && slices.Equal(c.x, p.X) {
		return c
	}
	f.driver.evaluations++
	c.f, c.source, c.factored, c.metric = f, f.objective, -1, nil
	if c.x == nil {
		c.x = vec.New(len(p.X))
	}
	copy(c.x, p.X)
	c.h = f.objective.Hessian(p.X)
	c.finite = c.h == nil || vec.AllFinite(c.h.Val) && vec.AllFinite(c.h.C)
	if c.h != nil && c.h.Pattern != c.pattern {
		c.pattern, c.ldl = c.h.Pattern, nil
		if !f.driver.ConjugateGradients {
			c.ldl = affordableFactor(c.pattern)
		}
	}
	return c
}

// affordableFactor returns nil where fill-in would make conjugate gradients the cheaper way.
func affordableFactor(p *linalg.Pattern) *linalg.LDL {
	ldl := linalg.Analyze(p)
	if ldl.Entries() > 100e6 || ldl.Flops() > max(2e9, 2e4*float64(p.N+len(p.Row))) {
		return nil
	}
	return ldl
}

// diagonals returns H's diagonal, or zeros if that is not known.
func (c *curvature) diagonals() []float64 {
	c.diagonal = slices.Grow(c.diagonal[:0], len(c.x))[:len(c.x)]
	if c.h == nil || !c.finite {
		clear(c.diagonal)
	} else {
		c.h.Diagonal(c.diagonal)
	}
	return c.diagonal
}

// scale returns a positive stand-in for H's diagonal, large enough that a step of
// −∇f/scale is no longer than the unknown itself. It also sets c.energy.
func (c *curvature) scale() []float64 {
	if c.metric != nil {
		return c.metric
	}
	c.buffer = slices.Grow(c.buffer[:0], len(c.x))[:len(c.x)]
	c.metric, c.energy = c.buffer, 0
	for i, h := range c.diagonals() {
		size := c.f.size(c.x, i)
		c.metric[i] = math.Abs(h) + math.Abs(c.grad[i])/size
		c.energy = larger(c.energy, c.metric[i]*size*size)
	}
	if c.energy == 0 {
		c.energy = 1
	}
	for i, d := range c.metric {
		if d < 1e-290 || c.h == nil {
			c.metric[i] = c.relative(i)
		}
	}
	return c.metric
}

// relative returns the curvature at which changing unknown i by its own size changes f by c.energy.
func (c *curvature) relative(i int) float64 {
	size := c.f.size(c.x, i)
	if c.f.span[i] == leastSpan { // its true size is not known, and must not hold it at zero
		size = 1
	}
	return c.energy / size / size
}

// dwarfs reports whether the stiffest curvature is so far above the gradient that
// the slope along a flat direction is lost in the rounding error of the equations.
func (c *curvature) dwarfs(grad []float64) bool {
	c.scale()
	for i, g := range grad {
		size := c.f.size(c.x, i)
		if math.Abs(g)*size > 1e-18*c.energy && math.Abs(g) > lastBits*size*c.diagonal[i] {
			return false
		}
	}
	return c.finite && c.h != nil && vec.MaxAbs(c.diagonal) > 0
}

// solve sets d to (H + shift·D)⁻¹b, or reports that the matrix is not positive definite.
// A Hessian that is not finite counts as zero.
func (c *curvature) solve(d, b []float64, shift float64) bool {
	switch {
	case !c.finite:
		if shift < 1 {
			return false
		}
		vec.Div(d, b, c.scale())
	case c.ldl == nil:
		return c.iterate(d, b, shift)
	default:
		if c.factored != shift {
			c.factored = -1
			if _, ok := c.ldl.Factor(c.h, c.shifted(shift), 0); !ok {
				return false
			}
			c.factored = shift
		}
		copy(d, b)
		c.ldl.Solve(d)
	}
	return vec.AllFinite(d)
}

// shifted returns λD. Either D changes with units as H does. Against rounding, D is
// H's own diagonal, which disturbs the step least; against negative curvature it also
// holds each unknown's relative change in check, as a trust region would.
func (c *curvature) shifted(shift float64) []float64 {
	if shift == 0 {
		return nil
	}
	c.shifts = slices.Grow(c.shifts[:0], len(c.x))[:len(c.x)]
	vec.Scale(c.shifts, c.scale(), shift)
	for i := 0; shift > roundingShift && i < len(c.x); i++ {
		c.shifts[i] += shift * c.relative(i)
	}
	return c.shifts
}

// iterate solves by conjugate gradients, which notice if the matrix is not positive definite.
func (c *curvature) iterate(d, b []float64, shift float64) bool {
	n := len(b)
	if c.cg == nil {
		c.cg = linalg.NewCG(n)
	}
	shifts := c.shifted(shift)
	multiply := func(dst, v []float64) {
		if c.f.driver.cancelled() {
			vec.Fill(dst, math.NaN())
			return
		}
		c.multiply(dst, v)
		for i, s := range shifts {
			dst[i] += s * v[i]
		}
	}
	tolerance := 1e-14 // few unknowns: as exact as a factorization
	switch {
	case n <= 100:
	case c.strict && c.h != nil:
		tolerance = 1e-11
	case c.strict:
		tolerance = 1e-6 // products by differences have no more digits
	default:
		tolerance = 1e-4
	}
	result := c.cg.Solve(d, b, multiply, c.scale(), tolerance, 100+10*n)
	return !result.Indefinite && vec.AllFinite(d) && !c.f.driver.cancelled()
}

// multiply sets dst to Hv.
func (c *curvature) multiply(dst, v []float64) {
	if c.h != nil {
		c.h.MulVec(dst, v)
		return
	}
	if c.probe.X == nil {
		c.probe = newPoint(len(v))
	}
	t := 1e-7 / c.f.reach(c.x, v)
	vec.AddScaled(c.probe.X, c.x, v, t)
	c.f.Eval(&c.probe)
	vec.Sub(dst, c.probe.Grad, c.grad)
	vec.DivConst(dst, dst, t)
}

// steepest returns the largest eigenvalue in size, by power iteration.
func (c *curvature) steepest() float64 {
	v, w := vec.New(len(c.x)), vec.New(len(c.x))
	var random sequence
	for i := range v {
		v[i] = random.jolt()
	}
	for range 30 {
		vec.DivConst(w, v, norm(v))
		c.multiply(v, w)
	}
	return norm(v)
}

var (
	errSingular   = errors.New("the Hessian is singular, so there is no Newton step")
	errIndefinite = errors.New("the Hessian is not positive definite, so conjugate gradients cannot find the Newton step")
)

// solveAsIs sets d to H⁻¹∇f, whatever the signs of H's eigenvalues.
func (f *Evaluator) solveAsIs(d []float64, p *Point) error {
	c := f.curvatureAt(p)
	switch {
	case !c.finite:
		return errSingular
	case c.ldl == nil:
		if !c.iterate(d, p.Grad, 0) {
			return errIndefinite
		}
		return nil
	case len(d) > 200:
		c.factored = -1
		if _, ok := c.ldl.Factor(c.h, nil, len(d)); !ok {
			return errSingular
		}
		copy(d, p.Grad)
		c.ldl.Solve(d)
		return nil
	}
	// Differences have too few digits to tell a singular matrix from an ill-conditioned one.
	if condition := solvePivoted(d, c.h, p.Grad); !(condition < 1e15) || !f.isExact() && condition > 1e7 {
		return errSingular
	}
	return nil
}

// solvePivoted solves Hd = b by LU, and returns the condition number of H once it is equilibrated.
func solvePivoted(d []float64, h *linalg.Sym, b []float64) (condition float64) {
	a, scale := mat.DenseCopyOf(h.Dense()), slices.Repeat([]float64{1}, len(b))
	for range 8 { // Ruiz's iteration
		factors := vec.New(len(b))
		for i := range factors {
			if factors[i] = 1 / math.Sqrt(vec.MaxAbs(a.RawRowView(i))); !isFinite(factors[i]) {
				return math.Inf(1)
			}
			_, exponent := math.Frexp(factors[i])
			factors[i] = math.Ldexp(0.5, exponent)
		}
		a.Apply(func(i, j int, v float64) float64 { return v * factors[i] * factors[j] }, a)
		vec.Mul(scale, scale, factors)
	}
	var lu mat.LU
	lu.Factorize(a)
	vec.Mul(d, b, scale)
	solution := mat.NewVecDense(len(d), d)
	if lu.SolveVecTo(solution, false, solution) != nil {
		return math.Inf(1)
	}
	vec.Mul(d, d, scale)
	return lu.Cond()
}
