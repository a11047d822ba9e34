package linalg

import (
	"math"

	"optimize/internal/vec"
)

// A Triangle is the factor R of a tall matrix's QR factorization, built from
// blocks of rows, so that the matrix itself is never held.
type Triangle struct {
	Columns [][]float64 // Columns[j][i] is R's entry in row i
	storage []float64
}

// NewTriangle returns the factor of a matrix with n columns and no rows yet.
func NewTriangle(n int) *Triangle {
	t := &Triangle{Columns: make([][]float64, n), storage: make([]float64, n*n)}
	for j := range t.Columns {
		t.Columns[j] = t.storage[j*n:][:n:n]
	}
	return t
}

// Reset forgets all rows.
func (t *Triangle) Reset() { clear(t.storage) }

// CopyFrom makes t equal to other, which has as many columns.
func (t *Triangle) CopyFrom(other *Triangle) { copy(t.storage, other.storage) }

// Finite reports whether every entry is a finite number.
func (t *Triangle) Finite() bool { return vec.AllFinite(t.storage) }

// Absorb adds a block of rows, given by columns, which it overwrites.
// One Householder reflection for each column folds the block into R.
func (t *Triangle) Absorb(block [][]float64) {
	for k, v := range block {
		below := vec.Dot(v, v)
		if below < 1e-300 {
			continue
		}
		top := t.Columns[k][k]
		norm := -math.Copysign(math.Sqrt(top*top+below), top)
		head := top - norm
		scale := 1 / (norm * head)
		t.Columns[k][k] = norm
		for j := k + 1; j < len(block); j++ {
			s := (head*t.Columns[j][k] + vec.Dot(v, block[j])) * scale
			t.Columns[j][k] += s * head
			vec.AddScaled(block[j], block[j], v, s)
		}
	}
}

// Solve sets x to the solution of Rx = b in the first len(x) columns; x may be b.
// An unknown whose pivot is zero is set to zero.
func (t *Triangle) Solve(x, b []float64) {
	copy(x, b)
	for j := len(x) - 1; j >= 0; j-- {
		column := t.Columns[j]
		if column[j] == 0 {
			x[j] = 0
			continue
		}
		x[j] /= column[j]
		for i := range j {
			x[i] -= x[j] * column[i]
		}
	}
}
