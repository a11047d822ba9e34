package solver

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

// The judge's tolerances are all relative, so that no verdict depends on units.
const (
	negligible  = 1e-9  // a Newton step this small, relative to each unknown, ends a run
	nearby      = 1e-5  // a step this small is a sign that it may be
	lastBits    = 1e-15 // a step this small is lost in the unknown's own rounding
	vanished    = 1e-18 // an unknown this far under its greatest size has reached zero
	noiseMargin = 4     // times the bound on a rounding error
)

type findingKind int

const (
	onTheWay       findingKind = iota // not stationary yet
	regularMinimum                    // and judge.step leads to its last digits
	lowerNearby                       // at judge.lower
	settled                           // stationary, with nothing lower in sight
)

type finding struct {
	kind findingKind
	Verdict
	miss float64 // how many times too long the Newton step is
}

// A judge decides whether a point is a minimum.
//
// A regular minimum is certified: the Hessian is positive definite, the Newton
// step is negligible, and the quadratic model holds well beyond that step.
// Any other stationary point is probed: see probe.go.
type judge struct {
	*Evaluator
	exact      Point
	step       []float64
	tolerance  []float64
	gradNoise  []float64
	noiseKnown bool
	quiet      int // how often the gradient has been found to be rounding error

	bold      bool // the run may move to any lower point, so kicks may go further than the question needs
	lower     []float64
	descended bool // the run is lower than it started
	valley    bool
}

var regular = finding{kind: regularMinimum, Verdict: Verdict{Status: Converged, Reason: "the Newton step is negligible and the curvature is positive"}}

// examine judges p, whose gradient is exact. Unless the method is stuck, a
// point that more steps could improve is left to it.
func (j *judge) examine(p *Point, stuck, rough bool) finding {
	j.needSpare()
	j.step, j.tolerance = j.direction(), j.spare.X
	if !p.finite() {
		return finding{}
	}
	c := &j.curvature
	defer func() { c.strict = false }()
	c.strict, j.noiseKnown = true, false
	// The last step's factorization usually serves, and the model check says if it does.
	if c.source == j.Exact && c.factored == 0 && !slices.Equal(c.x, p.X) && j.within(c.x, p.X, 10*nearby) {
		if miss := j.certify(c, p); miss == 0 {
			return regular
		}
	}
	miss := j.certify(j.curvatureAt(p), p)
	if miss == 0 {
		return regular
	}
	j.findNoise(c, p)

	// The bounds are generous, and a few more steps may still add digits.
	patience := 3
	switch q := j.snapped(p); {
	case q != nil && q.F == math.Inf(-1):
		return finding{kind: settled, Verdict: *unbounded()}
	case j.inNoise(p) || q != nil && q.finite() && j.inNoise(q):
	case c.dwarfs(p.Grad):
		patience = 20
	default:
		return finding{miss: miss}
	}
	if j.quiet++; j.quiet < patience && !stuck {
		return finding{miss: miss}
	}
	if rough {
		return finding{kind: settled, Verdict: Verdict{Status: Converged}}
	}
	j.quiet = 0
	c.strict = false
	return j.newProbe(p, c.diagonals()).conclude()
}

// certify returns 0 for a regular minimum, and else how many times too long the Newton step is, or 1.
func (j *judge) certify(c *curvature, p *Point) (miss float64) {
	if !c.solve(j.step, p.Grad, 0) {
		return math.Inf(1)
	}
	vec.Neg(j.step, j.step)
	if miss = j.miss(p, nil); miss <= 1 && j.modelHolds(c, p) {
		return 0
	}
	j.findNoise(c, p)
	if miss = j.miss(p, c.diagonals()); miss <= 1 && j.modelHolds(c, p) {
		return 0
	}
	return max(1, miss)
}

// findNoise bounds the gradient's rounding error, once for each point examined.
func (j *judge) findNoise(c *curvature, p *Point) {
	if j.noiseKnown {
		return
	}
	if j.noiseKnown = true; j.gradNoise == nil {
		j.gradNoise = vec.New(len(p.X))
	}
	j.Exact.GradientNoise(p.X, j.gradNoise)
	for i, h := range c.diagonals() { // near zero, the terms of an unknown's slope still show its scale
		if h > 0 {
			j.span[i] = larger(j.span[i], min(1, j.gradNoise[i]/lastBits/h))
		}
	}
}

