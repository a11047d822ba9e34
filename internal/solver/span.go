package solver

import (
	"math"

	"optimize/internal/vec"
)

// A span is the greatest size that each unknown has had. It is all that a run
// knows of an unknown's units once that unknown is near zero.
type span []float64

// leastSpan is assumed of an unknown that started at zero and has hardly moved.
const leastSpan = 1e-9

// include widens the span to x, overwriting scratch.
func (s span) include(x, scratch []float64) {
	vec.Abs(scratch, x)
	vec.Max(s, s, scratch)
}

// size returns a length on the scale of unknown i, even when that is at zero.
func (s span) size(x []float64, i int) float64 {
	size := math.Abs(x[i])
	if floor := 1e-3 * s[i]; size < floor {
		return floor
	} else if size == 0 {
		return 1
	}
	return size
}

// reach returns the greatest part of d, each relative to its unknown's size.
func (s span) reach(x, d []float64) (reach float64) {
	for i, v := range d {
		if size := s.size(x, i); math.Abs(v) > reach*size {
			reach = math.Abs(v) / size
		}
	}
	return reach
}

// within reports whether y is no further from x than a share of each unknown's size.
func (s span) within(x, y []float64, share float64) bool {
	for i, v := range x {
		if math.Abs(v-y[i]) > share*s.size(x, i) {
			return false
		}
	}
	return true
}

// tolerance returns how long a Newton step for unknown i, now at x, counts as negligible.
func (s span) tolerance(i int, x, step float64) float64 {
	if math.Abs(x) <= negligible/10*s[i] && math.Abs(x+step) <= 10*lastBits*s[i] {
		return max(math.Abs(step), negligible*math.Abs(x)) // the minimum is at zero, where there are no digits to count
	}
	return negligible * math.Abs(x)
}
