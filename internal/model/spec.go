// Package model joins a formula, its constraints, its start and its data into a problem for the solver.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"optimize/internal/eval"
	"optimize/internal/external"
	"optimize/internal/graph"
	"optimize/internal/parse"
)

// A Spec is a problem as the user wrote it.
type Spec struct {
	Formula  string
	Program  *external.Program // gives the objective instead, if not nil
	Fit      bool              // Formula is RESPONSE ~ MODEL
	Maximize bool
	Central  bool // differences drive the steps

	Set, SubjectTo, Report []string
	Start                  []Start
	StartFlag              string   // --start or --at, for messages
	Varying                []string // constants that change from case to case
	MayIgnoreVarying       bool     // some of them may be only labels

	Columns     []string
	Where       []string
	By          string
	DropMissing bool
	Sigma       string
	Loss        Loss
}

// A Start is one --start: a text, or the values saved in a file.
type Start struct {
	Text  string
	Saved map[string]float64
}

// A Loss is how a fit weighs large residuals.
type Loss string

const (
	Squared Loss = "squared"
	Huber   Loss = "huber"
	Cauchy  Loss = "cauchy"
)

// Parameters of the model's own, which follow the varying constants.
const (
	widthParam = iota // over which kinks are rounded
	scaleParam        // of a robust loss
	curveParam        // a predictor's value, for drawing a fit
	ownParams
)

// Compiled is a Spec turned into graphs. It serves one goroutine.
type Compiled struct {
	*Spec
	scope *parse.Scope
	g     *graph.Graph
	env   *eval.Env

	objective   *graph.Node // to be minimized, less its offset
	offset      float64
	constraints []constraint
	starts      []startItem
	reports     []derived
	where       *graph.Node
	arguments   []*graph.Node // of the Program

	response, model, sigma *graph.Node
	residual               *graph.Node // weighted
	robust                 *graph.Node // whose square is the loss; residual itself for least squares

	smoothed *smoothedGraphs
	laidOut  map[int]*Instance // by the number of rows
}

type derived struct {
	name string
	node *graph.Node
}

// Compile reads every text of a spec. Columns are the data's names, or nil without data.
func Compile(spec *Spec, columns []string, threads int) (*Compiled, error) {
	c := &Compiled{Spec: spec, scope: parse.NewScope(), laidOut: map[int]*Instance{}}
	c.g, c.scope.Columns = c.scope.Graph, columns
	c.env = eval.NewEnv(c.g, threads)
	c.env.Params = make([]float64, len(spec.Varying)+ownParams)
	c.noteStartedNames()
	for _, step := range []func() error{c.readColumnSets, c.readConstants, c.readObjective, c.readConstraints, c.readStarts, c.readReports, c.readWhere, c.checkConstantsOccur} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Compiled) param(own int) *graph.Node { return c.g.Leaf(graph.Param, len(c.Varying)+own) }

func (c *Compiled) setParam(own int, value float64) { c.env.Params[len(c.Varying)+own] = value }

// under names the flag that a faulty text came from.
func under(flag string, err error) error {
	if e := (*parse.Error)(nil); errors.As(err, &e) && !strings.HasPrefix(e.Msg, "--") {
		e.Msg = flag + ": " + e.Msg
	}
	return err
}

func hinted(hint, format string, args ...any) error {
	return &parse.Error{Msg: fmt.Sprintf(format, args...), Hint: hint}
}

func didYouMean(name string, candidates []string) string {
	if closest := parse.Closest(name, candidates); closest != "" {
		return "did you mean " + closest + "?"
	}
	return ""
}

func (c *Compiled) readConstants() error {
	for i, name := range c.Varying {
		if c.scope.Constants[name] != nil {
			return hinted("", "the cases give %s two values", name)
		}
		c.scope.Constants[name] = c.g.Leaf(graph.Param, i)
	}
	for _, text := range c.Set {
		for _, a := range parse.Assignments(text) {
			switch {
			case a.Target == "":
				return a.Fault("--set needs NAME=VALUE", "for instance --set n=100")
			case a.Target != a.Name():
				return a.Fault("--set takes only plain names", "fix one unknown of an array with solve --subject-to '"+a.Target+" == "+a.Value+"'")
			case slices.Contains(c.scope.Columns, a.Target):
				return a.Fault("--set: "+a.Target+" is a column of the data", "choose another name")
			case slices.Contains(c.Varying, a.Target):
				return a.Fault("--set: "+a.Target+" already takes a value for each case", "")
			}
			value, err := c.scope.Constant(a)
			if err != nil {
				return under("--set", err)
			}
			if value.Op == graph.Const && !isFinite(value.Value) {
				return a.Fault(fmt.Sprintf("--set: %s is %g, not a finite number", a.Target, value.Value), "")
			}
			c.scope.Constants[a.Target] = value
		}
	}
	return nil
}

