package model

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"optimize/internal/eval"
	"optimize/internal/graph"
	"optimize/internal/parse"
	"optimize/internal/solver"
)

// A constraint is a bound if its body is slope·bounded + intercept, for one unknown.
type constraint struct {
	parse.Constraint
	bounded, slope, intercept *graph.Node
}

func (c *Compiled) readConstraints() error {
	for _, text := range c.SubjectTo {
		list, err := c.scope.Constraints(text)
		if err != nil {
			return under("--subject-to", err)
		}
		for _, parsed := range list {
			k := constraint{Constraint: parsed}
			if terms := c.g.Terms(k.Body, c.g.Const(1)); len(terms) == 1 && terms[0].Of.Op == graph.Unknown {
				k.bounded, k.slope = terms[0].Of, terms[0].Value
				k.intercept = c.g.Replace(k.Body, k.bounded, c.g.Const(0))
			}
			k.Body = c.g.Roll(k.Body)
			c.constraints = append(c.constraints, k)
		}
	}
	return nil
}

// OnlyBounds returns an error naming the first constraint that is not a bound.
func (c *Compiled) OnlyBounds(method string) error {
	for _, k := range c.constraints {
		if k.bounded == nil {
			return hinted("use optimize solve with a formula and its default method", "%s takes only bounds on single unknowns, and %s is not one", method, k.Text)
		}
	}
	return nil
}

// members holds, for each member of a constraint, its limits, for a bound what it is made of, and then its indices.
type members [][]float64

const (
	lowerColumn = iota
	upperColumn
	unknownColumn
	slopeColumn
	interceptColumn
)

func (in *Instance) tabulate(k *constraint) (members, error) {
	for d, name := range k.IndexNames {
		isFree := k.Indices[d].Tag >= graph.FirstFreeLevel && k.Indices[d].Tag < graph.FirstSumLevel
		if _, isLabel := eval.Subscript(name, in.data.Texts); isFree && isLabel {
			return nil, hinted(fmt.Sprintf("write [%q] for that one, or use another name for all", name), "in %s, %s could be the label or could stand for every label", k.Text, name)
		}
	}
	nodes := []*graph.Node{k.Lower, k.Upper}
	for i, absent := range []float64{math.Inf(-1), math.Inf(1)} {
		if nodes[i] == nil {
			nodes[i] = in.g.Const(absent)
		}
	}
	if k.bounded != nil {
		nodes = append(nodes, k.bounded, k.slope, k.intercept)
	}
	nodes = append(nodes, k.Indices...)
	m := make(members, len(nodes))
	err := in.env.Tabulate(in.Unknowns, k.Family, nodes, func(columns [][]float64) {
		for i, column := range columns {
			m[i] = append(m[i], column...)
		}
	})
	if err == nil && k.Guard != nil && len(m[0]) == 0 {
		err = hinted("write all(i in 1..n, …) to bring in new unknowns", "%s applies to nothing: for no subscript do all its unknowns occur elsewhere in the problem", k.Text)
	}
	return m, err
}

// bound returns the unknown that member j limits, and its limits.
func (m members) bound(j int) (unknown int, lower, upper float64) {
	slope, intercept := m[slopeColumn][j], m[interceptColumn][j]
	lower, upper = (m[lowerColumn][j]-intercept)/slope+0, (m[upperColumn][j]-intercept)/slope+0
	if slope < 0 {
		lower, upper = upper, lower
	}
	if slope == 0 {
		if lower, upper = math.Inf(-1), math.Inf(1); intercept < m[lowerColumn][j] || intercept > m[upperColumn][j] {
			lower, upper = upper, lower
		}
	}
	return int(m[unknownColumn][j]), lower, upper
}

func (k *constraint) changesWithCase() bool {
	return slices.ContainsFunc([]*graph.Node{k.Lower, k.Upper, k.slope, k.intercept}, func(n *graph.Node) bool { return n != nil && !n.IsStatic() })
}

