package eval

import (
	"slices"

	"optimize/internal/graph"
	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// Residuals evaluates a formula on each row of the data, with its gradient, a
// block at a time: a Jacobian of any height takes no memory.
type Residuals struct {
	machine
	n       int
	kind    jobKind
	floor   []float64
	workers []rowWorker
}

type rowWorker struct {
	columns  [][]float64
	storage  []float64
	triangle *linalg.Triangle
}

// NewResiduals returns nil if the formula has a sum over unknowns that is not
// written out, since its gradient then does not come from the row alone.
func (e *Env) NewResiduals(u *Unknowns, residual *graph.Node) (*Residuals, error) {
	r := &Residuals{n: u.N, kind: rowsJob, workers: make([]rowWorker, e.Threads)}
	r.folder = folder{env: e, unknowns: u}
	if r.build([]Family{{Indices: []*graph.Node{e.Graph.Row()}, Body: residual}}); r.err != nil || len(r.stages) > 1 {
		return nil, r.err
	}
	r.memory[paramSpace] = e.Params
	return r, nil
}

// UseDifferences makes the gradients central differences, with steps as for Model.Differences.
func (r *Residuals) UseDifferences(start []float64) {
	r.kind, r.floor = rowsJob.by(Central), stepFloor(start)
}

// UseExact undoes UseDifferences.
func (r *Residuals) UseExact() { r.kind = rowsJob }

func (r *Residuals) moveTo(x []float64) {
	if r.memory[unknownSpace] = x; r.kind != rowsJob {
		r.setSteps(x, r.floor)
	}
}

// block returns the Jacobian's columns and then the residuals, for one block of rows.
func (r *Residuals) block(j *job, f *frame, worker, block int) [][]float64 {
	w, n := &r.workers[worker], j.kernel.blocks[block].n
	if w.columns == nil {
		w.columns = make([][]float64, r.n+1)
	}
	size := len(j.spread) * blockSize
	f.lanes = slices.Grow(f.lanes[:0], size)[:size]
	r.compute(j, f, block, f.lanes)
	clear(w.columns)
	zeros := func(i int) []float64 {
		if w.columns[i] == nil {
			if w.storage == nil {
				w.storage = make([]float64, r.n*blockSize)
			}
			w.columns[i] = w.storage[i*blockSize:][:n]
			clear(w.columns[i])
		}
		return w.columns[i]
	}
	w.columns[r.n] = f.lanes[:n]
	for i := 1; i < len(j.outputs); i++ {
		slopes, at := f.lanes[i*blockSize:][:n], j.sinks[i].refs.of(block)
		if at.at == nil && at.stride == 0 && w.columns[at.base] == nil {
			w.columns[at.base] = slopes
			continue
		}
		for lane, slope := range slopes {
			zeros(int(at.position(lane)))[lane] += slope
		}
	}
	for i := range r.n {
		zeros(i)
	}
	return w.columns
}

// Triangulate sets t to the triangular factor of [J r] at x and returns Σr².
func (r *Residuals) Triangulate(x []float64, t *linalg.Triangle) (sumOfSquares float64) {
	r.moveTo(x)
	t.Reset()
	for _, k := range r.stages[0].kernels {
		j := r.job(k, r.kind)
		if len(k.blocks) == 1 {
			columns := r.block(j, j.frame(r.env, 0), 0, 0)
			sumOfSquares += vec.Dot(columns[r.n], columns[r.n])
			t.Absorb(columns)
			continue
		}
		j.chunk, j.sumsChunks = 16, true
		r.inChunks(j, func(f *frame, worker, from, to int) {
			w := &r.workers[worker]
			if w.triangle == nil {
				w.triangle = linalg.NewTriangle(r.n + 1)
			}
			w.triangle.Reset()
			f.totals = append(f.totals[:0], 0)
			for block := from; block < to; block++ {
				columns := r.block(j, f, worker, block)
				f.totals[0] += vec.Dot(columns[r.n], columns[r.n])
				w.triangle.Absorb(columns)
			}
		}, func(f *frame, worker, _, _ int) {
			sumOfSquares += f.totals[0]
			t.Absorb(r.workers[worker].triangle.Columns)
		})
	}
	return sumOfSquares
}

// Visit calls f on each block of rows, in order, with the Jacobian's columns and then the formula's values.
func (r *Residuals) Visit(x []float64, f func(firstRow int, columns [][]float64)) {
	r.moveTo(x)
	for _, k := range r.stages[0].kernels {
		j := r.job(k, r.kind)
		for block := range k.blocks {
			f(int(k.target[block].base), r.block(j, j.frame(r.env, 0), 0, block))
		}
	}
}

// A Column is a formula laid out to give its value on every row.
type Column struct{ model *Model }

// NewColumn lays out a formula over known unknowns.
func (e *Env) NewColumn(u *Unknowns, formula *graph.Node) (Column, error) {
	m, err := e.NewModel(u, e.Graph.Const(0), []Family{{Indices: []*graph.Node{e.Graph.Row()}, Body: formula}})
	return Column{m}, err
}

// Values returns the value at x on every row, in a slice that the next call reuses.
func (c Column) Values(x []float64) []float64 {
	c.model.Constraints(x, nil)
	return c.model.memory[entrySpace][:c.model.rows]
}
