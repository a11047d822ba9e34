package linalg

import (
	"math"

	"optimize/internal/vec"
)

// CG is the workspace of preconditioned conjugate gradients (Hestenes and Stiefel 1952).
type CG struct {
	// Direction is the last search direction. After an Indefinite result it is
	// a p with pᵀAp ≤ 0.
	Direction []float64

	residual, product []float64
}

// CGResult says how a run ended. With neither flag set, it ran out of
// iterations or met a value that is not finite.
type CGResult struct {
	Iterations            int
	Converged, Indefinite bool
}

// NewCG returns a workspace for n unknowns.
func NewCG(n int) *CG {
	return &CG{Direction: vec.New(n), residual: vec.New(n), product: vec.New(n)}
}

// Solve solves A x = b from x = 0, where mul sets dst to A v and diagonal is a
// positive preconditioner M, until √(rᵀM⁻¹r) has fallen by the factor tol.
// If it meets a p with pᵀAp ≤ 0 it stops, leaving the iterate so far in x.
func (c *CG) Solve(x, b []float64, mul func(dst, v []float64), diagonal []float64, tol float64, maxIter int) CGResult {
	p, r := c.Direction, c.residual
	ap, z := c.product, c.product // never needed at the same time
	clear(x)
	copy(r, b)
	vec.Div(p, r, diagonal)
	rz := vec.Dot(r, p)
	target := tol * tol * rz
	for k := 0; ; k++ {
		if !isFinite(rz) {
			return CGResult{Iterations: k}
		}
		if rz <= target || k >= maxIter {
			return CGResult{Iterations: k, Converged: rz <= target}
		}
		mul(ap, p)
		curvature := vec.Dot(p, ap)
		if curvature <= 0 || !isFinite(curvature) {
			return CGResult{Iterations: k, Indefinite: isFinite(curvature)}
		}
		alpha := rz / curvature
		vec.AddScaled(x, x, p, alpha)
		vec.AddScaled(r, r, ap, -alpha)
		vec.Div(z, r, diagonal)
		previous := rz
		rz = vec.Dot(r, z)
		vec.AddScaled(p, z, p, rz/previous)
	}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
