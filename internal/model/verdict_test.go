package model_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"optimize/internal/model"
	"optimize/internal/solver"
)

// An ending is a formula, its start and its constraints, parted by " | ", and how a run on it should end.
type ending struct {
	problem  string
	statuses string  // any of these
	f        float64 // if converged
}

const noMinimum = "diverged stalled unbounded max-iter saddle"

func checkEndings(t *testing.T, method model.Method, endings []ending) {
	t.Helper()
	for _, e := range endings {
		parts := append(strings.Split(e.problem, " | "), "")
		spec := model.Spec{Formula: parts[0], Start: starts(parts[1]), Central: method != model.Solve}
		if len(parts) > 3 {
			spec.SubjectTo = parts[2 : len(parts)-1]
		}
		_, r := run(t, spec, "", model.Strategy{Method: method, Choice: solver.Auto})
		if !slices.Contains(strings.Fields(e.statuses), string(r.Status)) || r.Status == solver.Converged && !near(r.F, e.f, 1e-8, 1e-12) {
			t.Errorf("%s %s: %s at f = %v (%s), want %s", method, e.problem, r.Status, r.F, r.Reason, e.statuses)
		}
		if !r.Status.OK() && r.Advice == "" {
			t.Errorf("%s %s: %s with no advice", method, e.problem, r.Status)
		}
	}
}

func TestEndingsOfSafeguardedMethods(t *testing.T) {
	endings := []ending{
		// Inflections, saddles and poles.
		{"x^3 | 1", "unbounded", 0}, {"(x-1)^3 + y^2 | 2,1", "unbounded", 0}, {"(x-y)^2 + (x+y-1)^3 | 3,1", "unbounded", 0},
		{"x^5 + y^4 | 1", "unbounded", 0}, {"x*y", "unbounded", 0}, {"x^3 - 3*x*y^2", "unbounded", 0}, {"x", "unbounded", 0},
		{"-log(x)", "unbounded", 0}, {"log(x)", "unbounded", 0}, {"log(x-1) | 3", "unbounded", 0}, {"1/x | -1", "unbounded", 0},
		{"x^3 + x^4 | 1", "converged", -27.0 / 256}, {"x^2 - abs(x)", "converged", -0.25}, {"sin(x)*sin(y)", "converged", -1},
		{"(w-1)^2 + x^4 + y^4 + z^4 - 4*x*y*z", "converged", -1}, {"(w-1)^2 + (x*y-1)^2", "converged", 0},
		// No finite point is best.
		{"exp(x) + y^2", "diverged", 0}, {"1/(1+x^2) | 1", "diverged", 0}, {"tanh(x) + (y-1)^2 + (y-2)^2", "diverged", 0},
		{"sqrt(1+x^2) - x", "diverged", 0}, {"1/x^2 + (y-1)^2 + (y-2)^2 | 1", "diverged", 0}, {"(x*y-1)^2 + x^2 | 1", noMinimum, 0}, {"(x-y)^2 + exp(-x-y) + (x-y-1)^2", noMinimum, 0},
		{"sin(x)^2 + cos(x)^2 | 1", "stalled", 0},
		// Narrow valleys that fall until rounding hides their slope.
		{"(x-y)^2 + x", "unbounded", 0}, {"(x-3*y)^2 + x | 1", "unbounded", 0}, {"cosh(x-y) + x", noMinimum, 0},
		{"(x-3*y)^4 + x | 1", noMinimum, 0}, {"(x-3*y)^2 - log(1+x^2) | 1", noMinimum, 0},
		// No curvature at the start, a minimum nearby, and a fall without end beyond it.
		{"tan(x) - 2*x", "converged", 1 - math.Pi/2}, {"sin(x) + x/2", "converged", -math.Sqrt(3)/2 - math.Pi/3},
		{"sin(x+y) + (x-y)^2 - 1.5*x + 2.5*y + 1", "converged", -math.Sqrt(3)/2 - math.Pi/3},
		// A softmax has a valley, along which its exponentials must not underflow.
		{"log(exp(x) + exp(y)) - x/2 - y/2 | 1,2", "converged", math.Ln2}, {"log(exp(x) + exp(y)) - x/2 - y/2 | -900,-901", "converged", math.Ln2},
		{"-log(exp(x)/(exp(x)+exp(y))) - log(exp(y)/(exp(x)+exp(y))) | 1,2", "converged", 2 * math.Ln2}, {"log(exp(x) + exp(y)) - x/2 - 0.4*y", "unbounded", 0},
		// Valleys and degenerate minima.
		{"(x+y-1e9)^2", "converged", 0}, {"(x*y-1)^2 | 2,3", "converged", 0}, {"(x^2+y^2-1)^2", "converged", 0}, {"x^2*y^2 | 1,2", "converged", 0},
		{"x^4 + y^6", "converged", 0}, {"(x-1)^10 | 3", "converged", 0}, {"(x-1)^2 + 0*y", "converged", 0}, {"max(0,x)^2 + y^2 | 1", "converged", 0},
		{"x^4 + y^4 + 10*x^2*y^2 | 1,2", "converged", 0}, {"exp(x) - x", "converged", 1}, {"exp(x) - x | 1e-19", "converged", 1},
		// Scales, plateaus and domains.
		{"(x/1e25-1)^2", "converged", 0}, {"(x*1e20-1)^2", "converged", 0}, {"1e200*(x-1)^2", "converged", 0}, {"(1e6 + (x-1)^2)^2", "converged", 1e12},
		{"-exp(-((t-1.7e9)/10)^2) | 1700000008", "converged", -1}, {"y^2 - exp(-(x-20)^2)", "converged", -1},
		{"y^2 - exp(-(x-1000)^2)", "converged stalled", -1}, {"x*log(x)", "converged", -1 / math.E}, {"sqrt(x^2+y^2) | 1,2", "converged", 0},
	}
	checkEndings(t, model.Solve, endings)
	checkEndings(t, model.Newton, endings)
}

