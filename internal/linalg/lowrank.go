package linalg

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

// woodbury handles A = S + U C Uᵀ, where only the sparse S is factored.
// It rewrites the low-rank part as V Σ Vᵀ, with Σ a diagonal of ±1, and works with
//
//	[ S    V ] [x]   [b]
//	[ Vᵀ  −Σ ] [t] = [0]
//
// Eliminating t gives back A; eliminating x leaves −K, for the small matrix
// K = Σ + VᵀS⁻¹V. Either way the signs of the eigenvalues are kept (Haynsworth
// 1968), so A has negative(S) + positive(K) − positive(Σ) negative ones.
type woodbury struct {
	ldl    *LDL
	sparse *Sym        // S, with the shift
	scale  []float64   // the root of the size of each diagonal entry of A
	signs  []float64   // Σ
	v, w   [][]float64 // V and S⁻¹V, perhaps followed by spare columns
	k      eigen

	b, dx []float64
}

func newWoodbury(f *LDL) *woodbury {
	n := f.pattern.N
	return &woodbury{
		ldl: f, sparse: NewSym(f.pattern),
		scale: vec.New(n), b: vec.New(n), dx: vec.New(n),
	}
}

func (w *woodbury) factor(a *Sym, shift []float64, maxNegative int) (negative int, ok bool) {
	copy(w.sparse.Val, a.Val)
	for j, s := range shift {
		w.sparse.Val[j] += s
	}
	w.findScale(a)
	if !w.splitIntoSquares(a) {
		return 0, false
	}
	// Each positive square can cancel one negative eigenvalue of S.
	positive := countPositive(w.signs)
	negative, ok = w.ldl.method.factor(w.sparse.Val, nil, maxNegative+positive)
	if ok && w.raiseWeakPivots() {
		negative, ok = w.ldl.method.factor(w.sparse.Val, nil, maxNegative+positive)
	}
	if !ok || !w.factorK() {
		return 0, false
	}
	negative += countPositive(w.k.values) - positive
	if negative < 0 || negative > maxNegative { // below 0 only if A is singular to rounding
		return 0, false
	}
	return negative, true
}

func countPositive(values []float64) (count int) {
	for _, v := range values {
		if v > 0 {
			count++
		}
	}
	return count
}

// findScale adds up the diagonal without letting its terms cancel. Measuring
// everything against it makes the results independent of the unknowns' units.
func (w *woodbury) findScale(a *Sym) {
	for i := range w.scale {
		w.scale[i] = math.Abs(w.sparse.Val[i])
	}
	a.lowRankTerms(func(c float64, u, v []float64) {
		for i := range min(len(u), len(v)) {
			w.scale[i] += math.Abs(c * u[i] * v[i])
		}
	})
	for i, size := range w.scale {
		w.scale[i] = math.Sqrt(size)
	}
}

// splitIntoSquares finds V and Σ, and reports whether the numbers were finite.
// It first brings U's columns to one size, as a rotation that mixed a large
// column with a small one would lose the small one.
func (w *woodbury) splitIntoSquares(a *Sym) bool {
	k := len(a.U)
	sizes := make([]float64, k)
	for r, u := range a.U {
		if !vec.AllFinite(u) {
			return false
		}
		sizes[r] = w.columnSize(u)
	}
	c := make([]float64, k*k)
	for r := range k {
		for s := range k {
			c[r*k+s] = a.C[r*k+s] * sizes[r] * sizes[s]
		}
	}
	if !vec.AllFinite(c) {
		return false
	}
	e := jacobi(c, k)
	w.signs = w.signs[:0]
	for r, value := range e.values {
		if value == 0 {
			continue
		}
		v := w.addSquare(math.Copysign(1, value))
		for s, u := range a.U {
			if part := e.vectors[r][s]; part != 0 {
				vec.AddScaled(v[:len(u)], v[:len(u)], u, part*math.Sqrt(math.Abs(value))/sizes[s])
			}
		}
	}
	return true
}

// columnSize returns the largest entry of u against the scale; 0 only if u is zero.
func (w *woodbury) columnSize(u []float64) float64 {
	var size float64
	for i, ui := range u {
		if s := w.scale[i]; s > 0 && math.Abs(ui) > size*s {
			size = math.Abs(ui) / s
		}
	}
	if size == 0 {
		return vec.MaxAbs(u)
	}
	return size
}

