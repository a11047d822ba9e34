package report

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"optimize/internal/analysis"
	"optimize/internal/model"
)

// Limits on how much a table for people lists.
const (
	listedUnknowns    = 40
	listedConstraints = 30
	listedCorrelation = 10
)

// WriteAnswer writes what solve and fit print. Out keeps any error to itself.
func WriteAnswer(out io.Writer, format Format, a *analysis.Answer) {
	switch {
	case format == JSON:
		out.Write(object("{").answer(out, a).line())
	case format == Table:
		out.Write(answerTable(a))
	case a.Fit != nil:
		out.Write(estimatesCSV(a))
	default:
		out.Write(answerCSV(a))
	}
}

func answerCSV(a *analysis.Answer) []byte {
	t := newIterates(CSV, a.Instance, false)
	b := t.appendHeader(nil)
	for _, name := range extraColumns(a.Instance, a.Errors != nil) {
		b = appendCSVText(append(b, ','), name)
	}
	b = t.appendRow(append(b, '\n'), t.numbers(nil, &a.Point))
	for _, v := range extraValues(a, nil) {
		b = appendCSVNumber(append(b, ','), v)
	}
	return append(b, '\n')
}

// appendCSVNumber leaves the cell empty where there is no figure.
func appendCSVNumber(b []byte, v float64) []byte {
	if math.IsNaN(v) {
		return b
	}
	return appendExact(b, v)
}

// extraColumns names what follows the unknowns in a row: their errors, and each derived value with its own.
func extraColumns(in *model.Instance, withErrors bool) (names []string) {
	for i := 0; withErrors && i < in.Unknowns.N; i++ {
		names = append(names, "stderr."+in.Unknowns.Name(i))
	}
	for _, name := range in.ReportNames() {
		if names = append(names, name); withErrors {
			names = append(names, "stderr."+name)
		}
	}
	return names
}

// extraValues follows extraColumns. Arrange, if not nil, reorders values that go by unknown.
func extraValues(a *analysis.Answer, arrange func([]float64) []float64) (values []float64) {
	if a.Errors != nil && arrange != nil {
		values = append(values, arrange(a.Errors.StdErr)...)
	} else if a.Errors != nil {
		values = append(values, a.Errors.StdErr...)
	}
	for _, d := range a.Derived {
		if values = append(values, d.Value); a.Errors != nil {
			values = append(values, d.StdErr)
		}
	}
	return values
}

// answer adds an answer's members, spilling to out if that is not nil.
func (o object) answer(out io.Writer, a *analysis.Answer) object {
	u := a.Instance.Unknowns
	o = o.iterate(a.Iter, a.F, a.GradNorm(), a.Step).numbersByName(out, "x", u, a.X)
	o = o.text("status", string(a.Status)).text("reason", reason(a)).text("method", a.Method).count("evaluations", a.Evaluations)
	if a.Advice != "" {
		o = o.text("advice", a.Advice)
	}
	if a.Instance.Problem.Constraints != nil {
		o = o.constraints(out, a)
	}
	if e := a.Errors; e != nil {
		o = o.numbersByName(out, "stderr", u, e.StdErr)
		o = o.byName(out, "ci95", u, func(b []byte, i int) []byte { return appendJSONArray(b, interval(a.X[i], e.StdErr[i], e)) })
		o = o.matrix("correlation", e.Correlation).names("undetermined", a, e.Undetermined).names("on_bound", a, onBound(e))
	}
	if fit := a.Fit; fit != nil {
		o = o.count("n", fit.Rows).count("dof", fit.DoF).number("r2", fit.R2).number("aic", fit.AIC)
		if a.Instance.Loss.IsRobust() {
			o = o.text("loss", string(a.Instance.Loss)).number("scale", a.Instance.LossScale)
		}
	}
	if a.Derived == nil {
		return o
	}
	o = o.open("report")
	for _, d := range a.Derived {
		if o = append(o.userKey(d.Name), '{').number("value", d.Value); a.Errors != nil {
			o = appendJSONArray(o.number("stderr", d.StdErr).key("ci95"), interval(d.Value, d.StdErr, a.Errors))
		}
		o = o.close()
	}
	return o.close()
}

// interval returns nil if there is no error.
func interval(value, stdErr float64, e *analysis.Errors) []float64 {
	if half := e.Coverage * stdErr; !math.IsNaN(half) {
		return []float64{value - half, value + half}
	}
	return nil
}

func onBound(e *analysis.Errors) (unknowns []int) {
	for i, on := range e.OnBound {
		if on {
			unknowns = append(unknowns, i)
		}
	}
	return unknowns
}

// names adds a list of unknowns, unless it is empty.
func (o object) names(key string, a *analysis.Answer, unknowns []int) object {
	if len(unknowns) == 0 {
		return o
	}
	name := func(b []byte, k int) []byte { return appendJSONText(b, a.Instance.Unknowns.Name(unknowns[k])) }
	return append(appendList(append(o.key(key), '['), len(unknowns), name), ']')
}

func (o object) constraints(out io.Writer, a *analysis.Answer) object {
	o = append(o.key("constraints"), '[')
	violation := 0.0
	a.Instance.Standings(&a.Result, func(s model.Standing) {
		o = appendJSONText(append(o.comma(), `{"text":`...), s.Text)
		o = strconv.AppendBool(o.number("value", s.Value).number("multiplier", s.Multiplier).key("active"), s.Active)
		o, violation = spill(out, o.close()), max(violation, s.Violation)
	})
	return append(o, ']').number("violation", violation)
}

