package eval

import (
	"optimize/internal/linalg"
	"optimize/internal/vec"
)

const (
	longSum     = 64  // unknowns from which a sum's outer product is kept as low rank
	maxLongSums = 32  // past this many, they are all multiplied out
	maxProducts = 2e9 // the most multiplications that one Hessian may take
)

// A composer forms H = PᵀWP, where W is the Hessian with respect to the terms'
// inputs and P holds the inputs' gradients. A long sum, such as Σx in (Σx)², would
// make H dense, so its gradient becomes a column of H's low-rank part instead.
type composer struct {
	*chain
	curved   []bool      // by entry: whether W's diagonal can be other than zero
	long     map[int]int // by entry: the column of U that holds its gradient
	partner  map[int]int // by entry: the column that holds its mixed derivatives
	result   *linalg.Sym
	products float64 // the multiplications in one Hessian
	units    [2][1]int32
}

// newComposer returns nil if H would not fit.
func (m *Model) newComposer(w *linalg.Pattern, curved []*stage) *composer {
	c := &composer{chain: m.newChain(curved), curved: make([]bool, m.entries), long: map[int]int{}, partner: map[int]int{}}
	if c.chain == nil {
		return nil
	}
	for _, s := range curved {
		for e := s.offset; e < s.offset+s.count && !c.curved[e]; e++ {
			c.curved[e] = true
			if size := int(c.End[e] - c.Begin[e]); size >= longSum && size*size > 8*m.n && len(c.long) <= maxLongSums {
				c.long[e] = len(c.long)
			}
		}
	}
	if len(c.long) > maxLongSums {
		clear(c.long)
	}
	c.visit(w, func(i, j, _ int) {
		_, iLong := c.longColumn(i)
		if _, jLong := c.longColumn(j); !iLong && !jLong {
			rows, _ := c.gradient(i, 0)
			cols, _ := c.gradient(j, 1)
			c.products += float64(len(rows)) * float64(len(cols))
		} else if iLong != jLong {
			if !iLong {
				i = j
			}
			if _, ok := c.partner[i]; !ok {
				c.partner[i] = len(c.long) + len(c.partner)
			}
		}
	})
	full := float64(m.n) * float64(m.n) / 2
	if c.products > maxProducts || min(c.products, full) > maxEntries {
		return nil
	}
	if c.products > max(8*full, 1e6) {
		c.result = linalg.NewSym(linalg.DensePattern(m.n))
	} else {
		c.result = linalg.NewSym(linalg.NewPattern(m.n, func(add func(rows, cols []int32)) { c.listProducts(w, add) }))
	}
	rank := len(c.long) + len(c.partner)
	for range rank {
		c.result.U = append(c.result.U, make([]float64, m.n))
	}
	c.result.C = make([]float64, rank*rank)
	return c
}

// visit calls f with each entry of W's lower triangle and its place among the values.
func (c *composer) visit(w *linalg.Pattern, f func(i, j, at int)) {
	for j := range w.N {
		if j >= len(c.curved) || c.curved[j] {
			f(j, j, j)
		}
		for k := w.Start[j]; k < w.Start[j+1]; k++ {
			f(int(w.Row[k]), j, w.N+int(k))
		}
	}
}

var unit = []float64{1}

// gradient returns a row of P. That of an unknown is built in one of two buffers.
func (c *composer) gradient(input, buffer int) ([]int32, []float64) {
	if input < len(c.curved) {
		return c.Row(input)
	}
	c.units[buffer][0] = int32(input - len(c.curved))
	return c.units[buffer][:], unit
}

func (c *composer) longColumn(input int) (column int, isLong bool) {
	if input < len(c.curved) && len(c.long) > 0 {
		column, isLong = c.long[input]
	}
	return column, isLong
}

func (c *composer) listProducts(w *linalg.Pattern, add func(rows, cols []int32)) {
	var repeated []int32
	c.visit(w, func(i, j, _ int) {
		_, iLong := c.longColumn(i)
		if _, jLong := c.longColumn(j); iLong || jLong || i == j && i >= len(c.curved) {
			return
		}
		rows, _ := c.gradient(i, 0)
		cols, _ := c.gradient(j, 1)
		for _, col := range cols {
			if i == j {
				rows = rows[1:]
			}
			repeated = repeated[:0]
			for range rows {
				repeated = append(repeated, col)
			}
			add(rows, repeated)
		}
	})
}

// compose needs the model prepared.
func (c *composer) compose(m *Model, w *linalg.Sym) *linalg.Sym {
	c.update(m)
	h, rank := c.result, len(c.result.U)
	clear(h.Val)
	clear(h.C)
	for _, column := range h.U {
		clear(column)
	}
	for e, a := range c.long {
		c.addGradient(h.U[a], e, 1)
	}
	for e, b := range c.partner {
		h.C[c.long[e]*rank+b], h.C[b*rank+c.long[e]] = 1, 1
	}
	c.visit(w.Pattern, func(i, j, at int) {
		a, iLong := c.longColumn(i)
		b, jLong := c.longColumn(j)
		switch weight := w.Val[at]; {
		case weight == 0:
		case iLong && jLong:
			h.C[a*rank+b], h.C[b*rank+a] = weight, weight
		case iLong:
			c.addGradient(h.U[c.partner[i]], j, weight)
		case jLong:
			c.addGradient(h.U[c.partner[j]], i, weight)
		default:
			c.addProduct(i, j, weight)
		}
	})
	return h
}

// addProduct adds weight·(PᵢPⱼᵀ + PⱼPᵢᵀ) to H, or half that if i is j.
func (c *composer) addProduct(i, j int, weight float64) {
	h := c.result
	rows, rowValues := c.gradient(i, 0)
	cols, colValues := c.gradient(j, 1)
	for q, col := range cols {
		scale := vec.ChainOf(weight, colValues[q])
		if i == j {
			h.Val[col] += vec.ChainOf(scale, colValues[q])
			rows, rowValues = rows[1:], rowValues[1:]
		}
		if scale == 0 || len(rows) == 0 {
			continue
		}
		if last := len(rows) - 1; rows[0] > col && int(rows[last]-rows[0]) == last {
			run := h.Val[h.Find(int(rows[0]), int(col)):][:len(rows)]
			vec.AddScaled(run, run, rowValues, scale)
			continue
		}
		for p, row := range rows {
			product := scale * rowValues[p]
			if row == col {
				product *= 2
			}
			h.Val[h.Find(int(row), int(col))] += product
		}
	}
}
