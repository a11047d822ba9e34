package main

import (
	"math"
	"math/big"
)

func logarithmKernels() {
	unaryKernel("log", 2, logarithm)
	unaryKernel("log1p", 2, log1p)
	unaryKernel("softplus", 3, softplus)
}

const (
	smallestNormal = 0x1p-1022

	// With m in [√½, √2] and u = 2(m-1)/(m+1), u² is at most this, and
	// log(m) = 2 atanh(u/2) = u + u³/12 + u⁵/80 + ...
	largestUSquared = 0.11775
)

// log(m) = u + u³·P(u²), for m in [√½, √2] and for m in [1, 2].
var (
	logCoefficients      = fit(logSeries, 0, largestUSquared, 7)
	softplusCoefficients = fit(logSeries, 0, 4.0/9, 11)
)

func logSeries(z *big.Float) *big.Float { return over(oddReciprocals(3, 0.25)(z), exact(4)) }

func isPositiveNormal(x value) value {
	return and(lessEq(num(smallestNormal), x), less(x, num(math.Inf(1))))
}

// decomposeNormal returns k and m in [√½, √2) such that x = 2^k·m.
func decomposeNormal(x value) (k, m value) {
	// The offset makes the mantissa carry into the exponent from √2 up.
	lowest := math.Float64bits(math.Sqrt2 / 2)
	shifted := addInt(x, bits(math.Float64bits(1)-lowest))
	k = sub(or(shiftRight(shifted, mantissaBits), num(0x1p52)), num(0x1p52+exponentBias))
	return k, addInt(and(shifted, bits(1<<mantissaBits-1)), bits(lowest))
}

// decompose is decomposeNormal for subnormals too.
func decompose(x value) (k, m value) {
	subnormal := less(x, num(smallestNormal))
	k, m = decomposeNormal(mul(choose(subnormal, num(0x1p52), num(1)), x))
	return sub(k, and(subnormal, num(52))), m
}

// logNearOne returns log(1+f) + small.
func logNearOne(f, small value, coefficients []float64) value {
	// u = f - u·f/2 and f is exact, so u's rounding error enters only scaled by f/2.
	u := div(f, mulAdd(f, num(0.5), num(1)))
	z := mul(u, u)
	p := polynomial(z, coefficients)
	return add(f, mulAdd(u, mulAdd(z, p, mul(f, num(-0.5))), small))
}

// logOfParts returns log(2^k·m) + small.
func logOfParts(k, m, small value) value {
	return mulAdd(k, num(ln2High), logNearOne(sub(m, num(1)), mulAdd(k, num(ln2Low), small), logCoefficients))
}

// withLogLimits returns y where x is positive and finite, and log(x) elsewhere.
func withLogLimits(x, y value) value {
	y = choose(less(x, num(math.Inf(1))), y, x)
	y = choose(equal(x, num(0)), num(math.Inf(-1)), y)
	return or(y, less(x, num(0))) // a mask is a NaN
}

func logarithm(x value) value {
	return shortcut(isPositiveNormal(x), func() value {
		k, m := decomposeNormal(x)
		return logOfParts(k, m, num(0))
	}, func() value {
		k, m := decompose(x)
		return withLogLimits(x, logOfParts(k, m, num(0)))
	})
}

// log1p corrects log(1+x), to first order, for the rounding of the sum.
func log1p(x value) value {
	sum := add(x, num(1))
	correction := div(sub(x, sub(sum, num(1))), sum)
	k, m := decomposeNormal(sum)
	y := or(logOfParts(k, m, correction), signOnly(x)) // keeps -0
	return withLogLimits(add(x, num(1)), y)
}

func softplus(x value) value {
	return add(logNearOne(expOfMinusAbs(x), num(0), softplusCoefficients), larger(num(0), x))
}
