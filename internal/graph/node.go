// Package graph holds formulas as a shared graph of operations, and derives
// new formulas from them: derivatives, differences and rounding-error bounds.
//
// A sum is one node, however many terms it has. Whatever a formula reads that
// depends on the unknowns, be it an unknown or the value of a sum, is an input.
package graph

import (
	"math"
	"math/bits"
)

// MaxSubscripts is the most subscripts that one unknown can carry.
const MaxSubscripts = 4

// Loop levels. Each loop has a level, and a node records the levels that it
// depends on as bits of one word.
const (
	RowLevel       = 0 // the rows of the data
	FirstFreeLevel = 1 // subscripts that stand for every unknown of an array
	FirstSumLevel  = FirstFreeLevel + MaxSubscripts
	MaxLevel       = 63
)

// Uses says which kinds of leaves lie under a node.
type Uses uint16

const (
	UsesUnknown Uses = 1 << iota
	UsesParam
	UsesColumn
	UsesLookup     // a list, a label or a constant sum: things only a layout can work out
	UsesGather     // an input that differs from term to term
	UsesKink       // abs, min, max, a norm or a choice by an inequality, of the unknowns
	UsesBranch     // any other piecewise function of the unknowns
	UsesPole       // a function of the unknowns that is infinite at zero
	UsesSaturation // a function of the unknowns, such as exp, that levels off to within rounding
)

// A Node is one operation. Equal nodes of one Graph are the same pointer.
type Node struct {
	Op    Op
	Uses  Uses
	Tag   int32   // which array, column, list, parameter or loop level
	ID    int32   // greater than that of every argument
	Value float64 // of a Const
	Loops uint64  // the levels of the loops whose index the value depends on
	Args  []*Node

	support uint64 // one hashed bit for each input: a cheap estimate of how many there are
	flat    bool   // narrow, or a linear combination of narrow nodes
	args    [MaxSubscripts]*Node

	// Scratch for traversals, which is why a Graph serves one goroutine.
	visited, rewritten int32
	adjoint, image     *Node
}

// Varies reports whether the value depends on the unknowns.
func (n *Node) Varies() bool { return n.Uses&UsesUnknown != 0 }

// IsConst reports whether n is the constant c.
func (n *Node) IsConst(c float64) bool { return n.Op == Const && n.Value == c }

// IsInput reports whether n is an unknown or a sum or cut that is computed elsewhere.
func (n *Node) IsInput() bool {
	return n.Op == Unknown || (n.Op == Sum || n.Op == Cut) && !n.IsStatic()
}

// IsStatic reports whether n can be worked out once and for all.
func (n *Node) IsStatic() bool { return n.Uses&(UsesUnknown|UsesParam) == 0 }

// IsSettled reports whether n chooses between formulas by a condition on indices alone.
func (n *Node) IsSettled() bool {
	return n.Op == Select && !n.IsStatic() && n.Args[0].Loops != 0 && n.Args[0].Uses&(UsesUnknown|UsesColumn) == 0
}

// IsLeaf reports whether n's arguments only say where to find it.
func (n *Node) IsLeaf() bool { return n.Op < firstFunction }

func (n *Node) width() int { return bits.OnesCount64(n.support) }

// An Array is a name with a fixed number of subscripts; a plain unknown has none.
type Array struct {
	Name string
	Dims int
}

// A ConstList is a list of constants, subscripted from 1.
type ConstList struct {
	Name   string
	Values []float64
}

// A Graph makes and owns nodes.
type Graph struct {
	Arrays []Array
	Lists  []ConstList
	Labels []string // the texts of Label nodes

	picks [][]*Node // see Picks
	nodes map[key]*Node
	slab  []Node
	stamp int32
}

type key struct {
	bits    uint64
	op, tag int32
	args    [MaxSubscripts]int32
}

// New returns an empty graph.
func New() *Graph { return &Graph{nodes: make(map[key]*Node, 64)} }

// Size returns the number of nodes made so far.
func (g *Graph) Size() int { return len(g.nodes) }

