package eval_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
)

func chainedRosenbrock(x, g []float64) (f float64) {
	clear(g)
	for i := range len(x) - 1 {
		t, u := x[i+1]-x[i]*x[i], 1-x[i]
		f += 100*t*t + u*u
		g[i] += -400*x[i]*t - 2*u
		g[i+1] += 200 * t
	}
	return f
}

// BenchmarkChainedRosenbrock times the value and gradient for 100,000 unknowns.
func BenchmarkChainedRosenbrock(b *testing.B) {
	const n = 100_000
	x, g := randomPoint(rand.New(rand.NewPCG(1, 1)), n), make([]float64, n)
	run := func(name string, gradient func(x, g []float64) float64) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				gradient(x, g)
			}
		})
	}
	run("hand-written", chainedRosenbrock)
	for name, threads := range [2]int{1, runtime.GOMAXPROCS(0)} {
		m, _ := compile(b, fmt.Sprintf("sum(i in 1..%d, 100*(x[i+1] - x[i]^2)^2 + (1 - x[i])^2)", n-1), threads)
		cores := [2]string{"one-core", "all-cores"}[name]
		run("exact/"+cores, m.Gradient)
		run("central/"+cores, m.Differences(x).Gradient)
	}
}

func BenchmarkTwoUnknowns(b *testing.B) {
	m, _ := compile(b, "100*(y-x^2)^2 + (1-x)^2", 1)
	x, g := []float64{-1.2, 1}, make([]float64, 2)
	for b.Loop() {
		m.Gradient(x, g)
	}
}
