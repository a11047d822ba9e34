package guess

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"optimize/internal/vec"
)

// Clues are what the residuals say about the feature that a fit still lacks.
type clues struct {
	misfit  []float64         // by row: the running total of the squared residuals
	spectra map[int]*spectrum // by the column that a wave runs along
}

// read takes its clues from residuals, which it overwrites.
func (c *clues) read(data *sample, residuals []float64) {
	vec.AddConst(residuals, residuals, -vec.Sum(residuals)/float64(len(residuals)))
	for column, s := range c.spectra {
		s.peaks = strongestFrequencies(data.columns[column], residuals, s.band)
	}
	c.misfit = c.misfit[:0]
	total := 0.0
	for _, r := range residuals {
		total += r * r
		c.misfit = append(c.misfit, total)
	}
}

// misfitRow picks a row with a chance in proportion to its squared residual.
func (c *clues) misfitRow(random *rand.Rand) int {
	last := len(c.misfit) - 1
	return min(last, sort.SearchFloat64s(c.misfit, random.Float64()*c.misfit[last]))
}

// looksLikeNoise reports whether each residual says little about the next.
func looksLikeNoise(residuals []float64) bool {
	correlation := vec.Dot(residuals[1:], residuals) / vec.Dot(residuals, residuals)
	return correlation < min(0.3, 2/math.Sqrt(float64(len(residuals))))
}

// A stretch is a run of rows whose residuals lean one way.
type stretch struct {
	from, to int
	lean     float64 // their sum, in its own standard deviations
}

// leaningStretches returns up to count separate stretches, of any length, that
// lean further than noise would, the furthest first.
func leaningStretches(residuals []float64, count int) []stretch {
	const significant = 5
	n := len(residuals)
	// Differences between neighbours measure the noise, whatever smooth misfit there is.
	variance := (vec.Dot(residuals, residuals) - vec.Dot(residuals[1:], residuals)) / float64(n)
	sums := slices.Clone(residuals)
	var found []stretch
	for width := 1; width <= n/16; width *= 2 {
		// Keep only the summits: each pair of neighbouring sums that leans more than those beside it.
		lean := func(i int) float64 { return math.Abs(sums[i] + sums[i+1]) }
		deviation := math.Sqrt(2 * float64(width) * variance)
		for i := range len(sums) - 1 {
			if v := lean(i); v > significant*deviation && v >= lean(max(i-1, 0)) && v >= lean(min(i+1, len(sums)-2)) {
				found = append(found, stretch{i * width, (i + 2) * width, v / deviation})
			}
		}
		for i := range len(sums) / 2 {
			sums[i] = sums[2*i] + sums[2*i+1]
		}
		sums = sums[:len(sums)/2]
	}
	var separate []stretch
	for len(separate) < count && len(found) > 0 {
		best := slices.MaxFunc(found, func(a, b stretch) int { return cmp.Compare(a.lean, b.lean) })
		separate = append(separate, best)
		found = slices.DeleteFunc(found, func(s stretch) bool { return s.from < best.to && best.from < s.to })
	}
	return separate
}