// intern returns the one node with these parts, simplifying nothing.
func (g *Graph) intern(op Op, tag int, value float64, args ...*Node) *Node {
	k := key{op: int32(op), tag: int32(tag), bits: math.Float64bits(value)}
	for i, a := range args {
		k.args[i] = a.ID
	}
	if n, ok := g.nodes[k]; ok {
		return n
	}
	if len(g.slab) == 0 {
		g.slab = make([]Node, min(32+len(g.nodes)/2, 4096))
	}
	n := &g.slab[0]
	g.slab = g.slab[1:]
	n.Op, n.Tag, n.Value, n.ID = op, int32(tag), value, int32(len(g.nodes)+1)
	n.Args = n.args[:copy(n.args[:], args)]
	n.describe()
	g.nodes[k] = n
	return n
}

// describe works out what n depends on from its arguments.
func (n *Node) describe() {
	for _, a := range n.Args {
		n.Uses |= a.Uses
		n.Loops |= a.Loops
		n.support |= a.support
	}
	switch n.Op {
	case Param:
		n.Uses |= UsesParam
	case Column:
		n.Uses |= UsesColumn
	case LabelColumn:
		n.Uses |= UsesColumn | UsesLookup
	case Label, List, RowCount, Lowest, Highest:
		n.Uses |= UsesLookup
	case Exists:
		n.Uses = UsesLookup
	case Index:
		n.Loops |= 1 << n.Tag
		n.Uses &= UsesParam // a limit such as the row count is no part of the terms
	case Sum, Prod, Greatest, Least:
		n.Loops &^= 1 << n.Args[0].Tag
		n.Uses |= UsesLookup
	case Unknown:
		n.Uses |= UsesUnknown
	case Weight, WeightError:
		n.Uses |= UsesUnknown
	case Abs, Min, Max, Hypot:
		if n.Varies() && (n.Op != Hypot || n.Args[0].Varies() && n.Args[1].Varies()) {
			n.Uses |= UsesKink
		}
	case Exp, Expm1, Pow, Tanh, Sigmoid, Softplus, Erf, Erfc, Cosh, Sinh, Atan:
		if n.Varies() {
			n.Uses |= UsesSaturation
		}
	case Freeze:
		n.Uses &^= UsesKink
	case Select:
		if isBorder(n.Args[0]) {
			n.Uses |= UsesKink
		}
	case Div, Log, Log2, Log10, Gamma, Lgamma:
		if n.Args[len(n.Args)-1].Varies() {
			n.Uses |= UsesPole
		}
	case Sqrt:
		if n.Varies() && isSumOfSquares(n.Args[0], 64) {
			n.Uses |= UsesKink
		}
	case Sign, Floor, Ceil, Mod, Less, LessEq, Equal:
		if n.Varies() {
			n.Uses |= UsesBranch
		}
	}
	if n.IsInput() {
		n.support = 1 << (uint64(n.ID) * 0x9e3779b97f4a7c15 >> 58)
		n.Uses &^= UsesGather
		if n.Loops != 0 {
			n.Uses |= UsesGather
		}
	}
	n.flat = n.width() < waistWidth || n.isLinear() && n.Args[0].flat && n.Args[len(n.Args)-1].flat
}

// isLinear reports whether n is linear in its arguments that vary.
func (n *Node) isLinear() bool {
	switch n.Op {
	case Add, Sub, Neg:
		return true
	case Mul:
		return !n.Args[0].Varies() || !n.Args[1].Varies()
	case Div:
		return !n.Args[1].Varies()
	}
	return false
}

// isSumOfSquares gives up below a depth, which bounds the time on shared subgraphs.
func isSumOfSquares(n *Node, depth int) bool {
	switch {
	case depth == 0:
		return false
	case n.Op == Add:
		return isSumOfSquares(n.Args[0], depth-1) && isSumOfSquares(n.Args[1], depth/8)
	case n.Op == Mul && !n.Args[0].Varies(), n.Op == Sum:
		return isSumOfSquares(n.Args[1], depth-1)
	}
	return n.Op == Square
}
