// Package parse turns the user's texts into graphs, with errors that say where
// and what to type instead. It is the only package that knows expr.
package parse

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"optimize/internal/eval"
	"optimize/internal/graph"
)

// A Scope is what names mean in all the texts of one problem. In order of
// precedence a name is a let or an index, a constant, a column, pi or e, or an unknown.
type Scope struct {
	Graph      *graph.Graph
	Constants  map[string]*graph.Node
	Columns    []string         // nil without data
	ColumnSets map[string][]int // from --columns
	Started    map[string]bool  // names that --start gives, which are unknowns even if pi or e

	used     map[string]bool
	arrays   map[string]int
	places   map[*graph.Node]*Error
	labelled map[dimension]graph.Op // the kind of text that last stood as a subscript
}

// NewScope returns a scope with an empty graph.
func NewScope() *Scope {
	return &Scope{
		Graph: graph.New(), Constants: map[string]*graph.Node{}, ColumnSets: map[string][]int{}, Started: map[string]bool{},
		used: map[string]bool{}, arrays: map[string]int{}, places: map[*graph.Node]*Error{}, labelled: map[dimension]graph.Op{},
	}
}

// Uses reports whether a constant or a set of columns has occurred in any text.
func (s *Scope) Uses(name string) bool { return s.used[name] }

// Array returns the graph's tag for the unknowns of this name.
func (s *Scope) Array(name string) (tag int, ok bool) {
	tag, ok = s.arrays[name]
	return tag, ok
}

// Locate adds to an error from laying out a formula the place in the text that it is about.
func (s *Scope) Locate(err error) error {
	if e := (*eval.Error)(nil); errors.As(err, &e) && s.places[e.Node] != nil {
		located := *s.places[e.Node]
		located.Msg = e.Msg
		return &located
	}
	return err
}

func whole(text string) part { return part{0, utf8.RuneCountInString(text)} }

// open parses part of a text, ready to be lowered.
func (s *Scope) open(text string, p part, equations bool) (*lowering, ast.Node, error) {
	src, err := newSource(text, p, equations)
	if err != nil {
		return nil, nil, err
	}
	tree, err := src.parse()
	return &lowering{Scope: s, source: src, g: s.Graph, bound: map[string]binding{}, level: graph.FirstSumLevel}, tree, err
}

func (s *Scope) read(text string, p part, needsConstant string) (*graph.Node, error) {
	l, tree, err := s.open(text, p, false)
	if err != nil {
		return nil, err
	}
	if needsConstant != "" {
		return l.finish(l.constant(tree, needsConstant))
	}
	return l.finish(l.number(tree))
}

func (s *Scope) single(text string, p part, needsConstant string) (*graph.Node, error) {
	n, err := s.read(text, p, needsConstant)
	if err != nil {
		return nil, err
	}
	return n, s.checkNoRow(n)
}

// Formula reads a formula with one value.
func (s *Scope) Formula(text string) (*graph.Node, error) { return s.single(text, whole(text), "") }

// RowFormula reads a formula with no unknowns that may have a value for each row of the data.
func (s *Scope) RowFormula(text, flag string) (*graph.Node, error) {
	return s.read(text, whole(text), flag)
}

func (s *Scope) checkNoRow(n *graph.Node) error {
	if n.Loops == 0 {
		return nil
	}
	for n.Op != graph.Column && n.Op != graph.LabelColumn {
		n = n.Args[slices.IndexFunc(n.Args, func(a *graph.Node) bool { return a.Loops&(1<<graph.RowLevel) != 0 })]
	}
	e := *s.places[s.Graph.Leaf(graph.Column, int(n.Tag), n.Args...)]
	e.Msg = "the column " + s.Columns[n.Tag] + " has a value for each row, but one number is needed"
	return e.hint("put sum(…) or mean(…) around the terms")
}

// Model reads "RESPONSE ~ MODEL". Any lets in front serve both sides.
func (s *Scope) Model(text string) (response, model *graph.Node, err error) {
	runes := []rune(text)
	sides := splitAt(runes, whole(text), '~')
	if len(sides) != 2 {
		e := &Error{Text: text, From: 0, To: 1, Msg: "a model needs one ~ between the response and its formula", Hint: "for instance 'y ~ a*exp(-k*t)'"}
		if at := slices.IndexFunc(runes, func(r rune) bool { return r == '=' || r == '~' }); at >= 0 {
			e.From, e.To = at, at+1
		}
		return nil, nil, e
	}
	left, tree, err := s.open(text, sides[0], false)
	if err != nil {
		return nil, nil, err
	}
	left.fitting = true
	tree, _ = left.lets(tree)
	if response, err = left.finish(left.number(tree)); err != nil {
		return nil, nil, err
	}
	if response.Loops == 0 {
		e := left.typed(sides[0].from, sides[0].to, "the left of ~ must use a column of the data")
		name := strings.TrimSpace(string(runes[:sides[0].to]))
		return nil, nil, e.hint("the columns are %s", Brief(s.Columns)).suggest(name, s.Columns)
	}
	right, tree, err := s.open(text, sides[1], false)
	if err != nil {
		return nil, nil, err
	}
	right.fitting, right.bound = true, left.bound
	model, err = right.finish(right.number(tree))
	return response, model, err
}

