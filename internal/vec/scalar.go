package vec

import "math"

// ChainOf is the product in the chain rule: a*b, but 0 if either factor is 0,
// even when the other is infinite or NaN.
func ChainOf(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

// SignOf returns 1 if x is positive and -1 if it is negative. Zero and NaN are
// returned as they are.
func SignOf(x float64) float64 {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return x
}

// SigmoidOf returns 1/(1+exp(-x)) without overflow.
func SigmoidOf(x float64) float64 {
	e := math.Exp(-math.Abs(x))
	if x < 0 {
		return e / (1 + e)
	}
	return 1 / (1 + e)
}

// SoftplusOf returns log(1+exp(x)) without overflow.
func SoftplusOf(x float64) float64 {
	return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x)))
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
