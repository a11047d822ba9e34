// Package guess finds starting values for a fit in its data.
//
// Parameters that enter linearly are never searched for: they are solved
// exactly at every trial (projection.go). The others are drawn so that each part
// of the formula does something within the range of the data (draw.go), led by
// what is left in the residuals (clues.go, spectrum.go), and the best draws are
// refined (search.go). Many rows are searched through a sample (survey.go), and
// per-label parameters label by label (labels.go). Of equally good answers, the
// plainest is returned (tidy.go). The random numbers have a fixed seed.
package guess

import (
	"math"
	"math/rand/v2"
	"slices"

	"optimize/internal/eval"
	"optimize/internal/graph"
	"optimize/internal/solver"
)

// A Fit is a least-squares problem that lacks some of its starting values.
type Fit struct {
	Env             *eval.Env
	Unknowns        *eval.Unknowns
	Response, Model *graph.Node
	Residual        *graph.Node         // (Response − Model)/sigma
	Bounds          *solver.Constraints // nil for none
	Start           []float64           // if none is Given and some are not zero, a hint
	Given           []bool              // by unknown: Start holds the user's value
}

// Start returns a starting value for every unknown, within the bounds.
func Start(d *solver.Driver, fit Fit) []float64 {
	g := fit.Env.Graph
	inputs := g.Inputs(fit.Residual)
	p := newProblem(d, fit)
	// A sum over unknowns cannot be worked out row by row, and a linear model needs no search.
	hasSum := slices.ContainsFunc(inputs, func(n *graph.Node) bool { return n.Op != graph.Unknown })
	if hasSum || g.LinearIn(fit.Residual, inputs...) || d.Spent() || !p.read(inputs) {
		return p.x
	}
	if classes := p.labelClasses(); len(classes) > 0 {
		p.fitLabels(classes)
	} else {
		p.fit(p.allRows(), p.everyParameter(), nil)
	}
	return p.x
}

// A problem is a Fit and the best values so far. Its parameters are the unknowns
// as the formula spells them: ec50[sample] is one parameter, but many unknowns.
type problem struct {
	Fit
	driver *solver.Driver
	random *rand.Rand
	x      []float64 // by unknown
	hinted bool

	*formula
	table    *sample              // a parameter's column holds the position of its unknown
	position []int                // by parameter: that of its unknown, unless it has a column
	searches map[string]*searcher // by which parameters are free
}

func newProblem(d *solver.Driver, fit Fit) *problem {
	p := &problem{Fit: fit, driver: d, random: rand.New(rand.NewPCG(1, 1)), searches: map[string]*searcher{}}
	p.hinted = !slices.Contains(fit.Given, true) && slices.ContainsFunc(fit.Start, func(v float64) bool { return v != 0 })
	x := slices.Clone(fit.Start)
	for i, given := range fit.Given {
		if !given && !p.hinted {
			x[i] = 1
		}
	}
	p.x = fit.Bounds.Clipped(x)
	return p
}

// read compiles the formula and tabulates what it needs of the data.
func (p *problem) read(parameters []*graph.Node) (ok bool) {
	p.formula = compile(p.Fit, parameters)
	p.position = make([]int, len(parameters))
	var constants, columns []*graph.Node
	for _, s := range p.steps {
		if s.column != none {
			columns = append(columns, s.node)
		} else if s.isLeaf() {
			constants = append(constants, s.node)
		}
	}
	err := p.Env.Tabulate(p.Unknowns, eval.Family{}, constants, func(values [][]float64) {
		for i, n := range constants {
			if s := &p.steps[p.stepOf[n]]; s.parameter != none {
				p.position[s.parameter] = int(values[i][0])
			} else {
				s.constant = values[i][0]
			}
		}
	})
	return err == nil && p.tabulate(columns) == nil
}

// tabulate fills the table, with every row only if there are few or labels need them.
func (p *problem) tabulate(columns []*graph.Node) error {
	rows := p.Env.Data.Rows
	size := min(rows, surveyRows)
	if slices.ContainsFunc(columns, (*graph.Node).Varies) {
		size = rows
	}
	p.table = newSample(size, len(columns))
	keep, first, next := spread(rows, size, p.random), 0, 0
	eachRow := eval.Family{Indices: []*graph.Node{p.Env.Graph.Row()}}
	return p.Env.Tabulate(p.Unknowns, eachRow, columns, func(block [][]float64) {
		if len(block) == 0 {
			return
		}
		for ; next < size && keep[next] < first+len(block[0]); next++ {
			for c, column := range block {
				p.table.columns[c][next] = column[keep[next]-first]
			}
		}
		first += len(block[0])
	})
}

func (p *problem) allRows() []int { return spread(p.table.rows, p.table.rows, p.random) }

func (p *problem) everyParameter() []bool { return slices.Repeat([]bool{true}, len(p.parameters)) }

// unknownsOf returns the unknowns that parameter j stands for on some rows, with repeats.
func (p *problem) unknownsOf(j int, rows []int) []int {
	c := p.steps[p.parameters[j]].column
	if c == none {
		return p.position[j : j+1]
	}
	unknowns := make([]int, len(rows))
	for i, row := range rows {
		unknowns[i] = int(p.table.columns[c][row])
	}
	return unknowns
}

// fit searches for the movable parameters on some rows, with one value of each for
// all of those rows, and stores them in x. It returns the best point.
// The search also tries the hint, which is by parameter and may be nil.
func (p *problem) fit(rows []int, movable []bool, hint []float64) point {
	n := len(p.parameters)
	b := box{lower: slices.Repeat([]float64{math.Inf(-1)}, n), upper: slices.Repeat([]float64{math.Inf(1)}, n)}
	values, free, data := make([]float64, n), make([]bool, n), p.table.pick(rows)
	for j := range n {
		unknowns := p.unknownsOf(j, rows)
		for k, i := range unknowns {
			free[j] = free[j] || !p.Given[i]
			if p.Bounds != nil {
				b.lower[j], b.upper[j] = max(b.lower[j], p.Bounds.Lower[i]), min(b.upper[j], p.Bounds.Upper[i])
			}
			if c := p.steps[p.parameters[j]].column; c != none {
				data.columns[c][k] = p.x[i]
			}
		}
		if values[j], free[j] = p.x[unknowns[0]], free[j] && movable[j] && b.lower[j] < b.upper[j]; free[j] {
			values[j] = b.clip(j, values[j])
		}
	}
	s := p.searcherFor(free)
	s.reset(values, b)
	var usersHint []float64
	if p.hinted {
		for j := range n {
			usersHint = append(usersHint, p.Start[p.unknownsOf(j, rows[:1])[0]])
		}
		hint = usersHint
	}
	best := s.survey(data, hint)
	if !isFinite(best.rss) {
		return best
	}
	best = s.tidy(best, usersHint)
	for j, v := range best.values {
		for _, i := range p.unknownsOf(j, rows) {
			if free[j] && !p.Given[i] {
				p.x[i] = v
			}
		}
	}
	return best
}

func (p *problem) searcherFor(free []bool) *searcher {
	key := make([]byte, len(free))
	for j := range free {
		if free[j] {
			key[j] = 1
		}
	}
	if p.searches[string(key)] == nil {
		p.searches[string(key)] = newSearcher(p.driver, newPlan(p.formula, free), p.random)
	}
	return p.searches[string(key)]
}

// A box is the parameters' bounds.
type box struct{ lower, upper []float64 }

func (b box) clip(j int, v float64) float64 { return min(max(v, b.lower[j]), b.upper[j]) }

func (b box) allows(j int, v float64) bool { return b.lower[j] <= v && v <= b.upper[j] }

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
