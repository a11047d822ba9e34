package parse

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"optimize/internal/graph"
)

func (l *lowering) call(at ast.Node, name string, args []ast.Node) *graph.Node {
	if name == "ln" {
		name = "log"
	}
	overIndex := len(args) == 2 && asRange(args[0]) != nil
	switch extreme := name == "min" || name == "max"; {
	case name == "sum" || name == "prod" || name == "mean" || extreme && (len(args) == 1 || overIndex):
		return l.reduction(at, name, args)
	case name == "all":
		return l.fail(l.at(at, "all(…) belongs at the front of a constraint"))
	}
	op, ok := graph.Named(name)
	if !ok {
		return l.fail(l.unknownFunction(at, name))
	}
	want := 2
	if op.Function().Unary != nil {
		want = 1
	} else if op == graph.Min || op == graph.Max {
		want = max(2, len(args))
	}
	if len(args) != want {
		e := l.at(at, "%s takes %s, not %d", name, []string{"1 argument", "2 arguments"}[want-1], len(args))
		if op == graph.Log && len(args) == 2 {
			e.hint("for another base write log(x)/log(b)")
		}
		return l.fail(e)
	}
	l.base = args[0]
	if op != graph.Pow {
		l.base = nil
	}
	v := l.number(args[0])
	if want == 1 {
		return l.g.Call(op, v)
	}
	for _, arg := range args[1:] {
		v = l.g.Call(op, v, l.number(arg))
	}
	return v
}

func (l *lowering) unknownFunction(at ast.Node, name string) *Error {
	e := l.at(at, "unknown function %q", name)
	spelt := map[string]string{"arcsin": "asin", "arccos": "acos", "arctan": "atan", "round": "floor(x + 0.5)", "logistic": "sigmoid", "expit": "sigmoid", "power": "pow", "mod": "a % b", "fabs": "abs", "avg": "mean"}
	_, isUnknown := l.arrays[name]
	if _, isBound := l.bound[name]; isUnknown || isBound || len(name) <= 2 || l.Constants[name] != nil {
		return e.hint("to multiply, write %s*(…); for a subscript, %s[…]", name, name)
	} else if spelt[name] != "" {
		return e.hint("did you mean %s?", spelt[name])
	}
	return e.suggest(name, append(graph.FunctionNames(), "sum", "prod", "mean"))
}

// asRange returns n if it is NAME in SOMETHING.
func asRange(n ast.Node) *ast.BinaryNode {
	if in, ok := n.(*ast.BinaryNode); ok && in.Operator == "in" {
		if _, ok := in.Left.(*ast.IdentifierNode); ok {
			return in
		}
	}
	return nil
}

// reduction lowers sum, prod, mean, min and max: over a range, a set of columns, or the rows.
func (l *lowering) reduction(at ast.Node, name string, args []ast.Node) *graph.Node {
	if len(args) == 1 {
		body := l.number(args[0])
		if body.Loops&(1<<graph.RowLevel) == 0 {
			e := l.at(at, "%s(…) runs over the rows of the data, but there is no column in it", name)
			if l.Columns == nil {
				return l.fail(e.hint("give --data FILE, or a range, as in %s(i in 1..n, x[i]^2)", name))
			}
			return l.fail(e.hint("the columns are %s", Brief(l.Columns)))
		}
		return l.reduce(at, name, l.g.Row(), body)
	}
	if len(args) != 2 || asRange(args[0]) == nil {
		return l.fail(l.at(at, "%s needs a range and a body", name).hint("write %s(i in 1..n, x[i]^2)", name))
	}
	in := asRange(args[0])
	if set := l.columnSet(in.Right); set != nil {
		return l.overColumns(name, in, set, args[1])
	}
	index, undo := l.enter(in)
	defer undo()
	body := l.number(args[1])
	if l.err != nil {
		return body
	}
	return l.reduce(at, name, index, body)
}

func (l *lowering) reduce(at ast.Node, name string, index, body *graph.Node) *graph.Node {
	switch name {
	case "sum":
		return l.g.Sum(index, body)
	case "prod":
		return l.g.Prod(index, body)
	case "mean":
		count := l.g.Leaf(graph.RowCount, 0)
		if index.Tag != graph.RowLevel {
			count = l.g.Sum(index, l.g.Const(1))
		}
		return l.g.Div(l.g.Sum(index, body), count)
	}
	if !body.IsStatic() {
		return l.fail(l.at(at, "%s over many terms cannot depend on the unknowns", name).hint("bound a new unknown instead: solve t --subject-to 'all(i in 1..n, TERM <= t)'"))
	}
	if name == "max" {
		return l.g.Leaf(graph.Greatest, 0, index, body)
	}
	return l.g.Leaf(graph.Least, 0, index, body)
}

// enter binds the index of NAME in FROM..TO.
func (l *lowering) enter(in *ast.BinaryNode) (index *graph.Node, undo func()) {
	span, ok := in.Right.(*ast.BinaryNode)
	switch {
	case !ok || span.Operator != "..":
		return l.fail(l.at(in.Right, "this is neither a range nor a set of columns").hint("write 1..n, or name a set with --columns")), func() {}
	case l.level > graph.MaxLevel:
		return l.fail(l.at(in, "sums are nested more than %d deep, which is the limit", graph.MaxLevel-graph.FirstSumLevel+1)), func() {}
	}
	from, to := l.constant(span.Left, "a range's limit"), l.constant(span.Right, "a range's limit")
	index = l.place(l.g.Leaf(graph.Index, l.level, from, to), span)
	unbind := l.bind(in.Left.(*ast.IdentifierNode).Value, binding{node: index})
	l.level++
	return index, func() { unbind(); l.level-- }
}

