package graph

import (
	"encoding/binary"
	"slices"
)

const (
	rolledTerms = 32  // from this many terms of one shape, a loop is quicker than the terms written out
	rolledNodes = 300 // the largest term that is compared with others
)

// Roll returns root with its long written-out sums turned back into loops. Terms
// that differ only in their constants and unknowns become one body, which picks those from lists.
func (g *Graph) Roll(root *Node) *Node {
	if g.Size() < 4*rolledTerms {
		return root
	}
	for _, cut := range g.Inputs(root) {
		if cut.Op == Cut && cut.Args[0].flat {
			root = g.Replace(root, cut, g.Leaf(Cut, 0, g.rollSum(cut.Args[0])))
		}
	}
	return g.rollSum(root)
}

// An alike is terms of one shape. Each has its coefficient, and then its nodes, arguments first.
type alike [][]*Node

func (g *Graph) rollSum(root *Node) *Node {
	var groups []alike
	byShape := map[string]int{}
	for _, term := range g.Terms(root, g.Const(1)) {
		nodes := g.smallTerm(term.Of)
		if nodes == nil || term.Value.Op != Const || term.Of.Loops != 0 {
			continue
		}
		shape := shapeOf(nodes)
		at, ok := byShape[string(shape)]
		if !ok {
			at, byShape[string(shape)], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], slices.Insert(nodes, 0, term.Value))
	}
	rolled, total := map[*Node]bool{}, g.Const(0)
	for _, terms := range groups {
		if len(terms) >= rolledTerms {
			for _, nodes := range terms {
				rolled[nodes[len(nodes)-1]] = true
			}
			total = g.Add(total, g.loopOver(terms))
		}
	}
	if len(rolled) == 0 {
		return root
	}
	return g.Add(total, g.Rewrite(root, func(n *Node, _ func(*Node) *Node) *Node {
		switch {
		case rolled[n]:
			return g.Const(0)
		case n.isLinear() && n.Varies():
			return nil
		}
		return n
	}))
}

// smallTerm returns a term's nodes, or nil if there are too many.
func (g *Graph) smallTerm(term *Node) []*Node {
	count := 0
	nodes := g.Walk(func(n *Node) bool { count++; return !n.IsLeaf() && count <= rolledNodes }, term)
	if count > rolledNodes {
		return nil
	}
	return nodes
}

// shapeOf describes nodes and how they are joined, leaving out which constants and unknowns they are.
func shapeOf(nodes []*Node) (shape []byte) {
	for _, n := range nodes {
		switch shape = append(shape, byte(n.Op)); {
		case n.Op == Const || n.Op == Unknown:
		case n.IsLeaf():
			shape = binary.AppendUvarint(shape, uint64(n.ID))
		default:
			for _, a := range n.Args {
				shape = binary.AppendUvarint(shape, uint64(slices.Index(nodes, a)))
			}
		}
	}
	return shape
}

func (g *Graph) loopOver(terms alike) *Node {
	index := g.Leaf(Index, FirstSumLevel, g.Const(1), g.Const(float64(len(terms))))
	first := terms[0]
	body := make([]*Node, len(first))
	for place, n := range first {
		column := make([]*Node, len(terms))
		for k, nodes := range terms {
			column[k] = nodes[place]
		}
		switch {
		case !slices.ContainsFunc(column, func(other *Node) bool { return other != n }):
			body[place] = n
		case n.Op == Const:
			values := make([]float64, len(column))
			for k, constant := range column {
				values[k] = constant.Value
			}
			g.Lists = append(g.Lists, ConstList{Values: values})
			body[place] = g.Leaf(List, len(g.Lists)-1, index)
		case n.Op == Unknown:
			g.picks = append(g.picks, column)
			body[place] = g.Leaf(Unknown, -len(g.picks), index)
		default:
			var args []*Node
			for _, a := range n.Args {
				args = append(args, body[1+slices.Index(first[1:], a)])
			}
			body[place] = g.Apply(n.Op, args...)
		}
	}
	return g.intern(Sum, 0, 0, index, g.Mul(body[0], body[len(body)-1]))
}

// Picks returns, for an unknown of a rolled sum, the one that it is in each term, from 1. For any other it returns nil.
func (g *Graph) Picks(unknown *Node) []*Node {
	if unknown.Tag >= 0 {
		return nil
	}
	return g.picks[-unknown.Tag-1]
}
