// Package guess finds starting values for a fit in its data.
package guess

import (
	"slices"

	"optimize/internal/eval"
	"optimize/internal/graph"
	"optimize/internal/solver"
)

// A Fit is a least-squares problem that lacks some of its starting values.
type Fit struct {
	Env             *eval.Env
	Unknowns        *eval.Unknowns
	Response, Model *graph.Node
	Residual        *graph.Node         // (Response − Model)/sigma
	Bounds          *solver.Constraints // nil for none
	Start           []float64
	Given           []bool // by unknown: Start holds the user's value
}

// Start returns a starting value for every unknown.
func Start(d *solver.Driver, fit Fit) []float64 {
	x := slices.Clone(fit.Start)
	for i, given := range fit.Given {
		if !given {
			x[i] = 1
		}
	}
	return fit.Bounds.Clipped(x)
}
