package linalg

import "testing"

// eliminatedEntries counts the entries of L by eliminating in a dense table.
func eliminatedEntries(p *Pattern, order []int32) (entries int) {
	n := p.N
	if order == nil {
		for j := range int32(n) {
			order = append(order, j)
		}
	}
	filled := make([]bool, n*n)
	for j := range n {
		for i := j; i < n; i++ {
			if filled[i*n+j] || p.Find(int(order[i]), int(order[j])) != none {
				filled[i*n+j] = true
				entries++
				for k := j + 1; k < i; k++ {
					filled[i*n+k] = filled[i*n+k] || filled[k*n+j]
				}
			}
		}
	}
	return entries
}

func TestEntriesIsExact(t *testing.T) {
	rng := newRand()
	for range 100 {
		n := 1 + rng.IntN(120)
		p := randomPattern(rng, n, rng.IntN(4*n))
		f := Analyze(p)
		order := f.order
		if f.tree != nil {
			order = f.tree.order
		}
		if want := eliminatedEntries(p, order); f.Entries() != want {
			t.Fatalf("Entries = %d, want %d", f.Entries(), want)
		}
	}
}

func TestOrderKeepsFillLow(t *testing.T) {
	for name, c := range map[string]struct {
		pattern   *Pattern
		perColumn int
	}{
		"band":    {banded(10_000, 1, 2), 3},
		"ring":    {banded(10_000, 1, 9_999), 3},
		"arrow":   {arrow(10_000, 3), 5},
		"groups":  {grouped(10_000, 50), 2},
		"control": {control(2_000, 1).Pattern, 4},
		"grid":    {grid(100), 33}, // 100 in the natural order
	} {
		if got := Analyze(c.pattern).Entries(); got > c.perColumn*c.pattern.N {
			t.Errorf("%s: %d entries for %d columns", name, got, c.pattern.N)
		}
	}
}
