package linalg

import "optimize/internal/vec"

// tridiagonal is the method for a chain of unknowns. Each step must wait for the
// one before, so it eliminates from both ends at once, to meet in the middle.
type tridiagonal struct {
	d, l []float64 // l[j] is L's entry that takes j into its neighbour nearer the middle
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
	lower, ok := val[len(d):], true
	if copy(d, val); shift != nil {
		vec.Add(d, d, shift)
	}
	// eliminate finishes pivot j, and returns what it takes from the next.
	eliminate := func(j int, taken, link float64) float64 {
		pivot := d[j] - taken
		if pivot < 0 {
			negative++
		}
		d[j], l[j], ok = pivot, link/pivot, ok && isPivot(pivot)
		return l[j] * link
	}
	var above, below float64
	top, bottom := 0, len(d)-1
	for ; top+1 < bottom && negative <= maxNegative; top, bottom = top+1, bottom-1 {
		above, below = eliminate(top, above, lower[top]), eliminate(bottom, below, lower[bottom-1])
	}
	if top < bottom {
		above = eliminate(top, above, lower[top])
	}
	if eliminate(bottom, above+below, 0); negative > maxNegative || !ok {
		return 0, false
	}
	return negative, true
}

func (t *tridiagonal) solve(x []float64) {
	d, l := t.d, t.l[:len(t.d)]
	x = x[:len(d)]
	var above, below float64
	top, bottom := 0, len(d)-1
	for ; top+1 < bottom; top, bottom = top+1, bottom-1 {
		p, q := x[top]-above, x[bottom]-below
		x[top], x[bottom], above, below = p, q, l[top]*p, l[bottom]*q
	}
	if top < bottom {
		x[top] -= above
		above = l[top] * x[top]
	}
	x[bottom] -= above + below
	vec.Div(x, x, d)
	if top < bottom {
		x[top] -= l[top] * x[bottom]
	}
	for above, below = x[top], x[bottom]; top > 0; x[top], x[bottom] = above, below {
		top, bottom = top-1, bottom+1
		above, below = x[top]-l[top]*above, x[bottom]-l[bottom]*below
	}
}
