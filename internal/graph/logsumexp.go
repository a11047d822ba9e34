package graph

// maxExponents bounds the sums that are rewritten. A longer one is cheaper as a single input: see Share.
const maxExponents = 20

// exponents appends each u of a short sum of exp(u), and reports whether n is such a sum.
func exponents(n *Node, found []*Node) ([]*Node, bool) {
	switch n.Op {
	case Exp:
		return append(found, n.Args[0]), len(found) < maxExponents
	case Add:
		if found, ok := exponents(n.Args[0], found); ok {
			return exponents(n.Args[1], found)
		}
	}
	return nil, false
}

// logSumExp returns log Σ exp(u) as m + log Σ exp(u − m). That holds for any m, so m needs
// no derivative, and with the greatest u nothing overflows or underflows.
func (g *Graph) logSumExp(powers []*Node) *Node {
	greatest, total := powers[0], g.Const(0)
	for _, u := range powers[1:] {
		greatest = g.Apply(Max, greatest, u)
	}
	greatest = g.Apply(Freeze, greatest)
	for _, u := range powers {
		total = g.Add(total, g.Apply(Exp, g.Sub(u, greatest)))
	}
	return g.Add(greatest, g.Apply(Log, total))
}
