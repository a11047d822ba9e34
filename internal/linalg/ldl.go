// Package linalg holds symmetric matrices that keep their structure, sparse
// plus low rank, and solves equations with them: by one LDLᵀ factorization
// that also counts negative eigenvalues, or by conjugate gradients.
//
// The factorization never pivots, so its order and structure are found once:
//
//	order.go, mindegree.go   an order of elimination that keeps L sparse
//	tree.go                  the length of each column of L, hence the cost
//	structure.go             the rows of L
//	columns.go               the numbers, when columns are short
//	panels*.go, kernel*.go   the numbers, in dense blocks and on several threads
//	lowrank.go               the U C Uᵀ part
//
// Results do not depend on the number of threads, nor, beyond rounding, on how
// rows and columns are scaled.
package linalg

// LDL factors matrices of one pattern as P A Pᵀ = L D Lᵀ, with L unit lower
// triangular and D diagonal. That exists for every order P if A is positive
// definite or quasi-definite (Vanderbei 1995), and for almost all other A.
// An LDL is not safe for concurrent use.
type LDL struct {
	pattern *Pattern
	filled  *Pattern // the pattern of L, if it is known without a tree
	tree    *tree    // otherwise
	entries int
	flops   float64

	// The first Factor sets up the rest.
	method     method
	order      []int32   // order[k] is the kth unknown eliminated; nil for 0, 1, 2, …
	permuted   []float64 // a right-hand side in that order
	lowRank    *woodbury
	hasLowRank bool
}

// A method computes and stores L and D for the sparse part.
type method interface {
	// factor takes Sym.Val and a shift or nil, both in the caller's order.
	factor(val, shift []float64, maxNegative int) (negative int, ok bool)
	// solve and pivots are in the order of elimination.
	solve(x []float64)
	pivots() []float64
}

// Up to this size, storing L's zeros costs less than finding them.
const tinySize = 8

// Analyze finds a fill-reducing order and the size of the factor. It allocates
// nothing of that size, so a caller can look at the cost before paying it.
func Analyze(p *Pattern) *LDL {
	f := &LDL{pattern: p}
	switch {
	case fillsNothing(p):
		f.filled = p
	case p.N <= tinySize:
		f.filled = DensePattern(p.N)
	default:
		g := newGraph(p)
		f.tree = newTree(g, fillReducingOrder(g))
	}
	entries, flops := 0, 0.0
	for j := range p.N {
		length := 1 + f.below(j)
		entries += length
		flops += float64(length * length)
	}
	f.entries, f.flops = entries, flops
	return f
}

// below returns the number of entries under the diagonal in column j of L.
func (f *LDL) below(j int) int {
	if f.tree != nil {
		return int(f.tree.below[j])
	}
	return int(f.filled.Start[j+1] - f.filled.Start[j])
}

// Entries returns the number of entries in L, the diagonal included.
func (f *LDL) Entries() int { return f.entries }

// Flops returns about how many additions and multiplications Factor does:
// N³/3 for a dense matrix.
func (f *LDL) Flops() float64 { return f.flops }

// Factor factors a + diag(shift), where a has the analyzed pattern and shift
// may be nil, and returns its number of negative eigenvalues. It gives up,
// returning 0 and false, at a zero or non-finite pivot or as soon as that
// number is certain to exceed maxNegative. It keeps no reference to its arguments.
func (f *LDL) Factor(a *Sym, shift []float64, maxNegative int) (negative int, ok bool) {
	if f.method == nil {
		f.prepare()
	}
	maxNegative = min(maxNegative, a.N)
	if f.hasLowRank = len(a.U) > 0; !f.hasLowRank {
		return f.method.factor(a.Val, shift, maxNegative)
	}
	if f.lowRank == nil {
		f.lowRank = newWoodbury(f)
	}
	return f.lowRank.factor(a, shift, maxNegative)
}

// prepare chooses the method and allocates its storage.
func (f *LDL) prepare() {
	switch {
	case f.filled != nil:
		f.method = newColumns(f.pattern, nil, f.filled)
	default:
		f.order = unlessNatural(f.tree.order)
		a := permute(f.pattern, f.order)
		f.method = newColumns(f.pattern, a.rank, a.fill(f.entries))
	}
	f.tree = nil
	if f.order != nil {
		f.permuted = make([]float64, len(f.order))
	}
}

// Solve overwrites x with (a + diag(shift))⁻¹ x. The last Factor must have succeeded.
func (f *LDL) Solve(x []float64) {
	if f.hasLowRank {
		f.lowRank.solve(x[:f.pattern.N])
	} else {
		f.solveSparse(x)
	}
}

func (f *LDL) solveSparse(x []float64) {
	if f.order == nil {
		f.method.solve(x)
		return
	}
	y := f.permuted[:len(f.order)]
	for k, i := range f.order {
		y[k] = x[i]
	}
	f.method.solve(y)
	for k, i := range f.order {
		x[i] = y[k]
	}
}

// isPivot reports whether elimination can divide by d.
func isPivot(d float64) bool { return d != 0 && isFinite(d) }
