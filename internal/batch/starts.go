package batch

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"optimize/internal/solver"
	"optimize/internal/vec"
)

// A Design spreads starts through a box: a Latin hypercube, so that each unknown's
// range is covered evenly however few starts there are. The first is the user's own.
type Design struct {
	count  int
	seed   uint64
	ranges []stratified
}

type stratified struct {
	lo, hi        float64
	stride, shift int // start k is in stratum (stride·k + shift) mod count
}

// reach is how far starts go where there is no bound, in multiples of the start's size or 1.
const reach = 5

// NewDesign fills the bounds, which may be nil, and otherwise the space around centre.
func NewDesign(count int, seed uint64, centre []float64, bounds *solver.Constraints) *Design {
	d := &Design{count: count, seed: seed}
	random, strata := rand.New(rand.NewPCG(seed, 0)), max(1, count-1)
	for i, x := range bounds.Clipped(centre) {
		width := reach * max(1, math.Abs(x))
		s := stratified{lo: x - width, hi: x + width, stride: 1, shift: random.IntN(strata)}
		if bounds != nil {
			if lo, hi := bounds.Lower[i], bounds.Upper[i]; math.IsInf(hi-lo, 0) {
				s.lo, s.hi = max(s.lo, lo), min(s.hi, hi)
			} else {
				s.lo, s.hi = lo, hi
			}
		}
		if i > 0 { // strides that follow the golden ratio keep the points off diagonals
			_, share := math.Modf(float64(i) * (math.Phi - 1))
			for s.stride = max(1, int(share*float64(strata))); gcd(s.stride, strata) != 1; {
				s.stride++
			}
		}
		d.ranges = append(d.ranges, s)
	}
	return d
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// start returns start k, or nil for the user's own.
func (d *Design) start(k int) []float64 {
	if k == 0 {
		return nil
	}
	random, strata := rand.New(rand.NewPCG(d.seed, uint64(k))), d.count-1
	x := make([]float64, len(d.ranges))
	for i, s := range d.ranges {
		stratum := (s.stride*k + s.shift) % strata
		x[i] = s.lo + (s.hi-s.lo)*(float64(stratum)+random.Float64())/float64(strata)
	}
	return x
}

// A Minimum is one that some of the starts led to.
type Minimum struct {
	solver.Result
	Count int
}

// A Survey is what many starts found.
type Survey struct {
	Best      solver.Result // the best minimum, or failing that the best end of any run
	BestStart []float64     // nil for the user's own
	Minima    []Minimum     // best first
	Failures  map[solver.Status]int
	Omitted   int // starts that reached minima worse than all those kept
}

// keptMinima bounds a survey's memory, and the time to recognise a minimum.
const keptMinima = 200

// A Runner minimizes from a start, or from the user's own if that is nil.
type Runner func(start []float64) (solver.Result, error)

// Survey runs every start. Sign is 1 if lower values are better, and else −1.
// It returns an error only if no start could be run.
func (d *Design) Survey(ctx context.Context, workers int, sign float64, newRunner func() Runner) (*Survey, error) {
	type outcome struct {
		start  []float64
		result solver.Result
		err    error
	}
	s := &Survey{Failures: map[solver.Status]int{}}
	var firstErr error
	k, evaluations := -1, 0
	next := func() (int, bool) { k++; return k, k == 0 || k < d.count && ctx.Err() == nil }
	Ordered(context.WithoutCancel(ctx), workers, next, func() func(int) outcome {
		run := newRunner()
		return func(k int) outcome {
			start := d.start(k)
			result, err := run(start)
			return outcome{start, result, err}
		}
	}, func(o outcome) {
		if evaluations += o.result.Evaluations; o.err != nil {
			firstErr = cmp.Or(firstErr, o.err)
			s.Failures["undefined"]++
			return
		}
		s.add(o.start, o.result, sign)
	})
	if s.Best.X == nil {
		return nil, firstErr
	}
	s.Best.Evaluations = evaluations
	if ctx.Err() != nil && k < d.count {
		s.Best.Verdict = solver.Cancelled(ctx)
	}
	return s, nil
}

func (s *Survey) add(start []float64, r solver.Result, sign float64) {
	// A run that falls without limit outranks any minimum: the best of those would be no answer.
	rank := func(r solver.Result) int {
		return slices.Index([]bool{r.Status == solver.Unbounded, r.Status.OK(), r.Status != solver.Infeasible && !math.IsNaN(r.F), true}, true)
	}
	if s.Best.X == nil || rank(r) < rank(s.Best) || rank(r) == rank(s.Best) && sign*(r.F-s.Best.F) < -1e-12*math.Abs(r.F) {
		s.Best, s.BestStart = r, start
	}
	if !r.Status.OK() {
		s.Failures[r.Status]++
		return
	}
	if i := slices.IndexFunc(s.Minima, func(m Minimum) bool { return same(&m.Result, &r) }); i >= 0 {
		s.Minima[i].Count++
		return
	}
	at, _ := slices.BinarySearchFunc(s.Minima, r.F, func(m Minimum, f float64) int { return cmp.Or(cmp.Compare(sign*m.F, sign*f), -1) })
	if s.Minima = slices.Insert(s.Minima, at, Minimum{r, 1}); len(s.Minima) > keptMinima {
		s.Omitted += s.Minima[keptMinima].Count
		s.Minima = s.Minima[:keptMinima]
	}
}

// same reports whether two runs ended at one minimum, or in one valley of them.
func same(a, b *solver.Result) bool {
	if !a.Isolated && !b.Isolated {
		return math.Abs(a.F-b.F) <= 1e-9*math.Abs(a.F)+1e-20
	}
	tolerance := 1e-5
	if a.Status == solver.Stopped {
		tolerance = 1e-2
	}
	floor := tolerance * tolerance * max(vec.MaxAbs(a.X), 100*tolerance) // for unknowns at zero
	return slices.EqualFunc(a.X, b.X, func(p, q float64) bool { return math.Abs(p-q) <= tolerance*(math.Abs(p)+math.Abs(q))+floor })
}
