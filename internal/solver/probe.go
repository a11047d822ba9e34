package solver

import (
	"fmt"
	"math"
	"slices"

	"optimize/internal/vec"
)

// Where derivatives cannot certify a stationary point, the judge experiments: it
// kicks the point in random directions and lets Newton's method roll it down. A
// minimum draws it back, a valley holds it level, and anything else lets it fall.

// A probe is one such set of experiments.
type probe struct {
	*judge
	at       *Point
	diagonal []float64
	margin   float64   // a change in f that means nothing
	rose     bool      // some kick raised f
	felt     []bool    // by unknown: f depended on it after some kick
	along    []float64 // a direction in which f stayed level

	// resolve stands in for Newton's method where there are constraints. It returns nil if it finds no feasible point.
	resolve func(kicked []float64) *Point
	pinned  bool // the constraints leave no direction to move in
}

func (j *judge) newProbe(p *Point, diagonal []float64) *probe {
	e := &probe{judge: j, at: p, diagonal: slices.Clone(diagonal), felt: make([]bool, len(p.X))}
	e.margin = 2*j.noise(p.X) + 1e-290
	for i, g := range p.Grad {
		if j.gradNoise != nil && isFinite(g) {
			e.margin += 1e-7*j.gradNoise[i]*j.size(p.X, i) + 4*math.Abs(g)*vanished*j.span[i]
		}
	}
	return e
}

// findsLower reports whether any kick leads lower than p, which need not be stationary.
func (j *judge) findsLower(p *Point) bool {
	return j.newProbe(p, j.curvatureAt(p).diagonals()).kickAround()
}

// conclude judges a stationary point that is not a regular minimum.
func (e *probe) conclude() finding {
	j := e.judge
	if e.kickAround() {
		return finding{kind: lowerNearby, Verdict: saddle}
	}
	if j.driver.cancelled() {
		return finding{}
	}
	j.valley = e.along != nil
	plateau := Verdict{Stalled, "f is flat here, but lower further off", "start nearer the minimum, or use optimize solve"}
	levelsOff := -1
	for _, direction := range e.flatDirections() {
		switch e.scan(direction) {
		case foundLower:
			return finding{kind: lowerNearby, Verdict: plateau}
		case oneSided:
			levelsOff = direction.unknown
		}
	}
	if levelsOff < 0 && j.valley {
		levelsOff = e.crept()
	}
	verdict := Verdict{Status: Converged, Reason: "the gradient vanishes, and f is higher at every point tried nearby"}
	switch unfelt := slices.Index(e.felt, false); {
	case levelsOff >= 0 && (j.Saturates || !j.Piecewise):
		verdict = j.asymptote(levelsOff)
	case e.pinned:
	case !e.rose:
		verdict = flat
	case unfelt >= 0 && j.Saturates:
		verdict = Verdict{Stalled, fmt.Sprintf("%s has no effect on f here, to rounding", j.Name(unfelt)), "start " + j.Name(unfelt) + " nearer its best value"}
	case j.valley:
		verdict.Reason = "the gradient vanishes in a valley of equal minima, and this is one of them"
	}
	return finding{kind: settled, Verdict: verdict}
}

// kickAround tries pairs of opposite kicks, of several sizes, until one leads lower.
func (e *probe) kickAround() bool {
	sizes := []float64{0, 1e-4, 2e-2, 2e-2}
	if len(e.at.X) > 1000 || e.Terms > 100_000 {
		sizes = []float64{1e-2}
	}
	kick := make([]float64, len(e.at.X))
	random := sequence(e.at.Iter)
	for _, size := range sizes {
		for i := range kick {
			// The least kick is just enough to show in f: an unknown may be large but sharply determined.
			if kick[i] = size * e.size(e.at.X, i); size == 0 {
				kick[i] = min(1e-3*e.size(e.at.X, i), max(math.Sqrt(1e6*e.margin/math.Abs(e.diagonal[i])), 1e-9*e.size(e.at.X, i)))
			}
			kick[i] *= random.jolt()
		}
		for range 2 {
			if e.roll(kick) {
				return true
			}
			vec.Neg(kick, kick)
		}
	}
	return false
}

