package guess

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

const (
	surveyRows  = 1 << 17 // the most that are looked at
	sampleRows  = 256     // of those, how many are searched at first
	stretchRows = 48      // and how many more for each stretch that fits badly
	mostRounds  = 6
)

// survey returns the best point that it can find on the data. The hint may be nil.
func (s *searcher) survey(data *sample, hint []float64) point {
	if data.rows > surveyRows {
		data = data.pick(spread(data.rows, surveyRows, s.random))
	}
	data = data.sortedBy(s.axis)
	if s.use(data); len(s.nonlinear) == 0 {
		return s.evaluate(s.values)
	}
	s.spectra = map[int]*spectrum{}
	for _, wave := range s.waves {
		if c := s.traits[wave].axis; s.spectra[c] == nil {
			s.spectra[c] = &spectrum{band: bandOf(data.columns[c])}
		}
	}
	best := s.firstPoint()
	if data.rows > 2*sampleRows {
		return s.slideEdges(s.searchSamples(data, best, hint))
	}
	return s.slideEdges(s.refine(s.searchFrom(best, hint).values, 8*refiningSteps))
}

// firstPoint returns any point where the formula is defined, marked as no fit at all,
// and measures the rounding error.
func (s *searcher) firstPoint() point {
	s.misfit = []float64{0}
	for try := 0; try < 20 && !s.spent(); try++ {
		if s.draw(s.all); isFinite(s.solve(s.all)) {
			break
		}
	}
	s.rounding = 0 // of two measures, since one suffers from a wild draw and the other knows no sigma
	if unfitted := s.basis.factor.Columns[len(s.linear)]; vec.AllFinite(unfitted) {
		s.rounding = 1e-28 * min(vec.Dot(unfitted, unfitted), s.responseSquares())
	}
	return point{slices.Clone(s.values), math.Inf(1)}
}

// responseSquares returns the sum of the squares of the left of the ~, if that has no parameters.
func (s *searcher) responseSquares() float64 {
	if c := s.steps[s.response].column; c != none {
		return vec.Dot(s.data.columns[c], s.data.columns[c])
	}
	return 0
}

// searchFrom searches, knowing of one point and perhaps of a hint.
func (s *searcher) searchFrom(known point, hint []float64) point {
	if isFinite(known.rss) {
		known = s.refine(known.values, refiningSteps)
	}
	if hint != nil {
		values := slices.Clone(known.values)
		for _, j := range s.nonlinear {
			values[j] = s.clip(j, hint[j])
		}
		known = lower(known, s.refine(values, 4*refiningSteps))
	}
	return s.search(known)
}

// searchSamples searches a sample of the rows and checks the result on all of them.
// Where that shows something amiss, such as a narrow peak that fell between the
// sampled rows, it adds rows from there and searches again.
func (s *searcher) searchSamples(data *sample, best point, hint []float64) point {
	rows := spread(data.rows, sampleRows, s.random)
	omitted := s.all
	for round := 0; round < mostRounds && !s.driver.Spent(); round++ {
		residuals := s.residualsAt(best, omitted)
		stretches := leaningStretches(residuals, 2+len(s.parts))
		if round > 0 && len(stretches) == 0 && len(s.waves) == 0 {
			break
		}
		for _, st := range stretches {
			from, to := max(0, 2*st.from-st.to), min(data.rows, 2*st.to-st.from)
			for _, row := range spread(to-from, stretchRows, s.random) {
				rows = append(rows, from+row)
			}
		}
		rows = append(rows, spread(data.rows, round*sampleRows, s.random)...)
		slices.Sort(rows)
		rows = slices.Compact(rows)
		s.read(data, residuals)
		for _, spectrum := range s.spectra {
			spectrum.surveyed = slices.Concat(spectrum.peaks, spectrum.surveyed)
		}

		s.use(data.pick(rows))
		s.work = 0
		found := s.searchFrom(best, hint)
		s.use(data)
		found = s.refine(found.values, 8)
		improved := s.beats(found, best)
		if best, omitted = lower(best, found), 0; !improved || best.rss <= s.rounding {
			break
		}
	}
	return best
}
