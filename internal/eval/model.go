package eval

import (
	"math"
	"slices"

	"optimize/internal/graph"
	"optimize/internal/vec"
)

// A Model evaluates an objective and constraints, with exact derivatives.
// The constraints' values are the first entries, and the objective's is the next.
type Model struct {
	machine
	n, rows   int
	objective plan
	all       plan
	jacobian  *chain
	hessians  [2]*hessian // by Mode
}

// A plan is the stages that some results need, readers first.
type plan struct {
	stages []*stage
	// early holds, sources first, the stages whose values some derivative needs.
	// The rest enter linearly, so one pass yields their values and gradients.
	early []*stage
	steps []step
}

type step struct {
	*stage
	fused, late bool // its value comes with its gradient; or after its sources' values
}

// NewModel lays out an objective and families of constraints over known unknowns.
func (e *Env) NewModel(u *Unknowns, objective *graph.Node, constraints []Family) (*Model, error) {
	m := &Model{n: u.N}
	m.folder = folder{env: e, unknowns: u}
	m.build(append(slices.Clip(constraints), Family{Body: objective}))
	for _, s := range m.stages {
		for _, k := range s.kernels {
			m.job(k, valueJob) // any fault in a list's subscripts shows now
		}
	}
	if m.err != nil {
		return nil, m.err
	}
	root := m.stages[len(constraints)]
	m.rows = root.offset
	m.objective = m.newPlan(root)
	if m.all = m.objective; len(constraints) > 0 {
		m.all = m.newPlan(m.stages[:len(constraints)+1]...)
	}
	m.memory[entrySpace], m.memory[weightSpace] = make([]float64, m.entries), make([]float64, m.entries)
	m.memory[paramSpace] = e.Params
	return m, nil
}

// ShapedByParams reports whether a parameter's value went into a limit or a
// subscript, so that another value needs another Model.
func (m *Model) ShapedByParams() bool { return m.readParams }

// Rows returns the number of constraints.
func (m *Model) Rows() int { return m.rows }

// Terms returns how many terms one evaluation computes.
func (m *Model) Terms() (terms int) {
	for _, s := range m.stages {
		for _, k := range s.kernels {
			terms += k.terms
		}
	}
	return terms
}

// under returns roots and every stage that they read, readers first.
func (m *machine) under(roots ...*stage) []*stage {
	if len(m.stages) == 1 {
		return m.stages[:min(1, len(roots))]
	}
	needed := map[*stage]bool{}
	for _, s := range roots {
		needed[s] = true
	}
	var stages []*stage
	for _, s := range m.stages {
		if needed[s] {
			stages = append(stages, s)
			for _, child := range s.children {
				needed[child] = true
			}
		}
	}
	return stages
}

func (m *Model) newPlan(roots ...*stage) plan {
	p := plan{stages: m.under(roots...)}
	early := map[*stage]bool{}
	for _, s := range p.stages {
		for _, k := range s.kernels {
			for i, child := range k.stages {
				if child != nil && (early[s] || !child.node.Varies() || k.needsValueOf(m.env.Graph, i)) {
					early[child] = true
				}
			}
		}
	}
	for _, s := range p.stages {
		if early[s] {
			p.early = append(p.early, s)
		}
		if s.node == nil || s.node.Varies() {
			late := slices.ContainsFunc(s.children, func(child *stage) bool { return !early[child] })
			p.steps = append(p.steps, step{s, !early[s] && !late, late})
		}
	}
	slices.Reverse(p.early)
	return p
}

func (m *machine) runStage(s *stage, kind jobKind) {
	for _, k := range s.kernels {
		m.run(m.job(k, kind))
	}
}

func (m *Model) start(x []float64) {
	m.memory[unknownSpace] = x
	clear(m.memory[entrySpace])
}

// seed sets the weights of the objective and, unless y is nil, of the constraints.
func (m *Model) seed(weight float64, y []float64) *plan {
	weights := m.memory[weightSpace]
	clear(weights)
	if weights[m.rows] = weight; y == nil {
		return &m.objective
	}
	copy(weights, y)
	return &m.all
}

func (m *Model) forward(x []float64, stages []*stage, kind jobKind) {
	m.start(x)
	for _, s := range slices.Backward(stages) {
		m.runStage(s, kind)
	}
}

// Value returns the objective at x.
func (m *Model) Value(x []float64) float64 {
	m.forward(x, m.objective.stages, valueJob)
	return m.memory[entrySpace][m.rows]
}

// Constraints returns the objective at x and sets c to the constraints' values.
func (m *Model) Constraints(x, c []float64) float64 {
	m.forward(x, m.all.stages, valueJob)
	copy(c, m.memory[entrySpace][:m.rows])
	return m.memory[entrySpace][m.rows]
}

// Gradient returns the objective at x and sets g to its gradient.
func (m *Model) Gradient(x, g []float64) float64 {
	m.prepare(x, &m.objective)
	return m.reverse(g, Exact)
}

// prepare computes the values that a plan's derivatives need.
func (m *Model) prepare(x []float64, p *plan) {
	m.start(x)
	for _, s := range p.early {
		m.runStage(s, valueJob)
	}
}

// reverse is the chain rule from the objective down to the unknowns.
func (m *Model) reverse(g []float64, mode Mode) float64 {
	p := m.seed(1, nil)
	clear(g)
	m.memory[gradientSpace] = g
	for _, s := range p.steps {
		if s.fused {
			m.runStage(s.stage, fusedJob.by(mode))
		} else {
			m.runStage(s.stage, gradientJob.by(mode))
		}
	}
	for _, s := range slices.Backward(p.steps) {
		if s.late {
			m.runStage(s.stage, valueJob)
		}
	}
	return m.memory[entrySpace][m.rows]
}

const epsilon = 0x1p-53

// Noise returns a bound on the rounding error of Value.
func (m *Model) Noise(x []float64) float64 { return m.ConstraintNoise(x, nil) }

// ConstraintNoise is Noise that also, unless c is nil, sets c to the same bound for each constraint.
func (m *Model) ConstraintNoise(x, c []float64) float64 {
	p := &m.objective
	if c != nil {
		p = &m.all
	}
	errors := m.cleared(entryErrorSpace, m.entries)
	m.forward(x, p.stages, noiseJob)
	vec.Scale(c, errors, epsilon)
	return epsilon * errors[m.rows]
}

func (m *machine) cleared(s space, size int) []float64 {
	if m.memory[s] == nil {
		m.memory[s] = make([]float64, size)
	}
	clear(m.memory[s])
	return m.memory[s]
}

// GradientNoise sets noise to a bound on the rounding error of each part of the gradient.
func (m *Model) GradientNoise(x, noise []float64) { m.LagrangianNoise(x, 1, nil, noise) }

// LagrangianNoise is GradientNoise for weight·f + Σ y·c.
func (m *Model) LagrangianNoise(x []float64, weight float64, y, noise []float64) {
	p := m.seed(weight, y)
	if len(p.early) > 0 {
		m.cleared(entryErrorSpace, m.entries)
		m.forward(x, p.stages, noiseJob)
	}
	m.memory[unknownSpace], m.memory[gradientErrorSpace] = x, noise
	m.cleared(weightErrorSpace, m.entries)
	clear(noise)
	for _, s := range p.steps {
		m.runStage(s.stage, gradientNoiseJob)
	}
	for i, v := range noise {
		if noise[i] = epsilon * v; math.IsNaN(v) || math.IsInf(v, 0) {
			noise[i] = 0 // at a singular derivative nothing is excused as rounding
		}
	}
}
