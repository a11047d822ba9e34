package vec

import (
	"fmt"
	"slices"
	"testing"
)

const blockLength = 256

func perElement(b *testing.B, name string, n int, run func()) {
	b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
		for b.Loop() {
			run()
		}
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/element")
	})
}

func BenchmarkElementwise(b *testing.B) {
	r := newRand()
	dst := make([]float64, blockLength)
	in := operands{uniform(r, blockLength, 0, 5), uniform(r, blockLength, -3, 3), wholeNumbers(r, blockLength), 1.7}
	for _, f := range slices.Concat(arithmetic, elementary, powers) {
		perElement(b, f.name, blockLength, func() { f.run(dst, in) })
	}
}

// Inputs that are special for the formulas but common in models.
func BenchmarkAwkwardInputs(b *testing.B) {
	r := newRand()
	dst, zeros := make([]float64, blockLength), make([]float64, blockLength)
	tails, angles := uniform(r, blockLength, -2000, 0), uniform(r, blockLength, -1e9, 1e9)
	perElement(b, "ExpUnderflow", blockLength, func() { Exp(dst, tails) })
	perElement(b, "LogNegative", blockLength, func() { Log(dst, angles) })
	perElement(b, "PowOfZero", blockLength, func() { PowConst(dst, zeros, 1.7) })
	perElement(b, "SinLarge", blockLength, func() { Sin(dst, angles) })
}

// Each call reads what the one before wrote, as in an interpreter.
func BenchmarkShortChain(b *testing.B) {
	for _, n := range []int{3, 8, 14} {
		x, y, z := uniform(newRand(), n, 1, 2), make([]float64, n), make([]float64, n)
		perElement(b, "MulAddSubScale", n, func() {
			Mul(y, x, x)
			Add(z, y, x)
			Sub(y, z, x)
			Scale(z, y, 3)
		})
	}
}

func BenchmarkReductions(b *testing.B) {
	a := uniform(newRand(), blockLength, -1, 1)
	perElement(b, "Sum", blockLength, func() { Sum(a) })
	perElement(b, "Dot", blockLength, func() { Dot(a, a) })
	perElement(b, "MaxAbs", blockLength, func() { MaxAbs(a) })
}

func BenchmarkGram(b *testing.B) {
	r := newRand()
	for _, size := range []int{5, 20, 100, 1000} {
		rows, columns := make([][]float64, size), make([][]float64, size)
		for j := range rows {
			rows[j], columns[j] = uniform(r, blockLength, -1, 1), uniform(r, blockLength, -1, 1)
		}
		c := make([]float64, size*(size+1)/2)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				Gram(c, rows, columns, blockLength)
			}
			b.ReportMetric(float64(2*blockLength*len(c)*b.N)/float64(b.Elapsed().Nanoseconds()), "Gflop/s")
		})
	}
}
