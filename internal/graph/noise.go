package graph

// Noise returns a first-order bound on the rounding error of root, in units of
// the machine's ε: each operation is off by ε of its result, and that error
// reaches root through the derivative. The unknowns count as rounded too.
func (g *Graph) Noise(root *Node) *Node { return g.noise(root, map[*Node]*Node{}) }

func (g *Graph) noise(root *Node, frozen map[*Node]*Node) *Node {
	total := g.Const(0)
	for _, p := range g.sweep(root, g.Const(1), never) {
		n, size := p.Of, p.Of
		switch n.Op {
		case Neg, Abs, Select, Min, Max, Sign, Less, LessEq, Equal, Floor, Ceil:
			continue // exact
		case Exp: // it loses digits as it underflows
			size = g.Add(n, g.Const(0x1p-1022))
		case Sum, Cut:
			size = g.Leaf(ErrorOf, 0, n)
		case Freeze:
			if frozen[n] == nil {
				frozen[n] = g.noise(n.Args[0], frozen)
			}
			size = frozen[n]
		}
		total = g.Add(total, g.Apply(Abs, g.chain(p.Value, size)))
	}
	return total
}

// GradientNoise returns Noise for each part of Gradient(root, weight), the weight's own error included.
func (g *Graph) GradientNoise(root, weight *Node) []Partial {
	gradient, _ := g.throughWaists(root, g.Const(1))
	frozen := map[*Node]*Node{}
	weightError := g.Leaf(WeightError, 0, weight.Args...)
	for i, p := range gradient {
		own := g.chain(g.Apply(Abs, weight), g.Add(g.noise(p.Value, frozen), g.Apply(Abs, p.Value)))
		gradient[i].Value = g.Add(own, g.chain(weightError, g.Apply(Abs, p.Value)))
	}
	return gradient
}
