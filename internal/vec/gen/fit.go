package main

import (
	"math"
	"math/big"
)

// precision is enough for erfc(27), which is 1 - erf with 1,060 bits cancelling.
const precision = 1400

func exact(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

func plus(a, b *big.Float) *big.Float  { return exact(0).Add(a, b) }
func minus(a, b *big.Float) *big.Float { return exact(0).Sub(a, b) }
func times(a, b *big.Float) *big.Float { return exact(0).Mul(a, b) }
func over(a, b *big.Float) *big.Float  { return exact(0).Quo(a, b) }

func fraction(numerator, denominator float64) *big.Float {
	return over(exact(numerator), exact(denominator))
}

func nearestFloat(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// splitConstant returns the leading bits of x, and the rest.
func splitConstant(x *big.Float, leadingBits uint) (leading float64, rest *big.Float) {
	leading = nearestFloat(new(big.Float).SetPrec(leadingBits).Set(x))
	return leading, minus(x, exact(leading))
}

// A function is evaluated to the generator's full precision.
type function func(x *big.Float) *big.Float

// series returns the power series with the given constant term, in which
// ratio(n) is the coefficient of x^n divided by the one before.
func series(constant *big.Float, ratio func(n float64) (numerator, denominator float64)) function {
	return func(x *big.Float) *big.Float {
		sum, term := constant, constant
		for n := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-precision; n++ {
			term = times(times(term, x), fraction(ratio(n)))
			sum = plus(sum, term)
		}
		return sum
	}
}

// oddReciprocals returns the series 1/first + q*x/(first+2) + (q*x)²/(first+4) + ...,
// of which atan and atanh are made.
func oddReciprocals(first, q float64) function {
	return series(fraction(1, first), func(n float64) (float64, float64) {
		return q * (first + 2*n - 2), first + 2*n
	})
}

var (
	ln2 = times(fraction(2, 3), oddReciprocals(1, 1)(fraction(1, 9)))            // 2 atanh(1/3)
	pi  = times(exact(0).Sqrt(exact(12)), oddReciprocals(1, -1)(fraction(1, 3))) // 6 atan(1/√3)
)

// fit returns the coefficients, constant first, of the polynomial that matches
// f at the Chebyshev points of [lo, hi]. It is within a bit or two of the best.
func fit(f function, lo, hi float64, terms int) []float64 {
	nodes, c := make([]*big.Float, terms), make([]*big.Float, terms)
	for i := range nodes {
		node := (lo+hi)/2 + (hi-lo)/2*math.Cos(math.Pi*(float64(i)+0.5)/float64(terms))
		nodes[i] = exact(float64(float32(node))) // so that every platform's cosine gives the same node
		c[i] = f(nodes[i])
	}
	for order := 1; order < terms; order++ { // Newton's divided differences
		for i := terms - 1; i >= order; i-- {
			c[i] = over(minus(c[i], c[i-1]), minus(nodes[i], nodes[i-order]))
		}
	}
	for k := terms - 2; k >= 0; k-- { // multiply the Newton form out
		for i := k; i < terms-1; i++ {
			c[i] = minus(c[i], times(nodes[k], c[i+1]))
		}
	}
	coefficients := make([]float64, terms)
	for i := range c {
		coefficients[i] = nearestFloat(c[i])
	}
	return coefficients
}
