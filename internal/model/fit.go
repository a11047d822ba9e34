package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"optimize/internal/data"
	"optimize/internal/eval"
	"optimize/internal/graph"
	"optimize/internal/guess"
	"optimize/internal/solver"
	"optimize/internal/vec"
)

// readModel returns the sum of the squared residuals, or of their losses.
func (c *Compiled) readModel() (objective *graph.Node, err error) {
	g := c.g
	if c.response, c.model, err = c.scope.Model(c.Formula); err != nil {
		return nil, err
	}
	c.residual = g.Sub(c.response, c.model)
	if c.Sigma != "" {
		if c.sigma, err = c.scope.RowFormula(c.Sigma, "--sigma"); err != nil {
			return nil, under("--sigma", err)
		}
		c.residual = g.Div(c.residual, c.sigma)
	}
	c.robust = c.Loss.root(g, c.residual, c.param(scaleParam))
	return g.Sum(g.Row(), g.Apply(graph.Square, c.robust)), nil
}

// Threshold returns, in standard deviations, where a robust loss departs from the
// square. Each keeps 95% of least squares' efficiency on normal errors.
func (l Loss) Threshold() float64 {
	if l == Huber {
		return 1.345
	}
	return 2.385
}

// IsRobust reports whether the loss is other than the square.
func (l Loss) IsRobust() bool { return l == Huber || l == Cauchy }

// root returns a function of the residual r whose square is the loss, so that
// least squares minimizes it. An infinite scale gives r itself.
func (l Loss) root(g *graph.Graph, r, scale *graph.Node) *graph.Node {
	if !l.IsRobust() {
		return r
	}
	c, one := g.Scale(l.Threshold(), scale), g.Const(1)
	u := g.Div(r, c)
	uu := g.Apply(graph.Square, u)
	if l == Cauchy { // c²·log(1 + u²)
		outer := g.Mul(g.Mul(c, g.Apply(graph.Sign, r)), g.Apply(graph.Sqrt, g.Apply(graph.Log1p, uu)))
		return g.Apply(graph.Select, g.Apply(graph.Less, uu, g.Const(1e-15)), r, outer)
	}
	sign := g.Apply(graph.Sign, r) // r² within c, and c²(2|u| − 1) beyond
	outer := g.Mul(g.Mul(c, sign), g.Apply(graph.Sqrt, g.Sub(g.Scale(2, g.Mul(sign, u)), one)))
	return g.Apply(graph.Select, g.Apply(graph.LessEq, uu, one), r, outer)
}

// checkRows refuses a row whose response or sigma cannot be used.
func (c *Compiled) checkRows(all *eval.Data, table *data.Table) (fault error) {
	c.env.Data = *all
	check := func(n *graph.Node, what string, least float64) {
		if n == nil || !n.IsStatic() || n.Op == graph.Column && n != c.sigma || fault != nil {
			return
		}
		row := 0
		err := c.env.Tabulate(nil, c.eachRow(), []*graph.Node{n}, func(columns [][]float64) {
			for _, v := range columns[0] {
				if fault == nil && !(isFinite(v) && v > least) {
					fault = table.Fault(row, fmt.Sprintf(what, v), "leave such rows out with --where")
				}
				row++
			}
		})
		if err != nil {
			fault = c.scope.Locate(err)
		}
	}
	check(c.response, "the left of ~ is %g, not a finite number", math.Inf(-1))
	// A part that reads only data and is undefined there, as log(t) is at 0, can be mended by no start.
	for _, term := range c.g.Terms(c.model, c.g.Const(1)) {
		if term.Value.Loops != 0 && term.Of.Op == graph.Unknown {
			check(term.Value, "a term of the model is %g, whatever the parameters", math.Inf(-1))
		}
	}
	check(c.sigma, "--sigma is %g, not a positive number", 0)
	return fault
}

// fit searches for the starting values that were not given, and minimizes.
func (in *Instance) fit(d *solver.Driver, start []float64, searched bool) (solver.Result, error) {
	if rows := in.data.Rows; rows < len(start) && in.Problem.Constraints == nil {
		return solver.Result{}, hinted("add data, or fix some parameters with --set", "there are %d parameters (%s) but only %d rows", len(start), in.UnknownNames(), rows)
	}
	in.setParam(scaleParam, math.Inf(1))
	if searched && slices.Contains(in.given, false) {
		start = in.guess(d, start, in.given)
	}
	start, err := in.findDomain(start)
	if err != nil {
		return solver.Result{}, err
	}
	result := in.leastSquares(d, start)
	if searched && !d.Spent() && !(result.Status.OK() && result.Isolated) && slices.Contains(in.given, true) {
		// The given start led nowhere definite: see whether the data suggest a better one.
		fresh := in.guess(d, start, make([]bool, len(start)))
		if value := in.evaluator.Value(fresh); value < result.F*(1-1e-6) || !result.Status.OK() && value <= result.F*(1+1e-6) {
			if result = in.leastSquares(d, fresh); result.Status.OK() {
				result.Reason += ", from a start found in the data"
			}
		}
	}
	if in.Loss.IsRobust() {
		result = in.refit(d, result)
	}
	in.checkCancelling(&result)
	return result, nil
}

