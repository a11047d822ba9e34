package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"optimize/internal/analysis"
	"optimize/internal/batch"
	"optimize/internal/model"
	"optimize/internal/parse"
	"optimize/internal/solver"
)

func reason(a *analysis.Answer) string {
	if a.Exactly {
		return a.Reason + "; the last steps used exact derivatives"
	}
	return a.Reason
}

func plural(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return strconv.Itoa(n) + " " + thing + "s"
}

// Verdict returns the lines that say how a run ended.
func Verdict(a *analysis.Answer) []byte {
	b := fmt.Appendf(nil, "%s: %s (%s, %s, %s)\n", a.Status, Printable(reason(a)), a.Method, plural(a.Iter, "iteration"), plural(a.Evaluations, "evaluation"))
	if a.Advice != "" {
		b = fmt.Appendf(b, "next: %s\n", Printable(a.Advice))
	}
	if e := a.Errors; e != nil && e.Undetermined != nil {
		var names []string
		for _, i := range e.Undetermined {
			names = append(names, a.Instance.Unknowns.Name(i))
		}
		b = fmt.Appendf(b, "undetermined: the data cannot determine %s; fix one with --set, or simplify the model\n", Printable(parse.Brief(names)))
	} else if e != nil && e.Missing != "" && a.Status.OK() {
		b = fmt.Appendf(b, "no standard errors: %s\n", e.Missing)
	}
	return b
}

// Roles returns the line that says which names were taken as what, if there is data.
func Roles(set *model.Dataset, in *model.Instance) (b []byte) {
	if set.Columns != nil {
		b = fmt.Appendf(b, "columns: %s; unknowns: %s\n", Printable(parse.Brief(set.Columns)), Printable(in.UnknownNames()))
	}
	if in.MayIgnoreVarying {
		constants := slices.Clone(in.Varying)
		for i := range slices.Backward(constants) {
			if !in.UsesVarying(i) {
				constants = slices.Delete(constants, i, i+1)
			}
		}
		b = fmt.Appendf(b, "constants: %s; unknowns: %s\n", Printable(parse.Brief(constants)), Printable(in.UnknownNames()))
	}
	if in.DropMissing {
		b = fmt.Appendf(b, "dropped %s with missing cells\n", plural(set.Dropped, "row"))
	}
	return b
}

// Tally lists how many runs ended with each status.
func Tally(counts map[solver.Status]int) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
	}
	return strings.Join(parts, ", ")
}

// listedMinima is how many of a survey's are shown.
const listedMinima = 20

// Survey returns the distinct minima that many starts reached, and how often.
func Survey(s *batch.Survey, in *model.Instance) []byte {
	rows := [][]string{{"reached", "f"}}
	shown := min(in.Unknowns.N, ShownUnknowns)
	for i := range shown {
		rows[0] = append(rows[0], word(heading(in.Unknowns, i, rows[0][:2])))
	}
	worse := s.Omitted
	for k, m := range s.Minima {
		if k >= listedMinima {
			worse += m.Count
			continue
		}
		row := []string{strconv.Itoa(m.Count), rounded(m.F, 10)}
		for _, x := range m.X[:shown] {
			row = append(row, rounded(x, 8))
		}
		rows = append(rows, row)
	}
	what, more := "minima", ""
	if in.Maximize {
		what = "maxima"
	}
	if s.Omitted > 0 {
		more = "more than "
	}
	b := fmt.Appendf(nil, "distinct %s: %s%d\n", what, more, len(s.Minima))
	if len(s.Minima) > 0 {
		b = appendGrid(b, rows)
	}
	if worse > 0 {
		b = fmt.Appendf(b, "%s reached worse ones\n", plural(worse, "start"))
	}
	if len(s.Failures) > 0 {
		b = fmt.Appendf(b, "other starts: %s\n", Tally(s.Failures))
	}
	return b
}

// A Timed is one method's run in a comparison.
type Timed struct {
	*analysis.Answer
	Name string
	Time time.Duration
}

// Comparison returns a row for each method. Times are in seconds.
func Comparison(format Format, runs []Timed) (b []byte) {
	rows := [][]string{{"method", "status", "iterations", "evaluations", "time", "f"}}
	for _, r := range runs {
		seconds, f := strconv.FormatFloat(r.Time.Seconds(), 'f', 6, 64), rounded(r.F, 10)
		if format == CSV {
			f = string(appendExact(nil, r.F))
		}
		rows = append(rows, []string{r.Name, string(r.Status), strconv.Itoa(r.Iter), strconv.Itoa(r.Evaluations), seconds, f})
		if format == JSON {
			named := *r.Answer
			named.Method = r.Name
			b = append(b, object("{").answer(nil, &named).count("iterations", r.Iter).number("time", r.Time.Seconds()).line()...)
		}
	}
	switch format {
	case Table:
		return appendGrid(nil, rows)
	case CSV:
		for _, row := range rows {
			b = append(b, strings.Join(row, ",")+"\n"...)
		}
	}
	return b
}
