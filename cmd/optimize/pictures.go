package main

import (
	"cmp"
	"math"
	"strings"

	"optimize/internal/analysis"
	"optimize/internal/model"
	"optimize/internal/plot"
	"optimize/internal/solver"
	"optimize/internal/vec"
)

func record(path *plot.Path) func(*solver.Point) {
	return func(p *solver.Point) { path.Add(p.Iter, p.F, p.GradNorm(), p.X) }
}

func label(path *plot.Path, a *analysis.Answer) {
	path.Label, path.Diverged = a.Method, a.Status == solver.Diverged || a.Status == solver.Unbounded
}

// contourTerms bounds the work of a picture's contours, in terms evaluated.
const contourTerms = 500_000_000

func (j *job) drawSearch(in *model.Instance, paths ...*plot.Path) error {
	picture := plot.Search{Title: cmp.Or(j.exec, j.spec.Formula), Paths: paths, Maximize: in.Maximize}
	for i := range min(in.Unknowns.N, 3) {
		picture.Names = append(picture.Names, in.Unknowns.Name(i))
	}
	picture.Feasible, picture.Equalities = in.Region()
	if j.exec == "" {
		picture.F, picture.MaxEvals = in.ValueWithinBounds, min(40_000, 400+contourTerms/in.Problem.Terms)
	}
	return j.finishPicture(picture.Write(j.picture, j.pictureFormat))
}

func (j *job) finishPicture(err error) error {
	if err != nil {
		return writeError{err}
	}
	return j.picture.commit()
}

// axes returns the model's one numeric predictor and its one predictor of labels, if any. With more there is no curve to draw.
func axes(in *model.Instance) (x, labels *model.Predictor) {
	for _, p := range in.Predictors() {
		switch {
		case p.IsLabel && labels == nil:
			labels = &p
		case !p.IsLabel && x == nil:
			x = &p
		default:
			return nil, nil
		}
	}
	return x, labels
}

func (j *job) drawFit(in *model.Instance, series []plot.Series) error {
	response, _, _ := strings.Cut(j.spec.Formula, "~")
	picture := plot.Fit{Title: j.spec.Formula, XLabel: "fitted", YLabel: strings.TrimSpace(response[strings.LastIndex(response, ";")+1:]), Series: series}
	if x, _ := axes(in); x != nil {
		picture.XLabel = x.Name
	}
	return j.finishPicture(picture.Write(j.picture, j.pictureFormat))
}

// fitSeries returns a fit's data and curve: one, or one for each label that has its own parameters.
func fitSeries(name string, a *analysis.Answer) []plot.Series {
	in := a.Instance
	whole := plot.Series{Label: name, X: in.Fitted(a.X), Y: in.Observed(a.X), Residual: make([]float64, in.Rows())}
	vec.Sub(whole.Residual, whole.Y, whole.X)
	x, labels := axes(in)
	if x == nil {
		return []plot.Series{whole}
	}
	if whole.X = x.Values; labels == nil {
		whole.Curve = curve(a, 0)
		return []plot.Series{whole}
	}
	var series []plot.Series
	place := map[float64]int{}
	for row, value := range labels.Values {
		if _, ok := place[value]; !ok {
			place[value] = len(series)
			series = append(series, plot.Series{Label: strings.TrimSpace(name + " " + labels.Text(value)), Curve: curve(a, value)})
		}
		s := &series[place[value]]
		s.X, s.Y, s.Residual = append(s.X, whole.X[row]), append(s.Y, whole.Y[row]), append(s.Residual, whole.Residual[row])
	}
	return series
}

// curve returns the fitted curve with its 95% band. It is compiled only if it is drawn.
func curve(a *analysis.Answer, label float64) func(x float64) (y, halfWidth float64) {
	var at func(x float64, gradient []float64) float64
	var gradient []float64
	return func(x float64) (y, halfWidth float64) {
		if at == nil {
			at, gradient = a.Instance.Curve(a.X, label), make([]float64, len(a.X))
		}
		if y, halfWidth = at(x, gradient), math.NaN(); a.Errors.Covariance != nil {
			halfWidth = a.Errors.Coverage * a.Errors.Covariance.StdErr(gradient)
		}
		return y, halfWidth
	}
}
