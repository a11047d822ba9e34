package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// addLowRank gives a random columns, some short, and an indefinite C.
func addLowRank(rng *rand.Rand, a *Sym, rank int) {
	a.C = make([]float64, rank*rank)
	for r := range rank {
		a.U = append(a.U, randomVector(rng, a.N-r%2*rng.IntN(a.N)))
		for s := range r + 1 {
			a.C[r*rank+s] = rng.NormFloat64()
			a.C[s*rank+r] = a.C[r*rank+s]
		}
	}
}

func TestLowRankAgainstDense(t *testing.T) {
	rng := newRand()
	for trial := range 200 {
		n, rank := 1+rng.IntN(30), 1+rng.IntN(6)
		if trial == 0 {
			rank = MaxRank
		}
		a, _ := dominant(rng, randomPattern(rng, n, 2*n), 0.2)
		addLowRank(rng, a, rank)
		switch trial % 5 {
		case 1:
			clear(a.U[0])
		case 2:
			a.U[0] = a.U[rank-1]
		case 3:
			a.C = slices.Repeat([]float64{1}, rank*rank)
		case 4: // products of sums, with no squares
			for r := range rank {
				a.C[r*rank+r] = 0
			}
		}
		checkAgainstDense(t, rng, a, 1e-9)
	}
}

// factorWithTinyShift factors a positive definite a whose sparse part is singular.
func factorWithTinyShift(t *testing.T, a *Sym) *LDL {
	t.Helper()
	f, shift := Analyze(a.Pattern), make([]float64, a.N)
	a.Diagonal(shift)
	floats.Scale(1e-14, shift)
	mustFactor(t, f, a, shift, 0)
	return f
}

func TestSingularSparsePart(t *testing.T) {
	rng := newRand()
	ones := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	identity := []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}

	springs := NewSym(grid(12)) // free to slide
	for j := range springs.N {
		for _, i := range springs.column(j) {
			springs.Val[springs.Find(int(i), j)] = -1
			springs.Val[i]++
			springs.Val[j]++
		}
	}
	holes := &Sym{Pattern: banded(500), Val: ones(500)}
	holes.Val[7], holes.Val[300] = 0, 0
	for _, a := range []*Sym{springs, holes} {
		a.U, a.C = [][]float64{ones(a.N), randomVector(rng, a.N), randomVector(rng, a.N)}, identity
		checkRecovers(t, rng, factorWithTinyShift(t, a), a, 1e-8)
	}

	// (x+y)² − xy: the sparse part is indefinite and its first pivot is zero.
	a := &Sym{Pattern: DensePattern(2), Val: []float64{0, 0, -1}, U: [][]float64{{1, 1}}, C: []float64{2}}
	checkRecovers(t, rng, factorWithTinyShift(t, a), a, 1e-12)
}

// The square of one sum has no sparse part at all, and is itself singular: only
// the residual can be small.
func TestSquareOfASum(t *testing.T) {
	const n = 20000
	rng := newRand()
	for _, u := range [][]float64{slices.Repeat([]float64{0.3}, n), randomVector(rng, n)} {
		a := &Sym{Pattern: banded(n), Val: make([]float64, n), U: [][]float64{u}, C: []float64{2}}
		x, got := slices.Clone(u), make([]float64, n)
		factorWithTinyShift(t, a).Solve(x)
		a.MulVec(got, x)
		checkClose(t, got, u, 1e-10)
	}
}

func TestLowRankBadValues(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		for place := range 3 {
			a, _ := dominant(newRand(), banded(5, 1), 0)
			addLowRank(newRand(), a, 2)
			[][]float64{a.Val, a.U[0], a.C}[place][0] = bad
			if _, ok := Analyze(a.Pattern).Factor(a, nil, math.MaxInt); ok {
				t.Errorf("factored a matrix with %v in place %d", bad, place)
			}
		}
	}
}
