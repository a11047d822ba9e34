package plot

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// lineSeries scatters n rows about y = x, for x from 0 to 1.
func lineSeries(label string, n int) Series {
	random := rand.New(rand.NewPCG(3, 4))
	s := Series{Label: label, Curve: func(x float64) (float64, float64) { return x, 0.05 }}
	for i := range n {
		x, noise := float64(i)/float64(n), 0.1*random.NormFloat64()
		s.X, s.Y, s.Residual = append(s.X, x), append(s.Y, x+noise), append(s.Residual, noise)
	}
	return s
}

func TestMillionRowsMakeASmallFileThatShowsOneOutlier(t *testing.T) {
	s := lineSeries("", 1e6)
	fit := Fit{Series: []Series{s}}
	before := render(t, fit, SVG)
	if len(before) > 300_000 {
		t.Errorf("%d bytes", len(before))
	}
	s.Y[12345] = 1.2 // within the axes, but twelve deviations from the line
	const rectangle = "Z"
	if more := bytes.Count(render(t, fit, SVG), []byte(rectangle)) - bytes.Count(before, []byte(rectangle)); more != 1 {
		t.Errorf("the outlier adds %d squares", more)
	}
}

func TestLogScaleIsForDecades(t *testing.T) {
	for _, c := range []struct {
		x   []float64
		log bool
	}{
		{[]float64{1, 2, 4, 8, 16, 32, 64, 128}, true},
		{[]float64{0, 1e-9, 1e-8, 1e-7, 1e-6}, true},
		{[]float64{-1, 1, 10, 100, 1000}, false},
		{[]float64{1, 2, 4, 8}, false},
		{lineSeries("", 1e4).X, false},
	} {
		a := Fit{Series: []Series{{X: c.x}}}.xAxis()
		if a.log != c.log {
			t.Errorf("%v…: log is %v", c.x[:4], a.log)
		}
		for _, x := range c.x {
			if !(spot{u: a.position(x)}).visible() {
				t.Errorf("%v…: %v is out of view", c.x[:4], x)
			}
		}
	}
}

func TestFitSaysWhatItLeavesOut(t *testing.T) {
	groups := func(n int) (fit Fit) {
		for i := range n {
			fit.Series = append(fit.Series, lineSeries("group "+strconv.Itoa(i+1), 3))
		}
		return fit
	}
	wantTexts(t, groups(3), "group 3", "95% confidence band")
	wantTexts(t, groups(24), "group 24", "bands are left out")
	wantTexts(t, groups(200), "group 8", "192 other groups", "first 100 groups only")

	s := lineSeries("", 5)
	s.Curve, s.Y[2] = nil, math.NaN()
	wantTexts(t, Fit{YLabel: "y", Series: []Series{s}}, "fitted y", "observed = fitted", "Not shown: 1 row ")
}
