package report

import (
	"strconv"

	"optimize/internal/eval"
	"optimize/internal/model"
	"optimize/internal/solver"
)

// ShownUnknowns is how many a table of iterates has room for.
const ShownUnknowns = 6

var iterateColumns = []string{"iter", "f", "grad_norm", "step"}

// The digits and the least widths of a table's fixed columns, and then of its unknowns. Two unknowns fit 80 columns.
var (
	iterateDigits = [...]int{15, 10, 4, 4, 9}
	iterateWidths = [...]int{5, 16, 10, 9, 15}
)

// iterates writes rows of numbers: iter, f, grad_norm, step, the unknowns, and in a table or CSV any derived values.
type iterates struct {
	format   Format
	unknowns *eval.Unknowns
	shown    int // of the unknowns
	derived  []string
	reports  []*eval.Model
	width    int // numbers in a row
	widths   []int
}

// newIterates needs reports that have been seen to lay out.
func newIterates(format Format, in *model.Instance, withDerived bool) *iterates {
	t := &iterates{format: format, unknowns: in.Unknowns, shown: in.Unknowns.N}
	if withDerived && format != JSON {
		t.derived = in.ReportNames()
		t.reports, _ = in.Reports()
	}
	if format == Table {
		t.shown = min(t.shown, ShownUnknowns)
	}
	t.width = len(iterateColumns) + t.shown + len(t.derived)
	for i := 0; format == Table && i < t.width; i++ {
		t.widths = append(t.widths, max(iterateWidths[min(i, len(iterateColumns))], len([]rune(t.name(i)))))
	}
	return t
}

func (t *iterates) name(column int) string {
	switch i := column - len(iterateColumns); {
	case i < 0:
		return iterateColumns[column]
	case i < t.shown:
		return heading(t.unknowns, i, iterateColumns)
	default:
		return t.derived[i-t.shown]
	}
}

// numbers appends a point's row.
func (t *iterates) numbers(rows []float64, p *solver.Point) []float64 {
	rows = append(append(rows, float64(p.Iter), p.F, p.GradNorm(), p.Step), p.X[:t.shown]...)
	for _, report := range t.reports {
		rows = append(rows, report.Value(p.X))
	}
	return rows
}

// appendHeader and appendRow leave the line, or the JSON object, open.
func (t *iterates) appendHeader(b []byte) []byte {
	if t.format == CSV {
		return appendList(b, t.width, func(b []byte, i int) []byte { return appendCSVText(b, t.name(i)) })
	}
	for i, width := range t.widths {
		b = appendCell(b, word(t.name(i)), width)
	}
	return b
}

func (t *iterates) appendRow(b []byte, row []float64) []byte {
	switch x := row[len(iterateColumns):]; t.format {
	case JSON:
		return object(append(b, '{')).iterate(int(row[0]), row[1], row[2], row[3]).numbersByName(nil, "x", t.unknowns, x)
	case CSV:
		if b = strconv.AppendInt(b, int64(row[0]), 10); len(row) >= longList {
			return appendList(append(b, ','), len(row)-1, func(b []byte, i int) []byte { return appendExact(b, row[i+1]) })
		}
		for _, v := range row[1:] {
			b = appendExact(append(b, ','), v)
		}
		return b
	}
	var buffer [32]byte
	for i, v := range row {
		text := strconv.AppendFloat(buffer[:0], v+0, 'g', iterateDigits[min(i, len(iterateColumns))], 64)
		b = append(appendPadding(b, t.widths[i]-len(text)), text...)
	}
	return b
}

func (o object) iterate(iter int, f, gradNorm, step float64) object {
	return o.count("iter", iter).number("f", f).number("grad_norm", gradNorm).number("step", step)
}

func (t *iterates) appendRows(b []byte, rows []float64) []byte {
	for ; len(rows) > 0; rows = rows[t.width:] {
		if b = t.appendRow(b, rows[:t.width]); t.format == JSON {
			b = append(b, '}')
		}
		b = append(b, '\n')
	}
	return b
}