// roll runs Newton's method from a kicked point, and reports whether it got lower.
func (e *probe) roll(kick []float64) bool {
	q := newPoint(len(kick))
	for try := 0; ; try++ {
		vec.Add(q.X, e.at.X, kick)
		e.Constraints.reflect(q.X)
		if e.Eval(&q); q.finite() {
			break
		} else if try == 4 {
			return false
		}
		vec.Scale(kick, kick, 0.05)
	}
	e.rose = e.rose || q.F > e.at.F+e.margin
	for i, g := range q.Grad {
		e.felt[i] = e.felt[i] || math.Abs(g)*e.size(e.at.X, i) > 1e-3*e.margin
	}
	end := &q
	if e.resolve == nil {
		e.descend(end, kick)
	} else if end = e.resolve(q.X); end == nil {
		return false
	}
	switch {
	case kicksApart(end.X, e.at.X, kick) < awayInKicks:
	case end.F < e.at.F-e.margin:
		e.lower = end.X
		return true
	case end.F <= e.at.F+e.margin:
		e.along = make([]float64, len(kick))
		vec.Sub(e.along, end.X, e.at.X)
	}
	return false
}

// awayInKicks is how far a kicked point must end from where it was to count as another point.
const awayInKicks = 0.05

func kicksApart(x, y, kick []float64) (distance float64) {
	for i := range x {
		distance = max(distance, math.Abs((x[i]-y[i])/kick[i]))
	}
	return distance
}

// descend takes Newton steps from q until it is back, at rest, or lower.
func (e *probe) descend(q *Point, kick []float64) {
	var newton Newton
	last := make([]float64, len(kick))
	for range 60 {
		if copy(last, q.X); e.driver.cancelled() || newton.Step(e.Evaluator, q) != nil {
			return
		}
		distance, convex := kicksApart(q.X, e.at.X, kick), newton.shift <= 1e-6
		if distance >= awayInKicks && q.F < e.at.F-e.margin || convex && (distance < awayInKicks/2 || kicksApart(q.X, last, kick) < 1e-6) {
			return
		}
	}
}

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
	for i, h := range e.diagonal {
		if size := e.size(x, i); math.Abs(h)*size*size <= 100*e.margin && e.along != nil {
			unbent = append(unbent, i)
		}
	}
	groups := min(len(unbent), 20, 1+2_000_000/(e.Terms+len(x))) // many are moved together
	for g := range groups {
		d := make([]float64, len(x))
		for k := g; k < len(unbent); k += groups {
			d[unbent[k]] = math.Copysign(e.size(x, unbent[k]), x[unbent[k]])
		}
		directions = append(directions, direction{d, unbent[g], 1e15})
	}
	if e.along != nil {
		d := make([]float64, len(x))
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
	level      scanResult = iota // or rising on both sides
	oneSided                     // level on one side as far as was tried, and rising on the other
	foundLower                   // at judge.lower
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
	x := make([]float64, len(dir.d))
	var rises, blocked [2]bool
	least := e.at.F - e.margin
	for _, t := range distances {
		vec.AddScaled(x, e.at.X, dir.d, t)
		side, value := int(vec.SignOf(t)+1)/2, math.NaN()
		if e.Constraints.allow(x, e.span, 0) {
			value = e.Value(x)
		}
		blocked[side] = blocked[side] || math.IsNaN(value) && math.Abs(t) <= 64
		if !(math.Abs(value-e.at.F) > e.margin) || e.driver.cancelled() {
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
	}
	return level
}

// note keeps an iterate of a small problem if some unknown has changed threefold since the last one kept.
func (j *judge) note(p *Point) {
	if len(p.X) > 100 {
		return
	}
	if last := len(j.history) - 1; last >= 0 {
		grown := false
		for i, x := range p.X {
			grown = grown || math.Abs(x) > 3*math.Abs(j.history[last].X[i])
		}
		if !grown {
			return
		}
	}
	if j.history = append(j.history, Point{X: slices.Clone(p.X), F: p.F}); len(j.history) > 64 {
		j.history = j.history[1:]
	}
}

// crept returns an unknown that grew a hundredfold along a curved valley while f
// fell by next to nothing, or −1. Such a valley only looks level: it ends at infinity.
func (e *probe) crept() int {
	for _, past := range e.history {
		for i, x := range e.at.X {
			fall := past.F - e.at.F
			if math.Abs(x) > 100*math.Abs(past.X[i]) && math.Abs(x) > 1e-3*e.span[i] && fall > e.margin && fall < 1e-4*math.Abs(e.diagonal[i])*x*x &&
				math.Abs(e.along[i]) > 1e-6*math.Abs(x) {
				return i
			}
		}
	}
	return -1
}
