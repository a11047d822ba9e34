package vec

import (
	"math"
	"slices"
	"testing"
)

// operands holds the arguments of any elementwise function; each uses the ones it needs.
type operands struct {
	a, b, cond []float64
	c          float64
}

// An elementwise is a function under test, with its scalar definition.
type elementwise struct {
	name    string
	run     func(dst []float64, in operands)
	want    func(in operands, i int) float64
	maxUlps float64                 // includes the error of package math
	slack   func(a float64) float64 // if not nil, an absolute error that passes too
}

func unary(name string, f func(dst, a []float64), want func(a float64) float64, maxUlps float64) elementwise {
	return elementwise{name,
		func(dst []float64, in operands) { f(dst, in.a) },
		func(in operands, i int) float64 { return want(in.a[i]) }, maxUlps, nil}
}

// periodic allows for the absolute error of package math in reducing a large angle.
func periodic(name string, f func(dst, a []float64), want func(a float64) float64) elementwise {
	e := unary(name, f, want, 3)
	e.slack = func(a float64) float64 { return min(0x1p-52, 1e-24*math.Abs(a)) }
	return e
}

func binary(name string, f func(dst, a, b []float64), want func(a, b float64) float64) elementwise {
	return elementwise{name,
		func(dst []float64, in operands) { f(dst, in.a, in.b) },
		func(in operands, i int) float64 { return want(in.a[i], in.b[i]) }, 0, nil}
}

func withConst(name string, f func(dst, a []float64, c float64), want func(a, c float64) float64) elementwise {
	return elementwise{name,
		func(dst []float64, in operands) { f(dst, in.a, in.c) },
		func(in operands, i int) float64 { return want(in.a[i], in.c) }, 0, nil}
}

var arithmetic = []elementwise{
	binary("Add", Add, func(a, b float64) float64 { return a + b }),
	binary("Sub", Sub, func(a, b float64) float64 { return a - b }),
	binary("Mul", Mul, func(a, b float64) float64 { return a * b }),
	binary("Div", Div, func(a, b float64) float64 { return a / b }),
	binary("Min", Min, func(a, b float64) float64 { return min(a, b) }),
	binary("Max", Max, func(a, b float64) float64 { return max(a, b) }),
	binary("Chain", Chain, ChainOf),
	binary("Less", Less, func(a, b float64) float64 { return indicator(a < b) }),
	binary("LessEq", LessEq, func(a, b float64) float64 { return indicator(a <= b) }),
	binary("Equal", Equal, func(a, b float64) float64 { return indicator(a == b) }),
	withConst("AddConst", AddConst, func(a, c float64) float64 { return a + c }),
	withConst("Scale", Scale, func(a, c float64) float64 { return a * c }),
	withConst("DivConst", DivConst, func(a, c float64) float64 { return a / c }),
	withConst("SubFrom", SubFrom, func(a, c float64) float64 { return c - a }),
	withConst("DivInto", DivInto, func(a, c float64) float64 { return c / a }),
	unary("Neg", Neg, func(a float64) float64 { return -a }, 0),
	unary("Abs", Abs, math.Abs, 0),
	unary("Sign", Sign, SignOf, 0),
	unary("Floor", Floor, math.Floor, 0),
	unary("Ceil", Ceil, math.Ceil, 0),
	unary("Sqrt", Sqrt, math.Sqrt, 0),
	{
		name: "Fill",
		run:  func(dst []float64, in operands) { Fill(dst, in.c) },
		want: func(in operands, _ int) float64 { return in.c },
	},
	{
		name: "AddScaled",
		run:  func(dst []float64, in operands) { AddScaled(dst, in.a, in.b, in.c) },
		want: func(in operands, i int) float64 { return in.a[i] + float64(in.c*in.b[i]) },
	},
	{
		name: "Select",
		run:  func(dst []float64, in operands) { Select(dst, in.cond, in.a, in.b) },
		want: func(in operands, i int) float64 {
			if in.cond[i] == 0 {
				return in.b[i]
			}
			return in.a[i]
		},
	},
}

var elementary = []elementwise{
	unary("Exp", Exp, expReference, 2),
	unary("Expm1", Expm1, math.Expm1, 2),
	unary("Log", Log, logReference, 1),
	unary("Log1p", Log1p, math.Log1p, 2),
	periodic("Sin", Sin, math.Sin),
	periodic("Cos", Cos, math.Cos),
	unary("Tanh", Tanh, math.Tanh, 3),
	unary("Atan", Atan, math.Atan, 2),
	unary("Erf", Erf, math.Erf, 2),
	unary("Erfc", Erfc, math.Erfc, 5),
	unary("Sigmoid", Sigmoid, SigmoidOf, 3),
	unary("Softplus", Softplus, SoftplusOf, 3),
}

// powers are held to a better reference than math.Pow, in pow_test.go.
var powers = []elementwise{binary("Pow", Pow, nil), withConst("PowConst", PowConst, nil)}

// expReference is math.Exp, except that on amd64 that overflows early, from 709.44.
func expReference(x float64) float64 {
	if useAVX2 && x > 709 {
		return math.Expm1(x)
	}
	return math.Exp(x)
}

// logReference is math.Log, except that on amd64 that misreads subnormals.
func logReference(x float64) float64 {
	if useAVX2 && x < 0x1p-1022 {
		return math.Log(x*0x1p52) - 52*math.Ln2
	}
	return math.Log(x)
}

