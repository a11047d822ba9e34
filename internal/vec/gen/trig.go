package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func trigonometricKernels() {
	periodicKernel("sin", func(x value) value { return xor(shiftedSine(abs(x), 0), signOnly(x)) })
	periodicKernel("cos", func(x value) value { return shiftedSine(abs(x), 1) })
	unaryKernel("atan", 3, atan)
}

// largestAngle is how far three floats' worth of π/2 reduce an angle accurately.
const largestAngle = 0x1p40

var (
	// sin(r) = r - r³·P(r²) and cos(r) = 1 - r²·P(r²) for |r| <= π/4.
	sinCoefficients = alternatingFactorials(3, 6)
	cosCoefficients = alternatingFactorials(2, 7)

	// atan(r) = r - r³·P(r²) for |r| <= tan(π/8).
	atanCoefficients = fit(oddReciprocals(3, -1), 0, 0.1716, 11)
)

// alternatingFactorials fits 1/first! - z/(first+2)! + ... for z up to (π/4)².
func alternatingFactorials(first float64, terms int) []float64 {
	return fit(series(fraction(1, math.Gamma(first+1)), func(n float64) (float64, float64) {
		return -1, (first + 2*n) * (first + 2*n - 1)
	}), 0, 0.6172, terms)
}

// periodicKernel emits a unary kernel that copies angles beyond largestAngle to
// dst unchanged, and reports whether there were any.
func periodicKernel(name string, formula func(x value) value) {
	beginKernel(name, "(dst, a []float64) (unfinished bool)")
	skipped := build.GP32()
	build.XORL(skipped, skipped)
	mapSlices(3, []string{"a"}, func(v []value) value {
		y := formula(v[0])
		huge := greater(abs(v[0]), num(largestAngle))
		build.ORL(topBits(fold(huge, or)), skipped)
		return choose(huge, v[0], y)
	})
	build.CMPL(skipped, operand.U8(0))
	build.SETNE(skipped.As8())
	build.Store(skipped.As8(), build.ReturnIndex(0))
	endKernel()
}

// shiftedSine returns sin(x + quarterTurns·π/2).
func shiftedSine(x value, quarterTurns float64) value {
	k, quadrant := nearestInteger(x, 2/math.Pi, quarterTurns)
	r, rest := x, over(pi, exact(2))
	for range 3 {
		var part float64
		part, rest = splitConstant(rest, 53)
		r = negMulAdd(k, num(part), r)
	}
	z := mul(r, r)
	sine := negMulAdd(mul(r, z), polynomial(z, sinCoefficients), r)
	cosine := negMulAdd(z, polynomial(z, cosCoefficients), num(1))
	// Bit 0 of the quadrant picks the function and bit 1 the sign.
	return xor(choose(shiftLeft(quadrant, 63), cosine, sine), signOnly(shiftLeft(quadrant, 62)))
}

// atan measures the angle of (1, |x|) from the nearest of 0, π/4 and π/2.
func atan(x value) value {
	size := abs(x)
	diagonal := and(greater(size, num(math.Sqrt2-1)), num(1))
	steep := greater(size, num(math.Sqrt2+1))
	numerator := choose(steep, num(-1), sub(size, diagonal))
	r := div(numerator, choose(steep, size, mulAdd(size, diagonal, num(1))))
	eighthTurns := choose(steep, num(2), diagonal)

	z := mul(r, r)
	angle := negMulAdd(mul(r, z), polynomial(z, atanCoefficients), r)
	high, rest := splitConstant(over(pi, exact(4)), 53)
	angle = mulAdd(eighthTurns, num(high), mulAdd(eighthTurns, num(nearestFloat(rest)), angle))
	return or(angle, signOnly(x))
}