// setLimits works out the bounds and the other constraints' limits.
func (in *Instance) setLimits() (err error) {
	if len(in.constraints) == 0 {
		return nil
	}
	n, limits := in.Unknowns.N, in.Problem.Constraints
	if limits == nil {
		m := in.evaluator.Rows()
		limits = &solver.Constraints{Lower: make([]float64, n+m), Upper: make([]float64, n+m), M: m, Functions: in.evaluator}
		in.Problem.Constraints, in.members = limits, make([]members, len(in.constraints))
	}
	for i := range n {
		limits.Lower[i], limits.Upper[i] = math.Inf(-1), math.Inf(1)
	}
	for i := range in.constraints {
		if k := &in.constraints[i]; in.members[i] == nil || k.changesWithCase() {
			if in.members[i], err = in.tabulate(k); err != nil {
				in.members[i] = nil
				return err
			}
		}
	}
	in.conflict = false
	in.eachMember(func(m member) {
		if m.k.bounded != nil {
			m.lower, m.upper = max(m.lower, limits.Lower[m.at]), min(m.upper, limits.Upper[m.at])
			if m.lower > m.upper && m.lower-m.upper <= 1e-15*math.Abs(m.upper) { // as 0.1*x <= 0.3 and x >= 3 are, by rounding
				m.lower = rounder(m.lower, m.upper)
				m.upper = m.lower
			}
		}
		if limits.Lower[m.at], limits.Upper[m.at] = m.lower, m.upper; math.IsNaN(m.lower) || math.IsNaN(m.upper) {
			err = hinted("", "a limit of %s is not a number", m.appendText(nil, in.data.Texts))
		}
		in.conflict = in.conflict || isEmpty(m.lower, m.upper)
	})
	return err
}

// rounder returns the number with the shorter decimal form.
func rounder(a, b float64) float64 {
	if len(strconv.FormatFloat(a, 'e', -1, 64)) <= len(strconv.FormatFloat(b, 'e', -1, 64)) {
		return a
	}
	return b
}

func isEmpty(lower, upper float64) bool {
	return lower > upper || math.IsInf(lower, 1) || math.IsInf(upper, -1)
}

// A member is one limit of the solver's: on unknown at, or on row at − n.
type member struct {
	k            *constraint
	columns      members
	j, at        int
	lower, upper float64
}

func (in *Instance) eachMember(visit func(member)) {
	row := in.Unknowns.N
	for i, columns := range in.members {
		for j := range columns[lowerColumn] {
			m := member{k: &in.constraints[i], columns: columns, j: j, at: row, lower: columns[lowerColumn][j], upper: columns[upperColumn][j]}
			if m.k.bounded != nil {
				m.at, m.lower, m.upper = columns.bound(j)
			} else {
				row++
			}
			visit(m)
		}
	}
}

// appendText appends the constraint as typed and, if it has many members, which this is.
func (m member) appendText(text []byte, labels []string) []byte {
	text = append(text, m.k.Text...)
	separator := " at "
	if m.k.Note != "" {
		text, separator = append(append(text, separator...), m.k.Note...), " "
	}
	for d, name := range m.k.IndexNames {
		index := int(m.columns[len(m.columns)-len(m.k.IndexNames)+d][m.j])
		text, separator = append(append(append(text, separator...), name...), '='), " "
		if m.k.Indices[d].Tag == graph.RowLevel {
			text = strconv.AppendInt(text, int64(index+1), 10)
		} else {
			text = eval.AppendSubscriptText(text, index, labels)
		}
	}
	return text
}

// A Standing is how one constraint stands at the end of a run.
type Standing struct {
	Text       []byte  // reused by the next Standing
	Typed      string  // the same for all members of a family
	Value      float64 // of the side with the unknowns, or of left − right if both have some
	Multiplier float64 // how fast the optimum changes as the limit is raised; NaN if there is no such rate
	Violation  float64
	Active     bool
}

