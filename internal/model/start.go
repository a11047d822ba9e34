package model

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"optimize/internal/eval"
	"optimize/internal/graph"
	"optimize/internal/parse"
	"optimize/internal/vec"
)

// A startItem gives some unknowns their starting values.
type startItem struct {
	parse.Assignment
	value     *graph.Node
	family    eval.Family // of a pattern such as x[i]
	asPattern error       // why the target is no pattern; it may yet be a name such as w[mean radius]
	place, of int         // in a bare list
	saved     map[string]float64
}

func (c *Compiled) noteStartedNames() {
	for _, s := range c.Start {
		for name := range s.Saved {
			if parse.IsName(name) {
				c.scope.Started[name] = true
			}
		}
		for _, a := range parse.Assignments(s.Text) {
			c.scope.Started[a.Name()] = true
		}
	}
}

func (c *Compiled) readStarts() error {
	for _, s := range c.Start {
		if s.Saved != nil {
			c.starts = append(c.starts, startItem{saved: s.Saved})
			continue
		}
		list := parse.Assignments(s.Text)
		for place, a := range list {
			if (a.Target == "") != (list[0].Target == "") {
				return a.Fault(c.StartFlag+" mixes named and bare values", "write x=1,y=2 or 1,2, with a point for decimals")
			}
			item := startItem{Assignment: a, place: place, of: len(list)}
			var err error
			if a.Target != a.Name() {
				item.family, item.value, item.asPattern = c.scope.Pattern(a)
			}
			if item.value == nil {
				if item.value, err = c.scope.Constant(a); err != nil && item.asPattern != nil {
					err = item.asPattern
				}
			}
			if err != nil {
				return under(c.StartFlag, c.unknownTarget(a, err))
			}
			c.starts = append(c.starts, item)
		}
	}
	return nil
}

// unknownTarget returns the error for a target that names nothing, or else other.
func (c *Compiled) unknownTarget(a parse.Assignment, other error) error {
	name := a.Name()
	switch _, occurs := c.scope.Array(name); {
	case a.Target == "" || occurs && other != nil:
		return other
	case c.scope.Constants[name] != nil:
		return a.Fault(name+" is a constant, so it has no start", "")
	case slices.Contains(c.scope.Columns, name):
		return a.Fault(name+" is a column of the data, so it has no start", "rename the unknown")
	}
	var names []string
	for _, array := range c.g.Arrays {
		if array.Name != name {
			names = append(names, array.Name)
		}
	}
	hint := didYouMean(name, names)
	if hint == "" && len(names) > 0 {
		hint = "the unknowns are " + parse.Brief(names)
	}
	return a.Fault(a.Target+" does not occur in the problem", hint)
}

func (in *Instance) setStart() error {
	in.Start, in.given = vec.New(in.Unknowns.N), make([]bool, in.Unknowns.N)
	for i := range in.starts {
		if err := in.apply(&in.starts[i]); err != nil {
			return err
		}
	}
	if !vec.AllFinite(in.Start) {
		i := slices.IndexFunc(in.Start, func(v float64) bool { return !isFinite(v) })
		return hinted("", "%s would start at %g, which is not a finite number", in.Unknowns.Name(i), in.Start[i])
	}
	return nil
}

func (in *Instance) give(from, to int, value float64) {
	for i := from; i < to; i++ {
		in.Start[i], in.given[i] = value, true
	}
}

func (in *Instance) apply(item *startItem) error {
	if item.saved != nil {
		return in.restore(item.saved)
	}
	u := in.Unknowns
	from, named := u.Position(item.Target)
	to := from + 1
	switch tag, occurs := in.scope.Array(item.Name()); {
	case named && item.value.Loops == 0:
	case item.family.Body != nil:
		return in.applyPattern(item)
	case item.Target == "" && item.of == 1:
		from, to = 0, u.N
	case item.Target == "" && item.of == u.N:
		from, to = item.place, item.place+1
	case item.Target == "":
		return item.Fault(fmt.Sprintf("there are %d values for %d unknowns", item.of, u.N), "the unknowns are "+in.UnknownNames())
	case item.asPattern != nil || !occurs:
		return in.unknownTarget(item.Assignment, item.asPattern)
	default:
		if from, to = u.Span(tag); from == to {
			return in.unknownTarget(item.Assignment, nil)
		}
	}
	value, err := in.env.Constant(item.value)
	in.give(from, to, value)
	return err
}

