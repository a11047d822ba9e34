package plot

import "math"

// An axis reaches no further than these, so that arithmetic on its ends stays finite.
const (
	largest  = 1e305
	smallest = 1e-305
)

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// An extent is the range of the finite numbers added to it.
type extent struct {
	lo, hi float64
	filled bool
}

func (e *extent) add(v float64) {
	if !finite(v) {
		return
	}
	v = max(-largest, min(v, largest))
	if !e.filled {
		*e = extent{v, v, true}
	}
	e.lo, e.hi = min(e.lo, v), max(e.hi, v)
}

func (e extent) contains(v float64) bool { return e.lo <= v && v <= e.hi }

// isPoint reports whether rounding error is all that separates the ends.
func (e extent) isPoint() bool {
	return e.hi-e.lo <= max(1e-14*math.Abs(e.lo), smallest)
}

// padded adds a share of the width at each end. A point gets a width to suit its size.
func (e extent) padded(share float64) extent {
	margin := share * (e.hi - e.lo)
	if e.isPoint() {
		if margin = math.Abs(e.lo) / 2; margin < smallest {
			margin = 1
		}
	}
	return extent{e.lo - margin, e.hi + margin, true}
}

// A logExtent is the range of the numbers that a logarithmic axis can show.
type logExtent struct {
	positive extent
	hasZero  bool
}

func (e *logExtent) add(v float64) {
	if v > 0 {
		e.positive.add(max(v, smallest))
	}
	e.hasZero = e.hasZero || v == 0
}

// An axis maps values to positions, from 0 at one end to 1 at the other.
type axis struct {
	label string
	span  extent // in decades on a logarithmic axis
	log   bool
	// A logarithmic axis can set aside its low end for zero, beyond a break.
	hasZero bool
	whole   bool // only whole numbers get ticks
}

// Positions on an axis that has a place for zero.
const (
	zeroAt  = 0.04
	breakAt = 0.08
)

func linearAxis(label string, e extent, padding float64) axis {
	return axis{label: label, span: e.padded(padding)}
}

func logAxis(label string, e logExtent) axis {
	var decades extent
	if e.positive.filled {
		decades = extent{math.Log10(e.positive.lo), math.Log10(e.positive.hi), true}
	}
	margin := min(0.04*(decades.hi-decades.lo), 2)
	if margin < 1e-12 {
		margin = 1
	}
	return axis{label: label, span: extent{decades.lo - margin, decades.hi + margin, true}, log: true, hasZero: e.hasZero}
}

// start is the position where the scale begins.
func (a axis) start() float64 {
	if a.hasZero {
		return breakAt
	}
	return 0
}

// position is NaN for a value that has no place, and outside [0, 1] for one out of view.
func (a axis) position(v float64) float64 {
	if a.hasZero && v == 0 {
		return zeroAt
	}
	if a.log {
		v = math.Log10(v)
	}
	if !finite(v) {
		return math.NaN()
	}
	return a.start() + (1-a.start())*((v-a.span.lo)/(a.span.hi-a.span.lo))
}

// value is the inverse of position along the scale.
func (a axis) value(position float64) float64 {
	v := a.span.lo + (position-a.start())/(1-a.start())*(a.span.hi-a.span.lo)
	if a.log {
		return math.Pow(10, v)
	}
	return v
}

type tick struct {
	position float64
	label    string
}

// ticks marks round values: about as many as wanted, or somewhat fewer.
func (a axis) ticks(wanted int) []tick {
	var ticks []tick
	if a.hasZero {
		ticks = append(ticks, tick{zeroAt, "0"})
	}
	view := extent{a.value(a.start()), a.value(1), true}
	powers := a.log && a.span.hi-a.span.lo >= 1
	var values []float64
	if powers {
		values = roundPowers(a.span, wanted)
	} else {
		values = roundSteps(view, wanted)
	}
	for _, v := range values {
		if !view.contains(v) || a.whole && (v != math.Trunc(v) || v < 0) {
			continue
		}
		scale := max(-view.lo, view.hi)
		if powers {
			scale = v
		}
		ticks = append(ticks, tick{a.position(v), formatNumber(v, scale)})
	}
	return ticks
}

// roundStep is the least of 1, 2 or 5 × 10^exponent that is at least rough.
func roundStep(rough float64) (digit float64, exponent int) {
	exponent = decade(rough)
	for _, digit := range []float64{1, 2, 5} {
		if decimal(digit, exponent) >= rough {
			return digit, exponent
		}
	}
	return 1, exponent + 1
}

// roundSteps covers e with evenly spaced round numbers.
func roundSteps(e extent, wanted int) []float64 {
	digit, exponent := roundStep((e.hi - e.lo) / float64(wanted))
	first := math.Floor(e.lo / decimal(digit, exponent))
	values := make([]float64, wanted+2)
	for i := range values {
		values[i] = decimal((first+float64(i))*digit, exponent)
	}
	return values
}

// roundPowers covers a range of decades with powers of ten, and with their
// doubles and halves if there is room.
func roundPowers(decades extent, wanted int) []float64 {
	digits := []float64{1}
	if 3*(decades.hi-decades.lo) <= float64(wanted) {
		digits = []float64{1, 2, 5}
	}
	stride := decimal(roundStep(max(1, (decades.hi-decades.lo)/float64(wanted))))
	var values []float64
	for exponent := stride * math.Floor(decades.lo/stride); exponent <= decades.hi; exponent += stride {
		for _, digit := range digits {
			values = append(values, decimal(digit, int(exponent)))
		}
	}
	return values
}