// Standings visits every constraint, bounds too, in the order written.
func (in *Instance) Standings(r *solver.Result, visit func(Standing)) {
	limits, n := in.Problem.Constraints, in.Unknowns.N
	if limits == nil {
		return
	}
	values, credited := make([]float64, n+limits.M), make([]bool, n)
	if copy(values, r.X); limits.M > 0 {
		in.evaluator.Constraints(r.X, values[n:])
	}
	var s Standing
	in.eachMember(func(m member) {
		v := values[m.at]
		s = Standing{Text: m.appendText(s.Text[:0], in.data.Texts), Typed: m.k.Text, Value: v, Multiplier: math.NaN()}
		if r.Multipliers != nil {
			s.Active, s.Multiplier = r.Active[m.at], in.Sign()*r.Multipliers[m.at]+0
		}
		if m.k.bounded != nil {
			slope := m.columns[slopeColumn][m.j]
			s.Value, s.Active = slope*v+m.columns[interceptColumn][m.j], v == m.lower || v == m.upper
			// Of several bounds on one unknown, the first that f leans on takes the multiplier.
			leansOn := v == m.lower && !(in.Sign()*s.Multiplier < 0) || v == m.upper && !(in.Sign()*s.Multiplier > 0)
			if leansOn && !credited[m.at] {
				s.Multiplier, credited[m.at] = s.Multiplier/slope, true
			} else if r.Multipliers != nil {
				s.Multiplier = 0
			}
		}
		if v < m.lower || v > m.upper || math.IsNaN(v) {
			s.Violation = max(m.columns[lowerColumn][m.j]-s.Value, s.Value-m.columns[upperColumn][m.j], 0)
		}
		visit(s)
	})
}

// contradiction returns the result of a problem whose limits rule out every point by themselves.
func (in *Instance) contradiction(start []float64) solver.Result {
	limits := in.Problem.Constraints
	r := solver.Result{Point: solver.Point{X: start, Grad: make([]float64, len(start)), F: math.NaN()}, Method: "bounds"}
	r.Verdict = solver.Verdict{Status: solver.Infeasible, Reason: "no value lies within the limits", Advice: "relax or remove one of them"}
	for k := range limits.Lower {
		r.Conflict = append(r.Conflict, isEmpty(limits.Lower[k], limits.Upper[k]))
	}
	return r
}

// nameConflict adds to an infeasible verdict the constraints that it is about.
func (in *Instance) nameConflict(r *solver.Result) {
	const most = 6
	var texts []byte
	count, limits := 0, in.Problem.Constraints
	in.eachMember(func(m member) {
		tight := m.lower == limits.Lower[m.at] && isFinite(m.lower) || m.upper == limits.Upper[m.at] && isFinite(m.upper) || isEmpty(m.lower, m.upper)
		if m.k.bounded != nil && !in.conflict { // only the side that the unknown is pressed against
			x := r.X[m.at]
			tight = min(x-m.lower, m.upper-x) <= min(x-limits.Lower[m.at], limits.Upper[m.at]-x)
		}
		if r.Conflict[m.at] && tight {
			if count++; count <= most {
				texts = m.appendText(append(texts, "; "...), in.data.Texts)
			}
		}
	})
	if count > most {
		texts = fmt.Appendf(texts, "; and %d more", count-most)
	}
	if count > 0 {
		r.Reason += ":" + string(texts[1:])
	}
}

// Region returns, for drawing, a test of the inequalities and a function for each equation that is zero on it.
func (in *Instance) Region() (feasible func(x []float64) bool, equations []func(x []float64) float64) {
	limits := in.Problem.Constraints
	if limits == nil {
		return nil, nil
	}
	values := make([]float64, len(limits.Lower))
	at := func(x []float64) []float64 {
		if copy(values, x); limits.M > 0 {
			in.evaluator.Constraints(x, values[len(x):])
		}
		return values
	}
	for k, lower := range limits.Lower {
		if lower == limits.Upper[k] && len(equations) < 20 {
			equations = append(equations, func(x []float64) float64 { return at(x)[k] - lower })
		}
	}
	return func(x []float64) bool {
		for k, v := range at(x) {
			if limits.Lower[k] != limits.Upper[k] && !(v >= limits.Lower[k] && v <= limits.Upper[k]) {
				return false
			}
		}
		return true
	}, equations
}
