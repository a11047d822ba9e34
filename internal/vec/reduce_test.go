package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// wholeNumbers returns values whose sums and products are exact in any order.
func wholeNumbers(r *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(r.IntN(2001) - 1000)
	}
	return values
}

func plainDot(a, b []float64) (dot float64) {
	for i, x := range a {
		dot += x * b[i]
	}
	return dot
}

func TestReductions(t *testing.T) {
	eachVersion(t, func(t *testing.T) {
		r := newRand()
		for _, n := range testLengths() {
			// The NaN just past the end must not be read.
			a, b := append(wholeNumbers(r, n), math.NaN())[:n], append(wholeNumbers(r, n), math.NaN())
			var sum, largest float64
			for _, x := range a {
				sum += x
				largest = max(largest, x, -x)
			}
			got := []float64{Sum(a), Dot(a, b), MaxAbs(a), indicator(AllFinite(a))}
			if want := []float64{sum, plainDot(a, b), largest, 1}; !slices.Equal(got, want) {
				t.Errorf("Sum, Dot, MaxAbs, AllFinite of %d elements: got %v, want %v", n, got, want)
			}
		}
	})
}

func TestReductionsSeeEveryPosition(t *testing.T) {
	eachVersion(t, func(t *testing.T) {
		for _, n := range testLengths() {
			a := slices.Repeat([]float64{math.MaxFloat64}, n)
			for i := range a {
				for _, x := range []float64{math.NaN(), math.Inf(-1), -math.MaxFloat64} {
					a[i] = x
					if ulps(MaxAbs(a), -x) != 0 || AllFinite(a) != (x == -math.MaxFloat64) {
						t.Fatalf("%v at %d of %d: MaxAbs is %v, AllFinite %v", x, i, n, MaxAbs(a), AllFinite(a))
					}
				}
			}
		}
	})
}

func TestGram(t *testing.T) {
	eachVersion(t, func(t *testing.T) {
		r := newRand()
		for size := range 41 {
			checkGram(t, r, size, 7)
			checkGram(t, r, 13, size)
		}
		for size := 2*panelColumns - 1; size < 2*panelColumns+6; size++ {
			checkGram(t, r, size, 9)
		}
		checkGram(t, r, 50, 256)
	})
}

func checkGram(t *testing.T, r *rand.Rand, size, n int) {
	t.Helper()
	a, b := make([][]float64, size), make([][]float64, size)
	for j := range a {
		a[j], b[j] = append(wholeNumbers(r, n), math.NaN()), append(wholeNumbers(r, n), math.NaN())
	}
	got := wholeNumbers(r, size*(size+1)/2+4)
	want := slices.Clone(got)
	for j := range a {
		for k := range j + 1 {
			want[j*(j+1)/2+k] += plainDot(a[j][:n], b[k])
		}
	}
	if Gram(got, a, b, n); !slices.Equal(got, want) {
		t.Errorf("wrong for %d slices of %d elements", size, n)
	}
}
