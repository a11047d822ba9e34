package plot

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
)

// A Fit is the picture of a model fitted to data: the data, the curve and its
// band above, and the residuals below.
type Fit struct {
	Title          string
	XLabel, YLabel string
	Series         []Series // one for each group
}

// A Series is the rows of one group, and the model fitted to them.
type Series struct {
	Label          string
	X, Y, Residual []float64 // one of each for every row

	// Curve gives the model at x and half the width of its 95% band, or NaN for no band.
	// A model with several predictors has no curve. If no series has one, X holds
	// the fitted values, and Y is drawn against them with the diagonal.
	Curve func(x float64) (y, halfWidth float64)
}

// Beyond these numbers of groups, more ink would hide the data.
const (
	maxBands  = len(palette)
	maxCurves = 100
)

// Write draws the picture. The x axis is logarithmic if the data are spread over decades.
func (f Fit) Write(w io.Writer, format Format) error {
	fig := &figure{title: f.Title}
	if slices.ContainsFunc(f.Series, func(s Series) bool { return s.Curve != nil }) {
		f.drawCurves(fig)
	} else {
		f.drawAgainstFitted(fig)
	}
	f.drawResiduals(fig)
	return fig.write(w, format)
}

const dataShare = 0.72 // of the height; the residuals get the rest

func xOf(s Series) []float64        { return s.X }
func yOf(s Series) []float64        { return s.Y }
func residualOf(s Series) []float64 { return s.Residual }

// extent is the range of the given columns over all groups.
func (f Fit) extent(columns ...func(Series) []float64) extent {
	var e extent
	for _, column := range columns {
		for _, s := range f.Series {
			for _, v := range column(s) {
				e.add(v)
			}
		}
	}
	return e
}

func (f Fit) drawAgainstFitted(fig *figure) {
	both := f.extent(xOf, yOf)
	fig.x = linearAxis("fitted "+f.YLabel, both, 0.04)
	p := fig.addPanel(linearAxis("observed "+f.YLabel, both, 0.04), dataShare)
	f.drawData(fig, p, false)
	diagonal := pen{ink, 1, dashed}
	p.add(func(c canvas) { c.stroke(diagonal, []spot{{0, 0}, {1, 1}}) })
	fig.explain(legendEntry{label: "observed = fitted", pen: diagonal})
}

func (f Fit) drawCurves(fig *figure) {
	fig.x = f.xAxis()
	if fig.x.hasZero {
		fig.note("Zero has no place on a log scale: it is drawn to the left of the dotted line.")
	}
	curves := make([]fittedCurve, min(len(f.Series), maxCurves))
	for i := range curves {
		curves[i] = f.Series[i].trace(fig.x, len(f.Series) <= maxBands)
	}
	p := fig.addPanel(linearAxis(f.YLabel, withCurves(f.extent(yOf), curves), 0.05), dataShare)

	const bandOpacity = 0.2
	p.add(func(c canvas) {
		for i, curve := range curves {
			line, _ := f.style(i)
			c.fill(line.colour.withOpacity(bandOpacity), curve.band(p)...)
		}
	})
	f.drawData(fig, p, true)
	p.add(func(c canvas) {
		if f.binned() { // a halo lifts a curve off solid data of its own colour
			for _, curve := range curves[:f.labelled()] {
				c.stroke(pen{colour: white.withOpacity(0.8), width: 3.2}, curve.line(p))
			}
		}
		for i, curve := range slices.Backward(curves) { // the grey ones go underneath
			line, _ := f.style(i)
			c.stroke(line, curve.line(p))
		}
	})

	bandColour := faintInk
	if len(f.Series) == 1 {
		line, _ := f.style(0)
		fig.explain(legendEntry{label: "fit", pen: line})
		bandColour = line.colour
	}
	if slices.ContainsFunc(curves, func(c fittedCurve) bool { return len(c.band(p)) > 0 }) {
		fig.explain(swatch("95% confidence band", bandColour.withOpacity(bandOpacity)))
	}
	switch {
	case len(f.Series) > maxCurves:
		fig.note(fmt.Sprintf("Curves are drawn for the first %d groups only, without confidence bands.", maxCurves))
	case len(f.Series) > maxBands:
		fig.note(fmt.Sprintf("Confidence bands are left out for more than %d groups.", maxBands))
	}
}

// xAxis is logarithmic if x is never negative, covers two decades and is much
// better centred that way. Evenly spaced x may also cover decades, but is not.
func (f Fit) xAxis() axis {
	var (
		e              logExtent
		sum, logSum, n float64
	)
	for _, s := range f.Series {
		for _, x := range s.X {
			if e.add(x); x > 0 && finite(x) {
				sum, logSum, n = sum+x, logSum+math.Log(x), n+1
			}
		}
	}
	all := f.extent(xOf)
	linear := linearAxis(f.XLabel, all, 0.04)
	if all.lo < 0 || n == 0 || e.positive.hi < 100*e.positive.lo {
		return linear
	}
	log := logAxis(f.XLabel+" (log scale)", e)
	if math.Abs(log.position(math.Exp(logSum/n))-0.5) < math.Abs(linear.position(sum/n)-0.5)/2 {
		return log
	}
	return linear
}

// labelled is how many groups get a style and a legend entry of their own.
func (f Fit) labelled() int {
	if len(f.Series) > distinctStyles {
		return len(palette)
	}
	return len(f.Series)
}

// style is the look of group i.
func (f Fit) style(i int) (pen, marker) {
	line, dot := seriesStyle(i)
	switch {
	case len(f.Series) == 1:
		line = pen{colour: vermilion, width: 1.8}
	case i >= f.labelled():
		line, dot = pen{colour: grey, width: 0.6}, marker{colour: grey, radius: 1.6}
	}
	return line, dot
}

// drawData draws the observations, and explains the groups and any rows that are not drawn one by one.
func (f Fit) drawData(fig *figure, p *panel, withCurves bool) {
	f.scatter(p, yOf)
	entry := func(i int, label string) {
		line, dot := f.style(i)
		if !withCurves || len(f.Series) == 1 {
			line = pen{}
		}
		fig.explain(legendEntry{label, line, dot})
	}
	for i, s := range f.Series[:f.labelled()] {
		if len(f.Series) == 1 {
			s.Label = cmp.Or(s.Label, "data")
		}
		entry(i, cmp.Or(s.Label, "(blank)"))
	}
	if others := len(f.Series) - f.labelled(); others > 0 {
		entry(f.labelled(), count(others, "other group"))
		fig.note(fmt.Sprintf("%d groups are too many to tell apart: the first %d are labelled and the rest are grey.", len(f.Series), f.labelled()))
	}
	if f.binned() {
		fig.note(count(f.rows(), "row") + ", gathered into small squares: a darker square holds more, and a single row still shows.")
	}
	if n := f.unplottable(); n > 0 {
		fig.note("Not shown: " + count(n, "row") + " with a value or residual that is not finite.")
	}
}

func (f Fit) drawResiduals(fig *figure) {
	e := f.extent(residualOf)
	reach := max(-e.lo, e.hi)
	p := fig.addPanel(linearAxis("residual", extent{-reach, reach, true}, 0.07), 1-dataShare)
	f.scatter(p, residualOf)
	p.add(func(c canvas) { c.stroke(pen{colour: ink, width: 0.8}, horizontal(0.5)) })
}
