package graph

import "math"

// partial returns the derivative of n with respect to its argument i, or nil
// for zero. Higher derivatives come from applying the same rules again.
func (g *Graph) partial(n *Node, i int) *Node {
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	one := g.Const(1)
	square := func(u *Node) *Node { return g.Apply(Square, u) }
	either := func(first, second *Node) *Node {
		if i == 0 {
			return first
		}
		return second
	}
	switch n.Op {
	case Add:
		return one
	case Sub:
		return either(one, g.Const(-1))
	case Neg:
		return g.Const(-1)
	case Mul, Chain:
		return either(b, a)
	case Square:
		return g.Scale(2, a)
	case Div:
		if i == 0 {
			return g.inverse(b)
		}
		return g.Neg(g.chain(n, g.inverse(b)))
	case Mod:
		return either(one, g.Div(g.Sub(n, a), b))
	case Pow:
		if i == 0 {
			return g.chain(b, g.Apply(Pow, a, g.Sub(b, one)))
		}
		return g.chain(n, g.Apply(Log, a))
	case Select:
		return [...]*Node{nil, g.Not(g.Not(a)), g.Not(a)}[i]
	case Sqrt:
		return g.Div(g.Const(0.5), n)
	case Cbrt:
		return g.Div(g.Const(1.0/3), square(n))
	case Exp:
		return n
	case Expm1:
		return g.Apply(Exp, a)
	case Log:
		return g.inverse(a)
	case Log1p:
		return g.inverse(g.Add(one, a))
	case Log2:
		return g.Div(g.Const(math.Log2E), a)
	case Log10:
		return g.Div(g.Const(math.Log10E), a)
	case Sin:
		return g.Apply(Cos, a)
	case Cos:
		return g.Neg(g.Apply(Sin, a))
	case Tan:
		return g.Add(one, square(n))
	case Asin, Acos:
		slope := g.inverse(g.Apply(Sqrt, g.Mul(g.Sub(one, a), g.Add(one, a))))
		if n.Op == Acos {
			return g.Neg(slope)
		}
		return slope
	case Atan:
		return g.inverse(g.Add(one, square(a)))
	case Atan2:
		return g.chain(either(b, g.Neg(a)), g.inverse(g.Add(square(a), square(b))))
	case Sinh:
		return g.Apply(Cosh, a)
	case Cosh:
		return g.Apply(Sinh, a)
	case Tanh: // not 1 − tanh², which is all rounding error in the tails
		return g.Scale(4, g.sigmoidSlope(g.Scale(2, a)))
	case Hypot:
		return g.chain(either(a, b), g.inverse(n))
	case Abs:
		return g.Apply(Sign, a)
	case SoftAbs:
		return either(g.Apply(SoftSign, a, b), nil)
	case SoftSign: // not 1/r − a²/r³, which cancels away from the kink
		perLength := g.inverse(g.Apply(SoftAbs, a, b))
		return either(g.chain(square(g.chain(b, perLength)), perLength), nil)
	case Min, Max: // a tie gives half to each
		lead := g.Apply(Sign, g.Sub(either(a, b), either(b, a)))
		if n.Op == Min {
			lead = g.Neg(lead)
		}
		return g.Scale(0.5, g.Add(one, lead))
	case Erf:
		return g.Scale(2/math.SqrtPi, g.Apply(Exp, g.Neg(square(a))))
	case Erfc:
		return g.Scale(-2/math.SqrtPi, g.Apply(Exp, g.Neg(square(a))))
	case Gamma:
		return g.chain(n, g.Apply(Polygamma, g.Const(0), a))
	case Lgamma:
		return g.Apply(Polygamma, g.Const(0), a)
	case Polygamma:
		return g.Apply(Polygamma, g.Add(a, one), b)
	case Sigmoid:
		return g.sigmoidSlope(a)
	case Softplus:
		return g.Apply(Sigmoid, a)
	}
	return nil // comparisons, steps and Freeze
}

func (g *Graph) sigmoidSlope(a *Node) *Node {
	return g.Mul(g.Apply(Sigmoid, a), g.Apply(Sigmoid, g.Neg(a)))
}