// miss returns how many times too long the Newton step is, and sets j.tolerance.
// With H's diagonal, it excuses what the gradient's rounding error would cause.
func (j *judge) miss(p *Point, diagonal []float64) (miss float64) {
	for i, x := range p.X {
		tolerance := j.span.tolerance(i, x, j.step[i])
		if diagonal != nil && diagonal[i] > 0 {
			tolerance += noiseMargin * j.gradNoise[i] / diagonal[i]
		}
		if j.tolerance[i] = tolerance; math.Abs(j.step[i]) > miss*tolerance {
			miss = math.Abs(j.step[i]) / tolerance
		}
	}
	return miss
}

// modelHolds moves every unknown by many times its tolerance, and checks that
// a Newton step leads back. Near an inflection or a kink it does not.
func (j *judge) modelHolds(c *curvature, p *Point) bool {
	q := &j.trial
	for i, tolerance := range j.tolerance {
		j.tolerance[i] = larger(tolerance, negligible*j.size(p.X, i))
	}
	testMove(q.X, j.step, j.tolerance)
	vec.Add(q.X, q.X, p.X)
	j.Eval(q)
	vec.Sub(q.Grad, q.Grad, p.Grad)
	back := j.spare.Grad
	if !isFinite(q.F) || !c.solve(back, q.Grad, 0) {
		return false
	}
	vec.Sub(q.X, q.X, p.X)
	vec.Sub(q.X, q.X, back)
	vec.Div(q.X, q.X, j.tolerance)
	return vec.MaxAbs(q.X) <= modelError
}

// modelError is how many tolerances the Newton step back from a test move may miss by.
const modelError = 3

// testMove sets move to a random one of about 30 tolerances, plus 100 along the last
// Newton step: where the curvature is vanishing, that step points the way.
func testMove(move, step, tolerance []float64) {
	vec.Div(move, step, tolerance)
	if longest := vec.MaxAbs(move); longest > 1e-100 {
		vec.Scale(move, move, 100/longest)
	}
	var random sequence
	for i := range move {
		move[i] = (move[i] + 30*random.jolt()) * tolerance[i]
	}
}

// inNoise reports whether the whole gradient could be rounding error.
func (j *judge) inNoise(p *Point) bool {
	for i, g := range p.Grad {
		if math.Abs(g) > noiseMargin*j.gradNoise[i]+1e-300 {
			return false
		}
	}
	return true
}

// snapped returns p with the unknowns that have all but vanished at zero, or nil if there
// are none. A degenerate minimum there is never quite reached, and nor is a pole.
func (j *judge) snapped(p *Point) *Point {
	q := &j.trial
	for i, x := range p.X {
		if q.X[i] = x; math.Abs(x) <= vanished*j.span[i] {
			q.X[i] = math.Copysign(0, x)
		}
	}
	if slices.Equal(q.X, p.X) {
		return nil
	}
	j.Eval(q)
	return q
}

// nearSaddle reports whether f curves down in some direction at p, with a stationary point within reach.
func (j *judge) nearSaddle(p *Point) bool {
	c, d := j.curvatureAt(p), vec.New(len(p.X))
	if !c.finite || c.solve(d, j.jolts(p), roundingShift) {
		return false
	}
	if j.solveAsIs(d, p) != nil {
		return true
	}
	for i := range d {
		if math.Abs(d[i]) > 0.5*max(j.span[i], j.size(p.X, i)) && math.Abs(p.X[i]+d[i]) > 1e-6*math.Abs(d[i]) {
			return false
		}
	}
	return true
}

// jolts returns a right-hand side with a part along every direction, so that
// conjugate gradients meet any negative curvature.
func (j *judge) jolts(p *Point) []float64 {
	b := vec.New(len(p.X))
	var random sequence
	for i := range b {
		b[i] = random.jolt() / j.size(p.X, i)
	}
	return b
}
