package guess_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"optimize/internal/model"
	"optimize/internal/solver"
)

// grid returns n even steps from 0 up to 10.
func grid(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 10 * float64(i) / float64(n)
	}
	return x
}

// Each fit must find, of all that are as good, the values that made its data.
func TestExpectedAnswer(t *testing.T) {
	const decays = "y ~ a*exp(-k*x) + b*exp(-q*x)"
	start := func(text string) []model.Start { return []model.Start{{Text: text}} }
	for _, c := range []struct {
		name, truth string
		spec        model.Spec
	}{
		{"positive width", "a=-2,m=6,s=0.3", model.Spec{Formula: "y ~ " + bell}},
		{"positive area", "a=2,m=6,s=0.3", model.Spec{Formula: "y ~ a/s*exp(-((x-m)/s)^2)"}},
		{"lowest alias, small phase", "a=2,w=27,p=-2.9,c=1", model.Spec{Formula: "y ~ " + sine}},
		{"delay near the first row", "a=2,T=1.7,d=0.6", model.Spec{Formula: "y ~ a*cos(2*pi*(x-d)/T)"}},
		{"rising rates", "a=1,k=0.3,b=2,q=3", model.Spec{Formula: decays}},
		{"peaks in order", "a1=1,m1=2,s1=0.5,a2=3,m2=5,s2=0.3,a3=2,m3=8,s3=0.4", model.Spec{Formula: "y ~ " + bells}},
		{"a given value", "a=2,k=3,b=1,q=0.3", model.Spec{Formula: decays, Start: start("k=2")}},
		{"a failed start as a hint", "a=2,m=6,s=-0.3", model.Spec{Formula: "y ~ " + bell, Start: start("a=1,m=1e100,s=-1")}},
		{"bounds on a rate", "a=2,k=3,b=1,q=0.3", model.Spec{Formula: decays, SubjectTo: []string{"0 <= q <= 1"}}},
		{"bounds on an amplitude", "a=-2,w=7,p=1,c=1", model.Spec{Formula: "y ~ " + sine, SubjectTo: []string{"a <= 0"}}},
		{"bounds that want an alias", "a=2,w=70,p=1,c=1", model.Spec{Formula: "y ~ " + sine, SubjectTo: []string{"65 <= w <= 90"}}},
		{"sigma", "a=1e9,k=0.3,b=2e9,q=3", model.Spec{Formula: decays, Sigma: "1e20*(1+x)"}},
		{"a function on the left", "a=2,k=0.3,c=1", model.Spec{Formula: "log(exp(y)) ~ log(a*exp(-k*x) + c)"}},
		{"a short sum", "a[1]=1,a[2]=2,k[1]=0.3,k[2]=3", model.Spec{Formula: "y ~ sum(i in 1..2, a[i]*exp(-k[i]*x))"}},
		{"a mean of the rows", "a=2,k=0.3", model.Spec{Formula: "y ~ a*exp(-k*(x-mean(x)))"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(*trials) {
				random := rand.New(rand.NewPCG(seed, 7))
				table, _ := simulate(t, model.Spec{Formula: c.spec.Formula}, c.truth, 1e-4, random, columns{"x": grid(100)})
				got, _ := fit(t, c.spec, table)
				for item := range strings.SplitSeq(c.truth, ",") {
					name, text, _ := strings.Cut(item, "=")
					if want, _ := strconv.ParseFloat(text, 64); !(math.Abs(got[name]/want-1) < 0.01) {
						t.Errorf("seed %d: got %v, want %s", seed, got, c.truth)
						break
					}
				}
			}
		})
	}
}

func TestLabels(t *testing.T) {
	for _, c := range []struct {
		name, model, truth string
		labels, rows       int
	}{
		{"potency", "lo + (hi-lo)/(1+(10^(x-13)/ec[g])^h)", "lo=5,hi=100,h=1.2,ec[i]=10^(-8+2*sin(7*i))", 200, 10},
		{"position", "a[g]*exp(-((x-m[g])/s)^2) + c", "s=0.3,c=1,a[i]=2+cos(i),m[i]=5+4*sin(7*i)", 12, 60},
		{"phase", "a*sin(w*x + p[g])", "a=2,w=7,p[i]=2.4*i", 12, 40},
		{"frequency", "a*exp(-k*x)*sin(w[g]*x)", "a=2,k=0.2,w[i]=8+6*sin(7*i)", 8, 60},
		{"amplitude", "a[g]*exp(-k*x) + b[g]*exp(-q*x)", "k=0.2,q=2,a[i]=2+sin(i),b[i]=2*cos(i)", 30, 20},
		{"nothing shared", "a[g]*exp(-k[g]*x)", "a[i]=2+sin(i),k[i]=1+sin(7*i)/2", 30, 20},
		{"two kinds of label", "a[day]*exp(-((x-m[g])/s)^2)", "s=0.6,a[i]=1+i,m[i]=5+3*sin(7*i)", 10, 60},
	} {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(*trials) {
				random, table := rand.New(rand.NewPCG(seed, 7)), columns{}
				for _, x := range grid(c.rows) {
					for g := range c.labels {
						table["x"], table["g"] = append(table["x"], x), append(table["g"], float64(g)+float64(100*seed))
						table["day"] = append(table["day"], float64(random.IntN(3)))
					}
				}
				spec := model.Spec{Formula: "y ~ " + c.model}
				table, bar := simulate(t, spec, c.truth, 0.01, random, table)
				if _, result := fit(t, spec, table); !(result.F <= bar && result.Status.OK()) {
					t.Errorf("seed %d: Σr² is %.3g times that at the true values (%v)", seed, result.F/bar, result.Status)
				}
			}
		})
	}
}

