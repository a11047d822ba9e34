package linalg

import (
	"gonum.org/v1/gonum/mat"

	"optimize/internal/vec"
)

// Sym is a symmetric matrix: a sparse part plus U C Uᵀ.
type Sym struct {
	*Pattern
	// Val holds the N diagonal entries, then one entry for each of Row.
	Val []float64
	// U holds k ≤ MaxRank dense columns, usually none. A column may be shorter
	// than N, the rest being zero.
	U [][]float64
	// C is k×k and symmetric. It may be singular or indefinite.
	C []float64
}

// MaxRank is the most columns that Sym.U may have.
const MaxRank = 64

// NewSym returns the zero matrix with the given pattern.
func NewSym(p *Pattern) *Sym {
	return &Sym{Pattern: p, Val: vec.New(p.N + len(p.Row))}
}

// MulVec sets dst to A x. The two must not overlap.
func (a *Sym) MulVec(dst, x []float64) {
	n := a.N
	dst, x = dst[:n], x[:n]
	diagonal, lower, row, start := a.Val[:n], a.Val[n:], a.Row, a.Start[:n+1]
	// Going backwards, each column only adds to entries that are already set.
	for j := n - 1; j >= 0; j-- {
		xj := x[j]
		sum := diagonal[j] * xj
		for k := start[j]; k < start[j+1]; k++ {
			i, v := row[k], lower[k]
			sum += v * x[i]
			dst[i] += v * xj
		}
		dst[j] = sum
	}
	if len(a.U) > 0 {
		a.addLowRankProduct(dst, x)
	}
}

func (a *Sym) addLowRankProduct(dst, x []float64) {
	var projection [MaxRank]float64
	k := len(a.U)
	for r, u := range a.U {
		projection[r] = vec.Dot(u, x[:len(u)])
	}
	for r, u := range a.U {
		var weight float64
		for s, c := range a.C[r*k:][:k] {
			weight += c * projection[s]
		}
		vec.AddScaled(dst[:len(u)], dst[:len(u)], u, weight)
	}
}

// Diagonal sets dst to the diagonal, low-rank part included.
func (a *Sym) Diagonal(dst []float64) {
	copy(dst, a.Val[:a.N])
	a.lowRankTerms(func(c float64, u, v []float64) {
		for i := range min(len(u), len(v)) {
			dst[i] += c * u[i] * v[i]
		}
	})
}

// lowRankTerms visits the nonzero terms c u vᵀ that add up to U C Uᵀ.
func (a *Sym) lowRankTerms(visit func(c float64, u, v []float64)) {
	for r, u := range a.U {
		for s, v := range a.U {
			if c := a.C[r*len(a.U)+s]; c != 0 {
				visit(c, u, v)
			}
		}
	}
}

// Dense returns the whole matrix, low-rank part included. For N = 0 it is empty.
func (a *Sym) Dense() *mat.SymDense {
	n := a.N
	if n == 0 {
		return &mat.SymDense{}
	}
	upper := make([]float64, n*n)
	for j := range n {
		upper[j*n+j] = a.Val[j]
		for k := a.Start[j]; k < a.Start[j+1]; k++ {
			upper[j*n+int(a.Row[k])] = a.Val[n+int(k)]
		}
	}
	a.lowRankTerms(func(c float64, u, v []float64) {
		for j := range min(len(u), len(v)) {
			row := upper[j*n+j : j*n+len(v)]
			vec.AddScaled(row, row, v[j:], c*u[j])
		}
	})
	return mat.NewSymDense(n, upper)
}
