package model_test

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"optimize/internal/model"
	"optimize/internal/solver"
)

const fuzzTable = "t,y,g\n1,2.5,a\n2,3.5,b\n3,6,a\n4,9,b\n"

// survive runs whatever can be read. Anything may be refused; nothing may panic, or claim a minimum that is not finite.
func survive(t *testing.T, spec model.Spec, table string) {
	in, err := bind(spec, table)
	if err != nil || in.Problem.Terms+in.Unknowns.N > 2000 {
		return
	}
	strategy := model.Strategy{Method: model.Solve, Choice: solver.Auto, Options: solver.Options{MaxIter: 30, MaxEvals: 2000}}
	if spec.Fit {
		strategy.Method = model.Fit
	} else if spec.Central {
		strategy.Method = model.Newton
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if r, err := in.Run(ctx, strategy, nil, nil); err == nil {
		if violation(in, &r); r.Status == solver.Converged && r.F-r.F != 0 {
			t.Errorf("%+v: converged at f = %v", spec, r.F)
		}
	}
}

var (
	formulaSeeds = []string{
		"100*(y-x^2)^2+(1-x)^2", "let y = [1, 2]; sum(i in 1..2, (y[i]-a*i)^2)", "sum(i in 1..3, prod(j in i..3, i>1 ? u[i-1][j] : 0))",
		"x² − 2·x // c", "max(abs(x), 0<=x<=1, !y) % 3", "sum((y-a[g]*t-`t`*mean($1))^2)", "y ~ a*exp(-k*t) + c[g]", "sum(sum(c in X, w[c]*X[c])^2)",
	}
	startSeeds      = []string{"1,2,3,4", "a=1,x[i]=i%2==1 ? -1.2 : 1", "x[2]=max(1,2)", "0.5", "x=pi", "x[i+1]=i"}
	constraintSeeds = []string{"0 <= x[i] <= 1", "all(i in 1..2, x[i] <= x[i+1])", "let s = a^2; s + b = 1, a >= 0", "sum(i in 1..3, x[i]) == 1 && abs(a) < 2"}
)

const fuzzedProblem = "(a-1)^2 + sum(i in 1..3, (x[i]-i)^2)"

func tryFormula(t *testing.T, text string) {
	survive(t, model.Spec{Formula: text, Central: true}, "")
	survive(t, model.Spec{Formula: text, Fit: strings.Contains(text, "~"), Columns: []string{"X=t,y"}}, fuzzTable)
}

func tryStart(t *testing.T, text string) {
	survive(t, model.Spec{Formula: fuzzedProblem, Start: []model.Start{{Text: text}}}, "")
	survive(t, model.Spec{Formula: fuzzedProblem, Set: []string{text}}, "")
}

func tryConstraint(t *testing.T, text string) {
	survive(t, model.Spec{Formula: fuzzedProblem, SubjectTo: []string{text}}, "")
}

func fuzz(f *testing.F, seeds []string, try func(*testing.T, string)) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(try)
}

func FuzzFormula(f *testing.F)    { fuzz(f, formulaSeeds, tryFormula) }
func FuzzStart(f *testing.F)      { fuzz(f, startSeeds, tryStart) }
func FuzzConstraint(f *testing.F) { fuzz(f, constraintSeeds, tryConstraint) }

// TestSplicedTexts is a quick, seeded fuzz: each text is a seed with a piece of another in it.
func TestSplicedTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	piece := func(text string) (from, to int) {
		from = random.IntN(len(text) + 1)
		return from, min(len(text), from+random.IntN(6))
	}
	for i, seeds := range [][]string{formulaSeeds, startSeeds, constraintSeeds} {
		for range 3000 {
			text, other := seeds[random.IntN(len(seeds))], formulaSeeds[random.IntN(len(formulaSeeds))]
			from, to := piece(text)
			start, end := piece(other)
			[]func(*testing.T, string){tryFormula, tryStart, tryConstraint}[i](t, text[:from]+other[start:end]+text[to:])
		}
	}
}