// specialPairs returns every pairing of two special values.
func specialPairs() (a, b []float64) {
	specials := specialValues()
	for _, x := range specials {
		a = append(a, slices.Repeat([]float64{x}, len(specials))...)
		b = append(b, specials...)
	}
	return a, b
}

func (f elementwise) check(t *testing.T, in operands) {
	t.Helper()
	dst := make([]float64, len(in.a))
	f.run(dst, in)
	for i, got := range dst {
		if want := f.want(in, i); ulps(got, want) > f.maxUlps && !(f.slack != nil && math.Abs(got-want) < f.slack(in.a[i])) {
			t.Fatalf("%s with a=%v, b=%v, c=%v: got %v, want %v", f.name, in.a[i], in.b[i], in.c, got, want)
		}
	}
}

func TestElementwiseMatchesScalar(t *testing.T) {
	r := newRand()
	a, b := specialPairs()
	specials := specialValues()
	const n = 30_000
	inputs := []operands{{a, b, b, 1.7}, {mixed(r, n), mixed(r, n), mixed(r, n), -0.3}}
	for _, c := range specials {
		inputs = append(inputs, operands{specials, b, specials, c})
	}
	eachVersion(t, func(t *testing.T) {
		for _, f := range slices.Concat(arithmetic, elementary) {
			for _, in := range inputs {
				f.check(t, in)
			}
		}
	})
}

// Each element must come out as it does alone, at every length and alignment, in
// place or not, and nothing outside dst may change.
func TestElementsAreIndependent(t *testing.T) {
	eachVersion(t, func(t *testing.T) {
		r := newRand()
		for _, n := range testLengths() {
			in := operands{mixed(r, n+1), mixed(r, n+1), mixed(r, n+1), r.NormFloat64()}
			if n%2 == 0 { // let most vectors take their shortcuts
				copy(in.a[n/4:], uniform(r, n, 0, 1))
			}
			for _, f := range slices.Concat(arithmetic, elementary, powers) {
				f.checkIndependence(t, in, n, r.IntN(4))
			}
		}
	})
}

func (f elementwise) checkIndependence(t *testing.T, in operands, n, offset int) {
	t.Helper()
	want := slices.Repeat([]float64{-7}, offset+n+4)
	got := slices.Clone(want)
	for i := range n {
		f.run(want[offset+i:][:1], operands{in.a[i:], in.b[i:], in.cond[i:], in.c})
	}
	dst := got[offset:][:n]
	for _, alias := range []*[]float64{new([]float64), &in.a, &in.b, &in.cond} {
		original := *alias
		copy(dst, original)
		*alias = dst
		f.run(dst, in)
		*alias = original
		if !slices.EqualFunc(got, want, func(x, y float64) bool { return ulps(x, y) == 0 }) {
			t.Fatalf("%s on %d elements:\n got %v\nwant %v", f.name, n, got, want)
		}
	}
}

func TestShortOperandPanics(t *testing.T) {
	eachVersion(t, func(t *testing.T) {
		defer func() {
			if recover() == nil {
				t.Error("Add read past the end of an operand")
			}
		}()
		Add(make([]float64, 8), make([]float64, 8), make([]float64, 7))
	})
}

func TestExactValues(t *testing.T) {
	eachVersion(t, func(t *testing.T) {
		for i, test := range []struct {
			f       func(dst, a []float64)
			x, want float64
		}{
			{Exp, 0, 1}, {Exp, -1e5, 0}, {Log, 1, 0}, {Log, 2, math.Ln2}, {Cos, 0, 1}, {Cos, math.Pi, -1},
			{Sin, math.Pi / 2, 1}, {Tanh, 30, 1}, {Atan, 1, math.Pi / 4}, {Erf, 7, 1}, {Erfc, 0, 1}, {Erfc, -7, 2},
			{Sigmoid, 0, 0.5}, {Sigmoid, 800, 1}, {Sigmoid, -800, 0},
			{Softplus, 800, 800}, {Softplus, -800, 0},
			{Sign, -3, -1}, {Sign, 0, 0}, {Sign, math.NaN(), math.NaN()},
		} {
			got := []float64{test.x}
			test.f(got, got)
			if ulps(got[0], test.want) != 0 {
				t.Errorf("case %d at %v: got %v, want %v", i, test.x, got[0], test.want)
			}
		}
	})
}

// Near a multiple of π the result is all in the digits of π that a float lacks.
func TestSinNearItsZeros(t *testing.T) {
	if !useAVX2 {
		t.Skip("math.Sin has only absolute accuracy there")
	}
	const piLessNearestFloat = 1.2246467991473532e-16
	for turns := 1.0; turns <= 0x1p25; turns *= 2 {
		got := []float64{2 * math.Pi * turns}
		if Sin(got, got); ulps(got[0], -2*turns*piLessNearestFloat) > 1 {
			t.Errorf("after %v turns: got %v", turns, got[0])
		}
	}
}

func TestChainOfZeroWins(t *testing.T) {
	for _, x := range specialValues() {
		if ulps(ChainOf(0, x), 0) != 0 || ulps(ChainOf(x, 0), 0) != 0 {
			t.Errorf("ChainOf of 0 and %v is not 0", x)
		}
	}
}
