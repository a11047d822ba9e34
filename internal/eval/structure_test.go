package eval_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"optimize/internal/eval"
)

func sum(from, to int, term func(i int) float64) (total float64) {
	for i := from; i <= to; i++ {
		total += term(i)
	}
	return total
}

func prod(from, to int, factor func(i int) float64) float64 {
	product := 1.0
	for i := from; i <= to; i++ {
		product *= factor(i)
	}
	return product
}

func square(v float64) float64 { return v * v }

func flat(n int, format, operator string) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = fmt.Sprintf(format, i+1)
	}
	return strings.Join(terms, operator)
}

// Each way to lay a formula out, beside the same formula in plain Go. There x(i) is unknown i, from 1.
var structures = []struct {
	formula string
	value   func(x func(int) float64) float64
}{
	{"sum(i in 1..999, (x[i+1] - x[i]^2)^2)", func(x func(int) float64) float64 {
		return sum(1, 999, func(i int) float64 { return square(x(i+1) - square(x(i))) })
	}},
	{"sum(i in 1..300, x[i]*sin(x[i%300 + 1]) + (i%3 == 0 ? x[i/3]^3 : 0))", func(x func(int) float64) float64 {
		return sum(1, 300, func(i int) float64 { return x(i) * math.Sin(x(i%300+1)) }) + sum(1, 100, func(i int) float64 { return math.Pow(x(i), 3) })
	}},
	{"sum(i in 1..70, sum(j in 1..70, x[i]*exp(x[j])/(i+j)))", func(x func(int) float64) float64 { // x[i] meets x[j]
		return sum(1, 70, func(i int) float64 {
			return sum(1, 70, func(j int) float64 { return x(i) * math.Exp(x(j)) / float64(i+j) })
		})
	}},
	{"sum(i in 1..90, cos(sum(j in 1..i, x[j]^2)/i)*x[i])", func(x func(int) float64) float64 { // ragged
		return sum(1, 90, func(i int) float64 {
			return math.Cos(sum(1, i, func(j int) float64 { return square(x(j)) })/float64(i)) * x(i)
		})
	}},
	{"let m = sum(j in 1..500, x[j])/500; sum(i in 1..500, (x[i] - m)^4) + m*log(sum(j in 1..500, x[j]^2))", func(x func(int) float64) float64 { // low rank
		m := sum(1, 500, x) / 500
		return sum(1, 500, func(i int) float64 { return square(square(x(i) - m)) }) + m*math.Log(sum(1, 500, func(j int) float64 { return square(x(j)) }))
	}},
	{"sum(i in 1..600, let z = sum(j in 1..20, x[j]*sin(i*j)); softplus(z) - z*x[21] + tanh(z)*x[21 + i%5])", func(x func(int) float64) float64 { // XᵀDX
		return sum(1, 600, func(i int) float64 {
			z := sum(1, 20, func(j int) float64 { return x(j) * math.Sin(float64(i*j)) })
			return math.Log1p(math.Exp(z)) - z*x(21) + math.Tanh(z)*x(21+i%5)
		})
	}},
	{"sum(i in 1..100, (sin(i) - sum(k in 1..12, x[k]*exp(-x[k+12]*i/50)))^2)", func(x func(int) float64) float64 {
		return sum(1, 100, func(i int) float64 {
			return square(math.Sin(float64(i)) - sum(1, 12, func(k int) float64 { return x(k) * math.Exp(-x(k+12)*float64(i)/50) }))
		})
	}},
	{"sum(i in 1..40, sum(j in 1..9, x[i][j])^2 + (i > 1 ? sum(j in 1..9, x[i-1][j]*x[i][j])^2 : 0))", func(x func(int) float64) float64 {
		return sum(1, 40, func(i int) float64 { return square(sum(1, 9, func(j int) float64 { return x(9*i - 9 + j) })) }) +
			sum(2, 40, func(i int) float64 {
				return square(sum(1, 9, func(j int) float64 { return x(9*i-18+j) * x(9*i-9+j) }))
			})
	}},
	{"sum(i in 1..6, sum(j in i..6, sum(k in j..6, x[i]*x[j]*x[k])^2))", func(x func(int) float64) float64 {
		return sum(1, 6, func(i int) float64 {
			return sum(i, 6, func(j int) float64 { return square(sum(j, 6, func(k int) float64 { return x(i) * x(j) * x(k) })) })
		})
	}},
	{"sum(i in 1..9, prod(k in 1..i, x[k] - k/10))", func(x func(int) float64) float64 {
		return sum(1, 9, func(i int) float64 { return prod(1, i, func(k int) float64 { return x(k) - float64(k)/10 }) })
	}},
	{"prod(k in 1..150, 1 + x[k]/100)", func(x func(int) float64) float64 {
		return prod(1, 150, func(k int) float64 { return 1 + x(k)/100 })
	}},
	{"prod(k in 1..2501, x[k]/5000 - 1)", func(x func(int) float64) float64 { // too long to write out
		return prod(1, 2501, func(k int) float64 { return x(k)/5000 - 1 })
	}},
	{"log(" + flat(400, "x%d^2", " + ") + ")", func(x func(int) float64) float64 {
		return math.Log(sum(1, 400, func(i int) float64 { return square(x(i)) }))
	}},
	{"let w = [2, 3, 5]; sum(i in 1..5, (i <= 3 ? w[i] : prod(k in 1..i, k))*x[1000*i]^2) + sum(i in 3..2, x[i])", func(x func(int) float64) float64 {
		return sum(1, 5, func(i int) float64 { return []float64{2, 3, 5, 24, 120}[i-1] * square(x(i)) })
	}},
}

