package vec

import "math"

// Pow sets dst = a^b.
func Pow(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = math.Pow(a[i], b[i])
	}
}

// PowConst sets dst = a^c.
func PowConst(dst, a []float64, c float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Pow(a[i], c)
	}
}

// Exp sets dst = exp(a).
func Exp(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Exp(a[i])
	}
}

// Expm1 sets dst = expm1(a).
func Expm1(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Expm1(a[i])
	}
}

// Log sets dst = log(a).
func Log(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Log(a[i])
	}
}

// Log1p sets dst = log1p(a).
func Log1p(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Log1p(a[i])
	}
}

// Sin sets dst = sin(a).
func Sin(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Sin(a[i])
	}
}

// Cos sets dst = cos(a).
func Cos(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Cos(a[i])
	}
}

// Tanh sets dst = tanh(a).
func Tanh(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Tanh(a[i])
	}
}

// Atan sets dst = atan(a).
func Atan(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Atan(a[i])
	}
}

// Erf sets dst = erf(a).
func Erf(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Erf(a[i])
	}
}

// Erfc sets dst = erfc(a).
func Erfc(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = math.Erfc(a[i])
	}
}

// Sigmoid sets dst = [SigmoidOf](a).
func Sigmoid(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = SigmoidOf(a[i])
	}
}

// Softplus sets dst = [SoftplusOf](a).
func Softplus(dst, a []float64) {
	a = a[:len(dst)]
	for i := range dst {
		dst[i] = SoftplusOf(a[i])
	}
}
