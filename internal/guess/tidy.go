package guess

import (
	"math"
	"slices"

	"optimize/internal/graph"
)

// mostTidied is the most nonlinear parameters whose pairs are worth going through.
const mostTidied = 40

// tidy returns the plainest of the points that fit exactly as well as the best:
// the one nearest the hint if there is one, and else the one a person would expect.
// It proposes changes that are often symmetries, and lets the data say if they are.
func (s *searcher) tidy(best point, hint []float64) point {
	if len(s.nonlinear) == 0 || len(s.nonlinear) > mostTidied {
		return best
	}
	best = s.evaluate(best.values)
	for changed := true; changed && !s.driver.Spent(); {
		changed = false
		for _, values := range s.variants(best.values, hint) {
			isOutside := func(j int) bool { return !s.allows(j, values[j]) }
			if slices.Equal(values, best.values) || slices.ContainsFunc(s.nonlinear, isOutside) {
				continue
			}
			p := s.evaluate(values)
			if p.rss <= best.rss*(1+1e-6)+s.rounding && s.oddness(p.values, hint) < s.oddness(best.values, hint)-1e-9 {
				best, changed = p, true
				break
			}
		}
	}
	return best
}

// oddness measures how far values are from the hint, or from what people expect:
// positive widths and rates, then positive amplitudes, small phases, and like terms in rising order.
func (s *searcher) oddness(values, hint []float64) (total float64) {
	if hint != nil {
		for j, v := range values {
			if gap := math.Abs(v - hint[j]); gap > 0 {
				total += math.Sqrt(gap / (math.Abs(v) + math.Abs(hint[j])))
			}
		}
		return total
	}
	for _, j := range s.linear {
		if values[j] < 0 {
			total++
		}
	}
	phases := s.phases(values, nil)
	for _, j := range s.nonlinear {
		if k := slices.IndexFunc(phases, func(p phase) bool { return p.parameter == j }); k >= 0 {
			turns := math.Abs(values[j]-phases[k].centre) / phases[k].period
			total += 0.5 * turns / (1 + turns)
		} else if values[j] < 0 {
			total += 2.5
		}
	}
	for _, pair := range s.likeTerms() {
		if values[pair[0][0]] > values[pair[1][0]] {
			total += 0.01
		}
	}
	return total
}

// variants returns the values with signs flipped, phases turned, or like terms swapped.
func (s *searcher) variants(values, hint []float64) (variants [][]float64) {
	vary := func(from []float64) []float64 {
		variants = append(variants, slices.Clone(from))
		return variants[len(variants)-1]
	}
	phases := s.phases(values, hint)
	turn := func(from []float64) {
		for _, p := range phases {
			for _, shift := range []float64{0, p.period / 2} {
				v := from[p.parameter] + shift
				vary(from)[p.parameter] = v - p.period*math.Round((v-p.centre)/p.period)
			}
		}
	}
	turn(values)
	unexpected := func(j int) bool { return hint == nil && values[j] < 0 || hint != nil && values[j]*hint[j] < 0 }
	for _, j := range s.nonlinear {
		if !unexpected(j) {
			continue
		}
		flipped := vary(values)
		flipped[j] = -values[j]
		turn(flipped)
		for _, k := range s.nonlinear { // as for w and p in sin(w*t + p)
			if k != j {
				both := vary(flipped)
				both[k] = -values[k]
				if slices.ContainsFunc(phases, func(p phase) bool { return p.parameter == k }) {
					turn(both)
				}
			}
		}
	}
	for _, pair := range s.likeTerms() {
		swapped := vary(values)
		for k, j := range pair[0] {
			swapped[j], swapped[pair[1][k]] = values[pair[1][k]], values[j]
		}
	}
	return variants
}

// likeTerms returns the pairs of separate parts that have as many parameters.
func (s *searcher) likeTerms() (pairs [][2][]int) {
	for i, a := range s.parts {
		for _, b := range s.parts[i+1:] {
			if a&b == 0 && a.size() == b.size() && (a|b)&lastMember == 0 {
				pairs = append(pairs, [2][]int{s.members(min(a, b)), s.members(max(a, b))})
			}
		}
	}
	return pairs
}

// A phase is a parameter that only shifts a wave.
type phase struct {
	parameter      int
	period, centre float64 // it is expected within half a period of the centre
}

// phases finds the parameters that change a wave's argument by the same amount on every row.
func (s *searcher) phases(values, hint []float64) (phases []phase) {
	copy(s.values, values)
	for _, wave := range s.waves {
		angle := s.steps[wave].args[0]
		for _, j := range s.members(s.traits[angle].reads) {
			s.draws++
			slope, ok := s.constantSlope(angle, s.traits[s.parameters[j]].reads)
			if !ok || slope == 0 || slices.ContainsFunc(phases, func(p phase) bool { return p.parameter == j }) {
				continue
			}
			p := phase{parameter: j, period: 2 * math.Pi / math.Abs(slope)}
			if hint != nil {
				p.centre = hint[j]
			} else if !isSum(s.steps[angle].node.Op) { // t0 in w*(t - t0) belongs where the data begin
				p.centre = values[j] - s.at(angle, 0)/slope
			}
			phases = append(phases, p)
		}
	}
	return phases
}

// constantSlope returns the derivative of step i in one parameter, if it is plainly the same everywhere.
func (s *searcher) constantSlope(i int, parameter set) (slope float64, ok bool) {
	st := &s.steps[i]
	switch {
	case s.traits[i].reads&parameter == 0:
		return 0, true
	case st.isLeaf():
		return 1, true
	}
	with, other := st.args[0], st.args[len(st.args)-1]
	if s.traits[with].reads&parameter == 0 {
		with, other = other, with
	}
	slope, ok = s.constantSlope(with, parameter)
	switch op := st.node.Op; {
	case op == graph.Neg:
		return -slope, ok
	case s.traits[other].reads&parameter != 0:
	case op == graph.Sub && with == st.args[1]:
		return -slope, ok
	case isSum(op):
		return slope, ok
	case s.traits[other].byRow:
	case op == graph.Mul:
		return slope * s.at(other, 0), ok
	case op == graph.Div && with == st.args[0]:
		return slope / s.at(other, 0), ok
	}
	return 0, false
}
