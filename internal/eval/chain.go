package eval

import (
	"slices"

	"optimize/internal/linalg"
)

// A chain holds the gradients of stages' entries with respect to the unknowns.
type chain struct {
	linalg.Rows // by entry
	jobs        []*job
	// local has, in each entry's column, its derivatives by its own inputs:
	// later entries, and then the unknowns.
	local  *linalg.Sym
	nested bool // some entry reads another
	work   []float64
}

// Jacobian returns the constraints' gradients at x, or nil if they would not fit.
// The matrix is reused by the next call, and its pattern does not depend on x.
func (m *Model) Jacobian(x []float64) *linalg.Rows {
	if m.jacobian == nil {
		roots := m.stages[:slices.Index(m.stages, m.objective.stages[0])]
		if m.jacobian = m.newChain(roots); m.jacobian == nil {
			return nil
		}
	}
	m.prepare(x, &m.all)
	m.jacobian.update(m)
	return &m.jacobian.Rows
}

// newChain finds the pattern for the entries of roots, or returns nil if it would not fit.
func (m *Model) newChain(roots []*stage) *chain {
	c := &chain{}
	var placements []placement
	for _, s := range m.under(roots...) {
		for _, k := range s.kernels {
			// Each chain has its own pattern, and so its own copy of the job.
			j := *m.job(k, jacobianJob)
			j.sinks = make([]sink, len(j.outputs))
			c.jobs = append(c.jobs, &j)
			for i, out := range j.outputs {
				input := out.of[0]
				p := placement{kernel: k, sink: &j.sinks[i], rows: k.sources[k.slot[input]], rowOffset: offsetOf(input, m.entries), cols: k.target}
				if out.form == total {
					p.lanes = 1
				}
				placements = append(placements, p)
				c.nested = c.nested || k.stages[k.slot[input]] != nil
			}
		}
	}
	if c.local = place(m.entries+m.n, placements, false); c.local == nil || !c.findPattern(m.entries, m.n) {
		return nil
	}
	return c
}

func (c *chain) findPattern(entries, n int) (fits bool) {
	local := c.local
	if !c.nested {
		c.Begin, c.End, c.Val = local.Start[:entries], local.Start[1:entries+1], local.Val[local.N:]
		c.Col = make([]int32, len(local.Row))
		for k, row := range local.Row {
			c.Col[k] = row - int32(entries)
		}
		return true
	}
	c.Begin, c.End, c.work = make([]int32, entries), make([]int32, entries), make([]float64, n)
	seenBy := make([]int32, n)
	for e := int32(entries) - 1; e >= 0; e-- {
		c.Begin[e] = int32(len(c.Col))
		see := func(col int32) {
			if seenBy[col] != e+1 {
				seenBy[col] = e + 1
				c.Col = append(c.Col, col)
			}
		}
		for _, input := range local.Row[local.Start[e]:local.Start[e+1]] {
			if int(input) >= entries {
				see(input - int32(entries))
				continue
			}
			for _, col := range c.Col[c.Begin[input]:c.End[input]] {
				see(col)
			}
		}
		if c.End[e] = int32(len(c.Col)); len(c.Col) > maxEntries {
			return false
		}
		slices.Sort(c.Col[c.Begin[e]:])
	}
	c.Val = make([]float64, len(c.Col))
	return true
}

// update needs the model prepared.
func (c *chain) update(m *Model) {
	local := c.local
	clear(local.Val[local.N:])
	m.memory[jacobianSpace] = local.Val
	for _, j := range c.jobs {
		m.run(j)
	}
	if !c.nested {
		return
	}
	for e := m.entries - 1; e >= 0; e-- {
		for k := local.Start[e]; k < local.Start[e+1]; k++ {
			c.addGradient(c.work, int(local.Row[k]), local.Val[local.N+int(k)])
		}
		cols, values := c.Row(e)
		for k, col := range cols {
			values[k], c.work[col] = c.work[col], 0
		}
	}
}

// addGradient adds weight times the gradient of an input, entry or unknown, to dst.
func (c *chain) addGradient(dst []float64, input int, weight float64) {
	if entries := len(c.Begin); input >= entries {
		dst[input-entries] += weight
	} else if weight != 0 {
		cols, values := c.Row(input)
		for k, col := range cols {
			dst[col] += weight * values[k]
		}
	}
}
