package parse

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"optimize/internal/graph"
)

// A lowering turns one syntax tree into nodes. After its first error it returns
// placeholders, so that callers need not check each step.
type lowering struct {
	*Scope
	*source
	g     *graph.Graph
	bound map[string]binding
	level int // of the next sum's index
	err   *Error

	fitting       bool
	base          ast.Node // of the power being lowered
	needsConstant string   // what is being lowered, if it may not depend on the unknowns
	conditional   int      // how many branches deep
	written       int      // terms written out for sets of columns

	free     *freeIndices  // nil unless a subscript may stand for every unknown
	required []*graph.Node // the subscripted unknowns outside any branch
}

// A binding is a let or an index: a number, a list, or a member of a set of columns.
type binding struct {
	node   *graph.Node
	list   *int
	column int
}

func (l *lowering) at(n ast.Node, format string, args ...any) *Error {
	return l.errorAt(n.Location(), format, args...)
}

func (l *lowering) fail(e *Error) *graph.Node {
	if l.err == nil {
		l.err = e
	}
	return l.g.Const(1)
}

func (l *lowering) finish(n *graph.Node) (*graph.Node, error) {
	if l.err != nil {
		return nil, l.err
	}
	return n, nil
}

// bind gives a name a meaning and returns the way to take it back.
func (l *lowering) bind(name string, b binding) (undo func()) {
	outer, shadows := l.bound[name]
	l.bound[name] = b
	return func() {
		if l.bound[name] = outer; !shadows {
			delete(l.bound, name)
		}
	}
}

// lets binds the lets that n begins with, and returns what follows them.
func (l *lowering) lets(n ast.Node) (body ast.Node, undo func()) {
	var undos []func()
	for let, ok := n.(*ast.VariableDeclaratorNode); ok; let, ok = n.(*ast.VariableDeclaratorNode) {
		var b binding
		if list, isList := let.Value.(*ast.ArrayNode); isList {
			tag := l.list(let.Name, list)
			b.list = &tag
		} else {
			b.node = l.g.Share(l.number(let.Value))
		}
		undos, n = append(undos, l.bind(let.Name, b)), let.Expr
	}
	return n, func() {
		for _, undo := range slices.Backward(undos) {
			undo()
		}
	}
}

func (l *lowering) list(name string, n *ast.ArrayNode) (tag int) {
	values := make([]float64, len(n.Nodes))
	for i, element := range n.Nodes {
		v := l.constant(element, "a list's element")
		if v.Op != graph.Const {
			l.fail(l.at(element, "a list holds only constants"))
		}
		values[i] = v.Value
	}
	l.g.Lists = append(l.g.Lists, graph.ConstList{Name: name, Values: values})
	return len(l.g.Lists) - 1
}

// constant lowers something that may not depend on the unknowns.
func (l *lowering) constant(n ast.Node, what string) *graph.Node {
	outer := l.needsConstant
	l.needsConstant = what
	v := l.number(n)
	if l.needsConstant = outer; v.Varies() {
		return l.fail(l.at(n, "%s cannot depend on the unknowns", what))
	}
	return v
}

func (l *lowering) number(n ast.Node) *graph.Node {
	if l.g.Size() > MaxOperations {
		l.fail(l.at(n, "the formula has more than %d operations, which is the limit", MaxOperations))
	}
	if l.err != nil {
		return l.g.Const(1)
	}
	switch n := n.(type) {
	case *ast.IntegerNode:
		return l.g.Const(float64(n.Value))
	case *ast.FloatNode:
		return l.g.Const(n.Value)
	case *ast.IdentifierNode:
		return l.identifier(n, n.Value)
	case *ast.StringNode:
		return l.quoted(n)
	case *ast.UnaryNode:
		return l.unary(n)
	case *ast.BinaryNode:
		return l.binary(n)
	case *ast.ConditionalNode:
		cond := l.number(n.Cond)
		return l.branch(cond, func() *graph.Node { return l.number(n.Exp1) }, func() *graph.Node { return l.number(n.Exp2) })
	case *ast.VariableDeclaratorNode:
		body, undo := l.lets(n)
		defer undo()
		return l.number(body)
	case *ast.MemberNode:
		return l.member(n)
	case *ast.BuiltinNode:
		return l.call(n, n.Name, n.Arguments)
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return l.call(callee, callee.Value, n.Arguments)
		}
		return l.fail(l.at(n, "only a function can be called").hint("functions have plain names, such as sin; to multiply, put * before the bracket"))
	case *ast.ArrayNode:
		return l.fail(l.at(n, "a list is not a number").hint("group with ( ); name a list with let y = [1, 2]; and use y[i]"))
	case *ast.SequenceNode:
		return l.fail(l.at(n.Nodes[1], "only a let can come before ;").hint("write let a = …; FORMULA"))
	}
	return l.fail(l.at(n, "this is not part of the formula language"))
}

// branch lowers cond ? yes : no. Both sides are checked, even if cond is constant.
func (l *lowering) branch(cond *graph.Node, yes, no func() *graph.Node) *graph.Node {
	l.conditional++
	defer func() { l.conditional-- }()
	return l.g.Choose(cond, yes(), no())
}

// quoted lowers `a column's name`.
func (l *lowering) quoted(n *ast.StringNode) *graph.Node {
	i := l.column(n.Value, n)
	switch {
	case l.first(n) != '`':
		return l.fail(l.at(n, "a text is not a number").hint("put a column's name in backticks: `%s`", n.Value))
	case i < 0:
		return l.fail(l.at(n, "there is no column %q", n.Value).suggest(n.Value, l.Columns))
	}
	return l.columnNode(i, n)
}