func TestManyPredictors(t *testing.T) {
	for _, formula := range []string{"y ~ b + sum(c in X, w[c]*X[c])", "y ~ b*sigmoid(sum(c in X, w[c]*X[c]))"} {
		random, table := rand.New(rand.NewPCG(1, 7)), columns{"x": grid(600)}
		for c := range 70 {
			for range 600 {
				table[fmt.Sprint("v", c)] = append(table[fmt.Sprint("v", c)], random.NormFloat64())
			}
		}
		spec := model.Spec{Formula: formula, Columns: []string{"X=v*"}}
		table, bar := simulate(t, spec, "0.2", 0.01, random, table)
		if _, result := fit(t, spec, table); !(result.F <= bar) {
			t.Errorf("%s: Σr² is %.3g times that at the true values", formula, result.F/bar)
		}
	}
}

func TestRepeatable(t *testing.T) {
	spec := model.Spec{Formula: "y ~ " + sine}
	table, _ := simulate(t, spec, "a=1,w=9,p=1,c=0", 0.1, rand.New(rand.NewPCG(1, 7)), columns{"x": grid(2000)})
	first, _ := fit(t, spec, table)
	if again, _ := fit(t, spec, table); !maps.Equal(first, again) {
		t.Errorf("got %v, then %v", first, again)
	}
}

// Data that say nothing must still lead to a verdict.
func TestDegenerateData(t *testing.T) {
	for _, formula := range []string{sine, bell, "a*x^b", "x < m ? a : b", "exp(a)", "sin(a)*x", "a*b*x", "a*exp(-k*x)/sum(exp(-k*x))"} {
		for _, table := range []columns{
			{"x": {1, 1, 1, 1}, "y": {1, 2, 3, 4}},
			{"x": {0, 0, 0, 0}, "y": {0, 0, 0, 0}},
			{"x": {3, 1, 2, 4}, "y": {5, 5, 5, 5}},
			{"x": {-1e308, 1e-300, 0, 1e308}, "y": {1, 2, 3, 4}},
			{"x": {0, 1e-320, 2e-320, 3e-320}, "y": {1, 2, 3, 4}},
			{"x": make([]float64, 600), "y": grid(600)},
		} {
			in := bind(t, model.Spec{Formula: "y ~ " + formula}, table)
			result, err := in.Run(t.Context(), model.Strategy{Method: model.Fit, Options: solver.Options{MaxIter: 20}}, nil, nil)
			if err == nil && len(result.X) != in.Unknowns.N {
				t.Errorf("%s on %v: no result", formula, table)
			}
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for _, c := range []struct {
		name, model, truth string
		rows               int
	}{
		{"decay", "a*exp(-k*x) + c", "a=3,k=0.7,c=1", 20},
		{"peak", bell + " + c", "a=3,m=4,s=1,c=1", 20},
		{"three peaks", bells, "a1=1,m1=2,s1=0.5,a2=3,m2=5,s2=0.3,a3=2,m3=8,s3=0.4", 250},
		{"long peak", bell + " + b*exp(-k*x)", "a=3,m=4,s=0.01,b=1,k=0.2", 1_000_000},
		{"long sine", sine, "a=1,w=900,p=1,c=0", 1_000_000},
	} {
		b.Run(c.name, func(b *testing.B) {
			spec := model.Spec{Formula: "y ~ " + c.model}
			table, _ := simulate(b, spec, c.truth, 0.02, rand.New(rand.NewPCG(1, 7)), columns{"x": grid(c.rows)})
			in := bind(b, spec, table)
			for b.Loop() {
				if _, err := in.Run(b.Context(), model.Strategy{Method: model.Fit}, nil, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
