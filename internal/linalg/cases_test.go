package linalg

import (
	"math"
	"math/rand/v2"
)

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// patternOf builds a pattern from single entries.
func patternOf(n int, entries func(link func(i, j int))) *Pattern {
	var rows, cols []int32
	entries(func(i, j int) { rows, cols = append(rows, int32(i)), append(cols, int32(j)) })
	return NewPattern(n, func(add func(rows, cols []int32)) { add(rows, cols) })
}

// banded has entries at the given distances from the diagonal.
func banded(n int, offsets ...int) *Pattern {
	return patternOf(n, func(link func(i, j int)) {
		for j := range n {
			for _, offset := range offsets {
				if j+offset < n {
					link(j+offset, j)
				}
			}
		}
	})
}

// grid is a square of triangles: each point has six neighbours.
func grid(side int) *Pattern {
	return patternOf(side*side, func(link func(i, j int)) {
		for i := range side {
			for j := range side {
				at := i*side + j
				if j+1 < side {
					link(at, at+1)
				}
				if i+1 < side {
					link(at, at+side)
				}
				if i+1 < side && j > 0 {
					link(at, at+side-1)
				}
			}
		}
	})
}

func cube(side int) *Pattern { return banded(side*side*side, 1, side, side*side) }

// arrow is a chain whose first few unknowns are linked to all the others.
func arrow(n, hubs int) *Pattern {
	return patternOf(n, func(link func(i, j int)) {
		for i := 1; i < n; i++ {
			link(i, i-1)
			for hub := range hubs {
				link(i, hub)
			}
		}
	})
}

// grouped links each unknown to one of the first few.
func grouped(n, groups int) *Pattern {
	return patternOf(n, func(link func(i, j int)) {
		for i := groups; i < n; i++ {
			link(i, i%groups)
		}
	})
}

func blockDiagonal(n, size int) *Pattern {
	return patternOf(n, func(link func(i, j int)) {
		for i := range n {
			for j := i - i%size; j < i; j++ {
				link(i, j)
			}
		}
	})
}

func randomPattern(rng *rand.Rand, n, entries int) *Pattern {
	return patternOf(n, func(link func(i, j int)) {
		for range entries {
			link(rng.IntN(n), rng.IntN(n))
		}
	})
}

// control is the KKT matrix of steering an oscillator through the given number
// of time steps: arrays p, v and u, then two equations for each step.
func control(steps int, delta float64) *Sym {
	h := 10 / float64(steps)
	entries := func(set func(i, j int, value float64)) {
		for i := range steps {
			p, v, u, first, second := i, steps+i, 2*steps+i, 3*steps+i, 4*steps+i
			set(p, v, h/2)
			set(first, p, 1)
			set(second, v, 1)
			set(second, u, -h)
			if i > 0 {
				set(first, p-1, -1)
				set(first, v-1, -h)
				set(second, v-1, -1-h)
				set(second, p-1, h)
			}
		}
	}
	a := NewSym(patternOf(5*steps, func(link func(i, j int)) {
		entries(func(i, j int, _ float64) { link(i, j) })
	}))
	entries(func(i, j int, value float64) { a.Val[a.Find(i, j)] = value })
	for i := range a.N {
		a.Val[i] = 2 * h
		if i >= 3*steps {
			a.Val[i] = -delta
		}
	}
	return a
}

// dominant returns a random matrix whose diagonal outweighs the rest, so that
// it has as many negative eigenvalues as negative diagonal entries.
func dominant(rng *rand.Rand, p *Pattern, negativeShare float64) (a *Sym, negative int) {
	a = NewSym(p)
	for j := range p.N {
		for k := p.Start[j]; k < p.Start[j+1]; k++ {
			v := rng.NormFloat64()
			a.Val[p.N+int(k)] = v
			a.Val[j] += math.Abs(v)
			a.Val[p.Row[k]] += math.Abs(v)
		}
		a.Val[j] += 0.1
		if rng.Float64() < negativeShare {
			a.Val[j] *= -1
			negative++
		}
	}
	return a, negative
}

func randomVector(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}
