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
//	tridiagonal.go           the numbers, for a chain
//	supernodes.go            which columns to store together when they are long
//	panels*.go, kernel*.go   the numbers, in dense blocks and on several threads
//	lowrank.go               the U C Uᵀ part
//
// Results do not depend on the number of threads, nor, beyond rounding, on how
// rows and columns are scaled.
package linalg

import "optimize/internal/vec"

// LDL factors matrices of one pattern as P A Pᵀ = L D Lᵀ, with L unit lower
// triangular and D diagonal. That exists for every order P if A is positive
// definite or quasi-definite (Vanderbei 1995), and for almost all other A.
// An LDL is not safe for concurrent use.
type LDL struct {
	pattern *Pattern
	order   []int32 // order[k] is the kth unknown eliminated; nil for 0, 1, 2, …
	entries int
	flops   float64
	// Analyze finds one of these: the pattern of L if it is sure to be small,
	// or else a tree that describes it.
	filled *Pattern
	tree   *tree

	// The first Factor sets up the rest.
	method     method
	permuted   []float64 // a right-hand side in the order of elimination
	lowRank    *woodbury
	hasLowRank bool
}

// A method computes and stores L and D for the sparse part.
type method interface {
	// factor takes Sym.Val and a shift or nil, both in the caller's order.
	factor(val, shift []float64, maxNegative int) (negative int, ok bool)
	// solve and pivots are in the order of elimination.
	solve(x []float64)
	pivots(dst []float64)
}

// Analyze finds a fill-reducing order and the size of the factor. Its memory is
// in proportion to p, so a caller can look at the cost before paying it.
func Analyze(p *Pattern) *LDL {
	f := &LDL{pattern: p}
	if fillsNothing(p) {
		f.filled = p
	} else {
		f.chooseOrder()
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

func (f *LDL) chooseOrder() {
	p := f.pattern
	// With no more entries than this, a better order would not repay the search.
	few := 2*len(p.Row) + p.N + 200
	h := findHubs(p)
	ordinary := envelope(p, &h)
	switch bound := ordinary + len(h.list)*p.N; {
	case bound <= few:
		if len(h.list) > 0 {
			f.order = unlessNatural(h.movedLast())
		}
		f.filled = permute(p, f.order).fill(p.N + bound)
	case ordinary <= few:
		f.tree = newTree(newGraph(p), h.movedLast())
	default:
		g := newGraph(p)
		f.tree = newTree(g, minimumDegree(g, &h))
	}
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
	f.hasLowRank = false
	if len(a.U) == 0 {
		return f.method.factor(a.Val, shift, maxNegative)
	}
	if f.lowRank == nil {
		f.lowRank = newWoodbury(f)
	}
	negative, f.hasLowRank = f.lowRank.factor(a, shift, maxNegative)
	return negative, f.hasLowRank
}

// prepare chooses the method and allocates its storage.
func (f *LDL) prepare() {
	// Panels pay once the typical entry of L is in a column of this length.
	const longColumn = 14
	p := f.pattern
	switch {
	case isTridiagonal(p):
		f.method = newTridiagonal(p.N)
	case f.flops > longColumn*float64(f.entries):
		if f.tree == nil {
			f.tree = treeOfFilled(f.filled, f.order)
		}
		order, first := f.tree.supernodes()
		f.order = unlessNatural(order)
		f.method = newPanels(p, f.order, first, f.entries/6)
	case f.tree == nil:
		f.method = newColumns(p, inverse(f.order), f.filled)
	default:
		f.order = unlessNatural(f.tree.order)
		a := permute(p, f.order)
		f.method = newColumns(p, a.rank, a.fill(f.entries))
	}
	f.filled, f.tree = nil, nil
	if f.order != nil {
		f.permuted = vec.New(len(f.order))
	}
}

// Solve overwrites x with (a + diag(shift))⁻¹ x. The last Factor must have succeeded.
// Without pivoting, a KKT matrix with diagonal −δ can lose digits in proportion
// to 1/δ; a caller that needs them should refine the solution with MulVec.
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
