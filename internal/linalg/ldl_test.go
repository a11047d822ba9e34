package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// shapes has a pattern for each path through Analyze and Factor.
func shapes() map[string]*Pattern {
	return map[string]*Pattern{
		"one": DensePattern(1), "tiny": DensePattern(3), "tiny with fill": grouped(5, 1),
		"diagonal": banded(30), "tridiagonal": banded(50, 1), "band": banded(60, 1, 2, 3),
		"gapped band": banded(90, 1, 4), "ring": banded(70, 1, 69), "wide band": banded(200, 1, 2, 3, 40),
		"blocks": blockDiagonal(150, 37), "arrow": arrow(150, 2), "groups": grouped(150, 3),
		"grid": grid(14), "cube": cube(6), "dense": DensePattern(135), "control": control(30, 1).Pattern,
	}
}

func negativeEigenvalues(t *testing.T, a *Sym) int {
	t.Helper()
	var e mat.EigenSym
	if !e.Factorize(a.Dense(), false) {
		t.Fatal("gonum found no eigenvalues")
	}
	return floats.Count(func(v float64) bool { return v < 0 }, e.Values(nil))
}

func mustFactor(t *testing.T, f *LDL, a *Sym, shift []float64, wantNegative int) {
	t.Helper()
	if negative, ok := f.Factor(a, shift, wantNegative); !ok || negative != wantNegative {
		t.Fatalf("Factor = %d, %v; want %d, true", negative, ok, wantNegative)
	}
}

func checkClose(t *testing.T, got, want []float64, tol float64) {
	t.Helper()
	distance, size := floats.Distance(got, want, 2), floats.Norm(want, 2)
	if !(distance <= tol*size) {
		t.Fatalf("relative error %g, want at most %g", distance/size, tol)
	}
}

// checkAgainstDense compares the inertia and a solution with gonum's.
func checkAgainstDense(t *testing.T, rng *rand.Rand, a *Sym, tol float64) {
	t.Helper()
	f, negative := Analyze(a.Pattern), negativeEigenvalues(t, a)
	if _, ok := f.Factor(a, nil, negative-1); ok {
		t.Fatalf("Factor allowed %d negative eigenvalues, above its limit", negative)
	}
	mustFactor(t, f, a, nil, negative)
	x := randomVector(rng, a.N)
	var want mat.VecDense
	if err := want.SolveVec(a.Dense(), mat.NewVecDense(a.N, x)); err != nil {
		t.Fatal(err)
	}
	f.Solve(x)
	checkClose(t, x, want.RawVector().Data, tol)
}

// checkRecovers solves for a known x, which works at sizes that gonum would take long over.
func checkRecovers(t *testing.T, rng *rand.Rand, f *LDL, a *Sym, tol float64) {
	t.Helper()
	want, x := randomVector(rng, a.N), make([]float64, a.N)
	a.MulVec(x, want)
	f.Solve(x)
	checkClose(t, x, want, tol)
}

func TestShapesAgainstDense(t *testing.T) {
	for name, p := range shapes() {
		t.Run(name, func(t *testing.T) {
			rng := newRand()
			a, _ := dominant(rng, p, 0.3)
			checkAgainstDense(t, rng, a, 1e-12)
		})
	}
}

func TestRandomPatterns(t *testing.T) {
	rng := newRand()
	for range 300 {
		n := 1 + rng.IntN(1<<rng.IntN(10))
		a, negative := dominant(rng, randomPattern(rng, n, rng.IntN(n<<rng.IntN(6))), 0.3)
		f := Analyze(a.Pattern)
		mustFactor(t, f, a, nil, negative)
		checkRecovers(t, rng, f, a, 1e-11)
	}
}

func TestShift(t *testing.T) {
	for name, p := range shapes() {
		t.Run(name, func(t *testing.T) {
			rng := newRand()
			a, negative := dominant(rng, p, 0.3)
			unshifted, shift := NewSym(p), randomVector(rng, p.N)
			copy(unshifted.Val, a.Val)
			floats.Sub(unshifted.Val[:p.N], shift)
			f := Analyze(p)
			mustFactor(t, f, unshifted, shift, negative)
			checkRecovers(t, rng, f, a, 1e-12)
		})
	}
}

func TestKKT(t *testing.T) {
	for _, delta := range []float64{1e-2, 1e-8, 1e-12} {
		// Without pivoting, the factors can be 1/δ times larger than the matrix.
		checkAgainstDense(t, newRand(), control(30, delta), 1e-13/delta)
	}
}

