package eval_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/expr-lang/expr"

	"optimize/internal/eval"
	"optimize/internal/vec"
)

// The language's functions, defined independently for expr's own machine.
var (
	smoothFunctions = map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "exp": math.Exp, "expm1": math.Expm1,
		"log": math.Log, "ln": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p,
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "erf": math.Erf, "erfc": math.Erfc, "gamma": math.Gamma, "abs": math.Abs,
		"lgamma":   func(x float64) float64 { v, _ := math.Lgamma(x); return v },
		"sigmoid":  func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
		"softplus": func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) },
	}
	pairFunctions = map[string]func(a, b float64) float64{"pow": math.Pow, "hypot": math.Hypot, "atan2": math.Atan2, "min": math.Min, "max": math.Max}
)

func pick[T func(float64) float64 | func(a, b float64) float64](random *rand.Rand, functions map[string]T) string {
	var names []string
	for name := range functions {
		names = append(names, name)
	}
	slices.Sort(names)
	return names[random.IntN(len(names))]
}

// randomFormula uses the leaves P, Q and R, for the caller to replace.
func randomFormula(random *rand.Rand, depth int) string {
	sub := func() string { return randomFormula(random, depth-1) }
	if depth == 0 {
		return []string{"P", "Q", "R", "P", "Q", "R", "0.75", "2.0", "1.0"}[random.IntN(9)]
	}
	switch random.IntN(9) {
	case 0, 1:
		return pick(random, smoothFunctions) + "(" + sub() + ")"
	case 2:
		return pick(random, pairFunctions) + "(" + sub() + ", " + sub() + ")"
	case 3:
		return "(" + sub() + ")^" + []string{"2.0", "3.0", "(-1.0)", "0.5", "1.5", "7.0"}[random.IntN(6)]
	case 4:
		return "(P " + []string{"<", ">="}[random.IntN(2)] + " 0.8 || Q > 1.2 ? " + sub() + " : -" + sub() + ")"
	}
	return "(" + sub() + " " + string("+-*/"[random.IntN(4)]) + " " + sub() + ")"
}

// Each formula is tried as it is, in scalar code, and as the body of a sum, in vector code.
func TestValuesMatchExpr(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	env := map[string]any{"P": 0.0, "Q": 0.0, "R": 0.0}
	for name, f := range smoothFunctions {
		env[name] = f
	}
	for name, f := range pairFunctions {
		env[name] = f
	}
	const terms = 37
	compared := 0
	for range 400 {
		formula := "P + Q + R + " + randomFormula(random, 1+random.IntN(3))
		program, err := expr.Compile(formula, expr.Env(env), expr.DisableAllBuiltins())
		if err != nil {
			t.Fatal(err)
		}
		reference := func(p, q, r float64) float64 {
			env["P"], env["Q"], env["R"] = p, q, r
			value, err := expr.Run(program, env)
			if err != nil {
				t.Fatal(err)
			}
			return value.(float64)
		}
		x := randomPoint(random, terms+2) // a, then x[1..terms+1]
		plain, _ := compile(t, formula, 1)
		body := strings.NewReplacer("P", "x[i]", "Q", "x[i+1]", "R", "a").Replace(formula)
		summed, _ := compile(t, fmt.Sprintf("sum(i in 1..%d, %s)", terms, body), 1)
		want := 0.0
		for i := 1; i <= terms; i++ {
			want += reference(x[i], x[i+1], x[0])
		}
		for _, c := range []struct {
			model *eval.Model
			x     []float64
			want  float64
		}{{plain, x[:3], reference(x[0], x[1], x[2])}, {summed, x, want}} {
			if got := c.model.Value(c.x); math.IsNaN(c.want) != math.IsNaN(got) {
				t.Errorf("%s: got %v, want %v", formula, got, c.want)
			} else if math.Abs(c.want) < 1e12 {
				// This also shows that the noise bound is one.
				if compared++; math.Abs(got-c.want) > 40*c.model.Noise(c.x) {
					t.Errorf("%s: got %v, want %v", formula, got, c.want)
				}
			}
		}
	}
	if compared < 500 {
		t.Errorf("only %d values were finite", compared)
	}
}

// checkDerivatives holds the exact gradient and Hessian to plain differences of the whole
// function, and the term-by-term differences to the exact ones.
func checkDerivatives(t *testing.T, formula string, m *eval.Model, x []float64, random *rand.Rand) {
	t.Helper()
	n := len(x)
	vector := func() []float64 { return make([]float64, n) }
	g, ahead, behind, y, product, other := vector(), vector(), vector(), vector(), vector(), vector()
	if f := m.Gradient(x, g); f != m.Value(x) && !near(f, m.Value(x), 1e-13, 1) {
		t.Errorf("%s: value %v with the gradient, but %v alone", formula, f, m.Value(x))
	}
	const h = 1e-6
	v := randomPoint(random, n)
	vec.AddConst(v, v, -0.8)
	vec.AddScaled(y, x, v, h)
	rise := m.Gradient(y, ahead)
	vec.AddScaled(y, x, v, -h)
	rise -= m.Gradient(y, behind)
	scale := 1 + vec.MaxAbs(g) + math.Abs(m.Value(x))/100
	if slope := vec.Dot(g, v); !near(rise/(2*h), slope, 1e-6, scale) {
		t.Errorf("%s: slope %v, by differences %v", formula, slope, rise/(2*h))
	}
	m.Hessian(x).MulVec(product, v)
	scale += vec.MaxAbs(product)
	central := m.Differences(x)
	central.Gradient(x, y)
	central.Hessian(x).MulVec(other, v)
	for i := range x {
		if change := (ahead[i] - behind[i]) / (2 * h); !near(change, product[i], 1e-6, scale) {
			t.Fatalf("%s: (Hv)[%d] = %v, by differences %v", formula, i, product[i], change)
		}
		if !near(y[i], g[i], 1e-6, scale) || !near(other[i], product[i], 1e-3, scale) {
			t.Fatalf("%s: unknown %d: term by term %v and %v, exactly %v and %v", formula, i, y[i], other[i], g[i], product[i])
		}
	}
}

func TestDerivativesOfRandomFormulas(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	checked := 0
	for range 500 {
		formula := strings.NewReplacer("P", "x[i]", "Q", "x[i+1]", "R", "a").Replace("P*Q*R + " + randomFormula(random, 1+random.IntN(2)))
		formula = fmt.Sprintf("sum(i in 1..%d, %s)", 1+2*random.IntN(2), formula)
		m, unknowns := compile(t, formula, 1)
		x := randomPoint(random, unknowns.N)
		// Differences mean nothing next to a pole or outside the domain.
		if math.Abs(m.Value(x)) < 1e3 && vec.MaxAbs(m.Hessian(x).Val) < 1e3 {
			checkDerivatives(t, formula, m, x, random)
			checked++
		}
	}
	if checked < 300 {
		t.Errorf("only %d formulas were tame enough to check", checked)
	}
}
