package graph

import (
	"math/bits"
	"slices"
)

// Walk returns the nodes under roots, each once, arguments first. It looks into
// a node's arguments only if enter says so; enter must not walk the graph itself.
func (g *Graph) Walk(enter func(*Node) bool, roots ...*Node) []*Node {
	g.stamp++
	stamp := g.stamp
	order := make([]*Node, 0, 16)
	var visit func(n *Node)
	visit = func(n *Node) {
		if n.visited == stamp {
			return
		}
		n.visited = stamp
		if enter(n) {
			for _, a := range n.Args {
				visit(a)
			}
		}
		order = append(order, n)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}

// Find returns the nodes of one kind anywhere under roots, within sums too.
func (g *Graph) Find(op Op, roots ...*Node) []*Node {
	all := g.Walk(func(*Node) bool { return true }, roots...)
	return slices.DeleteFunc(all, func(n *Node) bool { return n.Op != op })
}

// Inputs returns the unknowns, sums and cuts that roots read directly.
func (g *Graph) Inputs(roots ...*Node) []*Node {
	all := g.Walk(func(n *Node) bool { return !n.IsLeaf() }, roots...)
	return slices.DeleteFunc(all, func(n *Node) bool { return !n.IsInput() })
}

// FreeIndices returns the indices that n depends on, outermost first.
func (g *Graph) FreeIndices(n *Node) []*Node {
	if n.Loops == 0 {
		return nil
	}
	var indices []*Node
	for level := range MaxLevel + 1 {
		bit := uint64(1) << level
		if n.Loops&bit == 0 {
			continue
		}
		at := n
		for at.Op != Index || int(at.Tag) != level {
			at = at.Args[slices.IndexFunc(at.Args, func(a *Node) bool { return a.Loops&bit != 0 })]
		}
		indices = append(indices, at)
	}
	return indices
}

// Rewrite rebuilds root. It first offers each node to replace: a result other
// than nil stands for that node, and nil has its arguments rewritten.
func (g *Graph) Rewrite(root *Node, replace func(n *Node, rewrite func(*Node) *Node) *Node) *Node {
	g.stamp++
	stamp := g.stamp
	var rewrite func(n *Node) *Node
	rewrite = func(n *Node) *Node {
		if n.rewritten == stamp {
			return n.image
		}
		image := replace(n, rewrite)
		if image == nil {
			image = g.rebuild(n, rewrite)
		}
		n.rewritten, n.image = stamp, image
		return image
	}
	return rewrite(root)
}

func (g *Graph) rebuild(n *Node, rewrite func(*Node) *Node) *Node {
	var buffer [MaxSubscripts]*Node
	args := buffer[:len(n.Args)]
	for i, a := range n.Args {
		args[i] = rewrite(a)
	}
	switch {
	case slices.Equal(args, n.Args):
		return n
	case n.IsLeaf():
		return g.Leaf(n.Op, int(n.Tag), args...)
	}
	return g.Apply(n.Op, args...)
}

// Replace returns root with from replaced by to, outside its sums and subscripts.
func (g *Graph) Replace(root, from, to *Node) *Node {
	return g.Rewrite(root, func(n *Node, _ func(*Node) *Node) *Node {
		switch {
		case n == from:
			return to
		case n.IsLeaf() || n.ID < from.ID:
			return n
		}
		return nil
	})
}

// Bind returns root with a loop's index, or a column, replaced by value wherever that loop is still open.
func (g *Graph) Bind(root, index, value *Node) *Node {
	level := uint64(1) << (bits.Len64(index.Loops) - 1)
	return g.Rewrite(root, func(n *Node, _ func(*Node) *Node) *Node {
		switch {
		case n == index:
			return value
		case n.Loops&level == 0:
			return n
		}
		return nil
	})
}

// Settle returns root with every choice on cond made, outside its sums and static parts.
func (g *Graph) Settle(root, cond *Node, holds bool) *Node {
	return g.Rewrite(root, func(n *Node, settle func(*Node) *Node) *Node {
		switch {
		case n.IsLeaf() || n.IsStatic() || n.ID < cond.ID:
			return n
		case n.Op != Select || n.Args[0] != cond:
			return nil
		case holds:
			return settle(n.Args[1])
		}
		return settle(n.Args[2])
	})
}
