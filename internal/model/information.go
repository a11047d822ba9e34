package model

import (
	"optimize/internal/graph"
	"optimize/internal/linalg"
	"optimize/internal/solver"
)

// Jacobian returns the triangular factor of a fit's weighted Jacobian at x, with the residuals
// as a last column, or nil if the fit has too many parameters or sums over its rows.
func (in *Instance) Jacobian(x []float64) *linalg.Triangle {
	if in.residuals == nil || len(x) > manyParameters {
		return nil
	}
	residuals := in.residuals
	if in.Loss.IsRobust() {
		residuals, _ = in.env.NewResiduals(in.Unknowns, in.residual)
	}
	t := linalg.NewTriangle(len(x) + 1)
	residuals.Triangulate(x, t)
	return t
}

// Information returns JᵀJ for a fit, and otherwise the Hessian of the Lagrangian. It is nil if it would not fit.
func (in *Instance) Information(r *solver.Result) *linalg.Sym {
	if in.Fit { // the Hessian of r²/2 − r̄·r, with r̄ frozen, lacks the residuals' own curvature
		g := in.g
		term := g.Sub(g.Scale(0.5, g.Apply(graph.Square, in.residual)), g.Mul(g.Apply(graph.Freeze, in.residual), in.residual))
		m, _ := in.env.NewModel(in.Unknowns, g.Sum(g.Row(), term), nil)
		return m.Hessian(r.X)
	}
	if r.Multipliers == nil {
		return in.evaluator.Hessian(r.X)
	}
	y := make([]float64, len(r.Multipliers)-len(r.X))
	for j := range y {
		y[j] = -r.Multipliers[len(r.X)+j]
	}
	return in.evaluator.LagrangianHessian(r.X, 1, y)
}

// ActiveGradients returns the gradient of each active constraint that is not a bound.
func (in *Instance) ActiveGradients(r *solver.Result) (gradients [][]float64) {
	n := len(r.X)
	if len(r.Active) <= n {
		return nil
	}
	jacobian := in.evaluator.Jacobian(r.X)
	for j, active := range r.Active[n:] {
		if active && len(gradients) <= linalg.MaxRank {
			gradient := make([]float64, n)
			cols, slopes := jacobian.Row(j)
			for e, i := range cols {
				gradient[i] = slopes[e]
			}
			gradients = append(gradients, gradient)
		}
	}
	return gradients
}
