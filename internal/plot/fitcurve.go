package plot

import (
	"math"
	"slices"
)

// A fittedCurve is a model sampled across the data.
type fittedCurve []curvePoint

type curvePoint struct{ x, y, halfWidth float64 }

// trace samples the curve evenly along the axis, over the range of the series' own rows.
func (s Series) trace(x axis, withBand bool) fittedCurve {
	const samples = 240
	var reach extent
	for _, v := range s.X {
		reach.add(v)
	}
	if s.Curve == nil || !reach.filled {
		return nil
	}
	var curve fittedCurve
	add := func(x float64) {
		y, halfWidth := s.Curve(x)
		if !withBand {
			halfWidth = math.NaN()
		}
		curve = append(curve, curvePoint{x, y, halfWidth})
	}
	add(reach.lo)
	from, to := max(x.position(reach.lo), x.start()), x.position(reach.hi)
	for i := 1; i < samples && from < to; i++ {
		add(x.value(from + (to-from)*float64(i)/samples))
	}
	add(reach.hi)
	return curve
}

// withCurves widens the range of the data for curves and bands, but not so far
// that a pole or a huge band flattens the data.
func withCurves(data extent, curves []fittedCurve) extent {
	nearby := data.padded(0.25)
	for _, curve := range curves {
		for _, at := range curve {
			for _, y := range []float64{at.y, at.y - at.halfWidth, at.y + at.halfWidth} {
				if nearby.contains(y) {
					data.add(y)
				}
			}
		}
	}
	return data
}

func (c fittedCurve) line(p *panel) []spot {
	line := make([]spot, len(c))
	for i, at := range c {
		line[i] = p.spot(at.x, at.y)
	}
	return line
}

// band gives a loop for each stretch of the curve that has one.
func (c fittedCurve) band(p *panel) [][]spot {
	var (
		loops        [][]spot
		lower, upper []spot
	)
	edge := func(x, y float64) spot { // held just out of view, however wide the band
		return p.spot(x, max(p.y.value(-1), min(y, p.y.value(2))))
	}
	for i, at := range c {
		defined := finite(at.y) && !math.IsNaN(at.halfWidth)
		if defined {
			lower, upper = append(lower, edge(at.x, at.y-at.halfWidth)), append(upper, edge(at.x, at.y+at.halfWidth))
		}
		if len(lower) > 0 && (!defined || i == len(c)-1) {
			slices.Reverse(upper)
			loops = append(loops, append(lower, upper...))
			lower, upper = nil, nil
		}
	}
	return loops
}
