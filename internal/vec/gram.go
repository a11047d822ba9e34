package vec

// Gram adds the dot product of a[j][:n] and b[k][:n] to c[j*(j+1)/2+k] for every
// k <= j < len(a): c is a lower triangle packed by rows.
func Gram(c []float64, a, b [][]float64, n int) {
	for j := range a {
		for k := range j + 1 {
			c[j*(j+1)/2+k] += Dot(a[j][:n], b[k])
		}
	}
}
