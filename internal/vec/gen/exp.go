package main

import "math"

func exponentialKernels() {
	unaryKernel("exp", 3, exp)
	unaryKernel("expm1", 3, expm1)
	unaryKernel("tanh", 3, tanh)
	unaryKernel("sigmoid", 3, sigmoid)
}

// Beyond these bounds exp is 0 and +Inf.
const (
	expUnderflow = -745.2
	expOverflow  = 710
)

var (
	// ln2High is short enough that its product with any exponent is exact.
	ln2High, ln2Rest = splitConstant(ln2, 42)
	ln2Low           = nearestFloat(ln2Rest)

	// exp(r) = 1 + r + r²·P(r) for |r| <= ln(2)/2.
	expCoefficients = fit(series(fraction(1, 2), func(n float64) (float64, float64) { return 1, n + 2 }), -0.3466, 0.3466, 11)
)

// exponential returns 2^k·mantissa(k, x - k·ln2High) for the k that leaves least
// of x. It is exp(x) when mantissa is exp(x - k·ln 2).
func exponential(x value, mantissa func(k, remainder value) value) value {
	// Lanes that underflow compute exp(0) instead, as subnormals can be slow.
	underflows := less(x, num(expUnderflow))
	x = smaller(num(expOverflow), unless(underflows, x))
	k, biased := nearestInteger(x, math.Log2E, 2*exponentBias)
	biased = unless(underflows, biased) // a zero exponent field makes the factors below 0
	m := mantissa(k, negMulAdd(k, num(ln2High), x))

	// 2^k itself may be out of range, but its two halves are not.
	half := shiftRight(biased, 1)
	return mul(mul(m, powerOfTwo(half)), powerOfTwo(subInt(biased, half)))
}

// powerOfTwo moves a biased exponent from the low bits to its place in a float.
func powerOfTwo(biased value) value { return shiftLeft(biased, mantissaBits) }

func exp(x value) value {
	return exponential(loaded(x), func(k, remainder value) value {
		return polynomial(negMulAdd(k, num(ln2Low), remainder), append([]float64{1, 1}, expCoefficients...))
	})
}

// halfExpm1 returns (exp(x)-1)/2 for -40 <= x <= expOverflow. Halving keeps 2^k in range.
func halfExpm1(x value) value {
	k, biased := nearestInteger(x, math.Log2E, exponentBias-1)
	r := negMulAdd(k, num(ln2Low), negMulAdd(k, num(ln2High), x))
	p := polynomial(r, expCoefficients)
	expm1R := mulAdd(mul(r, r), p, r)
	scale := powerOfTwo(biased)
	return mulAdd(scale, expm1R, sub(scale, num(0.5)))
}

func expm1(x value) value {
	half := halfExpm1(larger(num(-40), smaller(num(expOverflow), x)))
	y := add(half, half)
	// Halving would lose a subnormal's last bit, and the sum the sign of -0.
	return choose(less(abs(x), num(0x1p-54)), x, y)
}

// tanh is h/(h+1) with h = expm1(2|x|)/2, and rounds to 1 before |x| = 20.
func tanh(x value) value {
	size := smaller(num(20), abs(x))
	h := halfExpm1(add(size, size))
	return or(div(h, add(h, num(1))), signOnly(x))
}

func expOfMinusAbs(x value) value { return exp(or(x, bits(signBit))) }

func sigmoid(x value) value {
	e := expOfMinusAbs(x)
	return div(choose(x, e, num(1)), add(e, num(1)))
}
