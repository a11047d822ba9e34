package graph

// Smooth returns root with its kinks rounded off over a width: |u| becomes
// √(u² + width²), and min, max and norms follow from that.
func (g *Graph) Smooth(root, width *Node) *Node {
	// A kink narrower than the rounding error of its argument would still be a kink.
	widthAt := func(u *Node) *Node {
		return g.Apply(Freeze, g.Add(width, g.Scale(1e-13, g.magnitude(u))))
	}
	norm := func(squares, near *Node) *Node {
		return g.intern(Sqrt, 0, 0, g.Add(squares, g.Apply(Square, widthAt(near))))
	}
	abs := func(u *Node) *Node { return g.Apply(SoftAbs, u, widthAt(u)) }
	return g.Rewrite(root, func(n *Node, smooth func(*Node) *Node) *Node {
		if n.Uses&UsesKink == 0 {
			return n
		}
		a, b := n.Args[0], n.Args[len(n.Args)-1]
		switch {
		case n.Op == Abs:
			return abs(smooth(a))
		case n.Op == Min || n.Op == Max:
			a, b = smooth(a), smooth(b)
			gap := abs(g.Sub(a, b))
			if n.Op == Min {
				gap = g.Neg(gap)
			}
			return g.Scale(0.5, g.Add(g.Add(a, b), gap))
		case n.Op == Hypot:
			a, b = smooth(a), smooth(b)
			return norm(g.Add(g.Apply(Square, a), g.Apply(Square, b)), g.Sub(a, b))
		case n.Op == Sqrt && isSumOfSquares(a, 64):
			a = smooth(a)
			return norm(a, g.Const(0))
		}
		return nil
	})
}

// magnitude returns the sum of the sizes of u's terms.
func (g *Graph) magnitude(u *Node) *Node {
	total := g.Const(0)
	for _, term := range g.Terms(u, g.Const(1)) {
		total = g.Add(total, g.Apply(Abs, g.Mul(term.Value, term.Of)))
	}
	return total
}

// SplitOffset writes root as a constant plus the rest, so that a huge constant
// cannot hide the changes in the rest.
func (g *Graph) SplitOffset(root *Node) (offset float64, rest *Node) {
	if root.Op == Const {
		return root.Value, g.Const(0)
	}
	offsets := map[*Node]float64{}
	rest = g.Rewrite(root, func(n *Node, strip func(*Node) *Node) *Node {
		if !n.isLinear() || !n.Varies() {
			return n
		}
		a, b := n.Args[0], n.Args[len(n.Args)-1]
		part := func(u *Node) (*Node, float64) {
			if u.Op == Const {
				return g.Const(0), u.Value
			}
			stripped := strip(u)
			return stripped, offsets[u]
		}
		switch {
		case n.Op == Add || n.Op == Sub:
			a, p := part(a)
			b, q := part(b)
			offsets[n] = n.Op.Function().Binary(p, q)
			return g.Apply(n.Op, a, b)
		case n.Op == Neg:
			a, p := part(a)
			offsets[n] = -p
			return g.Neg(a)
		case n.Op == Mul && a.Op == Const:
			b, q := part(b)
			offsets[n] = a.Value * q
			return g.Mul(a, b)
		}
		return n
	})
	return offsets[root], rest
}