// rescaled returns diag(s) A diag(s).
func rescaled(a *Sym, s []float64) *Sym {
	b := &Sym{Pattern: a.Pattern, Val: slices.Clone(a.Val), C: slices.Clone(a.C)}
	for j := range a.N {
		b.Val[j] *= s[j] * s[j]
		for _, i := range a.column(j) {
			b.Val[a.Find(int(i), j)] *= s[i] * s[j]
		}
	}
	for _, u := range a.U {
		b.U = append(b.U, floats.MulTo(make([]float64, len(u)), u, s[:len(u)]))
	}
	return b
}

func wildScales(rng *rand.Rand, n int) []float64 {
	s := make([]float64, n)
	for i := range s {
		s[i] = math.Pow(10, 24*rng.Float64()-12)
	}
	return s
}

func TestScalingChangesNothing(t *testing.T) {
	for name, p := range shapes() {
		for _, rank := range []int{0, 3} {
			t.Run(fmt.Sprint(name, " rank ", rank), func(t *testing.T) {
				rng := newRand()
				a, _ := dominant(rng, p, 0.3)
				addLowRank(rng, a, rank)
				f, s, want := Analyze(p), wildScales(rng, p.N), randomVector(rng, p.N)
				x := floats.MulTo(make([]float64, p.N), want, s)
				negative, _ := f.Factor(a, nil, p.N)
				f.Solve(want)

				b, t2 := rescaled(a, s), wildScales(rng, rank)
				for r, u := range b.U {
					floats.Scale(t2[r], u)
					for q := range rank {
						b.C[r*rank+q] /= t2[r] * t2[q]
					}
				}
				mustFactor(t, f, b, nil, negative)
				f.Solve(x)
				floats.Mul(x, s)
				checkClose(t, x, want, 1e-10)
			})
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, p := range []*Pattern{grid(90), cube(14), DensePattern(400), blockDiagonal(4000, 50)} {
		a, negative := dominant(newRand(), p, 0.3)
		var want []float64
		for _, threads := range []int{1, 2, 7} {
			runtime.GOMAXPROCS(threads)
			f, x := Analyze(p), randomVector(newRand(), p.N)
			if _, ok := f.Factor(a, nil, negative/2); ok {
				t.Fatal("Factor went past its limit")
			}
			mustFactor(t, f, a, nil, negative)
			checkRecovers(t, newRand(), f, a, 1e-11)
			if f.Solve(x); want == nil {
				want = x
			} else if !slices.Equal(x, want) {
				t.Errorf("N = %d: %d threads changed the solution", p.N, threads)
			}
		}
	}
}

func TestBadValuesFailAndLeaveNoTrace(t *testing.T) {
	rng := newRand()
	patterns := shapes()
	patterns["threaded"] = DensePattern(400)
	for name, p := range patterns {
		a, _ := dominant(rng, p, 0)
		f := Analyze(p)
		if _, ok := f.Factor(NewSym(p), nil, p.N); ok {
			t.Errorf("%s: factored the zero matrix", name)
		}
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			k := rng.IntN(len(a.Val))
			good := a.Val[k]
			a.Val[k] = bad
			if _, ok := f.Factor(a, nil, p.N); ok {
				t.Errorf("%s: factored a matrix with %v", name, bad)
			}
			a.Val[k] = good
		}
		mustFactor(t, f, a, nil, 0)
		f.Solve(slices.Repeat([]float64{math.NaN()}, p.N))
		checkRecovers(t, rng, f, a, 1e-11)
	}
}

func TestEmpty(t *testing.T) {
	for _, a := range []*Sym{NewSym(DensePattern(0)), {Pattern: banded(0), U: [][]float64{nil}, C: []float64{1}}} {
		f := Analyze(a.Pattern)
		mustFactor(t, f, a, nil, 0)
		f.Solve(nil)
		a.MulVec(nil, nil)
		a.Diagonal(nil)
		if !a.Dense().IsEmpty() {
			t.Error("Dense is not empty")
		}
	}
}

func TestNoAllocation(t *testing.T) {
	for _, p := range []*Pattern{DensePattern(3), banded(100, 1), control(50, 1).Pattern, grid(40), DensePattern(400)} {
		a, _ := dominant(newRand(), p, 0)
		f, x := Analyze(p), make([]float64, p.N)
		f.Factor(a, nil, 0) // here, so that it plans for all the threads
		if allocs := testing.AllocsPerRun(10, func() { f.Factor(a, nil, 0); f.Solve(x) }); allocs > 0 {
			t.Errorf("N = %d: %v allocations", p.N, allocs)
		}
	}
}
