package main

import "math/big"

func errorFunctionKernels() {
	unaryKernel("erf", 3, erf)
	unaryKernel("erfc", 3, erfc)
}

const (
	// The tail is fitted between these; beyond the second it underflows to 0.
	tailStart = 0.5
	tailEnd   = 27.5

	// tailCentre is the x that t = (x-tailCentre)/(x+tailCentre) maps to 0.
	tailCentre = 3.5
)

var (
	twoOverRootPi = over(exact(2), exact(0).Sqrt(pi))

	// erf(x) = x + x·P(x²) for |x| <= 1.
	erfCoefficients = fit(func(z *big.Float) *big.Float { return minus(erfOverX(z), exact(1)) }, 0, 1, 13)

	// erfc(x) = exp(-x²)·P(t)/(x+½), in which P is nearly constant.
	tailCoefficients = fit(tailFactor, (tailStart-tailCentre)/(tailStart+tailCentre), (tailEnd-tailCentre)/(tailEnd+tailCentre), 22)
)

// erfOverX is erf(x)/x as a function of z = x².
func erfOverX(z *big.Float) *big.Float {
	return over(series(twoOverRootPi, func(n float64) (float64, float64) { return 2, 2*n + 1 })(z), preciseExp(z))
}

var preciseExp = series(exact(1), func(n float64) (float64, float64) { return 1, n })

func tailFactor(t *big.Float) *big.Float {
	x := times(exact(tailCentre), over(plus(exact(1), t), minus(exact(1), t)))
	z := times(x, x)
	tail := minus(exact(1), times(x, erfOverX(z)))
	return times(times(tail, preciseExp(z)), plus(x, exact(0.5)))
}

// erfNearZero is erf(x) for |x| <= 1.
func erfNearZero(x value) value {
	return mulAdd(polynomial(mul(x, x), erfCoefficients), x, x)
}

// erfTail is erfc(|x|) for |x| >= tailStart.
func erfTail(x value) value {
	size := smaller(num(tailEnd), abs(x))
	t := div(sub(size, num(tailCentre)), add(size, num(tailCentre)))
	factor := div(polynomial(t, tailCoefficients), add(size, num(0.5)))
	square, err := exactProduct(size, size)
	factor = negMulAdd(factor, err, factor) // exp(-err) is 1-err
	return mul(exp(neg(square)), factor)
}

func erf(x value) value {
	return shortcut(less(abs(x), num(1)), func() value { return erfNearZero(x) }, func() value {
		far := or(sub(num(1), erfTail(x)), signOnly(x))
		return choose(less(abs(x), num(1)), erfNearZero(x), far)
	})
}

func erfc(x value) value {
	tail := erfTail(x)
	far := choose(x, sub(num(2), tail), tail)
	return choose(less(abs(x), num(tailStart)), sub(num(1), erfNearZero(x)), far)
}