// estimates visits each unknown, up to a limit, and then each derived value.
func estimates(a *analysis.Answer, limit int, visit func(name string, value, stdErr float64, note string)) {
	e, undetermined := a.Errors, map[int]bool{}
	for k := 0; e != nil && k < len(e.Undetermined); k++ {
		undetermined[e.Undetermined[k]] = true
	}
	for i, x := range a.X[:min(limit, len(a.X))] {
		stdErr, note := math.NaN(), ""
		if e != nil {
			if stdErr = e.StdErr[i]; e.OnBound[i] {
				note = "on-bound"
			} else if undetermined[i] {
				note = "undetermined"
			}
		}
		visit(heading(a.Instance.Unknowns, i, []string{"f"}), x, stdErr, note)
	}
	for _, d := range a.Derived {
		visit(d.Name, d.Value, d.StdErr, "")
	}
}

func estimatesCSV(a *analysis.Answer) []byte {
	b := []byte("name,estimate,stderr,ci95_low,ci95_high,note\n")
	estimates(a, len(a.X), func(name string, value, stdErr float64, note string) {
		b = appendCSVText(b, name)
		half := a.Errors.Coverage * stdErr
		for _, v := range []float64{value, stdErr, value - half, value + half} {
			b = appendCSVNumber(append(b, ','), v)
		}
		b = append(append(append(b, ','), note...), '\n')
	})
	return b
}

// figure is rounded, with a dash where there is none.
func figure(v float64, digits int) string {
	if math.IsNaN(v) {
		return "-"
	}
	return rounded(v, digits)
}

func answerTable(a *analysis.Answer) []byte {
	var rows [][]string
	limit := listedUnknowns
	if a.Errors != nil {
		rows, limit = [][]string{{"name", "estimate", "stderr", "ci95_low", "ci95_high"}}, 10*listedUnknowns
	}
	if len(a.X) > limit {
		limit = 10
	}
	estimates(a, limit, func(name string, value, stdErr float64, note string) {
		row := []string{word(name), rounded(value, 10)}
		if a.Errors != nil {
			half := a.Errors.Coverage * stdErr
			digits := 6 + int(min(9, max(0, math.Log10(math.Abs(value)/half)-3))) // enough to tell the two ends apart
			if math.IsNaN(half) || value == 0 {
				digits = 6
			}
			row = append(row, figure(stdErr, 4), figure(value-half, digits), figure(value+half, digits), note)
		}
		rows = append(rows, row)
	})
	if a.Fit == nil {
		rows = append(rows, []string{"f", rounded(a.F, 12)})
	}
	b := appendGrid(nil, rows)
	if len(a.X) > limit {
		b = fmt.Appendf(b, "(%d of %d unknowns; --format csv or json gives them all)\n", limit, len(a.X))
	}
	if a.Fit != nil {
		b = appendGrid(append(b, '\n'), goodnessRows(a))
	}
	if a.Errors != nil && len(a.Errors.Correlation) > 1 && len(a.X) <= listedCorrelation {
		b = appendGrid(append(b, '\n'), matrixRows("correlation", a.Instance, a.Errors.Correlation, func(v float64) string {
			if math.IsNaN(v) {
				return "-"
			}
			return strconv.FormatFloat(v, 'f', 3, 64)
		}))
	}
	if a.Instance.Problem.Constraints != nil {
		b = appendConstraints(append(b, '\n'), a)
	}
	return b
}

func goodnessRows(a *analysis.Answer) [][]string {
	rows := [][]string{
		{"rss", rounded(a.F, 10)}, {"r2", figure(a.Fit.R2, 8)}, {"aic", figure(a.Fit.AIC, 8)},
		{"n", strconv.Itoa(a.Fit.Rows)}, {"dof", strconv.Itoa(a.Fit.DoF)},
	}
	if a.Instance.Loss.IsRobust() {
		rows = append(rows, []string{"scale", figure(a.Instance.LossScale, 6)})
	}
	return rows
}

func matrixRows(title string, in *model.Instance, matrix [][]float64, cell func(float64) string) [][]string {
	rows := [][]string{{title}}
	for i, values := range matrix {
		row := []string{word(in.Unknowns.Name(i))}
		for _, v := range values {
			row = append(row, cell(v))
		}
		rows = append(rows, row)
		rows[0] = append(rows[0], row[0])
	}
	return rows
}

// appendConstraints lists each constraint or, of many, how many of each family are active.
// The text comes last, since it has spaces.
func appendConstraints(b []byte, a *analysis.Answer) []byte {
	type tally struct {
		text            string
		members, active int
		violation       float64
	}
	var families []tally
	rows, texts, total := [][]string{{"state", "value", "multiplier"}}, []string{"constraint"}, 0
	a.Instance.Standings(&a.Result, func(s model.Standing) {
		if len(families) == 0 || families[len(families)-1].text != s.Typed {
			families = append(families, tally{text: s.Typed})
		}
		family, state := &families[len(families)-1], "slack"
		family.members, family.violation = family.members+1, max(family.violation, s.Violation)
		if s.Active {
			family.active, state = family.active+1, "active"
		}
		if s.Violation > 0 && a.Multipliers == nil {
			state = "broken"
		}
		if total++; total <= listedConstraints {
			rows, texts = append(rows, []string{state, rounded(s.Value, 10), figure(s.Multiplier, 8)}), append(texts, string(s.Text))
		}
	})
	if total > listedConstraints {
		rows, texts = [][]string{{"active", "of", "violation"}}, texts[:1]
		for _, f := range families {
			rows, texts = append(rows, []string{strconv.Itoa(f.active), strconv.Itoa(f.members), rounded(f.violation, 2)}), append(texts, f.text)
		}
	}
	k := 0
	for _, c := range appendGrid(nil, rows) {
		if c == '\n' {
			b, k = append(b, "  "+Printable(texts[k])...), k+1
		}
		b = append(b, c)
	}
	return b
}
