package plot

import (
	"bytes"
	"image/png"
	"math"
	"testing"
)

func rosenbrock(x []float64) float64 {
	return 100*(x[1]-x[0]*x[0])*(x[1]-x[0]*x[0]) + (1-x[0])*(1-x[0])
}

// descent is gradient descent on Rosenbrock's function at a fixed rate.
func descent(label string, rate float64, steps int) *Path {
	path := &Path{Label: label}
	x := []float64{-1.2, 1}
	for i := range steps + 1 {
		dy := 200 * (x[1] - x[0]*x[0])
		dx := -2*x[0]*dy - 2*(1-x[0])
		path.Add(i, rosenbrock(x), math.Hypot(dx, dy), x)
		x[0], x[1] = x[0]-rate*dx, x[1]-rate*dy
	}
	return path
}

func TestPathThinsEvenlyAndKeepsItsEnds(t *testing.T) {
	const steps = 200_000
	kept := descent("", 1e-3, steps).kept
	if len(kept) > maxIterates || len(kept) < maxIterates/4 {
		t.Fatalf("%d iterates kept", len(kept))
	}
	if kept[0].x != [2]float64{-1.2, 1} || kept[alwaysKept-1].iter != alwaysKept-1 || kept[len(kept)-1].iter != steps {
		t.Error("the first few or the last are missing")
	}
	middle := kept[alwaysKept : len(kept)-1]
	stride := middle[1].iter - middle[0].iter
	for i := range middle[1:] {
		if gap := middle[i+1].iter - middle[i].iter; gap != stride || gap%2 == 0 {
			t.Fatalf("a gap of %d after gaps of %d", gap, stride)
		}
	}
}

func TestDivergenceDoesNotSetTheView(t *testing.T) {
	cutShort := descent("cut short", 0.01, 4)
	cutShort.Diverged = true
	s := Search{Names: []string{"x", "y"}, Paths: []*Path{descent("gd", 1e-3, 30_000), descent("wild", 0.01, 30), cutShort}}
	if x := s.view(0); !x.contains(-1.2) || !x.contains(0.99) || x.hi-x.lo > 20 {
		t.Errorf("x runs over %v", x)
	}
	wantTexts(t, s, "gd", "Not shown: iterates of wild, cut short")
}

func TestInfeasibleSideIsShaded(t *testing.T) {
	s := Search{
		Names:    []string{"x", "y"},
		Paths:    []*Path{descent("gd", 1e-3, 30_000)},
		Feasible: func(x []float64) bool { return x[0] < 0 },
	}
	page, err := png.Decode(bytes.NewReader(render(t, s, PNG)))
	if err != nil {
		t.Fatal(err)
	}
	_, _, left, _ := page.At(205, 120).RGBA()
	_, _, right, _ := page.At(1005, 120).RGBA()
	if left < 0xe000 || right > 0xd000 {
		t.Errorf("blue is %#x on the feasible side and %#x on the other", left, right)
	}
}

func TestMaxEvalsIsRespected(t *testing.T) {
	calls := 0
	wantTexts(t, Search{
		Names: []string{"x", "y"}, Paths: []*Path{descent("gd", 1e-3, 10)}, MaxEvals: 1000,
		F: func(x []float64) float64 { calls++; return math.Log(x[0] + 1.1) },
	}, "f ≤ ", "f is not finite")
	if calls < 500 || calls > 1200 {
		t.Errorf("%d calls", calls)
	}
}

func TestProgressSaysWhatItShows(t *testing.T) {
	search := func(maximize bool, fs ...float64) Search {
		path := new(Path)
		for i, f := range fs {
			path.Add(i, f, f*f, make([]float64, 3))
		}
		return Search{Names: make([]string, 3), Paths: []*Path{path}, Maximize: maximize}
	}
	wantTexts(t, search(false, 1, 1e-9, 0), "\n0\n", "1e−8", "\nf\n", "gradient norm")
	wantTexts(t, search(false, 1, -2, -2.5), "f − best f", "The best f reached is −2.5.")
	wantTexts(t, search(true, 1, 2, 2.5), "best f − f", "The best f reached is 2.5.")
	wantTexts(t, search(false, 1, 2, math.NaN()), "Not shown")
}
