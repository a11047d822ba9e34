package vec

import "math"

// Add sets dst = a + b.
func Add(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		addAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// Sub sets dst = a - b.
func Sub(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		subAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// Mul sets dst = a * b.
func Mul(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		mulAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// Div sets dst = a / b.
func Div(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		divAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = a[i] / b[i]
	}
}

// Min sets dst to the smaller of a and b, or NaN if either is NaN.
func Min(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		minAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = min(a[i], b[i])
	}
}

// Max sets dst to the larger of a and b, or NaN if either is NaN.
func Max(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		maxAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = max(a[i], b[i])
	}
}

// Chain sets dst to [ChainOf] a and b.
func Chain(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		chainAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = ChainOf(a[i], b[i])
	}
}

// Less sets dst to 1 where a < b and to 0 elsewhere.
func Less(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		lessAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = indicator(a[i] < b[i])
	}
}

// LessEq sets dst to 1 where a <= b and to 0 elsewhere.
func LessEq(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		lessEqAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = indicator(a[i] <= b[i])
	}
}

// Equal sets dst to 1 where a == b and to 0 elsewhere.
func Equal(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		equalAVX2(dst, a, b)
		return
	}
	for i := range dst {
		dst[i] = indicator(a[i] == b[i])
	}
}

// Select sets dst to a where cond != 0 (as NaN is) and to b elsewhere.
func Select(dst, cond, a, b []float64) {
	cond, a, b = cond[:len(dst)], a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		selectAVX2(dst, cond, a, b)
		return
	}
	for i := range dst {
		if cond[i] != 0 {
			dst[i] = a[i]
		} else {
			dst[i] = b[i]
		}
	}
}

// AddConst sets dst = a + c.
func AddConst(dst, a []float64, c float64) {
	a = a[:len(dst)]
	if useAVX2 {
		addConstAVX2(dst, a, c)
		return
	}
	for i := range dst {
		dst[i] = a[i] + c
	}
}

// Scale sets dst = a * c.
func Scale(dst, a []float64, c float64) {
	a = a[:len(dst)]
	if useAVX2 {
		scaleAVX2(dst, a, c)
		return
	}
	for i := range dst {
		dst[i] = a[i] * c
	}
}

// DivConst sets dst = a / c.
func DivConst(dst, a []float64, c float64) {
	a = a[:len(dst)]
	if useAVX2 {
		divConstAVX2(dst, a, c)
		return
	}
	for i := range dst {
		dst[i] = a[i] / c
	}
}

// SubFrom sets dst = c - a.
func SubFrom(dst, a []float64, c float64) {
	a = a[:len(dst)]
	if useAVX2 {
		subFromAVX2(dst, a, c)
		return
	}
	for i := range dst {
		dst[i] = c - a[i]
	}
}

// DivInto sets dst = c / a.
func DivInto(dst, a []float64, c float64) {
	a = a[:len(dst)]
	if useAVX2 {
		divIntoAVX2(dst, a, c)
		return
	}
	for i := range dst {
		dst[i] = c / a[i]
	}
}

// AddScaled sets dst = a + c*b, rounded exactly as [Scale] and then [Add] would.
func AddScaled(dst, a, b []float64, c float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if useAVX2 {
		addScaledAVX2(dst, a, b, c)
		return
	}
	for i := range dst {
		dst[i] = a[i] + float64(c*b[i]) // the conversion forbids fusing
	}
}

// Fill sets every element of dst to c.
func Fill(dst []float64, c float64) {
	if useAVX2 {
		fillAVX2(dst, c)
		return
	}
	for i := range dst {
		dst[i] = c
	}
}

// Neg sets dst = -a.
func Neg(dst, a []float64) {
	a = a[:len(dst)]
	if useAVX2 {
		negAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = -a[i]
	}
}

// Abs sets dst = |a|.
func Abs(dst, a []float64) {
	a = a[:len(dst)]
	if useAVX2 {
		absAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = math.Abs(a[i])
	}
}

// Sign sets dst to [SignOf] a.
func Sign(dst, a []float64) {
	a = a[:len(dst)]
	if useAVX2 {
		signAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = SignOf(a[i])
	}
}

// Floor sets dst to a rounded down.
func Floor(dst, a []float64) {
	a = a[:len(dst)]
	if useAVX2 {
		floorAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = math.Floor(a[i])
	}
}

// Ceil sets dst to a rounded up.
func Ceil(dst, a []float64) {
	a = a[:len(dst)]
	if useAVX2 {
		ceilAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = math.Ceil(a[i])
	}
}

// Sqrt sets dst = √a.
func Sqrt(dst, a []float64) {
	a = a[:len(dst)]
	if useAVX2 {
		sqrtAVX2(dst, a)
		return
	}
	for i := range dst {
		dst[i] = math.Sqrt(a[i])
	}
}
