package vec

import (
	"math"
	"math/rand/v2"
	"testing"
)

// eachVersion runs a test on the portable code, and on the assembly if it can run here.
func eachVersion(t *testing.T, test func(t *testing.T)) {
	if useAVX2 {
		t.Run("avx2", test)
	}
	defer func(was bool) { useAVX2 = was }(useAVX2)
	useAVX2 = false
	t.Run("portable", test)
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// testLengths reach every mix of unrolled, single and partial vectors.
func testLengths() []int {
	lengths := []int{255, 256, 1001}
	for n := range 41 {
		lengths = append(lengths, n)
	}
	return lengths
}

// specialValues are the limits of float64 and the points where a kernel changes its method.
func specialValues() []float64 {
	var values []float64
	for _, x := range []float64{
		0, math.Inf(1), math.NaN(), math.SmallestNonzeroFloat64, 1e-310, 0x1p-1022, 1e-200, 0x1p-54, 0x1p-53,
		math.Sqrt2 - 1, 0.5, math.Sqrt2 / 2, 1, math.Sqrt2, 1.5, 2, math.Sqrt2 + 1, 3, 6, 20, 27, 27.5, 40,
		708, 709.5, 709.78, 709.79, 710, 744, 745.1, 745.2, 746, 1075, 1e9, 0x1p40, 0x1p52, 0x1p53, 1e200, math.MaxFloat64,
	} {
		for _, near := range []float64{math.Nextafter(x, 0), x, math.Nextafter(x, math.Inf(1))} {
			values = append(values, near, -near)
		}
	}
	return values
}

// uniform returns n values between lo and hi.
func uniform(r *rand.Rand, n int, lo, hi float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = lo + (hi-lo)*r.Float64()
	}
	return values
}

// mixed returns n values of either sign and every size, a few of them special.
func mixed(r *rand.Rand, n int) []float64 {
	specials := specialValues()
	values := uniform(r, n, -1, 1)
	for i := range values {
		switch r.IntN(8) {
		case 0:
			values[i] = specials[r.IntN(len(specials))]
		case 1:
			values[i] = math.Float64frombits(r.Uint64())
		case 2:
			values[i] = math.Ldexp(values[i], r.IntN(120)-60)
		case 3:
			values[i] *= 750
		case 4:
			values[i] *= 30
		default:
			values[i] *= 3
		}
	}
	return values
}

// ulps returns how many floats apart got and want are: +Inf if their signs
// differ, or if only one is NaN or infinite.
func ulps(got, want float64) float64 {
	if math.IsNaN(got) && math.IsNaN(want) {
		return 0
	}
	if math.IsNaN(got) || math.IsNaN(want) || math.IsInf(got, 0) != math.IsInf(want, 0) || math.Signbit(got) != math.Signbit(want) {
		return math.Inf(1)
	}
	g, w := math.Float64bits(got), math.Float64bits(want)
	return float64(max(g, w) - min(g, w))
}
