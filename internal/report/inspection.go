package report

import (
	"fmt"

	"optimize/internal/analysis"
	"optimize/internal/model"
)

// Inspection returns what inspect prints.
func Inspection(format Format, in *model.Instance, p *analysis.Inspection) []byte {
	switch format {
	case JSON:
		o := object("{").number("f", p.F).numbersByName(nil, "x", in.Unknowns, p.X).numbersByName(nil, "gradient", in.Unknowns, p.Gradient)
		o = appendJSONArray(o.matrix("hessian", p.Hessian).key("eigenvalues"), p.Eigenvalues)
		if o = o.text("kind", string(p.Kind)); p.Taylor == "" {
			return append(o.key("taylor"), "null"...).line()
		}
		return o.text("taylor", p.Taylor).line()
	case CSV:
		return inspectionCSV(in, p)
	}
	rows := [][]string{{"name", "at", "gradient"}}
	for i := range min(len(p.X), listedUnknowns) {
		rows = append(rows, []string{word(in.Unknowns.Name(i)), rounded(p.X[i], 10), rounded(p.Gradient[i], 10)})
	}
	b := appendGrid(fmt.Appendf(nil, "f     %s\nkind  %s\n\n", rounded(p.F, 12), p.Kind), rows)
	if len(p.X) > listedCorrelation {
		if n := len(p.Eigenvalues); n > 0 {
			b = fmt.Appendf(b, "\neigenvalues  from %s to %s\n", rounded(p.Eigenvalues[0], 8), rounded(p.Eigenvalues[n-1], 8))
		}
		return fmt.Appendf(b, "(%d unknowns; --format json gives the whole report)\n", len(p.X))
	}
	b = appendGrid(append(b, '\n'), matrixRows("hessian", in, p.Hessian, func(v float64) string { return rounded(v, 8) }))
	if p.Taylor == "" {
		return b
	}
	b = append(b, "\neigenvalues"...)
	for _, v := range p.Eigenvalues {
		b = append(b, "  "+rounded(v, 8)...)
	}
	return fmt.Appendf(b, "\ntaylor       %s\n", Printable(p.Taylor))
}

// inspectionCSV has a row for each figure.
func inspectionCSV(in *model.Instance, p *analysis.Inspection) []byte {
	b := []byte("quantity,row,column,value\n")
	add := func(quantity, row, column string, v float64) {
		b = append(appendCSVText(append(b, quantity+","...), row), ',')
		b = append(appendExact(append(appendCSVText(b, column), ','), v), '\n')
	}
	add("f", "", "", p.F)
	name := in.Unknowns.Name
	for i := range p.X {
		add("x", name(i), "", p.X[i])
		add("gradient", name(i), "", p.Gradient[i])
	}
	for i, row := range p.Hessian {
		for j, v := range row {
			add("hessian", name(i), name(j), v)
		}
	}
	for i, v := range p.Eigenvalues {
		add("eigenvalue", fmt.Sprint(i+1), "", v)
	}
	return append(appendCSVText(fmt.Appendf(b, "kind,,,%s\ntaylor,,,", p.Kind), p.Taylor), '\n')
}
