package parse

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"optimize/internal/eval"
	"optimize/internal/graph"
)

// freeIndices are the names in subscripts that nothing defines, as i in x[i] >= 0.
// Each ranges over the unknowns of the first array that it subscripts by itself.
type freeIndices struct {
	names []string
	where map[string]ast.Node
	plain map[string]dimension
}

type dimension struct {
	array string
	dim   int
}

// unset handles a name with no meaning where a constant is needed.
func (l *lowering) unset(at ast.Node, name string) *graph.Node {
	if l.free == nil || l.needsConstant != inSubscript {
		e := l.at(at, "%s has no value, and %s needs one", name, l.needsConstant).hint("give it with --set %s=10", name)
		if l.needsConstant == "--where" {
			e.hint("the columns are %s; put a text in quotes: %q", Brief(l.Columns), name)
		}
		return l.fail(e.suggest(name, l.Columns))
	}
	if !slices.Contains(l.free.names, name) {
		l.free.names, l.free.where[name] = append(l.free.names, name), at
	}
	return l.g.Const(1)
}

func (f *freeIndices) notePlain(subscript ast.Node, array string, dim int) {
	if id, ok := subscript.(*ast.IdentifierNode); ok && f != nil && f.plain[id.Value] == (dimension{}) {
		f.plain[id.Value] = dimension{array, dim}
	}
}

// bindFree finds the free indices with a trial lowering, and binds them for the real one.
func (l *lowering) bindFree(trial func()) (indices []*graph.Node, names []string) {
	l.free = &freeIndices{where: map[string]ast.Node{}, plain: map[string]dimension{}}
	known := len(l.g.Arrays)
	trial()
	for _, a := range l.g.Arrays[known:] {
		delete(l.arrays, a.Name)
	}
	l.g.Arrays, l.required, l.err = l.g.Arrays[:known], nil, nil
	for k, name := range l.free.names {
		d, at := l.free.plain[name], l.free.where[name]
		tag, ok := l.arrays[d.array]
		if !ok || k >= graph.MaxSubscripts || d.dim >= l.g.Arrays[tag].Dims {
			l.fail(l.at(at, "nothing says what %s runs over", name).hint("write all(%s in 1..n, …), or give it with --set", name))
			break
		}
		dim := l.g.Const(float64(d.dim))
		index := l.g.Leaf(graph.Index, graph.FirstFreeLevel+k, l.place(l.g.Leaf(graph.Lowest, tag, dim), at), l.g.Leaf(graph.Highest, tag, dim))
		l.bind(name, binding{node: index})
		indices = append(indices, index)
	}
	return indices, l.free.names
}

// family returns the members of a formula over indices: with free ones among
// them, those for which every unknown that it needs exists; with a column in it, each row.
func (l *lowering) family(indices []*graph.Node, body *graph.Node, others ...*graph.Node) eval.Family {
	f := eval.Family{Indices: slices.Clone(indices), Body: body}
	onRows := func(n *graph.Node) bool { return n != nil && n.Loops&(1<<graph.RowLevel) != 0 }
	if onRows(body) || slices.ContainsFunc(others, onRows) || slices.ContainsFunc(indices, onRows) {
		f.Indices = slices.Insert(f.Indices, 0, l.g.Row())
	}
	if len(l.free.names) == 0 {
		return f
	}
	var levels uint64
	for _, index := range f.Indices {
		levels |= 1 << index.Tag
	}
	const freeLevels = 1<<graph.FirstSumLevel - 1<<graph.FirstFreeLevel
	f.Guard = l.g.Const(1)
	for _, unknown := range l.required {
		if unknown.Loops&freeLevels != 0 && unknown.Loops&^levels == 0 {
			f.Guard = l.g.Mul(f.Guard, l.g.Leaf(graph.Exists, 0, unknown))
		}
	}
	return f
}
