package solver

import (
	"fmt"
	"math"
	"slices"

	"optimize/internal/vec"
)

// Where f is level nearby, that may be a true valley of minima, or only a plateau
// on which exponentials have underflowed, or a slope that ends at infinity.
// Looking further off tells them apart.

// A direction is one in which f is level, scaled to change its chief unknown by that unknown's size.
type direction struct {
	d        []float64
	unknown  int
	furthest float64
}

// flatDirections returns the unknowns that f does not curve in, and the valley's direction.
func (e *probe) flatDirections() (directions []direction) {
	x := e.at.X
	var unbent []int
	stiffest := 0.0
	for i, h := range e.diagonal {
		stiffest = larger(stiffest, h*e.size(x, i)*e.size(x, i))
	}
	for i, h := range e.diagonal {
		if size := e.size(x, i); h*size*size <= max(100*e.margin, 1e-12*stiffest) {
			unbent = append(unbent, i)
		}
	}
	groups := min(len(unbent), 20, 1+2_000_000/(e.Terms+len(x))) // many are moved together
	for g := range groups {
		d, unit := vec.New(len(x)), vec.New(len(x))
		for k := g; k < len(unbent); k += groups {
			i := unbent[k]
			d[i], unit[i] = math.Copysign(e.size(x, i), x[i]), math.Copysign(1, x[i])
		}
		if directions = append(directions, direction{d, unbent[g], 1e15}); vec.MaxAbs(d) < 1e-3 { // it may just never have left zero
			directions = append(directions, direction{unit, unbent[g], 1e3})
		}
	}
	if e.along != nil {
		d := vec.New(len(x))
		for i := range d {
			d[i] = e.along[i] / e.size(x, i)
		}
		chief := largest(d)
		vec.DivConst(d, e.along, math.Abs(d[chief]))
		directions = append(directions, direction{d, chief, 64})
	}
	return directions
}

type scanResult int

const (
	level      scanResult = iota
	enclosed              // rising on both sides
	oneSided              // level on one side as far as was tried, and rising on the other
	foundLower            // at judge.lower
)

// scan looks far along a level direction, both ways, for the end of a plateau.
func (e *probe) scan(dir direction) scanResult {
	var distances []float64
	for t := 1.0 / 16; t <= dir.furthest; t *= max(1.25, min(t/64, 16)) {
		distances = append(distances, t, -t)
	}
	for gap := 0.25; gap > 1e-15; gap *= max(gap, 0.1) { // toward zero, where the scale may be smaller
		distances = append(distances, gap-1, -gap-1)
	}
	x := slices.Clone(e.at.X)
	x[dir.unknown] = 0
	walled := e.HasPoles && e.Constraints.allow(x, e.span, 0) && math.IsInf(e.Value(x), 0)
	var rises, blocked [2]bool
	least := e.at.F - e.margin
	for _, t := range distances {
		vec.AddScaled(x, e.at.X, dir.d, t)
		if walled && x[dir.unknown]*e.at.X[dir.unknown] < 0 { // beyond the pole lies another problem
			continue
		}
		side, value := int(vec.SignOf(t)+1)/2, math.NaN()
		if e.Constraints.allow(x, e.span, 0) {
			value = e.Value(x)
		} else if math.Abs(t) <= 64 {
			blocked[side] = true
		}
		// Where an exponential has saturated, NaN is only 0·log 0 and no edge.
		blocked[side] = blocked[side] || math.IsNaN(value) && math.Abs(t) <= 64 && !e.Saturates
		if !(math.Abs(value-e.at.F) > e.margin) || e.outOfRange(value) || e.driver.cancelled() {
			continue
		}
		noise := 2 * e.noise(x)
		if value < least-noise {
			least, e.lower = value, slices.Clone(x)
			if math.Abs(t) > 2 {
				break
			}
		}
		if value > e.at.F+e.margin+noise && math.Abs(t) <= 64 {
			rises[side] = true
		}
	}
	switch {
	case least < e.at.F-e.margin:
		return foundLower
	case rises[0] && !rises[1] && !blocked[1], rises[1] && !rises[0] && !blocked[0]:
		return oneSided
	case rises[0] && rises[1]:
		return enclosed
	}
	return level
}

