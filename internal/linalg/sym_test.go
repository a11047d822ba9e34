package linalg

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestPatternHoldsWhatWasListed(t *testing.T) {
	rng := newRand()
	for range 100 {
		n := 1 + rng.IntN(60)
		listed := mat.NewSymDense(n, nil)
		p := patternOf(n, func(link func(i, j int)) {
			for range rng.IntN(n << rng.IntN(7)) {
				i, j := rng.IntN(n), rng.IntN(n)
				link(i, j)
				listed.SetSym(i, j, 1)
			}
		})
		for j := range n {
			var want []int32
			for i := j; i < n; i++ {
				at := none
				if i == j {
					at = j
				} else if listed.At(i, j) != 0 {
					at = n + int(p.Start[j]) + len(want)
					want = append(want, int32(i))
				}
				if p.Find(i, j) != at || p.Find(j, i) != at {
					t.Fatalf("Find(%d, %d) = %d, want %d", i, j, p.Find(i, j), at)
				}
			}
			if !slices.Equal(p.column(j), want) {
				t.Fatalf("column %d = %v, want %v", j, p.column(j), want)
			}
		}
	}
}

func TestSymAgainstDense(t *testing.T) {
	const n, rank = 20, 3
	rng := newRand()
	a, _ := dominant(rng, randomPattern(rng, n, 50), 0.5)
	addLowRank(rng, a, rank)
	u := mat.NewDense(n, rank, nil)
	for r, column := range a.U {
		u.SetCol(r, slices.Concat(column, make([]float64, n-len(column))))
	}
	var want mat.Dense
	want.Product(u, mat.NewDense(rank, rank, a.C), u.T())
	want.Apply(func(i, j int, v float64) float64 {
		if at := a.Find(i, j); at != none {
			v += a.Val[at]
		}
		return v
	}, &want)
	if !mat.EqualApprox(a.Dense(), &want, 1e-14) {
		t.Error("Dense differs")
	}

	x, got := randomVector(rng, n), make([]float64, n)
	var product mat.VecDense
	product.MulVec(&want, mat.NewVecDense(n, x))
	a.MulVec(got, x)
	checkClose(t, got, product.RawVector().Data, 1e-14)

	a.Diagonal(got)
	for i := range x {
		x[i] = want.At(i, i)
	}
	checkClose(t, got, x, 1e-14)
}

func solveByCG(a *Sym, b []float64, maxIter int) (c *CG, x []float64, result CGResult) {
	c, x = NewCG(a.N), slices.Repeat([]float64{math.NaN()}, a.N)
	diagonal := make([]float64, a.N)
	for i := range diagonal {
		diagonal[i] = math.Abs(a.Val[i])
	}
	return c, x, c.Solve(x, b, a.MulVec, diagonal, 1e-12, maxIter)
}

func TestCGIgnoresScaling(t *testing.T) {
	rng := newRand()
	a, _ := dominant(rng, grid(10), 0)
	s, want, b := wildScales(rng, a.N), randomVector(rng, a.N), make([]float64, a.N)
	a.MulVec(b, want)
	floats.Mul(b, s)
	_, x, result := solveByCG(rescaled(a, s), b, a.N)
	if !result.Converged {
		t.Fatalf("%+v", result)
	}
	floats.Mul(x, s)
	checkClose(t, x, want, 1e-10)
}

func TestCGFindsNegativeCurvature(t *testing.T) {
	rng := newRand()
	a, _ := dominant(rng, grid(10), 0.05)
	c, product, result := solveByCG(a, randomVector(rng, a.N), a.N)
	a.MulVec(product, c.Direction)
	if !result.Indefinite || floats.Dot(product, c.Direction) > 0 {
		t.Errorf("%+v with curvature %g", result, floats.Dot(product, c.Direction))
	}
}

func TestCGStops(t *testing.T) {
	a, _ := dominant(newRand(), grid(10), 0)
	for value, want := range map[float64]CGResult{0: {Converged: true}, 1: {Iterations: 2}, math.NaN(): {}, math.Inf(1): {}} {
		if _, _, got := solveByCG(a, slices.Repeat([]float64{value}, a.N), 2); got != want {
			t.Errorf("b = %v: %+v, want %+v", value, got, want)
		}
	}
}
