package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"optimize/internal/eval"
	"optimize/internal/graph"
)

// A Constraint is Lower ≤ Body ≤ Upper for each member of a family. Either limit may be nil.
type Constraint struct {
	eval.Family
	Lower, Upper *graph.Node
	Text         string
	IndexNames   []string // one for each of Indices
	Note         string   // which of several constraints from one text this is
}

// Constraints reads one --subject-to, which may hold several, joined by commas or &&.
func (s *Scope) Constraints(text string) ([]Constraint, error) {
	var all []Constraint
	runes := []rune(text)
	for _, p := range splitAt(runes, whole(text), ',') {
		l, tree, err := s.open(text, p, true)
		if err != nil {
			return nil, err
		}
		c := constraintLowering{lowering: l, text: strings.TrimSpace(string(runes[p.from:p.to]))}
		c.indices, c.names = l.bindFree(func() { c.lower(tree) })
		c.result = nil
		if c.lower(tree); l.err != nil {
			return nil, l.err
		}
		all = append(all, c.result...)
	}
	return all, nil
}

type constraintLowering struct {
	*lowering
	text    string
	indices []*graph.Node
	names   []string
	note    string
	result  []Constraint
}

func (c *constraintLowering) lower(n ast.Node) {
	n, undo := c.lets(n)
	defer undo()
	if operands, relations := comparisons(n); relations != nil {
		c.relate(operands, relations)
		return
	}
	if both, ok := n.(*ast.BinaryNode); ok && (both.Operator == "&&" || both.Operator == "and") {
		c.lower(both.Left)
		c.lower(both.Right)
		return
	}
	call, ok := n.(*ast.CallNode)
	if !ok || call.Callee.String() != "all" {
		c.fail(c.at(n, "a constraint must compare two sides").hint("write for instance x + y <= 1, x*y == 2 or 0 <= x <= 1, with commas between several"))
		return
	}
	if len(call.Arguments) != 2 || asRange(call.Arguments[0]) == nil {
		c.fail(c.at(call.Callee, "all needs a range and a constraint").hint("write all(i in 1..n, x[i] >= 0)"))
		return
	}
	c.forAll(asRange(call.Arguments[0]), call.Arguments[1])
}

func (c *constraintLowering) forAll(in *ast.BinaryNode, body ast.Node) {
	name := in.Left.(*ast.IdentifierNode).Value
	if set := c.columnSet(in.Right); set != nil {
		outer := c.note
		c.eachColumn(in, set, func() {
			c.note = strings.TrimSpace(outer + " " + name + "=" + c.Columns[c.bound[name].column])
			c.lower(body)
		})
		c.note = outer
		return
	}
	index, undo := c.enter(in)
	depth := len(c.indices)
	c.indices, c.names = append(c.indices, index), append(c.names, name)
	c.lower(body)
	c.indices, c.names = c.indices[:depth], c.names[:depth]
	undo()
}

// relate lowers a chain such as a <= b <= c, where < means <=.
func (c *constraintLowering) relate(operands []ast.Node, relations []*ast.BinaryNode) {
	sides := make([]*graph.Node, len(operands))
	for i, operand := range operands {
		if _, nested := comparisons(operand); nested != nil {
			c.fail(c.at(relations[0], "an equation has just two sides").hint("give each its own --subject-to"))
		}
		sides[i] = c.number(operand)
	}
	first := len(c.result)
	for i, relation := range relations {
		less, more := sides[i], sides[i+1]
		if relation.Operator[0] == '>' {
			less, more = more, less
		}
		var next Constraint
		switch {
		case relation.Operator == "!=":
			c.fail(c.at(relation, "!= cannot be a constraint: a minimum could lie as near the forbidden value as one likes").hint("use <= or >="))
		case !less.Varies() && !more.Varies():
			c.fail(c.at(relation, "this constraint has no unknown in it"))
		case !more.Varies():
			next.Body, next.Upper = less, more
		case !less.Varies():
			next.Body, next.Lower = more, less
		case relation.Operator[0] == '>':
			next.Body, next.Lower = c.g.Sub(more, less), c.g.Const(0)
		default:
			next.Body, next.Upper = c.g.Sub(less, more), c.g.Const(0)
		}
		if relation.Operator == "==" {
			next.Lower = cmp.Or(next.Lower, next.Upper)
			next.Upper = next.Lower
		}
		if last := len(c.result) - 1; last >= first && c.result[last].Body == next.Body && (c.result[last].Lower == nil) != (next.Lower == nil) {
			next.Lower, next.Upper = cmp.Or(next.Lower, c.result[last].Lower), cmp.Or(next.Upper, c.result[last].Upper)
			c.result = c.result[:last]
		}
		if c.err == nil {
			c.add(next)
		}
	}
}

func (c *constraintLowering) add(next Constraint) {
	next.Family = c.family(c.indices, next.Body, next.Lower, next.Upper)
	next.Text, next.Note, next.IndexNames = c.text, c.note, slices.Clone(c.names)
	if len(next.Indices) > len(c.names) {
		next.IndexNames = slices.Insert(next.IndexNames, 0, "row")
	}
	c.result = append(c.result, next)
}