// note keeps an iterate of a small problem if some unknown has changed threefold since the last one kept.
func (f *Evaluator) note(p *Point) {
	if len(p.X) > 100 {
		return
	}
	if last := len(f.history) - 1; last >= 0 {
		grown := false
		for i, x := range p.X {
			grown = grown || math.Abs(x) > 3*math.Abs(f.history[last].X[i])
		}
		if !grown {
			return
		}
	}
	if f.history = append(f.history, Point{X: slices.Clone(p.X), F: p.F}); len(f.history) > 64 {
		f.history = f.history[1:]
	}
}

// outran returns the verdict if a run went so far down a narrow valley that the gradient's rounding
// error would hide the very slope that led it there; and else nil. Any point there looks stationary.
func (f *Evaluator) outran(start, end *Point) *Verdict {
	noise := vec.New(len(end.X))
	f.Exact.GradientNoise(end.X, noise)
	for _, past := range append([]Point{*start}, f.history...) {
		fall := past.F - end.F
		if !(fall > 0) || norm(end.X) < 1.25*norm(past.X) {
			continue
		}
		for i, x := range end.X {
			way := math.Abs(x - past.X[i])
			if hidden := noise[i] * way; way < math.Abs(x)/4 || !isFinite(hidden) || hidden < fall/1e3 {
				continue
			}
			if fall < 1e3*f.noise(past.X) {
				break
			} else if fall > 1e9*max(1, math.Abs(past.F)) {
				return unbounded()
			}
			v := f.asymptote(i)
			v.Reason = fmt.Sprintf("f improves as %s grows, until rounding hides its slope", f.Name(i))
			return &v
		}
	}
	return nil
}

// crept returns an unknown that grew a hundredfold along the valley while f fell by next to
// nothing, or a millionfold until f no longer felt it; or −1. Such a valley ends at infinity.
func (e *probe) crept() int {
	if e.resolve != nil { // a barrier pushes an unknown along any valley
		return -1
	}
	for _, past := range e.history {
		for i, x := range e.at.X {
			fall, growth := past.F-e.at.F, math.Abs(x/past.X[i])
			if !(fall > e.margin) || math.Abs(x) < 1e-3*e.span[i] || math.Abs(e.along[i]) <= 1e-6*math.Abs(x) {
				continue
			}
			if growth > 100 && fall < 1e-4*math.Abs(e.diagonal[i])*x*x || growth > 1e6 && isFinite(growth) && !e.felt[i] {
				return i
			}
		}
	}
	return -1
}

// blinded returns the valley's largest unknown if cancellation in the formula, as in
// a·(1 − exp(−b)) for huge a, is what hides the slope along it; and else −1.
func (e *probe) blinded() int {
	var noise, energy float64
	moving := make([]float64, len(e.at.X))
	for i, x := range e.at.X {
		size := e.size(e.at.X, i)
		noise, energy = larger(noise, e.gradNoise[i]*size), energy+math.Abs(e.diagonal[i])*size*size
		if math.Abs(e.along[i]) > 1e-6*math.Abs(x) {
			moving[i] = x
		}
	}
	if energy == 0 || noise < 1e-11*energy {
		return -1
	}
	return largest(moving)
}

// followValley walks the valley's floor both ways, in strides of a fifth of an
// unknown's size, and reports whether it leads lower.
func (e *probe) followValley() bool {
	n := len(e.at.X)
	stride, from, d := vec.New(n), vec.New(n), vec.New(n)
	for _, sign := range []float64{1, -1} {
		q := e.at.Clone()
		vec.Scale(d, e.along, sign)
		for range 25 {
			for i := range stride {
				stride[i] = e.size(q.X, i) / 5
			}
			copy(from, q.X)
			vec.AddScaled(q.X, q.X, d, 0.2/e.reach(q.X, d))
			if e.Eval(&q); !q.finite() {
				break
			}
			e.descend(&q, stride)
			margin := e.margin + 2*e.noise(q.X)
			if q.F < e.at.F-margin {
				e.lower = q.X
				return true
			}
			if vec.Sub(d, q.X, from); q.F > e.at.F+1e6*margin || kicksApart(q.X, from, stride) < 0.01 {
				break
			}
		}
	}
	return false
}
