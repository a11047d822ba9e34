package report

import (
	"errors"
	"math"
	"slices"

	"optimize/internal/analysis"
	"optimize/internal/data"
	"optimize/internal/eval"
	"optimize/internal/model"
)

// CaseError is the status of a case that could not be run.
const CaseError = "error"

// Cases writes a row for each of many cases. Its methods may be called at the same time.
type Cases struct {
	format   Format
	inputs   []string
	unknowns *eval.Unknowns // of the header
	fixed    []string       // the columns between the inputs and the unknowns
	columns  []string
	shown    []int // of a table: which columns
}

// NewCases takes its columns from an instance that has every unknown.
func NewCases(format Format, inputs []string, in *model.Instance, withErrors bool) *Cases {
	c := &Cases{format: format, inputs: inputs, unknowns: in.Unknowns, fixed: []string{"status", "iter", "f"}}
	if format == JSON {
		return c
	}
	if in.Fit {
		c.fixed = []string{"status", "n", "f", "r2"}
	}
	for _, name := range inputs {
		if slices.Contains(c.fixed, name) {
			name = "case." + name
		}
		c.columns = append(c.columns, name)
	}
	c.columns = append(c.columns, c.fixed...)
	first, n := len(c.columns), in.Unknowns.N
	for i := range n {
		c.columns = append(c.columns, heading(in.Unknowns, i, c.columns[:first]))
	}
	c.columns = append(c.columns, extraColumns(in, withErrors)...)
	for i := range c.columns {
		if k := i - first; k < ShownUnknowns || k >= n && (k < n+ShownUnknowns || k >= 2*n || !withErrors) {
			c.shown = append(c.shown, i)
		}
	}
	return c
}

// Header returns the first line, if the format has one.
func (c *Cases) Header() []byte {
	if c.format == JSON {
		return nil
	}
	cells := make([]data.Cell, len(c.columns))
	for i, name := range c.columns {
		cells[i].Text = name
	}
	return c.line(cells)
}

func (c *Cases) line(cells []data.Cell) []byte {
	b := make([]byte, 0, 20*len(cells))
	if c.format == CSV {
		return append(appendList(b, len(cells), func(b []byte, i int) []byte {
			if cells[i].IsNumber {
				return appendCSVNumber(b, cells[i].Value)
			}
			return appendCSVText(b, cells[i].Text)
		}), '\n')
	}
	for _, i := range c.shown {
		text, width := word(cells[i].Text), 15
		if cells[i].IsNumber {
			if text = figure(cells[i].Value, 9); i < len(c.inputs) {
				text = rounded(cells[i].Value, 13)
			}
		}
		if name := c.columns[i]; name == "status" {
			width = 11
		} else if name == "iter" || name == "n" {
			width = 6
		}
		b = appendCell(b, text, max(width, len([]rune(c.columns[i]))))
	}
	return append(b, '\n')
}

func (c *Cases) open(inputs []data.Cell) object {
	o := append(make(object, 0, 1024), '{').open("case")
	for i, cell := range inputs {
		if cell.IsNumber {
			o = appendJSONNumber(o.userKey(c.inputs[i]), cell.Value)
		} else {
			o = appendJSONText(o.userKey(c.inputs[i]), cell.Text)
		}
	}
	return o.close()
}

var errOtherUnknowns = errors.New("it has unknowns that the header lacks; use --format json")

// Row returns a case's line.
func (c *Cases) Row(inputs []data.Cell, a *analysis.Answer) ([]byte, error) {
	if c.format == JSON {
		return c.open(inputs).answer(nil, a).line(), nil
	}
	arrange, ok := c.arrangement(a.Instance.Unknowns)
	if !ok {
		return nil, errOtherUnknowns
	}
	values := []float64{float64(a.Iter), a.F}
	if a.Fit != nil {
		values = []float64{float64(a.Fit.Rows), a.F, a.Fit.R2}
	}
	return c.finish(inputs, string(a.Status), slices.Concat(values, arrange(a.X), extraValues(a, arrange))), nil
}

// arrangement returns the way to put a case's values under the header's unknowns, of which it may lack some.
func (c *Cases) arrangement(u *eval.Unknowns) (arrange func([]float64) []float64, ok bool) {
	if u.Equal(c.unknowns) {
		return func(values []float64) []float64 { return values }, true
	}
	places := make([]int, u.N)
	for i := range places {
		if places[i], ok = c.unknowns.Position(u.Name(i)); !ok {
			return nil, false
		}
	}
	return func(values []float64) []float64 {
		arranged := slices.Repeat([]float64{math.NaN()}, c.unknowns.N)
		for i, v := range values {
			arranged[places[i]] = v
		}
		return arranged
	}, true
}

// Failure returns the line of a case that could not be run.
func (c *Cases) Failure(inputs []data.Cell, err error) []byte {
	if c.format == JSON {
		return c.open(inputs).text("status", CaseError).text("reason", err.Error()).number("f", math.NaN()).line()
	}
	return c.finish(inputs, CaseError, slices.Repeat([]float64{math.NaN()}, len(c.columns)-len(c.inputs)-1))
}

func (c *Cases) finish(inputs []data.Cell, status string, values []float64) []byte {
	cells := make([]data.Cell, len(c.inputs), len(c.columns))
	copy(cells, inputs)
	cells = append(cells, data.Cell{Text: status})
	for _, v := range values {
		cells = append(cells, data.Cell{Value: v, IsNumber: true})
	}
	return c.line(cells)
}