// Brief lists the first few names.
func Brief(names []string) string {
	if len(names) > 12 {
		return strings.Join(names[:12], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}

// column returns the position of the column with this name, or -1.
func (l *lowering) column(name string, at ast.Node) int {
	i := slices.Index(l.Columns, name)
	if i >= 0 && slices.Contains(l.Columns[i+1:], name) {
		l.fail(l.at(at, "the data has two columns named %s", name).hint("pick one by position, as $%d", i+1))
	}
	if digits, ok := strings.CutPrefix(name, "$"); ok && i < 0 {
		if k, err := strconv.Atoi(digits); err == nil && k >= 1 && k <= len(l.Columns) {
			return k - 1
		}
		l.fail(l.at(at, "%s names no column: the data has %d", name, len(l.Columns)))
	}
	return i
}

func (l *lowering) columnNode(i int, at ast.Node) *graph.Node {
	return l.place(l.g.Leaf(graph.Column, i, l.g.Row()), at)
}

// place remembers where a node was first written, in the latest text that has it, for errors that show later.
func (l *lowering) place(n *graph.Node, at ast.Node) *graph.Node {
	if n.Op != graph.Const && (l.places[n] == nil || l.places[n].Text != l.text) {
		l.places[n] = l.at(at, "")
	}
	return n
}

func (l *lowering) identifier(n ast.Node, name string) *graph.Node {
	if b, ok := l.bound[name]; ok {
		switch {
		case b.list != nil:
			return l.fail(l.at(n, "%s is a list, not a number", name).hint("pick an element, as in %s[1]", name))
		case b.node == nil:
			return l.fail(l.at(n, "%s stands for a column's name, not a number", name).hint("use it as a subscript, as in X[%s]", name))
		}
		return b.node
	}
	if constant, ok := l.Constants[name]; ok {
		l.used[name] = true
		return constant
	}
	if i := l.column(name, n); i >= 0 {
		return l.columnNode(i, n)
	}
	if _, ok := l.ColumnSets[name]; ok {
		return l.fail(l.at(n, "%s is a set of columns, not a number", name).hint("write sum(c in %s, w[c]*%s[c])", name, name))
	}
	switch {
	case name == "pi" && !l.Started[name]:
		return l.g.Const(math.Pi)
	case name == "e" && !l.Started[name]:
		if l.fitting && n != l.base {
			l.fail(l.at(n, "e is ambiguous here: it may be a parameter or Euler's number").hint("for a parameter rename it or give --start e=1; for the number write exp(1)"))
		}
		return l.g.Const(math.E)
	case slices.Contains([]string{"inf", "Inf", "infinity", "NaN", "nan", "PI", "Pi"}, name) && !l.Started[name]:
		return l.fail(l.at(n, "%s would be taken as an unknown", name).hint("the constants are pi and e, and an absent limit is just left out; for an unknown, give it a --start"))
	case l.needsConstant != "":
		return l.unset(n, name)
	}
	return l.unknown(n, name)
}

func (l *lowering) unknown(at ast.Node, name string, subscripts ...*graph.Node) *graph.Node {
	tag, ok := l.arrays[name]
	if !ok {
		tag = len(l.g.Arrays)
		l.arrays[name] = tag
		l.g.Arrays = append(l.g.Arrays, graph.Array{Name: name, Dims: len(subscripts)})
	}
	if dims := l.g.Arrays[tag].Dims; dims != len(subscripts) {
		e := l.at(at, "%s is used with different numbers of subscripts: %d here, %d elsewhere", name, len(subscripts), dims)
		if len(subscripts) == 0 {
			e.hint("write %s%s", name, "[i][j][k][l]"[:3*dims])
		}
		return l.fail(e)
	}
	n := l.g.Leaf(graph.Unknown, tag, subscripts...)
	if len(subscripts) > 0 {
		l.place(n, at)
	}
	if len(subscripts) > 0 && l.conditional == 0 && l.free != nil {
		l.required = append(l.required, n)
	}
	return n
}
