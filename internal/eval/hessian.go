package eval

import (
	"math"

	"optimize/internal/graph"
	"optimize/internal/linalg"
)

// maxEntries is the most second derivatives that are stored: under a gigabyte.
const maxEntries = 60_000_000

// A hessian holds the second derivatives of the terms with respect to their inputs.
// If some inputs are entries of stages, those come before the unknowns, and a
// composer carries the matrix over to the unknowns alone.
type hessian struct {
	local    *linalg.Sym // nil if it would not fit
	composer *composer
}

// Hessian returns the objective's second derivatives at x, or nil if they would
// not fit. The matrix is reused by the next call.
func (m *Model) Hessian(x []float64) *linalg.Sym { return m.LagrangianHessian(x, 1, nil) }

// LagrangianHessian is Hessian for weight·f + Σ y·c. Its pattern does not depend on its arguments.
func (m *Model) LagrangianHessian(x []float64, weight float64, y []float64) *linalg.Sym {
	p := m.seed(weight, y)
	m.prepare(x, p)
	return m.assemble(p, Exact)
}

// HessianCost estimates the cost of a Hessian in gradients. It is infinite if the matrix would not fit.
func (m *Model) HessianCost() float64 {
	h := m.hessianBy(Exact)
	if h.local == nil {
		return math.Inf(1)
	}
	gradient, hessian := float64(m.n), 0.0
	if h.composer != nil {
		hessian = h.composer.products
	}
	for _, s := range m.objective.steps {
		for _, k := range s.kernels {
			gradient += m.job(k, fusedJob).work()
			hessian += m.job(k, hessianJob).work()
		}
	}
	return hessian / gradient
}

func (m *Model) hessianBy(mode Mode) *hessian {
	if m.hessians[mode] == nil {
		m.hessians[mode] = m.newHessian(hessianJob.by(mode))
	}
	return m.hessians[mode]
}

// work estimates a job's operations.
func (j *job) work() float64 {
	perTerm := len(j.vectorCode) + 2*len(j.spread)
	for _, o := range j.outers {
		perTerm += len(o.inputs) * len(o.inputs) / 8
	}
	return float64(j.kernel.terms*perTerm + 8*len(j.kernel.blocks)*len(j.scalarCode))
}

// assemble needs the plan seeded and prepared.
func (m *Model) assemble(p *plan, mode Mode) *linalg.Sym {
	h := m.hessianBy(mode)
	if h.local == nil {
		return nil
	}
	clear(h.local.Val)
	m.memory[hessianSpace] = h.local.Val
	for _, s := range p.steps {
		if len(s.children) > 0 {
			m.runStage(s.stage, adjointJob)
		}
		m.runStage(s.stage, hessianJob.by(mode))
	}
	if h.composer != nil {
		return h.composer.compose(m, h.local)
	}
	return h.local
}

func (m *Model) newHessian(kind jobKind) *hessian {
	var jobs []*job
	var curved []*stage // those whose entries the terms have second derivatives in
	note := func(k *kernel, inputs []*graph.Node) {
		for _, input := range inputs {
			if input.Op != graph.Unknown {
				curved = append(curved, k.stages[k.slot[input]])
			}
		}
	}
	for _, s := range m.all.steps {
		for _, k := range s.kernels {
			j := m.job(k, kind)
			jobs = append(jobs, j)
			for i := range j.outputs {
				note(k, j.outputs[i].of[:])
			}
			for _, o := range j.outers {
				note(k, o.inputs)
			}
		}
	}
	unknownsAt := 0
	if len(curved) > 0 {
		unknownsAt = m.entries
	}
	var placements []placement
	for _, j := range jobs {
		placements = j.appendPlacements(placements, unknownsAt)
	}
	h := &hessian{local: place(unknownsAt+m.n, placements, unknownsAt == 0 && !m.shapedByData)}
	if h.local != nil && len(curved) > 0 {
		if h.composer = m.newComposer(h.local.Pattern, curved); h.composer == nil {
			h.local = nil
		}
	}
	return h
}

func (j *job) appendPlacements(placements []placement, unknownsAt int) []placement {
	k := j.kernel
	for i, out := range j.outputs {
		row, col := out.of[0], out.of[1]
		p := placement{
			kernel: k, sink: &j.sinks[i], diagonal: row == col, symmetric: row != col,
			rows: k.sources[k.slot[row]], rowOffset: offsetOf(row, unknownsAt),
			cols: k.sources[k.slot[col]], colOffset: offsetOf(col, unknownsAt),
		}
		if out.form == total {
			p.lanes = 1
		}
		placements = append(placements, p)
	}
	j.gramSinks = make([]sink, len(j.outers))
	for i, o := range j.outers {
		at := make([]int32, len(o.inputs))
		for a, input := range o.inputs {
			at[a] = k.sources[k.slot[input]][0].base + offsetOf(input, unknownsAt)
		}
		var rows, cols []int32
		for a := range at {
			for b := range a + 1 {
				rows, cols = append(rows, at[a]), append(cols, at[b])
			}
		}
		placements = append(placements, placement{sink: &j.gramSinks[i], rows: refs{{at: rows}}, cols: refs{{at: cols}}, lanes: len(rows)})
	}
	return placements
}
