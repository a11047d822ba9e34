package guess

import (
	"math"
	"slices"

	"optimize/internal/graph"
	"optimize/internal/linalg"
	"optimize/internal/vec"
)

const (
	blockRows = 256
	dependent = 1e-11 // a column with less than this share of its length outside the others' span adds nothing
	settled   = 1e-7  // refining stops when a step would remove less than this share of Σr²
)

// A projection is the sum of squares as a function of the nonlinear parameters
// alone, with the linear ones solved for (variable projection: Golub and Pereyra 1973).
type projection struct {
	*plan
	box
	data   *sample
	values []float64 // by parameter
	work   int       // roughly, the arithmetic done so far

	basis, jacobian, plain pass   // the residual after: the linear slopes; all slopes; nothing
	pinned                 []bool // by linear parameter: it is not being solved for
	change                 []float64

	scalars   []float64   // by step
	vectors   [][]float64 // by step
	registers []float64
	block     [][]float64
}

// A pass computes some steps on every row.
type pass struct {
	order, outputs []int
	factor         *linalg.Triangle // of the outputs, as the columns of a matrix
}

func newProjection(p *plan) *projection {
	newPass := func(parameters []int) pass {
		var outputs []int
		for _, j := range parameters {
			outputs = append(outputs, p.slopes[j])
		}
		outputs = append(outputs, p.residual)
		return pass{p.needs(outputs...), outputs, linalg.NewTriangle(len(outputs))}
	}
	return &projection{
		plan: p, basis: newPass(p.linear), jacobian: newPass(slices.Concat(p.linear, p.nonlinear)), plain: newPass(nil),
		pinned: make([]bool, len(p.linear)), change: make([]float64, len(p.linear)),
		scalars: make([]float64, len(p.steps)), vectors: make([][]float64, len(p.steps)),
	}
}

// register returns room for n values: the ith after those of the steps is for a pass's ith output.
func (p *projection) register(i, n int) []float64 {
	return p.registers[i*min(p.data.rows, blockRows):][:n]
}

func (p *projection) use(data *sample) {
	size := (len(p.steps) + len(p.jacobian.outputs)) * min(data.rows, blockRows)
	p.data, p.registers = data, slices.Grow(p.registers[:0], size)[:size]
}

// compute runs some steps on n rows.
func (p *projection) compute(order []int, from, n int) {
	scalar := func(i int) float64 { return p.scalars[i] }
	for _, i := range order {
		s, dst := &p.steps[i], p.register(i, n)
		switch {
		case !p.traits[i].byRow:
			if s.isLeaf() {
				p.scalars[i] = p.leaf(s)
			} else {
				p.scalars[i] = s.apply(scalar)
			}
			vec.Fill(dst, p.scalars[i])
		case s.isLeaf():
			dst = p.data.columns[s.column][from:][:n]
		case s.node.Op == graph.Select:
			vec.Select(dst, p.vectors[s.args[0]], p.vectors[s.args[1]], p.vectors[s.args[2]])
		default:
			s.node.Op.Function().Apply(dst, p.vectors[s.args[0]], p.vectors[s.args[len(s.args)-1]])
		}
		p.vectors[i] = dst
	}
	p.work += len(order) * (n + 32)
}

// leaf returns the value of a leaf that is the same on every row.
func (p *projection) leaf(s *step) float64 {
	if s.parameter != none {
		return p.values[s.parameter]
	}
	return s.constant
}

// factorize sets a pass's factor, with zeros for the pinned parameters' columns, and reports whether it is finite.
func (p *projection) factorize(pass *pass) bool {
	pass.factor.Reset()
	for from := 0; from < p.data.rows; from += blockRows {
		n := min(blockRows, p.data.rows-from)
		p.compute(pass.order, from, n)
		p.block = p.block[:0]
		for k, i := range pass.outputs {
			p.block = append(p.block, p.register(len(p.steps)+k, n))
			if copy(p.block[k], p.vectors[i]); k < len(p.pinned) && p.pinned[k] {
				clear(p.block[k])
			}
		}
		pass.factor.Absorb(p.block)
		p.work += len(p.block) * len(p.block) * (n + 32)
	}
	return pass.factor.Finite()
}

// solve sets the linear parameters to their best values and returns Σr², or infinity.
// It leaves out the terms that have one of the omitted parameters in them.
func (p *projection) solve(omitted set) float64 {
	for k, j := range p.linear {
		p.values[j], p.pinned[k] = p.clip(j, 0), p.traits[p.slopes[j]].reads&omitted != 0
	}
	n, r := len(p.linear), p.basis.factor
	for p.factorize(&p.basis) {
		if r.Solve(p.change, r.Columns[n][:n]); p.pinOne() {
			continue
		}
		for k, j := range p.linear {
			p.values[j] -= p.change[k]
		}
		if rss := r.Columns[n][n] * r.Columns[n][n]; vec.AllFinite(p.change) {
			return rss
		}
		break
	}
	return math.Inf(1)
}

// pinOne takes out of the solution a parameter that the data cannot determine, or
// else the one that would go furthest out of bounds. It reports whether there was any.
func (p *projection) pinOne() bool {
	worst, most := none, 0.0
	for k, j := range p.linear {
		if p.pinned[k] {
			continue
		}
		column := p.basis.factor.Columns[k]
		length, wanted := math.Sqrt(vec.Dot(column, column)), p.values[j]-p.change[k]
		if math.Abs(column[k]) < dependent*length {
			p.pinned[k] = true
			return true
		}
		if excess := math.Abs(wanted-p.clip(j, wanted)) * length; excess > most {
			worst, most = k, excess
		}
	}
	if worst == none {
		return false
	}
	j := p.linear[worst]
	p.values[j], p.pinned[worst] = p.clip(j, p.values[j]-p.change[worst]), true
	return true
}

// Triangulate implements solver.Residuals for the nonlinear parameters. Their
// Jacobian is the full one with the linear columns projected out (Kaufman 1975),
// whose factor is the last corner of the full one's.
func (p *projection) Triangulate(x []float64, t *linalg.Triangle) float64 {
	for k, j := range p.nonlinear {
		p.values[j] = x[k]
	}
	rss := math.Inf(1)
	if vec.AllFinite(x) {
		rss = p.solve(0)
	}
	if !isFinite(rss) || !p.factorize(&p.jacobian) {
		return math.Inf(1)
	}
	for k, corner := range t.Columns {
		column := p.jacobian.factor.Columns[len(p.linear)+k]
		copy(corner, column[len(p.linear):])
		if k < len(x) && vec.Dot(corner, corner) < dependent*dependent*vec.Dot(column, column) {
			clear(corner) // only rounding error, as for b in a*b*x
		}
	}
	if removable := t.Columns[len(x)][:len(x)]; vec.Dot(removable, removable) < settled*rss {
		clear(removable) // the last digits are not the search's business
	}
	return rss
}

// residuals returns those of the current values, in dst if there is room.
func (p *projection) residuals(dst []float64) []float64 {
	dst = dst[:0]
	for from := 0; from < p.data.rows; from += blockRows {
		p.compute(p.plain.order, from, min(blockRows, p.data.rows-from))
		dst = append(dst, p.vectors[p.residual]...)
	}
	return dst
}
