package vec

import "math"

// Sum returns the sum of the elements of a.
func Sum(a []float64) float64 {
	if useAVX2 {
		return sumAVX2(a)
	}
	var sum float64
	for _, x := range a {
		sum += x
	}
	return sum
}

// Dot returns the sum of the products a[i]*b[i].
func Dot(a, b []float64) float64 {
	b = b[:len(a)]
	if useAVX2 {
		return dotAVX2(a, b)
	}
	var sum float64
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// MaxAbs returns the largest |a[i]|: 0 if a is empty, NaN if any element is NaN.
func MaxAbs(a []float64) float64 {
	if useAVX2 {
		return maxAbsAVX2(a)
	}
	var largest float64
	for _, x := range a {
		largest = max(largest, math.Abs(x))
	}
	return largest
}

// AllFinite reports whether a is free of infinities and NaNs.
func AllFinite(a []float64) bool {
	return MaxAbs(a) <= math.MaxFloat64
}
