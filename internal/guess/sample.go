package guess

import (
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A sample is some rows of the formula's columns.
type sample struct {
	rows    int
	columns [][]float64
}

func newSample(rows, columns int) *sample {
	s, storage := &sample{rows, make([][]float64, columns)}, make([]float64, rows*columns)
	for c := range s.columns {
		s.columns[c] = storage[c*rows:][:rows]
	}
	return s
}

// pick returns a copy of some rows.
func (s *sample) pick(rows []int) *sample {
	picked := newSample(len(rows), len(s.columns))
	for c, column := range s.columns {
		for i, row := range rows {
			picked.columns[c][i] = column[row]
		}
	}
	return picked
}

// sortedBy returns the rows in the order of one column, which may be none.
func (s *sample) sortedBy(c int) *sample {
	if c == none || slices.IsSorted(s.columns[c]) {
		return s
	}
	// Plain integers sort several times faster than rows do: each holds a value's
	// distance from the least in its high bits, and its row in the low ones.
	column, rowBits := s.columns[c], bits.Len(uint(s.rows))
	least, greatest := finiteRange(column)
	scale := float64(int(1)<<(62-rowBits)) / (greatest - least)
	rows := make([]int, s.rows)
	for row, v := range column {
		if rows[row] = row; v > least {
			rows[row] |= int((min(v, greatest)-least)*scale) << rowBits
		}
	}
	slices.Sort(rows)
	for i := range rows {
		rows[i] &= 1<<rowBits - 1
	}
	return s.pick(rows)
}

// finiteRange returns the least and the greatest finite value, or zeros.
func finiteRange(values []float64) (least, greatest float64) {
	first := slices.IndexFunc(values, isFinite)
	if first < 0 {
		return 0, 0
	}
	least, greatest = values[first], values[first]
	for _, v := range values[first:] {
		if v < least && isFinite(v) {
			least = v
		} else if v > greatest && isFinite(v) {
			greatest = v
		}
	}
	return least, greatest
}

// spread returns up to count of the numbers below n, in order: one at random from
// each of as many equal stretches, since a regular stride would alias a wave.
func spread(n, count int, random *rand.Rand) []int {
	picked := make([]int, min(n, count))
	for i := range picked {
		if picked[i] = i; count < n {
			from, to := i*n/count, (i+1)*n/count
			picked[i] = from + random.IntN(to-from)
		}
	}
	return picked
}
