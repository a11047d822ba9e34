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
	steepest float64   // the greatest slope after any kick, times its unknown's size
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
			e.margin += 1e-7*j.gradNoise[i]*j.size(p.X, i) + 4*math.Abs(g)*min(math.Abs(p.X[i]), vanished*j.span[i])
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
	plateau := Verdict{Stalled, "f is flat here, but better further off", "start nearer the minimum, or use optimize solve"}
	// The level floor of a pit that the run came down into, as between two middle values for a median, is a valley too.
	levelsOff, inPit := -1, j.descended && j.Piecewise && !j.Saturates
	for _, direction := range e.flatDirections() {
		found := e.scan(direction)
		switch inPit = inPit && found == enclosed; found {
		case foundLower:
			return finding{kind: lowerNearby, Verdict: plateau}
		case oneSided:
			levelsOff = direction.unknown
		}
	}
	if j.valley && j.Saturates && e.resolve == nil && len(e.at.X) <= 100 && e.Terms <= 10_000 && e.followValley() {
		return finding{kind: lowerNearby, Verdict: plateau}
	}
	if levelsOff < 0 && j.valley {
		levelsOff = max(e.crept(), e.blinded())
	}
	verdict := Verdict{Status: Converged, Reason: "the gradient vanishes, and f is worse at every point tried nearby"}
	switch unfelt := slices.Index(e.felt, false); {
	case levelsOff >= 0 && (j.Saturates || !j.Piecewise):
		verdict = j.asymptote(levelsOff)
	case e.pinned:
	case e.atCusp():
		verdict = *stalled(errStuck)
	case !e.rose && !inPit:
		verdict = flat
	case unfelt >= 0 && j.Saturates:
		verdict = Verdict{Stalled, fmt.Sprintf("%s has no effect on f here, to rounding", j.Name(unfelt)), "start " + j.Name(unfelt) + " nearer its best value"}
	case j.valley:
		verdict.Reason = "the gradient vanishes in a valley of equal minima, and this is one of them"
	}
	return finding{kind: settled, Verdict: verdict}
}

// atCusp reports whether the gradient passed for rounding error only because it is
// all but infinite here, as that of √|u| is: a kick away, it is far less than that error.
func (e *probe) atCusp() bool {
	for i, noise := range e.gradNoise {
		if noise*e.size(e.at.X, i) > e.steepest && e.Piecewise && e.steepest > 0 {
			return true
		}
	}
	return false
}

// kickAround tries pairs of opposite kicks, of several sizes, until one leads lower.
func (e *probe) kickAround() bool {
	sizes := []func(i int) float64{e.leastKick, e.kickOf(1e-4), e.kickOf(2e-2), e.kickOf(2e-2)}
	if len(e.at.X) > 1000 || e.Terms > 100_000 {
		sizes = sizes[3:]
	} else if e.bold {
		sizes = append(sizes, func(i int) float64 { return max(e.span[i], e.size(e.at.X, i)) / 10 })
	}
	kick := vec.New(len(e.at.X))
	random := sequence(e.at.Iter)
	for _, size := range sizes {
		for i := range kick {
			kick[i] = size(i) * random.jolt()
		}
		lower, back := e.rollBothWays(kick, slices.Clone(kick))
		// A point that came back did so last along the softest direction. A kick with a stiff
		// part can be flung to the safe side of an inflection; one along that direction is not.
		if !lower && back != nil {
			vec.DivConst(back, back, kicksApart(back, vec.New(len(back)), kick))
			lower, _ = e.rollBothWays(kick, back)
		}
		if lower {
			return true
		}
	}
	return false
}

func (e *probe) kickOf(share float64) func(i int) float64 {
	return func(i int) float64 { return share * e.size(e.at.X, i) }
}

// leastKick is just enough to show in f, for an unknown that is large but sharply determined.
func (e *probe) leastKick(i int) float64 {
	size := e.size(e.at.X, i)
	if shows := math.Sqrt(1e6 * e.margin / math.Abs(e.diagonal[i])); shows < 1e-3*size {
		return max(shows, negligible*size)
	}
	return 1e-3 * size
}

// rollBothWays tries a move and its opposite. It reports whether either led lower,
// and if one came back, by how much it missed.
func (e *probe) rollBothWays(kick, move []float64) (lower bool, back []float64) {
	for range 2 {
		end := e.roll(kick, move)
		if vec.Neg(move, move); end == nil {
			continue
		}
		offset := vec.New(len(move))
		vec.Sub(offset, end.X, e.at.X)
		switch distance := kicksApart(end.X, e.at.X, kick); {
		case distance < awayInKicks:
			if distance > 1e-9 {
				back = offset
			}
		case end.F < e.at.F-e.margin:
			e.lower = end.X
			return true, nil
		case end.F <= e.at.F+e.margin:
			e.along = offset
		}
	}
	return false, back
}

// roll returns where a moved point comes to rest, or nil. It shortens a kick that leaves the domain.
func (e *probe) roll(kick, move []float64) *Point {
	q := newPoint(len(kick))
	for try := 0; ; try++ {
		vec.Add(q.X, e.at.X, move)
		e.Constraints.reflect(q.X)
		if e.Eval(&q); q.finite() {
			break
		} else if try == 4 {
			return nil
		}
		vec.Scale(kick, kick, 0.05)
		vec.Scale(move, move, 0.05)
	}
	e.rose = e.rose || q.F > e.at.F+e.margin
	for i, g := range q.Grad {
		e.steepest = larger(e.steepest, math.Abs(g)*e.size(e.at.X, i))
		e.felt[i] = e.felt[i] || math.Abs(g)*e.size(e.at.X, i) > 1e-3*e.margin
	}
	if e.resolve != nil {
		if q.F < e.at.F-e.margin && e.Constraints.allow(q.X, e.span, 0) {
			return &q
		}
		return e.resolve(q.X)
	}
	e.descend(&q, kick)
	return &q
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
	last := vec.New(len(kick))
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
