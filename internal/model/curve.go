package model

import (
	"math"

	"optimize/internal/eval"
	"optimize/internal/graph"
)

// A Predictor is a column that the right of a fit's ~ reads, row by row.
type Predictor struct {
	Name    string
	Values  []float64
	IsLabel bool
	texts   []string
	node    *graph.Node
}

// Text returns the label that a value stands for.
func (p *Predictor) Text(value float64) string {
	return string(eval.AppendSubscriptText(nil, int(value), p.texts))
}

// Predictors returns the model's columns.
func (in *Instance) Predictors() (predictors []Predictor) {
	for _, n := range in.g.Walk(func(n *graph.Node) bool { return n.Loops&(1<<graph.RowLevel) != 0 }, in.model) {
		if n.Op == graph.Column {
			predictors = append(predictors, Predictor{Name: in.scope.Columns[n.Tag], Values: in.data.Numbers[n.Tag], node: n})
		} else if n.Op == graph.LabelColumn {
			predictors = append(predictors, Predictor{in.scope.Columns[n.Tag], in.data.Labels[n.Tag], true, in.data.Texts, n})
		}
	}
	return predictors
}

// Curve returns the model as a function of its one numeric predictor, with any
// predictor of labels held at label. The function also sets the gradient by the unknowns.
// It keeps working after the Compiled has made other instances.
func (in *Instance) Curve(x []float64, label float64) func(at float64, gradient []float64) float64 {
	formula := in.model
	for _, p := range in.Predictors() {
		value := in.param(curveParam)
		if p.IsLabel {
			value = in.g.Const(label)
		}
		formula = in.g.Bind(formula, p.node, value)
	}
	env := eval.NewEnv(in.g, 1)
	env.Data, env.Params = *in.data, append([]float64(nil), in.env.Params...)
	m, err := env.NewModel(in.Unknowns, formula, nil)
	return func(at float64, gradient []float64) float64 {
		if err != nil { // as between the whole numbers that a list is subscripted by
			return math.NaN()
		}
		env.Params[len(in.Varying)+curveParam] = at
		return m.Gradient(x, gradient)
	}
}