// addSquare appends sign to Σ and returns the new, zero column of V.
func (w *woodbury) addSquare(sign float64) []float64 {
	r := len(w.signs)
	w.signs = append(w.signs, sign)
	if r == len(w.v) {
		w.v, w.w = append(w.v, vec.New(len(w.b))), append(w.w, vec.New(len(w.b)))
	}
	clear(w.v[r])
	return w.v[r]
}

// raiseWeakPivots deals with an S that is nearly singular when A is not: S⁻¹V
// would be huge and K mostly rounding error. It adds to S's diagonal at each
// tiny pivot, takes as much away through a new column of V, and reports whether
// it changed anything. With more tiny pivots than V has columns, A is itself
// nearly singular, and nothing would be gained.
func (w *woodbury) raiseWeakPivots() bool {
	const weakness = 1e-7
	var weak []int
	pivots := w.dx // free until the next solve
	w.ldl.method.pivots(pivots)
	for j, pivot := range pivots {
		if w.ldl.order != nil {
			j = int(w.ldl.order[j])
		}
		if math.Abs(pivot) < weakness*w.scale[j]*w.scale[j] {
			if len(weak) == len(w.signs) {
				return false
			}
			weak = append(weak, j)
		}
	}
	for _, j := range weak {
		w.sparse.Val[j] += w.scale[j] * w.scale[j]
		w.addSquare(-1)[j] = w.scale[j]
	}
	return len(weak) > 0
}

// factorK reports whether K is finite and not singular.
func (w *woodbury) factorK() bool {
	rank := len(w.signs)
	k := make([]float64, rank*rank)
	for r, sign := range w.signs {
		copy(w.w[r], w.v[r])
		w.ldl.solveSparse(w.w[r])
		for s := range r + 1 {
			k[r*rank+s] = vec.Dot(w.w[r], w.v[s])
			k[s*rank+r] = k[r*rank+s]
		}
		k[r*rank+r] += sign
	}
	if !vec.AllFinite(k) {
		return false
	}
	w.k = jacobi(k, rank)
	return !slices.Contains(w.k.values, 0)
}

// solve refines x and t together. Refining x alone, with residuals of A, would
// diverge when S is tiny, since S⁻¹ magnifies their rounding errors.
func (w *woodbury) solve(x []float64) {
	const (
		maxSteps   = 10
		negligible = 1e-10 // the error left after such a correction is far smaller still
	)
	rank := len(w.signs)
	work := make([]float64, 3*rank)
	t, dt, gap := work[:rank], work[rank:2*rank], work[2*rank:]
	copy(w.b, x)
	w.solveBordered(x, t, gap)
	previous := math.Inf(1)
	for range maxSteps {
		w.sparse.MulVec(w.dx, x)
		vec.Sub(w.dx, w.b, w.dx)
		for r, sign := range w.signs {
			vec.AddScaled(w.dx, w.dx, w.v[r], -t[r])
			gap[r] = sign*t[r] - vec.Dot(w.v[r], x)
		}
		w.solveBordered(w.dx, dt, gap)
		vec.Add(x, x, w.dx)
		vec.Add(t, t, dt)
		change := w.norm(w.dx)
		if !(change < previous/2) || change <= negligible*w.norm(x) {
			return
		}
		previous = change
	}
}

// solveBordered solves the two-by-two system for the right-hand side (x, gap).
// It overwrites all three arguments.
func (w *woodbury) solveBordered(x, t, gap []float64) {
	w.ldl.solveSparse(x)
	for r := range gap {
		gap[r] -= vec.Dot(w.v[r], x)
	}
	clear(t)
	for r, q := range w.k.vectors {
		vec.AddScaled(t, t, q, -vec.Dot(q, gap)/w.k.values[r])
	}
	for r, tr := range t {
		vec.AddScaled(x, x, w.w[r], -tr)
	}
}

// norm returns the largest entry of x in the units that scale sets.
func (w *woodbury) norm(x []float64) (largest float64) {
	for i, s := range w.scale {
		if size := math.Abs(x[i] * s); size > largest {
			largest = size
		}
	}
	return largest
}
