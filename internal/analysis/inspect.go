package analysis

import (
	"context"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"optimize/internal/model"
	"optimize/internal/solver"
	"optimize/internal/vec"
)

// MaxInspected is the most unknowns for which an Inspection has the Hessian and what follows from it.
const MaxInspected = 1000

// An Inspection is what a formula looks like at one point.
type Inspection struct {
	X, Gradient []float64
	F           float64
	Hessian     [][]float64
	Eigenvalues []float64 // ascending; nil if the Hessian is absent or not finite
	Kind        solver.Kind
	Taylor      string // the quadratic model, as a formula; empty likewise
}

// Inspect looks at the instance's start.
func Inspect(ctx context.Context, in *model.Instance) (*Inspection, error) {
	x := in.Start
	if err := in.CheckDefined(x); err != nil {
		return nil, err
	}
	p := &Inspection{X: x, F: in.Value(x), Gradient: make([]float64, len(x)), Kind: solver.Classify(ctx, in.Problem, x)}
	derivatives := in.Derivatives(x)
	if derivatives.Gradient(x, p.Gradient); len(x) > MaxInspected {
		return p, nil
	}
	h, finite := derivatives.Hessian(x).Dense(), vec.AllFinite(p.Gradient)
	for i := range x {
		row := mat.Row(nil, i, h)
		p.Hessian, finite = append(p.Hessian, row), finite && vec.AllFinite(row)
	}
	var eigen mat.EigenSym
	if finite && eigen.Factorize(h, false) {
		p.Eigenvalues, p.Taylor = eigen.Values(nil), p.taylor(in.Unknowns.Formula)
	}
	return p, nil
}

// taylor writes f + gᵀd + ½dᵀHd, where d is the distance from the point.
func (p *Inspection) taylor(name func(int) string) string {
	signed := func(text []byte, v float64) []byte {
		sign := " + "
		if v < 0 {
			sign = " - "
		}
		return strconv.AppendFloat(append(text, sign...), math.Abs(v), 'g', -1, 64)
	}
	distance := make([]string, len(p.X))
	for i, x := range p.X {
		if distance[i] = name(i); x != 0 {
			distance[i] = "(" + string(signed([]byte(name(i)), -x)) + ")"
		}
	}
	text := strconv.AppendFloat(nil, p.F, 'g', -1, 64)
	for i, g := range p.Gradient {
		if g != 0 || vec.MaxAbs(p.Hessian[i]) == 0 { // every unknown must occur
			text = append(signed(text, g), "*"+distance[i]...)
		}
	}
	for i, row := range p.Hessian {
		if row[i] != 0 {
			text = append(signed(text, row[i]/2), "*"+distance[i]+"^2"...)
		}
		for j := i + 1; j < len(row); j++ {
			if row[j] != 0 {
				text = append(signed(text, row[j]), "*"+distance[i]+"*"+distance[j]...)
			}
		}
	}
	return string(text)
}
