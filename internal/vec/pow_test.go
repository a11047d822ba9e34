package vec

import (
	"math"
	"math/big"
	"testing"
)

// precisePow returns x^y correctly rounded, for x > 0 and y a multiple of 1/16.
func precisePow(x, y float64) float64 {
	const precision = 192
	root := big.NewFloat(x).SetPrec(precision)
	for range 4 {
		root.Sqrt(root)
	}
	power := big.NewFloat(1).SetPrec(precision)
	if y < 0 {
		root.Quo(power, root)
	}
	for n := uint64(16 * math.Abs(y)); n > 0; n /= 2 {
		if n%2 == 1 {
			power.Mul(power, root)
		}
		root.Mul(root, root)
	}
	rounded, _ := power.Float64()
	return rounded
}

func TestPowStaysAccurateForLargeExponents(t *testing.T) {
	if !useAVX2 {
		t.Skip("the error of math.Pow grows with the exponent")
	}
	r := newRand()
	const n = 6000
	a, b, got := uniform(r, n, 0.5, 2), uniform(r, n, -750, 712), make([]float64, n)
	for i := range a {
		switch i % 4 {
		case 0:
			a[i] = math.Ldexp(a[i], r.IntN(2090)-1070)
		case 1:
			a[i] = 1 + math.Ldexp(a[i]-1, -r.IntN(30))
		}
		b[i] = math.Round(16*b[i]/logReference(a[i])) / 16
	}
	Pow(got, a, b)
	for i := range got {
		if want := precisePow(a[i], b[i]); ulps(got[i], want) > 1 {
			t.Fatalf("%v^%v: got %v, want %v", a[i], b[i], got[i], want)
		}
	}
}

func TestPowSpecialValues(t *testing.T) {
	a, b := specialPairs()
	got, gotConst := make([]float64, len(a)), make([]float64, 1)
	eachVersion(t, func(t *testing.T) {
		Pow(got, a, b)
		for i := range got {
			if useAVX2 && a[i] != 0 && math.Abs(a[i]) < 0x1p-1022 && b[i] != math.Floor(b[i]) {
				continue // math.Pow relies on math.Log here: see logReference
			}
			want := math.Pow(a[i], b[i])
			// The error of math.Pow grows with the exponent and with the base's logarithm.
			allowed := min(1000+math.Abs(b[i]), 1e12)
			if want == 0 || want == 1 {
				allowed = 1
			}
			PowConst(gotConst, a[i:], b[i])
			if ulps(got[i], want) > allowed || ulps(gotConst[0], got[i]) != 0 {
				t.Fatalf("%v^%v: Pow gives %v, PowConst %v, want %v", a[i], b[i], got[i], gotConst[0], want)
			}
		}
	})
}

func TestWholePowersAreExact(t *testing.T) {
	eachVersion(t, func(t *testing.T) {
		got := make([]float64, 1)
		for base := -2000.0; base <= 2000; base++ {
			for n, want := 0.0, 1.0; n < 60 && math.Abs(want) < 0x1p53; n, want = n+1, want*base {
				if PowConst(got, []float64{base}, n); got[0] != want {
					t.Fatalf("%v^%v: got %v, want %v", base, n, got[0], want)
				}
			}
		}
	})
}
