// Package solver minimizes functions. One driver runs every method and one
// test decides every verdict; the methods only take steps.
package solver

import (
	"math"
	"slices"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// An Objective is a function to minimize, with its derivatives.
type Objective interface {
	Value(x []float64) float64
	// Gradient returns the value and sets g.
	Gradient(x, g []float64) float64
	// Hessian returns nil if the matrix would not fit. The next call reuses it.
	Hessian(x []float64) *linalg.Sym
	// Noise and GradientNoise bound the rounding errors of the value and of the gradient.
	Noise(x []float64) float64
	GradientNoise(x, noise []float64)
}

// A Problem is an objective and what is known about it.
type Problem struct {
	Exact       Objective
	Differences Objective    // drives the steps, unless nil
	Constraints *Constraints // nil for none
	Name        func(unknown int) string

	Terms       int            // how many one evaluation adds up
	HessianCost func() float64 // in gradients
	Piecewise   bool           // it has conditions, steps or kinks, and so may be truly flat in places
	HasPoles    bool           // it divides by the unknowns, or takes their logarithms
	Saturates   bool           // it has functions such as exp, which look flat once they underflow

	// Smoothed, if the problem has kinks, returns it with them rounded off over a width.
	Smoothed func(width float64) *Problem
}

// A Point is an iterate.
type Point struct {
	Iter    int
	X, Grad []float64
	F       float64
	Step    float64 // the multiple of the method's direction that led here
}

func newPoint(n int) Point {
	both := vec.New(2 * n)
	return Point{X: both[:n:n], Grad: both[n:]}
}

// Clone returns a copy that later steps leave alone.
func (p *Point) Clone() Point {
	q := *p
	q.X, q.Grad = slices.Clone(p.X), slices.Clone(p.Grad)
	return q
}

// GradNorm returns the gradient's Euclidean length.
func (p *Point) GradNorm() float64 { return norm(p.Grad) }

func (p *Point) finite() bool { return isFinite(p.F) && vec.AllFinite(p.Grad) }

// become moves p to q, and leaves q with p's old storage.
func (p *Point) become(q *Point) {
	p.X, q.X, p.Grad, q.Grad, p.F, q.F = q.X, p.X, q.Grad, p.Grad, q.F, p.F
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func norm(v []float64) float64 {
	if squares := vec.Dot(v, v); squares > 1e-280 && squares < 1e280 {
		return math.Sqrt(squares)
	}
	largest, sum := vec.MaxAbs(v), 0.0
	if largest == 0 || !isFinite(largest) {
		return largest
	}
	for _, x := range v {
		sum += (x / largest) * (x / largest)
	}
	return largest * math.Sqrt(sum)
}

// A Status says how a run ended.
type Status string

const (
	Converged   Status = "converged"
	Stopped     Status = "stopped"
	Saddle      Status = "saddle"
	Unbounded   Status = "unbounded"
	Diverged    Status = "diverged"
	Infeasible  Status = "infeasible"
	Stalled     Status = "stalled"
	MaxIter     Status = "max-iter"
	Timeout     Status = "timeout"
	Interrupted Status = "interrupted"
)

// OK reports whether the run did what was asked.
func (s Status) OK() bool { return s == Converged || s == Stopped }

// A Verdict says how a run ended, why, and what to try next.
type Verdict struct {
	Status         Status
	Reason, Advice string
}

// A Result is where and how a run ended.
type Result struct {
	Point
	Verdict
	Method      string
	Evaluations int
	Isolated    bool // a converged point is the only minimum nearby
	Exactly     bool // differences could get no closer, and the last steps used exact derivatives

	// With constraints, each of these has an entry for each unknown's bounds and then for each constraint.
	Multipliers []float64 // how fast the minimum changes with the active limit; NaN if there is no such rate
	Active      []bool
	Conflict    []bool // if infeasible

	unfairGain float64 // about how much of a failed run's fall in f is owed to broken constraints
}

// A sequence is a small, repeatable source of random numbers (SplitMix64).
type sequence uint64

// uniform returns a number in [0, 1).
func (s *sequence) uniform() float64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return float64((z^z>>31)>>11) * 0x1p-53
}

// jolt returns a number of either sign, between ½ and 1 in size.
func (s *sequence) jolt() float64 {
	u := s.uniform() - 0.5
	return u + math.Copysign(0.5, u)
}
