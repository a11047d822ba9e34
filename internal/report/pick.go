package report

import (
	"math"
	"slices"
	"strings"

	"optimize/internal/analysis"
	"optimize/internal/model"
	"optimize/internal/parse"
)

// pick returns the number with a name: a column of the iterates or of a fit, an
// unknown, a derived value, or stderr.NAME.
func pick(a *analysis.Answer, name string) (value float64, ok bool) {
	if i := slices.Index(iterateColumns, name); i >= 0 {
		return [...]float64{float64(a.Iter), a.F, a.GradNorm(), a.Step}[i], true
	}
	if i := slices.Index(a.Instance.Varying, name); i >= 0 && a.Instance.UsesVarying(i) {
		return a.Instance.Constant(i), true
	}
	name, wantsError := strings.CutPrefix(name, "stderr.")
	if wantsError && a.Errors == nil {
		return math.NaN(), false
	}
	i, ok := a.Instance.Unknowns.Position(strings.TrimPrefix(name, "x."))
	if base, label, found := strings.Cut(name, "["); !ok && found { // as a table prints it
		i, ok = a.Instance.Unknowns.Position(base + "[" + strings.ReplaceAll(label, "_", " "))
	}
	if ok && wantsError {
		return a.Errors.StdErr[i], true
	} else if ok {
		return a.X[i], true
	}
	if i := slices.IndexFunc(a.Derived, func(d analysis.Derived) bool { return d.Name == name }); i >= 0 && wantsError {
		return a.Derived[i].StdErr, true
	} else if i >= 0 {
		return a.Derived[i].Value, true
	}
	if i := slices.Index([]string{"rss", "r2", "aic", "n", "dof"}, name); i >= 0 && a.Fit != nil && !wantsError {
		return [...]float64{a.F, a.Fit.R2, a.Fit.AIC, float64(a.Fit.Rows), float64(a.Fit.DoF)}[i], true
	}
	return math.NaN(), false
}

// CheckPicks returns an error if a run would have no number by one of the names.
func CheckPicks(names []string, in *model.Instance, withErrors bool) error {
	if len(names) == 0 {
		return nil
	}
	blank := &analysis.Answer{Instance: in}
	if blank.X = in.Start; withErrors {
		blank.Errors = &analysis.Errors{StdErr: in.Start}
	}
	if in.Fit {
		blank.Fit = &analysis.Goodness{}
	}
	for _, name := range in.ReportNames() {
		blank.Derived = append(blank.Derived, analysis.Derived{Name: name})
	}
	for _, name := range names {
		if _, ok := pick(blank, name); !ok {
			return &parse.Error{Msg: "--print: there is no " + name, Hint: "it takes f, a --report's name, or an unknown: " + in.UnknownNames()}
		}
	}
	return nil
}

// Picks returns a line of bare numbers, NaN for any that a is without. A may be nil.
func Picks(names []string, a *analysis.Answer) (b []byte) {
	for _, name := range names {
		value := math.NaN()
		if a != nil {
			value, _ = pick(a, name)
		}
		b = append(appendExact(b, value), ' ')
	}
	return append(b[:len(b)-1], '\n')
}
