package report

import (
	"io"
	"slices"

	"optimize/internal/analysis"
	"optimize/internal/model"
)

// ResidualsHeader returns the header of --residuals: any inputs of the case, the model's columns, and then the fit.
func ResidualsHeader(inputs []string, in *model.Instance) (b []byte) {
	own, names := []string{"observed", "fitted", "residual"}, slices.Clone(inputs)
	if in.Sigma != "" {
		own = append(own, "weighted")
	}
	for _, p := range in.Predictors() {
		names = append(names, p.Name)
	}
	for i, name := range names {
		if slices.Contains(own, name) {
			names[i] = "data." + name
		}
	}
	names = append(names, own...)
	return append(appendList(b, len(names), func(b []byte, i int) []byte { return appendCSVText(b, names[i]) }), '\n')
}

// WriteResiduals writes a line for each row of a fit. Out keeps any error to itself.
func WriteResiduals(out io.Writer, inputs []string, a *analysis.Answer) {
	in := a.Instance
	predictors, observed, fitted := in.Predictors(), in.Observed(a.X), in.Fitted(a.X)
	var weighted []float64
	if in.Sigma != "" {
		weighted = in.Weighted(a.X)
	}
	var b []byte
	for row := range observed {
		for _, text := range inputs {
			b = append(appendCSVText(b, text), ',')
		}
		for i := range predictors {
			if p := &predictors[i]; p.IsLabel {
				b = append(appendCSVText(b, p.Text(p.Values[row])), ',')
			} else {
				b = append(appendExact(b, p.Values[row]), ',')
			}
		}
		b = append(appendExact(b, observed[row]), ',')
		b = append(appendExact(b, fitted[row]), ',')
		if b = appendExact(b, observed[row]-fitted[row]); weighted != nil {
			b = appendExact(append(b, ','), weighted[row])
		}
		if b = append(b, '\n'); len(b) > 1<<16 || row == len(observed)-1 {
			out.Write(b)
			b = b[:0]
		}
	}
}