func TestStructures(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, s := range structures {
		m, unknowns := compile(t, s.formula, 1)
		x := randomPoint(random, unknowns.N)
		name := s.formula[:min(len(s.formula), 90)]
		if got, want := m.Value(x), s.value(func(i int) float64 { return x[i-1] }); !near(got, want, 1e-12, 1) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
		checkDerivatives(t, name, m, x, random)
	}
}

func TestLongProductWithZeros(t *testing.T) {
	m, _ := compile(t, "prod(k in 1..3000, x[k])", 1)
	x, g := slices.Repeat([]float64{1}, 3000), make([]float64, 3000)
	x[0], x[1] = 0, -2
	if f := m.Gradient(x, g); f != 0 || !near(g[0], -2, 1e-14, 0) || g[1] != 0 {
		t.Errorf("with one zero: f = %v, gradient begins %v", f, g[:2])
	}
	x[2] = 0
	v := make([]float64, 3000)
	v[0] = 1
	if m.Hessian(x).MulVec(g, v); !near(g[2], -2, 1e-14, 0) || g[0] != 0 {
		t.Errorf("with two zeros: the Hessian's first row begins %v", g[:3])
	}
}

func TestLongSumStaysLowRank(t *testing.T) {
	m, _ := compile(t, "sum(i in 1..100000, (x[i]-1)^2) + sum(i in 1..100000, x[i])^2", 1)
	if h := m.Hessian(make([]float64, 100000)); len(h.Row) != 0 || len(h.U) != 1 {
		t.Errorf("%d entries off the diagonal and rank %d, want 0 and 1", len(h.Row), len(h.U))
	}
}

func TestUnknownsAreInNaturalOrder(t *testing.T) {
	_, unknowns := compile(t, "x10 + x2 + a + sum(i in 9..10, u[i][-1] + (i > 9 ? y[i-8] : 0) + y[i])", 1)
	var names []string
	for i := range unknowns.N {
		names = append(names, unknowns.Name(i))
		if at, ok := unknowns.Position(names[i]); !ok || at != i {
			t.Errorf("%s is at %d, not %d", names[i], at, i)
		}
	}
	if got, want := strings.Join(names, " "), "a u[9][-1] u[10][-1] x2 x10 y[2] y[9] y[10]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSameForAnyThreads(t *testing.T) {
	const formula = "sum(i in 1..60000, exp(x[i] - x[i+1])*x[i%7+1]) + sum(i in 1..30000, softplus(sum(j in 1..12, x[j]*cos(i*j))))"
	x := randomPoint(rand.New(rand.NewPCG(7, 8)), 60001)
	results := func(threads int) []float64 {
		m, _ := compile(t, formula, threads)
		g := make([]float64, len(x))
		f := m.Gradient(x, g)
		return slices.Concat([]float64{f, m.Value(x)}, g, m.Hessian(x).Val)
	}
	want := results(1)
	for _, threads := range []int{2, 5} {
		if !slices.Equal(results(threads), want) {
			t.Errorf("%d threads give other numbers than one", threads)
		}
	}
}

func TestDifferencesFollowSizeAndDomain(t *testing.T) {
	for _, c := range []struct {
		formula  string
		x, slope float64
	}{
		{"x^2", 1e12, 2e12}, {"log(x)", 1e-9, 1e9}, {"1e15 + x^2", 3, 6}, {"log(x - 1)", 1 + 0x1p-20, 0x1p20}, {"sqrt(-x)", -1e-200, -5e99},
	} {
		m, _ := compile(t, c.formula, 1)
		x, g := []float64{c.x}, []float64{0}
		if m.Differences(x).Gradient(x, g); !near(g[0], c.slope, 1e-4, 0) {
			t.Errorf("%s at %g: slope %g, want %g", c.formula, c.x, g[0], c.slope)
		}
	}
}

func TestSmallFormulaDoesNotAllocate(t *testing.T) {
	m, _ := compile(t, "100*(y-x^2)^2 + (1-x)^2", 1)
	x, g := []float64{-1.2, 1}, make([]float64, 2)
	for _, objective := range []interface{ Gradient(x, g []float64) float64 }{m, m.Differences(x)} {
		if allocations := testing.AllocsPerRun(10, func() { objective.Gradient(x, g) }); allocations != 0 {
			t.Errorf("%T allocates %v times", objective, allocations)
		}
	}
}

func TestCompareNatural(t *testing.T) {
	want := []string{"", "a", "a0", "a00", "a01", "a1", "a1b", "a2", "a10", "ab", "b"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, eval.CompareNatural); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
