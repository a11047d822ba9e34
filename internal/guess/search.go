package guess

import (
	"math"
	"math/rand/v2"
	"slices"

	"optimize/internal/solver"
	"optimize/internal/vec"
)

const (
	drawsPerParameter = 12
	refinedDraws      = 2           // of each batch
	refiningSteps     = 25          // for each of them
	mostWork          = 400_000_000 // for one search: some tenths of a second
)

// A point is a value for each parameter, and the sum of squares there.
type point struct {
	values []float64
	rss    float64
}

// A searcher looks for the least sum of squares on the rows that it is using.
type searcher struct {
	drawer
	driver    *solver.Driver
	marquardt solver.Marquardt
	rounding  float64 // a sum of squares that is only rounding error
	scratch   []float64
}

func newSearcher(d *solver.Driver, p *plan, random *rand.Rand) *searcher {
	s := &searcher{driver: d}
	s.drawer = drawer{projection: newProjection(p), clues: &clues{}, random: random, memos: make([]memo, len(p.steps))}
	s.marquardt = solver.Marquardt{Residuals: s.projection, Tolerance: 1e-14}
	return s
}

// reset begins a new search, with these values for the parameters that are not free.
func (s *searcher) reset(values []float64, b box) {
	s.values, s.box, s.work = slices.Clone(values), b, 0
	s.marquardt.Bounds = &solver.Constraints{Lower: s.nonlinearOf(b.lower), Upper: s.nonlinearOf(b.upper)}
}

func (s *searcher) nonlinearOf(values []float64) []float64 {
	x := make([]float64, len(s.nonlinear))
	for k, j := range s.nonlinear {
		x[k] = values[j]
	}
	return x
}

func (s *searcher) spent() bool { return s.work > mostWork || s.driver.Spent() }

// evaluate returns the point with these nonlinear values and the best linear ones.
func (s *searcher) evaluate(values []float64) point {
	copy(s.values, values)
	rss := s.solve(0)
	return point{slices.Clone(s.values), rss}
}

// refine takes up to some steps of Levenberg-Marquardt.
func (s *searcher) refine(values []float64, steps int) point {
	x := s.nonlinearOf(values)
	if len(x) > 0 && !s.driver.Spent() {
		s.marquardt.Improve(s.driver, x, steps)
	}
	for k, j := range s.nonlinear {
		s.values[j] = x[k]
	}
	p := s.evaluate(s.values)
	if s.isAliased() {
		p.rss = 1.01*p.rss + 4*s.rounding // so that the slower wave wins a tie
	}
	return p
}

// isAliased reports whether a wave, at the current values, is too fast for the rows' spacing.
func (s *searcher) isAliased() bool {
	s.draws++
	ends := goal{near: 0, far: s.data.rows - 1}
	return slices.ContainsFunc(s.waves, func(wave int) bool {
		angle, c := s.steps[wave].args[0], s.traits[wave].axis
		distance := s.data.columns[c][ends.far] - s.data.columns[c][ends.near]
		return math.Abs(s.rise(angle, ends)) > 1.001*s.spectra[c].highest*math.Abs(distance)
	})
}

// beats reports whether a is lower than b by more than two runs to one minimum would differ.
func (s *searcher) beats(a, b point) bool { return a.rss+s.rounding < b.rss*(1-1e-4) }

func lower(a, b point) point {
	if b.rss < a.rss {
		return b
	}
	return a
}

// search descends from fresh starts until they keep arriving at the best point known.
// It needs fewer to agree if the residuals there look like noise.
func (s *searcher) search(best point) point {
	if isFinite(best.rss) {
		best = s.improveParts(best)
	}
	size := len(s.nonlinear) + len(s.waves)
	for agreed, idle := 0, 0; !s.spent() && best.rss > s.rounding; {
		found := s.improveParts(s.redraw(best, s.all, s.all))
		switch idle++; {
		case s.beats(found, best):
			agreed, idle = 0, 0
		case isFinite(found.rss) && !s.beats(best, found):
			agreed++
		}
		best = lower(best, found)
		doubt := 1
		if !isFinite(best.rss) || !looksLikeNoise(s.residualsAt(best, 0)) {
			doubt = 3
		}
		if agreed >= doubt*((size+2)/3) || idle >= doubt*(2+2*size) {
			break
		}
	}
	return best
}

// improveParts draws each part again, with the others as they are, for as long as that helps.
func (s *searcher) improveParts(best point) point {
	for turn, idle := 0, 0; idle < len(s.parts) && isFinite(best.rss) && best.rss > s.rounding && !s.spent(); turn++ {
		part := s.parts[turn%len(s.parts)]
		omitted := part
		if s.chance(0.5) {
			omitted = 0
		}
		found := s.redraw(best, part, omitted)
		if idle++; s.beats(found, best) {
			idle = 0
		}
		best = lower(best, found)
	}
	return best
}

// slideEdges moves the places where the formula jumps or bends by ever shorter
// strides. Derivatives do not see what happens when such a place passes a row.
func (s *searcher) slideEdges(best point) point {
	for _, j := range s.members(s.edges) {
		stride, before := 0.0, best.rss
		for range 4 { // other draws show the parameter's units
			copy(s.values, best.values)
			s.draw(s.traits[s.parameters[j]].reads)
			stride += math.Abs(s.values[j]-best.values[j]) / 16
		}
		for reach := s.data.rows; reach > 0 && isFinite(stride) && !s.driver.Spent(); reach, stride = reach*2/3, stride*2/3 {
			for _, shift := range []float64{stride, -stride} {
				values := slices.Clone(best.values)
				values[j] = s.clip(j, values[j]+shift)
				best = lower(best, s.evaluate(values))
			}
		}
		if best.rss < before {
			best = s.refine(best.values, refiningSteps)
		}
	}
	return best
}

// residualsAt returns those at a point, once the terms with the omitted parameters
// are left out. They hold until the next call.
func (s *searcher) residualsAt(p point, omitted set) []float64 {
	if copy(s.values, p.values); omitted != 0 {
		s.solve(omitted)
	}
	if s.scratch = s.residuals(s.scratch); !vec.AllFinite(s.scratch) {
		clear(s.scratch)
	}
	return s.scratch
}

// redraw tries a batch of new values for a part of a point, led by the residuals
// without the omitted terms, and returns the best that refining the most promising gives.
func (s *searcher) redraw(from point, part, omitted set) point {
	s.read(s.data, s.residualsAt(from, omitted))
	var leaders [refinedDraws]point
	for i := range leaders {
		leaders[i] = point{slices.Clone(from.values), math.Inf(1)}
	}
	// Each leader is the best of its own share of the draws: the best few of all would be much alike.
	for i := 0; i < drawsPerParameter*(1+min(part.size(), 8)+len(s.waves)) && !s.spent(); i++ {
		s.draw(part)
		if rss, leader := s.solve(0), &leaders[i%refinedDraws]; rss < leader.rss {
			leader.rss = rss
			copy(leader.values, s.values)
		}
	}
	best := point{from.values, math.Inf(1)}
	for _, leader := range leaders {
		if isFinite(leader.rss) {
			best = lower(best, s.refine(leader.values, refiningSteps))
		}
	}
	return best
}
