package solver

import (
	"math"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// interior is a primal-dual interior-point method on an augmented Lagrangian
// (Armand and Omheni 2017). Each constraint becomes c(x) − s = 0 with its limits on
// the slack s, and every limit gets a logarithmic barrier of weight μ. With
// φ = f + barrier, a step solves
//
//	[ H + Σ + ρI   Jᵀ  ] [dx]     [ ∇φ + Jᵀy         ]
//	[ J           −δI  ] [dy] = − [ c − s + δ(λ − y) ]
//
// and backtracks on a merit function. μ, δ and ρ are pure numbers: units turns them into the problem's own.
type interior struct {
	*site
	units          *units
	mu, delta, rho float64
	lambda         []float64 // the multipliers at the last update
	zLower, zUpper []float64 // the multipliers of the limits
	pull           []float64 // a slight slope toward a lone limit, whose barrier would push to infinity
	fixed          []bool    // the limits leave no room for a barrier

	sigma, slope []float64 // the barrier's curvature, and the gradient of φ + yᵀ(c − s)
	d, dy        []float64
	solution     []float64
	bend         []float64 // a second-order correction
	trial        trial
	held         []bool

	violation    float64 // at the last update
	maxViolation float64
	innerSteps   int
}

// A site is a point with everything evaluated there.
type site struct {
	*Evaluator
	n, m     int
	w        []float64 // the unknowns, then the slacks
	f        float64
	grad     []float64
	c, y     []float64
	jacobian *linalg.Rows
}

type trial struct {
	w, c, y []float64
	f       float64
}

// A slab hands out parts of one allocation.
type slab []float64

func (s *slab) take(n int) []float64 {
	part := (*s)[:n:n]
	*s = (*s)[n:]
	return part
}

func newSite(f *Evaluator, x []float64) *site {
	n, m := len(x), f.Constraints.M
	store := slab(vec.New(2*n + 3*m))
	s := &site{Evaluator: f, n: n, m: m, w: store.take(n + m), grad: store.take(n), c: store.take(m), y: store.take(m)}
	copy(s.w, x)
	return s
}

func (s *site) x() []float64 { return s.w[:s.n] }

// evaluate reports whether the values are finite.
func (s *site) evaluate() bool {
	s.f = s.Constraints.Functions.Constraints(s.x(), s.c)
	s.differentiate()
	return isFinite(s.f) && vec.AllFinite(s.c)
}

func (s *site) differentiate() {
	s.driver.evaluations++
	s.objective.Gradient(s.x(), s.grad)
	s.jacobian = s.Constraints.Functions.Jacobian(s.x())
}

func (s *site) hessian() *linalg.Sym {
	s.driver.evaluations++
	return s.Constraints.Functions.LagrangianHessian(s.x(), 1, s.y)
}

// newInterior starts from x, which it moves inside the bounds. With units it starts warm:
// near a solution, whose multipliers are y. It returns nil if nothing is finite there.
func newInterior(f *Evaluator, x []float64, known *units, y []float64) *interior {
	ip := &interior{site: newSite(f, x), units: known, mu: 0.1, delta: 1e-3}
	n, m, limits := ip.n, ip.m, f.Constraints
	if m > 100 { // the give of many constraints adds up along a chain
		ip.mu, ip.delta = 1, max(1e-11, 1e2/math.Pow(float64(m), 3))
	}
	share := coldShare
	if known != nil {
		ip.mu, ip.delta, share = 1e-7, min(ip.delta, 1e-5), 1e-5
		copy(ip.y, y)
	}
	for i := range n {
		ip.w[i] = inside(x[i], limits.Lower[i], limits.Upper[i], f.span[i], share)
	}
	if !ip.evaluate() {
		return nil
	}
	if known == nil {
		ip.units = measure(ip.site)
	}
	store := slab(vec.New(8*(n+m) + 4*m))
	ip.zLower, ip.zUpper, ip.sigma, ip.slope = store.take(n+m), store.take(n+m), store.take(n+m), store.take(n+m)
	ip.d, ip.solution, ip.dy, ip.lambda = store.take(n+m), store.take(n+m), store.take(m), store.take(m)
	ip.trial = trial{w: store.take(n + m), c: store.take(m), y: store.take(m)}
	ip.pull, ip.held, ip.fixed = store.take(n+m), make([]bool, n+m), make([]bool, n+m)
	for k := range ip.w {
		lower, upper := limits.Lower[k], limits.Upper[k]
		if k >= n {
			ip.w[k] = inside(ip.c[k-n], lower, upper, ip.units.w[k], share)
		}
		if ip.fixed[k] = isFinite(lower) && upper-lower <= 1e-13*math.Abs(lower); ip.fixed[k] {
			ip.w[k], ip.held[k] = lower, k < n
			continue
		}
		if isFinite(lower) != isFinite(upper) {
			ip.pull[k] = math.Copysign(1e-4, lower+upper) / ip.units.w[k]
		}
		ip.zLower[k], ip.zUpper[k] = ip.barrierWeight()/(ip.w[k]-lower), ip.barrierWeight()/(upper-ip.w[k])
	}
	copy(ip.lambda, ip.y)
	ip.violation = ip.violationAt(ip.w, ip.c)
	ip.maxViolation = 10 * max(1, ip.violation)
	return ip
}

func (ip *interior) barrierWeight() float64 { return ip.mu * ip.units.f }

// softness returns δ for constraint j.
func (ip *interior) softness(j int) float64 {
	unit := ip.units.w[ip.n+j]
	return ip.delta * unit * unit / ip.units.f
}

func (ip *interior) violationAt(w, c []float64) (worst float64) {
	for j, v := range c {
		worst = max(worst, math.Abs(v-w[ip.n+j])/ip.units.w[ip.n+j])
	}
	return worst
}

// shifted returns c − s + δ(λ − y) for constraint j.
func (ip *interior) shifted(j int, w, c, y []float64) float64 {
	return c[j] - w[ip.n+j] + ip.softness(j)*(ip.lambda[j]-y[j])
}

// residual returns how far the point is from solving the current subproblem,
// and the size of the multipliers, by which it is divided. It sets slope and sigma.
func (ip *interior) residual() (residual, multipliers float64) {
	copy(ip.slope, ip.grad)
	addTransposed(ip.slope, ip.jacobian, ip.y)
	vec.Neg(ip.slope[ip.n:], ip.y)
	limits, weight := ip.Constraints, ip.barrierWeight()
	dual, primal := 0.0, 0.0
	for k, w := range ip.w {
		if ip.sigma[k] = 0; ip.fixed[k] {
			ip.slope[k] = 0
			continue
		}
		dual = larger(dual, math.Abs(ip.slope[k]-ip.zLower[k]+ip.zUpper[k]+weight*ip.pull[k])*ip.units.w[k])
		if gap := w - limits.Lower[k]; isFinite(gap) {
			dual = larger(dual, math.Abs(ip.zLower[k]*gap-weight))
			ip.slope[k] -= weight / gap
			ip.sigma[k] += ip.zLower[k] / gap
		}
		if gap := limits.Upper[k] - w; isFinite(gap) {
			dual = larger(dual, math.Abs(ip.zUpper[k]*gap-weight))
			ip.slope[k] += weight / gap
			ip.sigma[k] += ip.zUpper[k] / gap
		}
		ip.slope[k] += weight * ip.pull[k]
	}
	for j, y := range ip.y {
		unit := ip.units.w[ip.n+j]
		multipliers = larger(multipliers, math.Abs(y)*unit/ip.units.f)
		primal = larger(primal, math.Abs(ip.shifted(j, ip.w, ip.c, ip.y))/unit)
	}
	multipliers = max(1, multipliers)
	return max(dual/ip.units.f/max(1, multipliers/100), primal), multipliers
}

// larger is max without the care for NaN and signed zeros that makes it slow.
func larger(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}

const (
	leastMu    = 1e-14
	leastDelta = 1e-12 // while the constraints are being met
	hopeless   = 1e-16 // a δ that still leaves them broken
)

// update moves on to the next subproblem: nearer the real one if the constraints
// are being met, and with a harsher penalty if they are not.
func (ip *interior) update(residual, multipliers float64) {
	violation := ip.violationAt(ip.w, ip.c)
	if violation <= max(ip.violation/2, ip.mu) {
		ip.mu = max(leastMu, min(ip.mu/5, ip.mu*math.Sqrt(ip.mu)))
		ip.delta = min(ip.delta, max(leastDelta, 0.2*max(residual, ip.mu)/multipliers))
	} else {
		ip.delta /= 10
	}
	ip.violation, ip.innerSteps = violation, 0
	copy(ip.lambda, ip.y)
}
