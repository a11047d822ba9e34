package model

import (
	"math"
	"slices"

	"optimize/internal/eval"
	"optimize/internal/graph"
	"optimize/internal/solver"
)

// An Instance is a problem on particular data, with particular constants.
// It holds until its Compiled makes another.
type Instance struct {
	*Compiled
	Unknowns *eval.Unknowns
	Problem  *solver.Problem
	Start    []float64

	data      *eval.Data
	evaluator *eval.Model
	residuals *eval.Residuals // of a fit; nil if its rows are not independent
	weighted  eval.Column
	given     []bool    // by unknown: the user gave its start
	members   []members // by constraint
	conflict  bool      // some limits contradict each other outright
	softened  *solver.Problem
	LossScale float64 // of a robust fit's last run
}

// Bind lays the problem out on data, with a value for each varying constant.
func (c *Compiled) Bind(data *eval.Data, varying []float64) (*Instance, error) {
	c.env.Data = *data
	copy(c.env.Params, varying)
	in := c.laidOut[data.Rows].reusedFor(data)
	if delete(c.laidOut, data.Rows); in == nil {
		in = &Instance{Compiled: c, data: data}
		if err := in.layOut(); err != nil {
			return nil, c.scope.Locate(err)
		}
	}
	if len(c.laidOut) == 0 || data.Rows <= smallGroup {
		c.laidOut[data.Rows] = in
	}
	if err := in.setLimits(); err != nil {
		return nil, under("--subject-to", c.scope.Locate(err))
	}
	if err := in.setStart(); err != nil {
		return nil, under(c.StartFlag, c.scope.Locate(err))
	}
	return in, nil
}

// smallGroup is the most rows for which laying a problem out costs enough of solving it to be worth keeping.
const smallGroup = 256

// reusedFor returns an instance on the same layout with other data of as many rows, or nil if there can be none.
func (in *Instance) reusedFor(data *eval.Data) *Instance {
	switch {
	case in == nil || in.evaluator.ShapedByParams() || in.Unknowns.ShapedByParams:
		return nil
	case in.data == data:
		return in
	case in.Unknowns.ShapedByData || !in.evaluator.Reload() || in.residuals != nil && !in.residuals.Reload():
		return nil
	}
	next := &Instance{Compiled: in.Compiled, Unknowns: in.Unknowns, Problem: in.Problem, data: data, evaluator: in.evaluator, residuals: in.residuals}
	if next.members = make([]members, len(in.constraints)); in.kinked() {
		next.Problem.Smoothed = next.smooth
	}
	return next
}

func (in *Instance) layOut() (err error) {
	families := []eval.Family{{Body: in.objective}}
	for _, k := range in.constraints {
		families = append(families, k.Family)
	}
	if in.Unknowns, err = in.env.Discover(families); err != nil {
		return err
	}
	if in.Unknowns.N == 0 {
		return hinted("any name that is not a constant, a column or a function is an unknown, as x is in (x-3)^2", "the formula has no unknowns")
	}
	if in.Problem, in.evaluator, err = in.newProblem(in.objective, in.rows()); err != nil {
		return err
	}
	if in.kinked() {
		in.Problem.Smoothed = in.smooth
	}
	if in.Fit {
		in.residuals, err = in.env.NewResiduals(in.Unknowns, in.robust)
	}
	return err
}

// rows returns the constraints that are not bounds.
func (c *Compiled) rows() (rows []eval.Family) {
	for _, k := range c.constraints {
		if k.bounded == nil {
			rows = append(rows, k.Family)
		}
	}
	return rows
}

func (in *Instance) newProblem(objective *graph.Node, rows []eval.Family) (*solver.Problem, *eval.Model, error) {
	m, err := in.env.NewModel(in.Unknowns, objective, rows)
	if err != nil {
		return nil, nil, err
	}
	return &solver.Problem{
		Exact: m, Name: in.Unknowns.Name, Terms: m.Terms(), HessianCost: m.HessianCost,
		Piecewise: objective.Uses&(graph.UsesKink|graph.UsesBranch) != 0,
		HasPoles:  objective.Uses&graph.UsesPole != 0,
		Saturates: objective.Uses&graph.UsesSaturation != 0,
	}, m, nil
}

func (c *Compiled) kinked() bool {
	objective := c.objective
	if c.Fit { // a robust loss is made of pieces, but they join smoothly
		objective = c.residual
	}
	return objective.Uses&graph.UsesKink != 0 || slices.ContainsFunc(c.constraints, func(k constraint) bool { return k.Body.Uses&graph.UsesKink != 0 })
}

type smoothedGraphs struct {
	objective *graph.Node
	rows      []eval.Family
}

// smooth returns the problem with its kinks rounded off over a width.
func (in *Instance) smooth(width float64) *solver.Problem {
	if in.smoothed == nil {
		in.smoothed = &smoothedGraphs{in.g.Smooth(in.objective, in.param(widthParam)), in.rows()}
		for i := range in.smoothed.rows {
			row := &in.smoothed.rows[i]
			row.Body = in.g.Smooth(row.Body, in.param(widthParam))
		}
	}
	if in.softened == nil {
		// The sharp problem was laid out over the same loops, so this cannot fail.
		problem, m, _ := in.newProblem(in.smoothed.objective, in.smoothed.rows)
		if limits := in.Problem.Constraints; limits != nil {
			problem.Constraints = &solver.Constraints{Lower: limits.Lower, Upper: limits.Upper, M: limits.M, Functions: m}
		}
		problem.Piecewise, in.softened = in.objective.Uses&graph.UsesBranch != 0, problem
	}
	in.setParam(widthParam, width)
	return in.softened
}

// Sign is −1 if the solver's objective is the user's negated, and else 1.
func (c *Compiled) Sign() float64 {
	if c.Maximize {
		return -1
	}
	return 1
}

// shown returns the solver's value as the user's formula has it.
func (c *Compiled) shown(f float64) float64 { return c.Sign()*(f+c.offset) + 0 }

// Value returns the user's formula at x.
func (in *Instance) Value(x []float64) float64 { return in.shown(in.evaluator.Value(x)) }

// ValueWithinBounds is Value at the nearest point within the bounds, outside which the formula is never evaluated.
func (in *Instance) ValueWithinBounds(x []float64) float64 {
	return in.Value(in.Problem.Constraints.Clipped(x))
}

// Derivatives returns the objective that the solver sees, by differences from x if those were asked for.
func (in *Instance) Derivatives(x []float64) solver.Objective {
	if in.Central {
		return in.evaluator.Differences(x)
	}
	return in.evaluator
}

// ReportNames returns the names of the --report values.
func (c *Compiled) ReportNames() (names []string) {
	for _, r := range c.reports {
		names = append(names, r.name)
	}
	return names
}

// Reports returns an evaluator for each --report.
func (in *Instance) Reports() ([]*eval.Model, error) {
	models := make([]*eval.Model, len(in.reports))
	for i, r := range in.reports {
		var err error
		if models[i], err = in.env.NewModel(in.Unknowns, r.node, nil); err != nil {
			return nil, hinted("", "--report %s: %v", r.name, err)
		}
	}
	return models, nil
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
