package main

import (
	"math"
	"math/big"
)

func powerKernels() {
	binaryKernel("pow", 2, pow)
	constKernel("powConst", 2, pow)
}

var (
	twelfthHigh, twelfthRest = splitConstant(fraction(1, 12), 53)

	// log(m) = u + u³/12 + u⁵·P(u²), with u as in log.go.
	extendedLogCoefficients = fit(func(z *big.Float) *big.Float {
		return over(oddReciprocals(5, 0.25)(z), exact(16))
	}, 0, largestUSquared, 8)
)

// pow is exp(y·log x). The exponent can reach 745, which magnifies its relative
// error as many times, so it is carried as the sum of two floats.
func pow(x, y value) value {
	ordinary := and(isPositiveNormal(x), less(abs(y), num(math.Inf(1))))
	return shortcut(ordinary, func() value {
		high, low := extendedLog(decomposeNormal(x))
		return extendedExp(mul(high, y), productTail(high, low, y))
	}, func() value {
		high, low := extendedLog(decompose(abs(x)))
		high = withLogLimits(abs(x), high)
		// chain makes x^0 and 1^y equal 1 whatever the other operand is.
		return withSignOfPower(x, y, extendedExp(chain(high, y), productTail(high, low, y)))
	})
}

// productTail returns (high+low)·y less the rounded high·y, or 0 where that
// product is so far out of exp's range that the tail might be large or NaN.
func productTail(high, low, y value) value {
	product, err := exactProduct(high, y)
	return and(mulAdd(low, y, err), less(abs(product), num(-expUnderflow)))
}

// withSignOfPower turns |x|^y into x^y.
func withSignOfPower(x, y, power value) value {
	whole := equal(floor(y), y)
	half := mul(y, num(0.5))
	odd := and(whole, notEqual(floor(half), half))
	power = or(power, and(signOnly(x), odd))
	return or(power, unless(whole, and(less(x, num(0)), greater(x, num(math.Inf(-1))))))
}

// extendedLog returns log(2^k·m) as high+low, to about 63 bits.
func extendedLog(k, m value) (high, low value) {
	k = spill(k)
	f := sub(m, num(1))
	reciprocal := div(num(2), add(m, num(1)))
	u := mul(f, reciprocal)
	uErr := mul(negMulAdd(u, mul(f, num(0.5)), sub(f, u)), reciprocal)
	z, zErr := exactProduct(u, u)
	// The slope of the series in u is 1 + z/4 + z²/16 + ...
	low = spill(mul(uErr, polynomial(z, []float64{1, 1.0 / 4, 1.0 / 16})))

	cube, cubeErr := exactProduct(u, z)
	cubeErr = spill(mulAdd(u, zErr, cubeErr))
	higherTerms := mulAdd(polynomial(z, extendedLogCoefficients), z, num(nearestFloat(twelfthRest)))
	factor, factorErr := exactSum(num(twelfthHigh), higherTerms)
	low = mulAdd(factor, cubeErr, mulAdd(cube, factorErr, low))
	term, err := exactProduct(cube, factor)
	low = add(low, err)

	high, err = exactSum(u, term)
	low = add(low, err)
	high, err = exactSum(mul(k, num(ln2High)), high)
	return high, mulAdd(k, num(ln2Low), add(low, err))
}

// extendedExp returns exp(high+low). Only the last addition rounds noticeably,
// so that powers such as 10^3 come out exact.
func extendedExp(high, low value) value {
	low = spill(low)
	return exponential(high, func(k, remainder value) value {
		r, rErr := exactSum(remainder, negMulAdd(k, num(ln2Low), low))
		linear, linearErr := exactSum(num(1), r)
		err := mulAdd(rErr, linear, linearErr)
		p := polynomial(r, expCoefficients)
		return add(linear, mulAdd(mul(r, r), p, err))
	})
}
