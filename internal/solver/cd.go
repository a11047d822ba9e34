package solver

import (
	"math"

	"optimize/internal/linalg"
	"optimize/internal/vec"
)

// CoordinateDescent minimizes f over one unknown at a time. One step is a sweep
// over them all, and its Step is the distance moved.
type CoordinateDescent struct {
	groups    [][]int   // unknowns that share no term, and so can move at the same time
	curvature []float64 // of f along each unknown, as last seen
	d, from   []float64
	slopes    []float64
}

func (m *CoordinateDescent) Name() string { return "cd" }

func (m *CoordinateDescent) Step(f *Evaluator, p *Point) error {
	if n := len(p.X); m.groups == nil {
		m.groups = independentGroups(f, p)
		m.curvature, m.d, m.from, m.slopes = vec.New(n), vec.New(n), vec.New(n), vec.New(n)
	}
	copy(m.from, p.X)
	for _, group := range m.groups {
		if !f.driver.cancelled() {
			m.minimizeOver(f, p, group)
		}
	}
	vec.Sub(m.from, p.X, m.from)
	if distance := norm(m.from); distance != 0 {
		p.Step = distance
		return nil
	}
	return errStuck
}

// minimizeOver runs the secant method on each unknown of a group, all in the same evaluations.
func (m *CoordinateDescent) minimizeOver(f *Evaluator, p *Point, group []int) {
	clear(m.d)
	first, last := 0.0, math.Inf(1)
	for round := range 60 {
		reach := 0.0
		for _, i := range group {
			if m.slopes[i], m.d[i] = p.Grad[i], 0; p.Grad[i] != 0 {
				if !(m.curvature[i] > 0) {
					m.curvature[i] = 10 * math.Abs(p.Grad[i]) / f.size(p.X, i)
				}
				m.d[i] = -p.Grad[i] / m.curvature[i]
				reach = max(reach, math.Abs(m.d[i])/f.size(p.X, i))
			}
		}
		// Tiny steps that no longer shrink are the noise of the slopes.
		done := reach <= max(1e-8*first, 1e-11) || reach < 1e-6 && reach > last/2
		if first, last = max(first, reach), reach; round > 0 && done || f.search(p, m.d, 1, 0.9) != nil || round > 2 && p.Step < 1e-3 {
			return
		}
		for _, i := range group {
			if seen := (p.Grad[i] - m.slopes[i]) / (p.Step * m.d[i]); seen > 0 && isFinite(seen) {
				m.curvature[i] = seen
			} else if math.Abs(m.d[i]) > 1e-8*f.size(p.X, i) {
				m.curvature[i] /= 2 * p.Step
			}
		}
	}
}

// fewUnknowns are swept strictly in order.
const fewUnknowns = 16

// independentGroups colours the Hessian's graph, so that a sweep over a sparse
// problem costs a few evaluations instead of a few for each unknown.
func independentGroups(f *Evaluator, p *Point) [][]int {
	var h *linalg.Sym
	if len(p.X) > fewUnknowns {
		h = f.Exact.Hessian(p.X)
	}
	var groups [][]int
	if h == nil || len(h.U) > 0 {
		for i := range p.X {
			groups = append(groups, []int{i})
		}
		return groups
	}
	colour, takenBy := make([]int, h.N), make([]int, h.N+1)
	for j := h.N - 1; j >= 0; j-- {
		for _, i := range h.Row[h.Start[j]:h.Start[j+1]] {
			takenBy[colour[i]] = j + 1
		}
		for takenBy[colour[j]] == j+1 {
			colour[j]++
		}
		if colour[j] == len(groups) {
			groups = append(groups, nil)
		}
		groups[colour[j]] = append(groups[colour[j]], j)
	}
	return groups
}
