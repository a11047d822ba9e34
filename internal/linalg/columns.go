package linalg

import "optimize/internal/vec"

// columns is plain Gaussian elimination, one sparse column at a time. It is
// the faster method while columns are too short to form dense blocks.
type columns struct {
	*Pattern           // of L
	val      []float64 // D, then L, laid out like Sym.Val
	slot     []int32   // where each of Sym.Val goes in val; nil if it stays in place
}

// newColumns takes the patterns of A and L, and each unknown's position in L or nil.
func newColumns(a *Pattern, rank []int32, l *Pattern) *columns {
	c := &columns{Pattern: l, val: vec.New(l.N + len(l.Row))}
	if l == a {
		return c
	}
	position := func(i int) int {
		if rank == nil {
			return i
		}
		return int(rank[i])
	}
	c.slot = make([]int32, a.N+len(a.Row))
	for j := range a.N {
		column := position(j)
		c.slot[j] = int32(column)
		for k := a.Start[j]; k < a.Start[j+1]; k++ {
			c.slot[a.N+int(k)] = int32(l.Find(position(int(a.Row[k])), column))
		}
	}
	return c
}

func (c *columns) pivots(dst []float64) { copy(dst, c.val[:c.N]) }

// load sets val to the shifted matrix.
func (c *columns) load(val, shift []float64) {
	dst := c.val
	if c.slot == nil {
		copy(dst, val)
		for j, s := range shift {
			dst[j] += s
		}
		return
	}
	clear(dst[c.N:])
	for k, at := range c.slot {
		dst[at] = val[k]
	}
	for j, s := range shift {
		dst[c.slot[j]] += s
	}
}

func (c *columns) factor(val, shift []float64, maxNegative int) (negative int, ok bool) {
	c.load(val, shift)
	d, row, start := c.val[:c.N], c.Row, c.Start[:c.N+1]
	l := c.val[c.N:][:len(row)]
	for j, pivot := range d {
		if pivot < 0 {
			negative++
		}
		if negative > maxNegative || !isPivot(pivot) {
			return 0, false
		}
		end := int(start[j+1])
		for k := int(start[j]); k < end; k++ {
			i, entry := row[k], l[k]
			multiplier := entry / pivot
			l[k] = multiplier
			d[i] -= multiplier * entry
			// Column i has all the rows that follow, usually side by side.
			at := int(start[i])
			if rest := l[k+1 : end]; len(rest) > 2 && row[at+len(rest)-1] == row[end-1] {
				target := l[at:][:len(rest)]
				for q, entry := range rest {
					target[q] -= multiplier * entry
				}
				continue
			}
			for q := k + 1; q < end; q++ {
				if row[at] != row[q] {
					at += seek(row[at:start[i+1]], row[q])
				}
				l[at] -= multiplier * l[q]
				at++
			}
		}
	}
	return negative, true
}

func (c *columns) solve(x []float64) {
	d, row, start := c.val[:c.N], c.Row, c.Start[:c.N+1]
	l := c.val[c.N:][:len(row)]
	x = x[:len(d)]
	k := 0
	for j, xj := range x {
		for end := int(start[j+1]); k < end; k++ {
			x[row[k]] -= l[k] * xj
		}
	}
	k--
	for j := len(x) - 1; j >= 0; j-- {
		xj := x[j] / d[j]
		for first := int(start[j]); k >= first; k-- {
			xj -= l[k] * x[row[k]]
		}
		x[j] = xj
	}
}
