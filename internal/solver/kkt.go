package solver

import (
	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// kkt is the matrix of a constrained Newton step,
//
//	[ H  Jᵀ ]
//	[ J  0  ]  plus a diagonal, positive above and negative below.
//
// That diagonal lets LDLᵀ keep one order of elimination. The step leads to a
// minimum when exactly m pivots are negative.
type kkt struct {
	*linalg.Sym
	n, m     int
	ldl      *linalg.LDL
	slopeAt  []int32 // where each entry of J goes
	shift    []float64
	residual []float64
	rhs      []float64
}

// newKKT returns nil if the factor would not fit.
func newKKT(h *linalg.Sym, jacobian *linalg.Rows, m int) *kkt {
	n := h.N
	pattern := h.Pattern
	if m > 0 {
		pattern = linalg.NewPattern(n+m, func(add func(rows, cols []int32)) {
			var repeated []int32
			addLine := func(line int, others []int32) {
				repeated = repeated[:0]
				for range others {
					repeated = append(repeated, int32(line))
				}
				add(others, repeated)
			}
			for j := range n {
				if h.Start[j] < h.Start[j+1] {
					addLine(j, h.Row[h.Start[j]:h.Start[j+1]])
				}
			}
			for j := range m {
				cols, _ := jacobian.Row(j)
				addLine(n+j, cols)
			}
		})
	}
	k := &kkt{Sym: linalg.NewSym(pattern), n: n, m: m, ldl: linalg.Analyze(pattern)}
	if k.ldl.Entries() > 400e6 {
		return nil
	}
	for j := range m {
		cols, _ := jacobian.Row(j)
		for _, i := range cols {
			k.slopeAt = append(k.slopeAt, int32(k.Find(n+j, int(i))))
		}
	}
	k.shift, k.residual, k.rhs = vec.New(n+m), vec.New(n+m), vec.New(n+m)
	for range h.U {
		k.U = append(k.U, vec.New(n))
	}
	return k
}

// assemble copies H and J in. The row and column of whatever is held become zero,
// even if its derivatives are infinite: an unknown that may not move, or a constraint that is left out.
func (k *kkt) assemble(h *linalg.Sym, jacobian *linalg.Rows, held []bool) {
	size := k.n + k.m
	for j := range k.n {
		k.Val[j] = h.Val[j]
		to := k.Val[size+int(k.Start[j]):]
		for e := h.Start[j]; e < h.Start[j+1]; e++ {
			if to[e-h.Start[j]] = h.Val[k.n+int(e)]; held[j] || held[h.Row[e]] {
				to[e-h.Start[j]] = 0
			}
		}
		if held[j] {
			k.Val[j] = 0
		}
	}
	at := k.slopeAt
	for j := range k.m {
		cols, slopes := jacobian.Row(j)
		for e, i := range cols {
			if k.Val[at[e]] = slopes[e]; held[i] || held[k.n+j] {
				k.Val[at[e]] = 0
			}
		}
		at = at[len(cols):]
	}
	k.C = h.C
	for r, column := range h.U {
		for i, v := range column {
			if k.U[r][i] = v; held[i] {
				k.U[r][i] = 0
			}
		}
	}
}

// factor reports whether the matrix, with k.shift on its diagonal, has the inertia of a minimum.
func (k *kkt) factor() bool {
	negative, ok := k.ldl.Factor(k.Sym, k.shift, k.m)
	return ok && negative == k.m
}

// solve overwrites x with the solution. Refinement wins back the digits that small pivots cost.
func (k *kkt) solve(x []float64, refine bool) bool {
	copy(k.rhs, x)
	k.ldl.Solve(x)
	if refine && k.m > 0 {
		k.MulVec(k.residual, x)
		for i, s := range k.shift {
			k.residual[i] = k.rhs[i] - k.residual[i] - s*x[i]
		}
		k.ldl.Solve(k.residual)
		vec.Add(x, x, k.residual)
	}
	return vec.AllFinite(x)
}

// addTransposed adds Jᵀy to dst. A multiplier of zero adds nothing, whatever the slope.
func addTransposed(dst []float64, jacobian *linalg.Rows, y []float64) {
	for j, weight := range y {
		if weight != 0 {
			cols, slopes := jacobian.Row(j)
			for e, i := range cols {
				dst[i] += weight * slopes[e]
			}
		}
	}
}
