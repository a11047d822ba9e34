package solver

import (
	"cmp"
	"math"
	"slices"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// simplex is the method of Nelder and Mead (1965), with coefficients that suit
// the number of unknowns (Gao and Han 2012). It needs only values.
type simplex struct {
	driver   *Driver
	value    func(x []float64) float64
	bounds   *Constraints
	sizes    span
	vertices []Point // best first; only X and F
}

// at evaluates x, moved within the bounds. A point that fails is worse than any other.
func (s *simplex) at(x []float64) Point {
	s.bounds.clip(x)
	p := Point{X: x, F: math.Inf(1)}
	if s.driver.limit() == nil || s.driver.evaluations == 0 {
		s.driver.evaluations++
		if value := s.value(x); !math.IsNaN(value) {
			p.F = value
		}
	}
	return p
}

// surround builds a simplex around a point, with edges of the given share of each unknown's size.
func (s *simplex) surround(centre Point, share float64) {
	s.vertices = []Point{centre}
	for i, v := range centre.X {
		x, edge := slices.Clone(centre.X), share*max(math.Abs(v), s.sizes[i]/10)
		if s.bounds != nil && v+edge > s.bounds.Upper[i] && v-s.bounds.Lower[i] > s.bounds.Upper[i]-v {
			edge = -edge
		}
		x[i] += edge
		s.vertices = append(s.vertices, s.at(x))
	}
	s.sort()
}

func (s *simplex) sort() {
	slices.SortStableFunc(s.vertices, func(a, b Point) int { return cmp.Compare(a.F, b.F) })
}

// between evaluates a + t(b − a).
func (s *simplex) between(a, b []float64, t float64) Point {
	x := vec.New(len(a))
	vec.Sub(x, b, a)
	vec.AddScaled(x, a, x, t)
	return s.at(x)
}

func (s *simplex) step() {
	n := len(s.vertices) - 1
	best, next, worst := s.vertices[0], s.vertices[n-1], &s.vertices[n]
	centroid, m := vec.New(n), float64(max(n, 2))
	for _, v := range s.vertices[:n] {
		vec.AddScaled(centroid, centroid, v.X, 1/float64(n))
	}
	switch reflected := s.between(centroid, worst.X, -1); {
	case reflected.F < best.F:
		if expanded := s.between(centroid, worst.X, -1-2/m); expanded.F < reflected.F {
			reflected = expanded
		}
		*worst = reflected
	case reflected.F < next.F:
		*worst = reflected
	default:
		toward := *worst
		if reflected.F < worst.F {
			toward = reflected
		}
		if contracted := s.between(centroid, toward.X, 0.75-0.5/m); contracted.F < toward.F {
			*worst = contracted
			break
		}
		for i := 1; i <= n; i++ {
			s.vertices[i] = s.between(best.X, s.vertices[i].X, 1-1/m)
		}
	}
	s.sort()
}

// extent returns the longest edge from the best vertex, relative to each unknown's size.
func (s *simplex) extent() (extent float64) {
	best := s.vertices[0].X
	for _, v := range s.vertices[1:] {
		for i, x := range v.X {
			extent = max(extent, math.Abs(x-best[i])/max(math.Abs(best[i]), s.sizes[i]/100))
		}
	}
	return extent
}

// Simplex minimizes by values alone, within any bounds, until the simplex is
// narrower than resolution or its values are all the same.
func (d *Driver) Simplex(value func(x []float64) float64, bounds *Constraints, start []float64, resolution float64) Result {
	n := len(start)
	s := &simplex{driver: d, value: value, bounds: bounds, sizes: span(vec.New(n))}
	for i, x := range start {
		if s.sizes[i] = math.Abs(x); x == 0 {
			s.sizes[i] = 10
		}
		if bounds != nil {
			s.sizes[i] = min(s.sizes[i], 10*(bounds.Upper[i]-bounds.Lower[i]))
		}
	}
	noGradient := slices.Repeat([]float64{math.NaN()}, n)
	first := s.at(slices.Clone(start))
	shown := Point{X: first.X, Grad: noGradient, F: first.F}
	d.observe(&shown)
	s.surround(first, 0.25)

	// A simplex can collapse short of the minimum, so it is rebuilt until that gains nothing.
	var verdict *Verdict
	for last, varied := (Point{}), false; verdict == nil; {
		best, spread, extent := s.vertices[0], s.vertices[n].F-s.vertices[0].F, s.extent()
		varied = varied || spread != 0
		switch verdict = d.limit(); {
		case verdict != nil:
		case best.F < -hugeValue || vec.MaxAbs(best.X) > 1e30*vec.MaxAbs(s.sizes):
			verdict = unbounded()
		case d.MaxIter == 0 && d.iterations >= 2000*n:
			verdict = outOfIterations(d.iterations)
		case spread > 0 && spread < d.FTol:
			verdict = d.tolerated(shown.GradNorm, spread)
		case extent > resolution && spread != 0:
			s.step()
			shown = Point{X: s.vertices[0].X, Grad: noGradient, F: s.vertices[0].F, Step: s.extent()}
			d.observe(&shown)
		case !varied && extent < 1e3 && extent > 0:
			s.surround(best, 8*extent)
			if s.extent() <= extent {
				verdict = &flat
			}
		case !varied:
			verdict = &flat
		case last.X != nil && (best.F >= last.F || s.sizes.within(last.X, best.X, 10*resolution)):
			if spread == 0 {
				s.interpolate(max(extent, resolution))
			}
			verdict = &Verdict{Status: Stopped, Reason: "the search can get no closer; no derivative has checked the point"}
		default:
			last = best
			s.surround(best, min(0.25, 100*max(extent, resolution)))
		}
	}
	if best := s.vertices[0]; !slices.Equal(best.X, shown.X) {
		shown.X, shown.F = best.X, best.F
		d.observe(&shown)
	}
	return Result{Point: shown, Verdict: *verdict, Method: "simplex", Evaluations: d.evaluations, Isolated: true}
}

// interpolate finds the middle of a floor that rounded output has made flat, from a
// quadratic through points far enough out for their values to differ in several digits.
func (s *simplex) interpolate(extent float64) {
	best := s.vertices[0]
	n := len(best.X)
	if n > 10 {
		return
	}
	edge := func(i int) float64 { return min(30*extent, 0.05) * max(math.Abs(best.X[i]), s.sizes[i]/100) }
	rise := func(i, j int, sign float64) float64 { // along unknowns i and j at once, or i alone if they are the same
		x := slices.Clone(best.X)
		x[i], x[j] = x[i]+sign*edge(i), x[j]+sign*edge(j)
		if !slices.Equal(x, s.bounds.Clipped(x)) {
			return math.NaN()
		}
		return s.at(x).F - best.F
	}
	h, step := linalg.NewSym(linalg.DensePattern(n)), vec.New(n)
	for i := range n {
		ahead, behind := rise(i, i, 1), rise(i, i, -1)
		if h.Val[i], step[i] = ahead+behind, (behind-ahead)/2; !isFinite(h.Val[i]) { // at a bound: leave it there
			h.Val[i], step[i] = 1e300, 0
		}
		for j := range i {
			if h.Val[i] < 1e300 && h.Val[j] < 1e300 {
				h.Val[h.Find(i, j)] = (rise(i, j, 1) + rise(i, j, -1) - h.Val[i] - h.Val[j]) / 2
			}
		}
	}
	ldl := linalg.Analyze(h.Pattern)
	if _, ok := ldl.Factor(h, nil, 0); !ok {
		return
	}
	ldl.Solve(step)
	for i := range step {
		step[i] = best.X[i] + step[i]*edge(i)
	}
	if middle := s.at(step); middle.F <= best.F {
		s.vertices[0] = middle
	}
}
