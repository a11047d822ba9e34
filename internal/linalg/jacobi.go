package linalg

import "math"

// eigen is a small symmetric matrix as Σ values[r] vectors[r] vectors[r]ᵀ.
type eigen struct {
	values  []float64
	vectors [][]float64
}

// jacobi diagonalizes the k×k matrix a, destroying it, by plane rotations.
// Unlike the QR method it finds the small eigenvalues of an unevenly scaled
// matrix to full relative accuracy (Demmel and Veselić 1992).
func jacobi(a []float64, k int) eigen {
	const maxSweeps = 40 // convergence is quadratic: about ten are needed
	e := eigen{make([]float64, k), make([][]float64, k)}
	for r := range k {
		e.vectors[r] = make([]float64, k)
		e.vectors[r][r] = 1
	}
	for sweep, rotated := 0, true; rotated && sweep < maxSweeps; sweep++ {
		rotated = false
		for p := range k {
			for q := p + 1; q < k; q++ {
				app, aqq, apq := a[p*k+p], a[q*k+q], a[p*k+q]
				if math.Abs(apq) <= 0x1p-53*math.Sqrt(math.Abs(app))*math.Sqrt(math.Abs(aqq)) {
					continue
				}
				rotated = true
				cot2 := (aqq - app) / (2 * apq)
				tan := math.Copysign(1, cot2) / (math.Abs(cot2) + math.Hypot(1, cot2))
				cos := 1 / math.Sqrt(1+tan*tan)
				rotate(e.vectors[p], e.vectors[q], cos, tan*cos)
				rotate(a[p*k:][:k], a[q*k:][:k], cos, tan*cos)
				a[p*k+p], a[q*k+q], a[p*k+q], a[q*k+p] = app-tan*apq, aqq+tan*apq, 0, 0
				for r := range k {
					a[r*k+p], a[r*k+q] = a[p*k+r], a[q*k+r]
				}
			}
		}
	}
	for r := range k {
		e.values[r] = a[r*k+r]
	}
	return e
}

func rotate(x, y []float64, cos, sin float64) {
	for i := range x {
		x[i], y[i] = cos*x[i]-sin*y[i], sin*x[i]+cos*y[i]
	}
}