func (in *Instance) applyPattern(item *startItem) error {
	return in.env.Tabulate(in.Unknowns, item.family, []*graph.Node{item.family.Body, item.value}, func(columns [][]float64) {
		for lane, at := range columns[0] {
			in.Start[int(at)], in.given[int(at)] = columns[1][lane], true
		}
	})
}

func (in *Instance) restore(saved map[string]float64) error {
	var strangers []string
	for name, value := range saved {
		if i, ok := in.Unknowns.Position(name); ok {
			in.give(i, i+1, value)
		} else if in.scope.Constants[name] == nil {
			strangers = append(strangers, name)
		}
	}
	if strangers != nil {
		return hinted("the unknowns are "+in.UnknownNames(), "the saved result has %s, which does not occur in the problem", slices.MinFunc(strangers, eval.CompareNatural))
	}
	return nil
}

// UnknownNames lists the first few unknowns.
func (in *Instance) UnknownNames() string {
	var names []string
	for i := range min(in.Unknowns.N, 13) {
		names = append(names, in.Unknowns.Name(i))
	}
	return parse.Brief(names)
}

// defined reports whether the objective and the constraints are finite at x, and,
// given room for the gradient, whether that is too.
func (in *Instance) defined(x, gradient []float64) (value, slope bool) {
	limits := in.Problem.Constraints
	if limits != nil {
		x = limits.Inside(x)
		c := make([]float64, limits.M)
		if in.evaluator.Constraints(x, c); !vec.AllFinite(c) {
			return false, false
		}
	}
	if gradient == nil {
		return isFinite(in.evaluator.Value(x)), false
	}
	value = isFinite(in.evaluator.Gradient(x, gradient))
	return value, value && vec.AllFinite(gradient)
}

// findDomain moves the unknowns that the user gave no start, if need be, to where the problem is defined.
func (in *Instance) findDomain(start []float64) ([]float64, error) {
	var scratch []float64
	movable := slices.Contains(in.given, false)
	if movable {
		scratch = vec.New(len(start))
	}
	value, slope := in.defined(start, scratch)
	if slope || value && !movable {
		return start, nil
	}
	var fallback []float64
	if value {
		fallback = start
	}
	random := rand.New(rand.NewPCG(1, 1))
	for try := 0; movable && try < 20+min(4000, 50_000_000/(in.Problem.Terms+len(start))); try++ {
		x, candidate := slices.Clone(start), nearbyPoint(try, len(start), random)
		for i := range x {
			if !in.given[i] {
				x[i] = candidate(i)
			}
		}
		if value, slope = in.defined(x, scratch); slope {
			return x, nil
		} else if value && fallback == nil {
			fallback = x
		}
	}
	switch {
	case fallback != nil:
		return fallback, nil
	case movable:
		return nil, in.undefined(", nor at any point tried nearby")
	}
	return nil, in.undefined("")
}

// nearbyPoint returns the unknowns' values for one try: all the same, then in order
// (as the logarithms of differences need), then at random over ever more scales.
func nearbyPoint(try, n int, random *rand.Rand) func(i int) float64 {
	levels := []float64{1, 0.5, 0.1, -1, 0.5 / float64(n), 2, 10, -0.5, -10, 100}
	switch k := try % len(levels); try / len(levels) {
	case 0:
		return func(int) float64 { return levels[k] }
	case 1:
		return func(i int) float64 { return levels[k] * float64(i+1) / float64(n+1) }
	case 2:
		return func(i int) float64 { return levels[k] * float64(n-i) / float64(n+1) }
	}
	decades := min(12, float64(try)/100)
	return func(int) float64 {
		return math.Pow(10, decades*random.NormFloat64()/3) * (random.NormFloat64()*3 + float64(try%2)*4)
	}
}

// CheckDefined returns an error unless the objective is finite at x.
func (in *Instance) CheckDefined(x []float64) error {
	if !isFinite(in.evaluator.Value(x)) {
		return in.undefined("")
	}
	return nil
}

func (in *Instance) undefined(elsewhere string) error {
	return hinted("choose a point where it is defined, with "+in.StartFlag, "the problem is not finite (NaN or infinite) at the start%s", elsewhere)
}
