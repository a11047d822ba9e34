package linalg

import "optimize/internal/vec"

// tridiagonal is the method for a chain of unknowns. Each step needs the one
// before, so keeping that value in a register makes it twice as fast as columns.
type tridiagonal struct {
	d, l []float64 // l[j] is L[j][j-1]
}

func isTridiagonal(p *Pattern) bool {
	if len(p.Row) != p.N-1 {
		return false
	}
	for j, i := range p.Row {
		if int(i) != j+1 || int(p.Start[j]) != j {
			return false
		}
	}
	return true
}

func newTridiagonal(n int) *tridiagonal {
	return &tridiagonal{d: vec.New(n), l: vec.New(n)}
}

func (t *tridiagonal) pivots(dst []float64) { copy(dst, t.d) }

func (t *tridiagonal) factor(val, shift []float64, maxNegative int) (negative int, ok bool) {
	d, l := t.d, t.l[:len(t.d)]
	diagonal, lower := val[:len(d)], val[len(d):]
	var eliminated float64
	for j, pivot := range diagonal {
		if shift != nil {
			pivot += shift[j]
		}
		if pivot -= eliminated; pivot < 0 {
			negative++
		}
		if negative > maxNegative || !isPivot(pivot) {
			return 0, false
		}
		d[j] = pivot
		if j < len(lower) {
			multiplier := lower[j] / pivot
			l[j+1], eliminated = multiplier, multiplier*lower[j]
		}
	}
	return negative, true
}

func (t *tridiagonal) solve(x []float64) {
	d, l := t.d, t.l[:len(t.d)]
	x = x[:len(d)]
	var y float64
	for j, b := range x {
		y = b - l[j]*y
		x[j] = y / d[j]
	}
	y = 0
	for j := len(x) - 1; j >= 0; j-- {
		y = x[j] - y
		x[j] = y
		y *= l[j]
	}
}
