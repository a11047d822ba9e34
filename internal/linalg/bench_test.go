package linalg

import "testing"

var benchmarks = []struct {
	name    string
	pattern func() *Pattern
}{
	{"dense3", func() *Pattern { return DensePattern(3) }},
	{"filled3", func() *Pattern { return grouped(3, 1) }},
	{"dense8", func() *Pattern { return DensePattern(8) }},
	{"dense20", func() *Pattern { return DensePattern(20) }},
	{"tridiagonal1M", func() *Pattern { return banded(1_000_000, 1) }},
	{"band2x200k", func() *Pattern { return banded(200_000, 1, 2) }},
	{"band10x200k", func() *Pattern { return banded(200_000, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) }},
	{"ring1M", func() *Pattern { return banded(1_000_000, 1, 999_999) }},
	{"blocks4x200k", func() *Pattern { return blockDiagonal(200_000, 4) }},
	{"grid200", func() *Pattern { return grid(200) }},
	{"grid350", func() *Pattern { return grid(350) }},
	{"dense500", func() *Pattern { return DensePattern(500) }},
	{"dense3000", func() *Pattern { return DensePattern(3000) }},
	{"control10k", func() *Pattern { return control(10_000, 1).Pattern }},
	{"arrow1M", func() *Pattern { return arrow(1_000_000, 3) }},
	{"groups1M", func() *Pattern { return grouped(1_000_000, 1000) }},
	{"cube25", func() *Pattern { return cube(25) }},
	{"cube60", func() *Pattern { return cube(60) }},
	{"random100k", func() *Pattern { return randomPattern(newRand(), 100_000, 300_000) }},
}

func BenchmarkLDL(b *testing.B) {
	for _, c := range benchmarks {
		b.Run(c.name, func(b *testing.B) {
			p := c.pattern()
			f := Analyze(p)
			b.Run("Analyze", func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					Analyze(p)
				}
				b.ReportMetric(float64(f.Entries()), "entries")
			})
			if f.Flops() > 2e10 {
				return
			}
			a, _ := dominant(newRand(), p, 0)
			b.Run("All", func(b *testing.B) { // Analyze and the first Factor, which allocates
				b.ReportAllocs()
				for b.Loop() {
					Analyze(p).Factor(a, nil, 0)
				}
			})
			f.Factor(a, nil, 0)
			b.Run("Factor", func(b *testing.B) {
				for b.Loop() {
					f.Factor(a, nil, 0)
				}
				b.ReportMetric(f.Flops()*float64(b.N)/float64(b.Elapsed()), "Gflop/s")
			})
			rhs, x := randomVector(newRand(), p.N), make([]float64, p.N)
			b.Run("Solve", func(b *testing.B) {
				for b.Loop() {
					copy(x, rhs)
					f.Solve(x)
				}
			})
		})
	}
}

func BenchmarkLowRank(b *testing.B) {
	rng := newRand()
	a, _ := dominant(rng, banded(200_000, 1), 0)
	addLowRank(rng, a, 2)
	f, rhs, x := Analyze(a.Pattern), randomVector(rng, a.N), make([]float64, a.N)
	for b.Loop() {
		f.Factor(a, nil, a.N)
		copy(x, rhs)
		f.Solve(x)
	}
}