// checkCancelling overrules a valley of minima in which parts of the model are vastly larger than
// the data and cancel, as in a·(exp(−bt) − exp(−ct)) with b near c. It ends at infinity, and only rounding levels it.
func (in *Instance) checkCancelling(r *solver.Result) {
	if r.Status != solver.Converged || r.Isolated {
		return
	}
	t, size := in.Jacobian(r.X), 0.0
	for _, y := range in.column(in.g.Div(in.response, cmp.Or(in.sigma, in.g.Const(1))), r.X) {
		size += y * y
	}
	for j := 0; t != nil && j < len(r.X); j++ {
		if effect := vec.Dot(t.Columns[j], t.Columns[j]) * r.X[j] * r.X[j]; effect > 1e10*size && !in.g.LinearIn(in.model, in.g.Inputs(in.model)...) {
			r.Verdict = solver.Verdict{Status: solver.Diverged, Reason: "the fit levels off as parameters grow and cancel, so no finite point here is best", Advice: "try another start, or a simpler model"}
		}
	}
}

func (in *Instance) guess(d *solver.Driver, start []float64, given []bool) []float64 {
	return guess.Start(d, guess.Fit{
		Env: in.env, Unknowns: in.Unknowns, Response: in.response, Model: in.model, Residual: in.residual,
		Bounds: in.Problem.Constraints, Start: start, Given: given,
	})
}

// manyParameters is where dense QR gives way to Newton's method on a sparse Hessian.
const manyParameters = 150

func (in *Instance) leastSquares(d *solver.Driver, start []float64) solver.Result {
	if in.residuals == nil || len(start) > manyParameters {
		return d.Fit(in.Problem, nil, start)
	}
	if in.Central {
		in.Problem.Differences = in.evaluator.Differences(start)
		in.residuals.UseDifferences(start)
		defer in.residuals.UseExact()
	}
	return d.Fit(in.Problem, in.residuals, start)
}

// refit alternates between the residuals' scale and the fit under the loss at that scale, until the scale settles.
func (in *Instance) refit(d *solver.Driver, result solver.Result) solver.Result {
	in.LossScale = math.Inf(1)
	for round := 0; round < 50 && !d.Spent() && isFinite(result.F); round++ {
		residuals := in.Weighted(result.X)
		vec.Abs(residuals, residuals)
		largest := vec.MaxAbs(residuals)
		scale := max(median(residuals)/0.6744897501960817, 1e-9*largest) // that of a normal distribution is its σ
		if math.Abs(scale-in.LossScale) <= 1e-4*scale || scale == 0 {
			break
		}
		if round >= 10 { // the median can hop between residuals for ever
			scale = (scale + in.LossScale) / 2
		}
		in.LossScale = scale
		in.setParam(scaleParam, scale)
		result = in.leastSquares(d, result.X)
	}
	residuals := in.Weighted(result.X)
	result.F = vec.Dot(residuals, residuals)
	return result
}

// median reorders v.
func median(v []float64) float64 {
	half := len(v) / 2
	for lo, hi := 0, len(v)-1; lo < hi; { // Hoare's selection
		pivot, i, j := v[half], lo, hi
		for i <= j {
			for v[i] < pivot {
				i++
			}
			for v[j] > pivot {
				j--
			}
			if i <= j {
				v[i], v[j] = v[j], v[i]
				i, j = i+1, j-1
			}
		}
		if j < half {
			lo = i
		}
		if half < i {
			hi = j
		}
	}
	if len(v)%2 == 1 {
		return v[half]
	}
	return (v[half] + slices.Max(v[:half])) / 2
}

// column returns a formula's value on every row. The problem was laid out from the same formulas, so this cannot fail.
func (in *Instance) column(n *graph.Node, x []float64) []float64 {
	column, _ := in.env.NewColumn(in.Unknowns, n)
	return column.Values(x)
}

// Rows returns the number of rows of data.
func (in *Instance) Rows() int { return in.data.Rows }

// Weighted returns each row's residual, divided by its sigma, in a slice that the next call reuses.
func (in *Instance) Weighted(x []float64) []float64 {
	if in.weighted == (eval.Column{}) {
		in.weighted, _ = in.env.NewColumn(in.Unknowns, in.residual)
	}
	return in.weighted.Values(x)
}

// Observed returns the left of the ~ on each row.
func (in *Instance) Observed(x []float64) []float64 { return in.column(in.response, x) }

// Fitted returns the right of the ~ on each row.
func (in *Instance) Fitted(x []float64) []float64 { return in.column(in.model, x) }

// TotalSquares returns the weighted sum of squares of the response about its mean.
func (in *Instance) TotalSquares(x []float64) float64 {
	var weights, mean, squares float64
	add := func(y, w []float64) { // Chan's update, a block at a time
		weight := vec.Sum(w)
		centre := vec.Dot(y, w) / weight
		var buffer [2][256]float64
		gap, weighted := buffer[0][:len(y)], buffer[1][:len(y)]
		vec.AddConst(gap, y, -centre)
		vec.Mul(weighted, gap, w)
		squares += vec.Dot(gap, weighted) + (centre-mean)*(centre-mean)*weights*weight/(weights+weight)
		weights += weight
		mean += (centre - mean) * weight / weights
	}
	weight := in.g.Const(1)
	if in.sigma != nil {
		weight = in.g.Div(weight, in.g.Apply(graph.Square, in.sigma))
	}
	if in.response.Varies() {
		y, w := in.Observed(x), in.column(weight, x)
		for i := range y {
			add(y[i:i+1], w[i:i+1])
		}
	} else if in.env.Tabulate(nil, in.eachRow(), []*graph.Node{in.response, weight}, func(c [][]float64) { add(c[0], c[1]) }) != nil {
		return math.NaN()
	}
	return squares
}