func (c *Compiled) checkConstantsOccur() error {
	var names []string
	for _, a := range c.g.Arrays {
		names = append(names, a.Name)
	}
	for _, text := range c.Set {
		for _, a := range parse.Assignments(text) {
			if !c.scope.Uses(a.Target) {
				return a.Fault("--set: "+a.Target+" does not occur in the problem", didYouMean(a.Target, names))
			}
		}
	}
	for _, name := range c.Varying {
		if c.MayIgnoreVarying && !slices.ContainsFunc(c.Varying, c.scope.Uses) {
			return hinted("the first line must name constants of the problem, whose names are "+parse.Brief(names), "--each: none of the columns (%s) occurs in the problem", parse.Brief(c.Varying))
		}
		if !c.scope.Uses(name) && !c.MayIgnoreVarying {
			return hinted(didYouMean(name, names), "%s changes from case to case, but does not occur in the problem", name)
		}
		if k := slices.IndexFunc(names, func(u string) bool { return isTypo(u, name) && !c.scope.Started[u] }); k >= 0 && !c.scope.Uses(name) {
			return hinted("if it is an unknown, give it a "+c.StartFlag, "%s is taken as an unknown, but looks like the cases' %s", names[k], name)
		}
	}
	return nil
}

// Constant returns the value of varying constant i in the case at hand.
func (c *Compiled) Constant(i int) float64 { return c.env.Params[i] }

// UsesVarying reports whether varying constant i occurs in the problem.
func (c *Compiled) UsesVarying(i int) bool { return c.scope.Uses(c.Varying[i]) }

func (c *Compiled) readObjective() (err error) {
	var objective *graph.Node
	switch {
	case c.Fit:
		objective, err = c.readModel()
	case c.Program != nil:
		objective, err = c.readPlaceholders()
	default:
		objective, err = c.scope.Formula(c.Formula)
	}
	if err != nil {
		return err
	}
	if c.Maximize {
		objective = c.g.Neg(objective)
	}
	if c.offset, c.objective = c.g.SplitOffset(objective); !isFinite(c.offset) {
		return hinted("", "the formula is not finite anywhere: it adds the constant %g", c.offset)
	}
	c.objective = c.g.Roll(c.objective)
	return nil
}

// readPlaceholders returns a stand-in objective in which each of the program's unknowns occurs.
func (c *Compiled) readPlaceholders() (*graph.Node, error) {
	total := c.g.Const(0)
	for _, name := range c.Program.Names() {
		c.scope.Started[name] = true
		argument, err := c.scope.Formula(name)
		if err != nil {
			return nil, under("--exec", err)
		}
		if c.arguments = append(c.arguments, argument); argument.Varies() {
			total = c.g.Add(total, argument)
		}
	}
	return total, nil
}

func (c *Compiled) readReports() error {
	for _, text := range c.Report {
		for _, a := range parse.Assignments(text) {
			node, err := c.scope.Derived(a)
			if err != nil {
				return under("--report", err)
			}
			if a.Target == "" {
				a.Target = a.Value
			}
			if _, isUnknown := c.scope.Array(a.Target); isUnknown && a.Target != a.Value || a.Target == "f" || slices.Contains(c.ReportNames(), a.Target) {
				return a.Fault("--report: the name "+a.Target+" is taken", "")
			}
			c.reports = append(c.reports, derived{a.Target, node})
		}
	}
	return nil
}

func (c *Compiled) readWhere() error {
	for _, text := range c.Where {
		test, err := c.scope.RowFormula(text, "--where")
		if err != nil {
			return under("--where", err)
		}
		if test.Loops == 0 || !test.IsStatic() {
			return hinted(`for instance --where 'dose > 0 && sample != "blank"'`, "--where must test the data's columns, and nothing that changes from case to case")
		}
		c.where = c.g.Apply(graph.Select, cmp.Or(c.where, c.g.Const(1)), test, c.g.Const(0))
	}
	return nil
}

// roots returns every formula that is evaluated on the data, --where aside.
func (c *Compiled) roots() []*graph.Node {
	roots := slices.Concat(c.arguments, []*graph.Node{c.objective, c.response, c.model, c.sigma})
	for _, k := range c.constraints {
		roots = append(append(roots, k.Body, k.Lower, k.Upper), k.Indices...)
	}
	for _, s := range c.starts {
		roots = append(roots, s.value, s.family.Body)
	}
	for _, r := range c.reports {
		roots = append(roots, r.node)
	}
	return slices.DeleteFunc(roots, func(n *graph.Node) bool { return n == nil })
}
