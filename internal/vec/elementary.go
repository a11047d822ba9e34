package vec

import "math"

// Pow sets dst = a^b.
func Pow(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		powAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = math.Pow(a[i], b[i])
	}
}

// PowConst sets dst = a^c.
func PowConst(dst, a []float64, c float64) {
	a = a[:len(dst)]
	if useAVX2 {
		powConstAVX2(dst, a, c)
		return
	}
	for i := range dst {
		dst[i] = math.Pow(a[i], c)
	}
}

// Exp sets dst = e^a.
func Exp(dst, a []float64) {
	if useAVX2 {
		expAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, math.Exp)
}

// Expm1 sets dst = e^a - 1, accurately near 0.
func Expm1(dst, a []float64) {
	if useAVX2 {
		expm1AVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, math.Expm1)
}

// Log sets dst to the natural logarithm of a.
func Log(dst, a []float64) {
	if useAVX2 {
		logAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, math.Log)
}

// Log1p sets dst = log(1+a), accurately near 0.
func Log1p(dst, a []float64) {
	if useAVX2 {
		log1pAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, math.Log1p)
}

// Sin sets dst = sin(a).
func Sin(dst, a []float64) {
	if !useAVX2 {
		apply(dst, a, math.Sin)
	} else if unfinished := sinAVX2(dst, a[:len(dst)]); unfinished {
		finishHugeAngles(dst, math.Sin)
	}
}

// Cos sets dst = cos(a).
func Cos(dst, a []float64) {
	if !useAVX2 {
		apply(dst, a, math.Cos)
	} else if unfinished := cosAVX2(dst, a[:len(dst)]); unfinished {
		finishHugeAngles(dst, math.Cos)
	}
}

// Tanh sets dst = tanh(a).
func Tanh(dst, a []float64) {
	if useAVX2 {
		tanhAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, math.Tanh)
}

// Atan sets dst = atan(a).
func Atan(dst, a []float64) {
	if useAVX2 {
		atanAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, math.Atan)
}

// Erf sets dst to the error function of a.
func Erf(dst, a []float64) {
	if useAVX2 {
		erfAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, math.Erf)
}

// Erfc sets dst = 1 - erf(a), accurately for large a.
func Erfc(dst, a []float64) {
	if useAVX2 {
		erfcAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, math.Erfc)
}

// Sigmoid sets dst to [SigmoidOf] a.
func Sigmoid(dst, a []float64) {
	if useAVX2 {
		sigmoidAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, SigmoidOf)
}

// Softplus sets dst to [SoftplusOf] a.
func Softplus(dst, a []float64) {
	if useAVX2 {
		softplusAVX2(dst, a[:len(dst)])
		return
	}
	apply(dst, a, SoftplusOf)
}

func apply(dst, a []float64, f func(float64) float64) {
	for i, x := range a[:len(dst)] {
		dst[i] = f(x)
	}
}

// finishHugeAngles applies f to the angles that the assembly copied to dst
// unchanged. Their size tells them from sines and cosines.
func finishHugeAngles(dst []float64, f func(float64) float64) {
	for i, x := range dst {
		if math.Abs(x) > 1 {
			dst[i] = f(x)
		}
	}
}