func (l *lowering) unary(n *ast.UnaryNode) *graph.Node {
	v := l.number(n.Node)
	switch n.Operator {
	case "+":
		return v
	case "-":
		return l.g.Neg(v)
	}
	return l.g.Not(v)
}

func arithmetic(operator string) (graph.Op, bool) {
	i := slices.Index([]string{"+", "-", "*", "/", "%"}, operator)
	return [...]graph.Op{0, graph.Add, graph.Sub, graph.Mul, graph.Div, graph.Mod}[i+1], i >= 0
}

func (l *lowering) binary(n *ast.BinaryNode) *graph.Node {
	if operands, relations := comparisons(n); relations != nil {
		return l.compare(operands, relations)
	}
	zero, one := func() *graph.Node { return l.g.Const(0) }, func() *graph.Node { return l.g.Const(1) }
	right := func() *graph.Node { return l.truth(l.number(n.Right)) }
	switch n.Operator {
	case "^", "**":
		l.base = n.Left
		return l.g.Call(graph.Pow, l.number(n.Left), l.number(n.Right))
	case "&&", "and":
		return l.branch(l.number(n.Left), right, zero)
	case "||", "or":
		return l.branch(l.number(n.Left), one, right)
	case "in":
		return l.membership(n)
	}
	// A long sum leans left: go down it in a loop, not by recursion.
	var chain []*ast.BinaryNode
	first := ast.Node(n)
	for link, ok := n, true; ok; link, ok = first.(*ast.BinaryNode) {
		if _, isArithmetic := arithmetic(link.Operator); !isArithmetic {
			break
		}
		chain, first = append(chain, link), link.Left
	}
	if chain == nil {
		return l.fail(l.at(n, "%s cannot be used here", n.Operator))
	}
	v := l.number(first)
	for _, link := range slices.Backward(chain) {
		op, _ := arithmetic(link.Operator)
		v = l.g.Call(op, v, l.number(link.Right))
	}
	return v
}

// truth returns 1 where v is not zero, and 0 elsewhere.
func (l *lowering) truth(v *graph.Node) *graph.Node {
	if v.Op == graph.Less || v.Op == graph.LessEq || v.Op == graph.Equal {
		return v
	}
	return l.g.Not(l.g.Not(v))
}

// comparisons takes a < b <= c apart. Expr has turned it into a < b && b <= c,
// with b shared, which must not be lowered twice.
func comparisons(n ast.Node) (operands []ast.Node, relations []*ast.BinaryNode) {
	b, ok := n.(*ast.BinaryNode)
	if !ok {
		return nil, nil
	}
	switch b.Operator {
	case "<", "<=", ">", ">=", "==", "!=":
		return []ast.Node{b.Left, b.Right}, []*ast.BinaryNode{b}
	case "&&":
		last, _ := b.Right.(*ast.BinaryNode)
		previous, _ := b.Left.(*ast.BinaryNode)
		if previous != nil && previous.Operator == "&&" {
			previous, _ = previous.Right.(*ast.BinaryNode)
		}
		if last != nil && previous != nil && previous.Right == last.Left {
			operands, relations = comparisons(b.Left)
			return append(operands, last.Right), append(relations, last)
		}
	}
	return nil, nil
}

func (l *lowering) compare(operands []ast.Node, relations []*ast.BinaryNode) *graph.Node {
	if op := relations[0].Operator; op == "==" || op == "!=" {
		equal := l.equal(operands[0], operands[1])
		if op == "!=" {
			return l.g.Not(equal)
		}
		return equal
	}
	all, left := l.g.Const(1), l.number(operands[0])
	for i, relation := range relations {
		right := l.number(operands[i+1])
		a, b, op := left, right, graph.Less
		if relation.Operator[0] == '>' {
			a, b = b, a
		}
		if len(relation.Operator) == 2 {
			op = graph.LessEq
		}
		all, left = l.g.Apply(graph.Select, all, l.g.Apply(op, a, b), l.g.Const(0)), right
	}
	return all
}

func (l *lowering) isText(n ast.Node) bool {
	if name, ok := n.(*ast.IdentifierNode); ok {
		b, isBound := l.bound[name.Value]
		return isBound && b.node == nil && b.list == nil
	}
	_, ok := n.(*ast.StringNode)
	return ok && l.first(n) != '`'
}

// equal compares texts if either side is one, and else numbers.
func (l *lowering) equal(a, b ast.Node) *graph.Node {
	if !l.isText(a) && !l.isText(b) {
		return l.g.Apply(graph.Equal, l.number(a), l.number(b))
	}
	x, y := l.subscript(a), l.subscript(b)
	if x.Op == graph.Label && y.Op == graph.Label {
		return l.g.Not(l.g.Const(float64(x.Tag - y.Tag)))
	}
	return l.g.Apply(graph.Equal, x, y)
}

// membership lowers x in [a, b].
func (l *lowering) membership(n *ast.BinaryNode) *graph.Node {
	list, ok := n.Right.(*ast.ArrayNode)
	if !ok {
		return l.fail(l.at(n, "in cannot be used here").hint("write sum(i in 1..n, BODY), or x in [1, 2]"))
	}
	var left *graph.Node
	found := l.g.Const(0)
	for _, element := range list.Nodes {
		lower := l.number
		if l.isText(list.Nodes[0]) {
			lower = l.subscript
		}
		if left == nil {
			left = lower(n.Left)
		}
		found = l.g.Apply(graph.Max, found, l.g.Apply(graph.Equal, left, lower(element)))
	}
	return found
}
