package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"optimize/internal/graph"
	"optimize/internal/solver"
)

// A Method is a way to minimize, named as its command is.
type Method string

const (
	GD       Method = "gd"
	Steepest Method = "steepest"
	CD       Method = "cd"
	Newton   Method = "newton"
	LBFGS    Method = "lbfgs"
	Solve    Method = "solve"
	Fit      Method = "fit"
)

// A Strategy is a method and its settings.
type Strategy struct {
	solver.Options
	Method   Method
	Steps    []float64
	Momentum float64
	Pure     bool
	Choice   solver.Choice
}

// Run minimizes from a start, or from the instance's own if that is nil. Observe,
// if not nil, sees each iterate. Values have the user's sign; gradients have the solver's.
func (in *Instance) Run(ctx context.Context, s Strategy, start []float64, observe func(*solver.Point)) (solver.Result, error) {
	d := solver.NewDriver(ctx, s.Options)
	if observe != nil {
		var shown solver.Point
		d.Observe = func(p *solver.Point) {
			shown = *p
			shown.F = in.shown(p.F)
			observe(&shown)
		}
	}
	result, err := in.run(ctx, d, s, start)
	if result.F = in.shown(result.F); result.Conflict != nil {
		in.nameConflict(&result)
	}
	return result, err
}

func (in *Instance) run(ctx context.Context, d *solver.Driver, s Strategy, start []float64) (_ solver.Result, err error) {
	own := start == nil
	if own {
		start = in.Start
	}
	if in.conflict {
		return in.contradiction(start), nil
	}
	if limits := in.Problem.Constraints; limits != nil && limits.M > 0 && in.evaluator.Jacobian(limits.Inside(start)) == nil {
		return solver.Result{}, hinted("name a long sum that many constraints share as an unknown, and tie it down with one equation", "the constraints have too many derivatives to hold")
	}
	switch {
	case in.Program != nil:
		return in.runProgram(ctx, d, start)
	case s.Method == Fit:
		return in.fit(d, start, own)
	}
	if start, err = in.findDomain(start); err != nil {
		return solver.Result{}, err
	}
	if in.Central {
		in.Problem.Differences = in.evaluator.Differences(start)
	}
	var plan solver.Plan
	switch s.Method {
	case Solve:
		return d.Solve(in.Problem, s.Choice, start), nil
	case GD:
		plan = solver.Descent(&solver.GradientDescent{Steps: s.Steps, Momentum: s.Momentum}, s.Steps)
	case Steepest:
		plan = solver.Descent(&solver.SteepestDescent{}, nil)
	case CD:
		plan = solver.Descent(&solver.CoordinateDescent{}, nil)
	case Newton:
		plan = solver.NewtonPlan(len(start), s.Steps, s.Pure)
	case LBFGS:
		plan = solver.LBFGSPlan(len(start), 20_000)
	}
	return d.Run(in.Problem, plan, start), nil
}

// programResolution is how near a search gets: six-digit output says little about the fifth digit of a minimum.
const programResolution = 1e-5

func (in *Instance) runProgram(ctx context.Context, d *solver.Driver, start []float64) (solver.Result, error) {
	arguments, positions := make([]float64, len(in.arguments)), make([]int, len(in.arguments))
	for i, n := range in.arguments {
		if positions[i] = -1; n.Op == graph.Unknown {
			positions[i], _ = in.Unknowns.Position(in.Program.Names()[i])
		} else if value, err := in.env.Constant(n); err == nil {
			arguments[i] = value
		}
	}
	run := func(x []float64) (float64, error) {
		for i, at := range positions {
			if at >= 0 {
				arguments[i] = x[at]
			}
		}
		return in.Program.Eval(ctx, arguments)
	}
	start = in.Problem.Constraints.Clipped(start)
	if value, err := run(start); ctx.Err() == nil && (err != nil || math.IsInf(value, 0)) {
		if err == nil {
			err = fmt.Errorf("it printed %g", value)
		}
		return solver.Result{}, fmt.Errorf("--exec failed at the start: %w", err)
	}
	var lastFailure error
	failures := 0
	result := d.Simplex(func(x []float64) float64 {
		f, err := run(x) // a failure is NaN
		if err != nil && ctx.Err() == nil {
			failures, lastFailure = failures+1, err
		}
		return in.Sign() * f
	}, in.Problem.Constraints, start, programResolution)
	if failures > 0 {
		cause, _, _ := strings.Cut(lastFailure.Error(), ";")
		result.Reason += fmt.Sprintf("; %d points failed, the last because %s", failures, cause)
	}
	if result.Status == solver.Stopped && failures > 0 && slices.Equal(result.X, start) && failures > result.Evaluations/2 {
		result.Status, result.Advice = solver.Stalled, "see why the command fails near the start"
	}
	return result, nil
}
