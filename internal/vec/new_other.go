//go:build !linux

package vec

// New returns a zero vector that is about to be written all over.
func New(n int) []float64 { return make([]float64, n) }