func TestEndingsOfFirstOrderMethods(t *testing.T) {
	for _, method := range []model.Method{model.GD, model.Steepest, model.CD} {
		checkEndings(t, method, []ending{
			{"100*(y-x^2)^2 + (1-x)^2 | -1.2,1", "converged", 0}, {"x^2 + 10*y^2 + x*y | 1,2", "converged", 0},
			{"1e-14*((x-3)^2 + 5*(y+2)^2)", "converged", 0}, {"1e14*((x-3)^2 + 5*(y+2)^2) + 1e20", "converged", 1e20},
			{"(x/1e9-3)^2 + (y/1e9-x/1e9)^2", "converged", 0}, {"(x*1e9-3)^2 + (y*1e9-x*1e9)^2", "converged", 0},
			{"x - log(x) | 30", "converged", 1}, {"(x-1)^4 + (y-2)^4", "converged", 0}, {"(x+y-1)^2", "converged", 0}, {"(x-1)^2 | 1", "converged", 0},
			{"2 - exp(-((x-6)^2 + (y+4)^2)/2)", "converged", 1}, {"sum(i in 1..500, (x[i]-1)^2 + (i > 1 ? (x[i]-x[i-1])^2 : 0))", "converged", 0},
			{"x^2 - y^2 | 1,0", "saddle", 0}, {"x^2 - y^2 | 1,1", "unbounded", 0}, {"x^3 | 1", noMinimum, 0}, {"exp(-x)", noMinimum, 0},
		})
	}
}

func TestEndingsAtKinks(t *testing.T) {
	checkEndings(t, model.Solve, []ending{
		{"max(x, -x, y, -y) | 3,4", "converged", 0}, {"abs(x*1e9-3) + abs(y/1e9-2)", "converged", 0}, {"abs(x-y) + (x+y-3)^2 + 1e12", "converged", 1e12},
		{"x > 0 ? x : -x | 2", "converged", 0}, {"(x > 1 ? x-1 : 0) + (x-1.2)^2", "converged", 0.04},
		{"x > 1 ? x^2 : 2-x", "converged", 1}, {"x >= 1 ? x : 5-x | 3", "converged", 1}, {"(x < y ? y^2 - x^2 : sin(x-y)) + (x-1)^2 + (y-1.2)^2", "converged", 0.02},
		{"max(x,0)^2 | -1", "stalled", 0}, {"max(0,1-x) + abs(y-1)", "converged", 0}, {"max(0,1-x) + abs(y-1) |  | y <= 0.5", "converged", 0.5},
		{"exp(-x) + 1 + abs(y)", "diverged", 0}, {"1/x + abs(y) | 1", "diverged", 0}, {"hypot(1,x) - x", "diverged", 0},
		{"sqrt(abs(y-x)) + (x-1)^2", "converged", 0}, {"100*sqrt(abs(y-x)) + 0.01*abs(x+10)", "converged stalled", 0},
		{"let y = [1, 2.5, 3, 4.5, 5]; sum(i in 1..5, abs(y[i] - a - b*(2000+i))) |  | b >= 0", "converged", 1},
		{"let u = [2002, 2002, 2002, 1999, 2000, 2000, 1997, 2001]; let v = [2, 0, -1, -2, 1, 1, -1, -3]; let w = [-2, 0, -3, -4, -4, 0, 0, 1]; let y = [-12, 0, 2, 0, 0, 0, -1, 3];" +
			"sum(i in 1..8, abs(y[i] - (a + b*100*u[i] + c*1e4*v[i] + d*1e3*w[i]))) |  | b >= 0, c >= 0, d >= 0", "converged", 53.0 / 3},
		{"abs(x) + y", "unbounded", 0}, {"2*abs(x-y) - (x+y)/10", "unbounded", 0},
		{"abs(x-2) + abs(y) |  | x+y <= 1", "converged", 1}, {"max(x,y) | 3 | x*y >= 1 | x >= 0", "converged", 1},
	})
}

