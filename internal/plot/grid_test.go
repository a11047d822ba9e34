package plot

import (
	"math"
	"testing"
)

func radius(s spot) float64 { return math.Hypot(s.u-0.5, s.v-0.5) }

func TestRingIsALoopWithAHole(t *testing.T) {
	loops := gridOf(5000).region(func(s spot) bool { return 0.2 < radius(s) && radius(s) < 0.4 })
	area := 0.0
	for _, loop := range loops {
		for i, s := range loop[1:] {
			area += (loop[i].u*s.v - s.u*loop[i].v) / 2
		}
	}
	if want := math.Pi * (0.4*0.4 - 0.2*0.2); len(loops) != 2 || math.Abs(area-want) > 1e-3 {
		t.Errorf("%d loops with signed area %v, want 2 with %v", len(loops), area, want)
	}
}

func TestZeroLinesSkipPolesAndNaN(t *testing.T) {
	// Zero only at u = 0.75; it also changes sign at 0.5, and is NaN above v = 0.8.
	f := func(s spot) float64 { return 4 - 1/(s.u-0.5) + 0*math.Sqrt(0.8-s.v) }
	found := 0
	for _, line := range gridOf(5000).zeroLines(f) {
		for _, s := range line {
			if !s.visible() {
				continue
			}
			if found++; math.Abs(s.u-0.75) > 1e-3 {
				t.Fatalf("a zero at %v", s)
			}
		}
	}
	if found < 40 {
		t.Errorf("%d points on the line", found)
	}
}

func TestLevelsBringOutTheValleyAtAnyScale(t *testing.T) {
	for _, c := range []struct{ scale, offset float64 }{{1, 0}, {1e-12, 0}, {1e12, 0}, {1, -1e12}} {
		levels := contourLevels(gridOf(5000).sample(func(s spot) float64 {
			return c.offset + c.scale*rosenbrock([]float64{4*s.u - 2, 4*s.v - 1})
		}))
		// f runs to 2500 here, but stays under 9 along the valley's floor.
		if len(levels) != levelCount || levels[1] > c.offset+9*c.scale {
			t.Errorf("%v: levels %v", c, levels)
		}
	}
}
