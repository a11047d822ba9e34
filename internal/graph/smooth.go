package graph

// Smooth returns root with its kinks rounded off over a width: |u| becomes
// √(u² + width²), and min, max and norms follow from that.
func (g *Graph) Smooth(root, width *Node) *Node {
	// A kink narrower than the rounding error of its argument would still be a kink.
	widthAt := func(u *Node) *Node {
		return g.Apply(Freeze, g.Add(width, g.Scale(1e-14, g.magnitude(u))))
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
		case n.Op == Select && isBorder(a):
			gap := smooth(g.Sub(a.Args[1], a.Args[0]))
			return g.blend(gap, widthAt(gap), smooth(n.Args[1]), smooth(b))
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

// isBorder reports whether cond is an inequality on the unknowns.
func isBorder(cond *Node) bool { return (cond.Op == Less || cond.Op == LessEq) && cond.Varies() }

// Choose returns cond ? yes : no. Where that only spells out a kink, as
// r > 0 ? r : -r does, it is written with min and max, which can be smoothed.
func (g *Graph) Choose(cond, yes, no *Node) *Node {
	if !isBorder(cond) {
		return g.Apply(Select, cond, yes, no)
	}
	low, high, zero := cond.Args[0], cond.Args[1], g.Const(0)
	gap := g.Sub(high, low) // positive where cond holds
	if common, yesRest, noRest := g.commonTerm(yes, no); common != nil {
		if rest := g.Choose(cond, yesRest, noRest); rest.Op != Select {
			return g.Add(common, rest)
		}
	}
	switch above, below := g.multipleOf(yes, gap, 3), g.multipleOf(no, gap, 3); {
	case yes == low && no == high:
		return g.Apply(Min, low, high)
	case yes == high && no == low:
		return g.Apply(Max, low, high)
	case above != nil && below != nil:
		return g.Add(g.Mul(above, g.Apply(Max, gap, zero)), g.Mul(below, g.Apply(Min, gap, zero)))
	}
	return g.Apply(Select, cond, yes, no)
}

// multipleOf returns c if n is plainly c·u, within so many products, and else nil.
func (g *Graph) multipleOf(n, u *Node, depth int) *Node {
	switch {
	case n.IsConst(0):
		return n
	case n == u:
		return g.Const(1)
	case n == g.Neg(u), n.Op == Sub && u.Op == Sub && n.Args[0] == u.Args[1] && n.Args[1] == u.Args[0]:
		return g.Const(-1)
	case n.Op == Mul && depth > 0:
		for i, factor := range n.Args {
			if c := g.multipleOf(factor, u, depth-1); c != nil {
				return g.Mul(n.Args[1-i], c)
			}
		}
	}
	return nil
}

// commonTerm returns c, p and q if a and b are plainly c + p and c + q, and else nils.
func (g *Graph) commonTerm(a, b *Node) (c, p, q *Node) {
	ways := func(n *Node) [][2]*Node {
		switch whole := [2]*Node{n, g.Const(0)}; n.Op {
		case Add:
			return [][2]*Node{whole, {n.Args[0], n.Args[1]}, {n.Args[1], n.Args[0]}}
		case Sub:
			return [][2]*Node{whole, {n.Args[0], g.Neg(n.Args[1])}}
		default:
			return [][2]*Node{whole}
		}
	}
	for _, first := range ways(a) {
		for _, second := range ways(b) {
			if first[0] == second[0] && a != b {
				return first[0], first[1], second[1]
			}
		}
	}
	return nil, nil, nil
}

// blend passes from no to yes as gap goes from −width to width, with two continuous
// derivatives. Beyond that it is one or the other, since each may be undefined on the far side.
func (g *Graph) blend(gap, width, yes, no *Node) *Node {
	t := g.Div(gap, width)
	tt := g.Apply(Square, t)
	share := g.Add(g.Const(0.5), g.Mul(t, g.Add(g.Const(15.0/16), g.Mul(tt, g.Sub(g.Scale(3.0/16, tt), g.Const(10.0/16))))))
	between := g.Add(no, g.Mul(share, g.Sub(yes, no)))
	return g.Apply(Select, g.Apply(Less, tt, g.Const(1)), between, g.Apply(Select, g.Apply(Less, g.Const(0), gap), yes, no))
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
		case n.Op == Mul && a.Op == Const && !isDeviation(b):
			b, q := part(b)
			offsets[n] = a.Value * q
			return g.Mul(a, b)
		}
		return n
	})
	return offsets[root], rest
}

// isDeviation reports whether n is x − x₀, which loses its digits if it is multiplied out.
func isDeviation(n *Node) bool {
	if n.Op != Add && n.Op != Sub {
		return false
	}
	a, b := n.Args[0].Op, n.Args[1].Op
	return a == Unknown && b == Const || a == Const && b == Unknown
}