func TestEndingsWithConstraints(t *testing.T) {
	checkEndings(t, model.Solve, []ending{
		{"x+y |  | x == y", "unbounded", 0}, {"-log(x) |  | x >= 1", "unbounded", 0}, {"-x |  | y >= x^2", "unbounded", 0},
		{"1/x |  | x >= 1", "diverged", 0}, {"exp(-x) |  | x >= 0", noMinimum, 0}, {"x | 1 | x*y >= 1 | y >= 0", noMinimum, 0},
		{"x |  | x >= 1 | x <= 0", "infeasible", 0}, {"x+y |  | x+y == 1 | x+y == 2", "infeasible", 0}, {"x |  | x^2 + 1 == 0", "infeasible", 0},
		{"-x |  | y+z >= 1 | y+z <= 0", "infeasible", 0}, {"0*x |  | x+y == 1", "stalled", 0},
		{"(x-3*y)^2 + x + z |  | z >= 0", "unbounded", 0}, {"(x-3*y)^2 + exp(x) + (z+1)^2 |  | z >= 0", "diverged", 0},
		{"let t = [1,2,3,3,4]; let y = [0,0,0,1,1]; sum(i in 1..5, softplus(a+b*t[i]) - y[i]*(a+b*t[i])) |  | b >= 0", "diverged", 0},
		{"exp(x-y-1) - x + y + 1 |  | x >= 0", "converged", 1}, {"cosh(y-x^2-10) |  | y >= 0", "converged", 1},
		{"1e9*(x-1) + 1e-3*y |  | x >= 1 | -1 <= y <= 1", "converged", -1e-3},
		{"y |  | y >= x^3", "unbounded", 0}, {"y |  | y == x^3", "unbounded", 0}, {"x-y | 2,1 | x^2-y^2 >= 1 | x >= 0", noMinimum, 0},
		{"x-y |  | x >= sqrt(1+y^2)", noMinimum, 0}, {"-1e16*x*y | 1 | x >= 0, y >= 0 | x+y <= 1e-8", "converged", -0.25},
		{"x |  | 0.1*x <= 0.3 | x >= 3", "converged", 3}, {"sqrt(1-x-y) + x^2 + y^2 |  | x+y <= 1", "converged stalled", 0.5},
		{"x*log(x) + y*log(y) + 20*x |  | x+y == 1 | x >= 0, y >= 0", "converged", -math.Log1p(math.Exp(-20))},
		{"x^3 | 1 | x >= -1", "converged", -1}, {"x^3 | 1 | x >= 0", "converged", 0}, {"x+y | 1,2 | x^2+y^2 == 0", "converged", 0},
		{"x^2+y^2 |  | x^2+y^2 >= 1", "converged", 1}, {"x^2+y^2 |  | x+y >= 1 | x+y <= 1", "converged", 0.5},
		{"x^2+y^2 |  | 1e-12*(x+y) == 1e-12 | 1e12*(x-2*y) >= 1e12", "converged", 1}, {"(x*1e12-3)^2 |  | x >= 0", "converged", 0},
		{"sum(i in 1..2000, x[i]^2) |  | sum(i in 1..2000, x[i]) == 1", "converged", 1.0 / 2000},
	})
}

// Soft thresholding solves this lasso in closed form, with exact zeros.
func TestLasso(t *testing.T) {
	_, r := run(t, model.Spec{Formula: "sum(i in 1..50, (x[i]-sin(i))^2/2 + 0.3*abs(x[i]))"}, "", solve)
	for i, x := range r.X {
		y := math.Sin(float64(i + 1))
		if want := math.Copysign(max(0, math.Abs(y)-0.3), y); !near(x, want, 1e-9, 0) {
			t.Errorf("x[%d] = %v, want %v", i+1, x, want)
		}
	}
}