func (l *lowering) columnSet(n ast.Node) []int {
	name, ok := n.(*ast.IdentifierNode)
	if !ok || l.ColumnSets[name.Value] == nil {
		return nil
	}
	l.used[name.Value] = true
	return l.ColumnSets[name.Value]
}

// eachColumn calls f with NAME bound to each column of a set.
func (l *lowering) eachColumn(in *ast.BinaryNode, set []int, f func()) {
	for _, column := range set {
		if l.written++; l.written > MaxOperations {
			l.fail(l.at(in, "the formula has more than %d operations, which is the limit", MaxOperations))
			return
		}
		undo := l.bind(in.Left.(*ast.IdentifierNode).Value, binding{column: column})
		f()
		undo()
	}
}

func (l *lowering) overColumns(name string, in *ast.BinaryNode, set []int, body ast.Node) *graph.Node {
	op := map[string]graph.Op{"sum": graph.Add, "mean": graph.Add, "prod": graph.Mul, "min": graph.Min, "max": graph.Max}[name]
	total := l.g.Const(1)
	l.eachColumn(in, set[:1], func() { total = l.number(body) })
	l.eachColumn(in, set[1:], func() { total = l.g.Call(op, total, l.number(body)) })
	if name == "mean" {
		return l.g.Div(total, l.g.Const(float64(len(set))))
	}
	return total
}

// subscript lowers one of an unknown. A column or a text stands for its label.
func (l *lowering) subscript(n ast.Node) *graph.Node {
	if l.isText(n) {
		if text, ok := n.(*ast.StringNode); ok {
			return l.g.Label(text.Value)
		}
		return l.g.Label(l.Columns[l.bound[n.(*ast.IdentifierNode).Value].column])
	}
	v := l.constant(n, inSubscript)
	if v.Op == graph.Column {
		return l.g.Leaf(graph.LabelColumn, int(v.Tag), v.Args...)
	}
	return v
}

const inSubscript = "a subscript"

// member lowers NAME[…]: an unknown, a list's element or a column of a set; and also A.B, a column.
func (l *lowering) member(n *ast.MemberNode) *graph.Node {
	var subscripts []ast.Node
	base, dotted := ast.Node(n), ""
	for m, ok := n, true; ok; m, ok = base.(*ast.MemberNode) {
		if field, isField := m.Property.(*ast.StringNode); isField && !isQuote(l.first(field)) {
			dotted = "." + field.Value + dotted
		}
		subscripts, base = append(subscripts, m.Property), m.Node
	}
	slices.Reverse(subscripts)
	if list, ok := base.(*ast.ArrayNode); ok && len(subscripts) == 1 {
		return l.element(l.list("list", list), subscripts[0])
	}
	id, ok := base.(*ast.IdentifierNode)
	if !ok {
		return l.fail(l.at(n, "only a name can have a subscript").hint("group with ( ), and multiply with *"))
	}
	name := id.Value
	b, isBound := l.bound[name]
	switch set := l.columnSet(id); {
	case dotted != "":
		if i := l.column(name+dotted, id); i >= 0 {
			return l.columnNode(i, id)
		}
		return l.fail(l.at(id, "there is no column %s, and an unknown's name has no dot", name+dotted).suggest(name+dotted, l.Columns))
	case b.list != nil && len(subscripts) == 1:
		return l.element(*b.list, subscripts[0])
	case set != nil && len(subscripts) == 1:
		return l.setMember(name, set, subscripts[0])
	case isBound || set != nil || l.Constants[name] != nil || slices.Contains(l.Columns, name):
		return l.fail(l.at(id, "%s is not an unknown, and cannot have these subscripts", name))
	case len(subscripts) > graph.MaxSubscripts:
		return l.fail(l.at(id, "%s has more than %d subscripts, which is the limit", name, graph.MaxSubscripts))
	}
	nodes := make([]*graph.Node, len(subscripts))
	for d, s := range subscripts {
		if nodes[d] = l.bareLabel(s, dimension{name, d}); nodes[d] == nil {
			nodes[d] = l.subscript(s)
			l.free.notePlain(s, name, d)
		}
		if nodes[d].Op == graph.Label || nodes[d].Op == graph.LabelColumn {
			l.labelled[dimension{name, d}] = nodes[d].Op
		}
	}
	return l.unknown(id, name, nodes...)
}

// bareLabel reads w[age] and ec50[control] as they are printed, with no quotes,
// where the subscript is known to be a text. It returns nil for any other subscript.
func (l *lowering) bareLabel(subscript ast.Node, of dimension) *graph.Node {
	id, ok := subscript.(*ast.IdentifierNode)
	if !ok {
		return nil
	}
	if _, isBound := l.bound[id.Value]; isBound || l.Constants[id.Value] != nil {
		return nil
	}
	ofColumns := l.labelled[of] == graph.Label && slices.Contains(l.g.Labels, id.Value)
	ofRows := l.labelled[of] != 0 && l.free == nil && !slices.Contains(l.Columns, id.Value)
	if ofColumns || ofRows {
		return l.g.Label(id.Value)
	}
	return nil
}

func (l *lowering) element(list int, subscript ast.Node) *graph.Node {
	return l.place(l.g.Leaf(graph.List, list, l.constant(subscript, inSubscript)), subscript)
}

func (l *lowering) setMember(name string, set []int, subscript ast.Node) *graph.Node {
	which := l.subscript(subscript)
	for k, column := range set {
		if which.IsConst(float64(k+1)) || which.Op == graph.Label && l.g.Labels[which.Tag] == l.Columns[column] {
			return l.columnNode(column, subscript)
		}
	}
	return l.fail(l.at(subscript, "this names no column of %s", name).hint("write sum(c in %s, w[c]*%s[c])", name, name))
}