// watched fails the test if the objective is evaluated outside its bounds.
type watched struct {
	solver.Objective
	solver.ConstraintFunctions
	t      *testing.T
	limits *solver.Constraints
}

func (w watched) check(x []float64) {
	if !slices.Equal(x, w.limits.Clipped(x)) {
		w.t.Fatalf("evaluated at %v, outside the bounds", x)
	}
}

func (w watched) Value(x []float64) float64       { w.check(x); return w.Objective.Value(x) }
func (w watched) Gradient(x, g []float64) float64 { w.check(x); return w.Objective.Gradient(x, g) }

func (w watched) Constraints(x, c []float64) float64 {
	w.check(x)
	return w.ConstraintFunctions.Constraints(x, c)
}

func TestBoundsAreKeptAndMetExactly(t *testing.T) {
	for _, r := range references(t, "hs", "more") {
		in, err := bind(r.spec(), "")
		if err != nil || in.Problem.Constraints == nil {
			continue
		}
		limits := in.Problem.Constraints
		w := watched{in.Problem.Exact, limits.Functions, t, limits}
		in.Problem.Exact, limits.Functions = w, w
		result, _ := in.Run(t.Context(), solve, nil, nil)
		for i, x := range result.X {
			if gap := min(x-limits.Lower[i], limits.Upper[i]-x); gap != 0 && gap < 1e-13*math.Abs(x) {
				t.Errorf("%s: unknown %d ends %v from its bound", r.Name, i, gap)
			}
		}
	}
}

// A multiplier is the rate at which the optimum changes as its limit is raised.
func TestMultipliersAreRates(t *testing.T) {
	for _, c := range []struct {
		formula, limit string
		maximize       bool
	}{
		{"x^2 + 2*y^2", "x + y >= L", false}, {"(x-5)^2 + y^2", "x*(1+y^2) <= L", false}, {"x*y", "x + 2*y == L", true},
		{"(x-5)^2 + y^2", "2*x + 1 <= L", false}, {"-(x+1)^2 - y^2", "L <= x <= 9", true}, {"x^2 + y^2", "L + y <= x", false},
	} {
		at := func(limit string) (f, multiplier float64) {
			in, r := run(t, model.Spec{Formula: c.formula, SubjectTo: []string{c.limit}, Set: []string{"L=" + limit}, Maximize: c.maximize}, "", solve)
			in.Standings(&r, func(s model.Standing) { multiplier = s.Multiplier })
			return r.F, multiplier
		}
		below, _ := at("2.999")
		above, _ := at("3.001")
		rate := (above - below) / 0.002
		if strings.HasPrefix(c.limit, "L + y") { // here L is on the left, and raising it lowers the limit
			rate = -rate
		}
		if _, multiplier := at("3"); !near(multiplier, rate, 1e-5, 0) {
			t.Errorf("%s with %s: multiplier %v, rate %v", c.formula, c.limit, multiplier, rate)
		}
	}
}

// Past the pole at a = 0 a gamma likelihood has no lower bound. At its minimum, a·b is the mean.
func TestStepsDoNotCrossPoles(t *testing.T) {
	_, r := run(t, model.Spec{Formula: "sum(lgamma(a) + a*log(b) - (a-1)*log(x) + x/b)"}, "x\n1200\n5100\n2600\n3900\n800\n4400\n", solve)
	if r.Status != solver.Converged || !near(r.X[0]*r.X[1], 3000, 1e-8, 0) {
		t.Errorf("%s at %v", r.Status, r.X)
	}
}

// A saturation curve can only approach data that bend the other way.
func TestFitAtInfinityIsNoMinimum(t *testing.T) {
	for _, spec := range []model.Spec{{Formula: "y ~ a*(1-exp(-b*x))", SubjectTo: []string{"b >= 0"}}, {Formula: "y ~ a*log(1+b^2*x)"}} {
		spec.Fit = true
		if _, r := run(t, spec, "x,y\n1,2\n2,4.2\n3,6.3\n4,8.9\n5,11.2\n6,14\n", model.Strategy{Method: model.Fit}); r.Status.OK() {
			t.Errorf("%s: %s at %v", spec.Formula, r.Status, r.X)
		}
	}
}
