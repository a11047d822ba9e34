package graph

import (
	"math"
	"slices"
)

// Const returns the constant v.
func (g *Graph) Const(v float64) *Node { return g.intern(Const, 0, v) }

// Leaf returns a node that is found rather than computed, such as an Unknown or a Column.
func (g *Graph) Leaf(op Op, tag int, args ...*Node) *Node {
	if op == List && args[0].Op == Const {
		values := g.Lists[tag].Values
		if i := args[0].Value; i >= 1 && i <= float64(len(values)) && i == math.Floor(i) {
			return g.Const(values[int(i)-1])
		}
	}
	return g.intern(op, tag, 0, args...)
}

// Label returns the subscript that stands for text.
func (g *Graph) Label(text string) *Node {
	tag := slices.Index(g.Labels, text)
	if tag < 0 {
		tag, g.Labels = len(g.Labels), append(g.Labels, text)
	}
	return g.Leaf(Label, tag)
}

// Row returns the index that runs over the rows of the data.
func (g *Graph) Row() *Node {
	return g.Leaf(Index, RowLevel, g.Const(0), g.Sub(g.Leaf(RowCount, 0), g.Const(1)))
}

// Weight returns the weight of a term that is added to one entry for each value of the given loops.
func (g *Graph) Weight(loops []*Node) *Node {
	var within *Node
	for _, index := range loops {
		if within == nil {
			within = index
		} else {
			within = g.intern(Add, 0, 0, within, index)
		}
	}
	if within == nil {
		return g.Leaf(Weight, 0)
	}
	return g.Leaf(Weight, 0, within)
}

func (g *Graph) Add(a, b *Node) *Node   { return g.Apply(Add, a, b) }
func (g *Graph) Sub(a, b *Node) *Node   { return g.Apply(Sub, a, b) }
func (g *Graph) Mul(a, b *Node) *Node   { return g.Apply(Mul, a, b) }
func (g *Graph) Div(a, b *Node) *Node   { return g.Apply(Div, a, b) }
func (g *Graph) Neg(a *Node) *Node      { return g.Apply(Neg, a) }
func (g *Graph) Not(a *Node) *Node      { return g.Apply(Equal, a, g.Const(0)) }
func (g *Graph) chain(a, b *Node) *Node { return g.Apply(Chain, a, b) }

// Scale returns c·a.
func (g *Graph) Scale(c float64, a *Node) *Node { return g.Mul(g.Const(c), a) }

func (g *Graph) inverse(a *Node) *Node { return g.Div(g.Const(1), a) }

// Call is Apply for users' formulas: a nonlinear function of very many unknowns
// gets its argument as one input, which keeps its Hessian sparse plus low rank.
func (g *Graph) Call(op Op, args ...*Node) *Node {
	if op == Log && args[0].Op == Add && args[0].Varies() {
		if powers, ok := exponents(args[0], nil); ok {
			return g.logSumExp(powers)
		}
	}
	if probe := (Node{Op: op, Args: args}); !probe.isLinear() {
		for i, a := range args {
			args[i] = g.Share(a)
		}
	}
	return g.Apply(op, args...)
}

// cutWidth is the support from which a formula is cut: about 60 inputs.
const cutWidth = 40

// Share returns n, cut off as an input of its own if it has very many inputs.
func (g *Graph) Share(n *Node) *Node {
	if n.Loops == 0 && n.width() >= cutWidth {
		return g.Leaf(Cut, 0, n)
	}
	return n
}

// Apply returns op(args), folding constants and dropping what does nothing.
// No rule changes a value by more than rounding, or turns NaN into a number.
func (g *Graph) Apply(op Op, args ...*Node) *Node {
	a, b := args[0], args[len(args)-1]
	if op == Select {
		switch {
		case a.IsConst(0):
			return b
		case a.Op == Const || args[1] == b:
			return args[1]
		}
		return g.intern(op, 0, 0, args...)
	}
	if a.Op == Const && b.Op == Const {
		if f := op.Function(); f.Unary != nil {
			return g.Const(f.Unary(a.Value))
		}
		return g.Const(op.Function().Binary(a.Value, b.Value))
	}
	if commutes := op == Add || op == Mul || op == Chain; commutes && b.Op == Const {
		a, b = b, a
	}
	if n := g.simplify(op, a, b); n != nil {
		return n
	}
	if len(args) == 1 {
		return g.intern(op, 0, 0, a)
	}
	return g.intern(op, 0, 0, a, b)
}

func (g *Graph) simplify(op Op, a, b *Node) *Node {
	switch op {
	case Add:
		switch {
		case a.IsConst(0):
			return b
		case b.Op == Neg:
			return g.Sub(a, b.Args[0])
		case a.Op == Neg:
			return g.Sub(b, a.Args[0])
		}
	case Sub:
		switch {
		case b.IsConst(0):
			return a
		case a.IsConst(0):
			return g.Neg(b)
		case b.Op == Neg:
			return g.Add(a, b.Args[0])
		}
	case Neg:
		switch {
		case a.Op == Neg:
			return a.Args[0]
		case a.Op == Mul && a.Args[0].Op == Const:
			return g.Scale(-a.Args[0].Value, a.Args[1])
		}
	case Mul:
		switch {
		case a.IsConst(1):
			return b
		case a.IsConst(-1):
			return g.Neg(b)
		case a == b:
			return g.Apply(Square, a)
		case a.Op == Const && b.Op == Neg:
			return g.Scale(-a.Value, b.Args[0])
		}
	case Div:
		if b.Op == Const && isPowerOfTwo(b.Value) {
			return g.Scale(1/b.Value, a)
		}
	case Square, Abs:
		if a.Op == Neg {
			return g.Apply(op, a.Args[0])
		}
	case Chain:
		return g.simplifyChain(a, b)
	case Pow:
		return g.simplifyPow(a, b)
	}
	return nil
}

func isPowerOfTwo(v float64) bool {
	frac, exp := math.Frexp(v)
	return math.Abs(frac) == 0.5 && exp > -1000 && exp < 1000
}

// simplifyChain moves signs and constants to where they cost nothing: outward,
// or into a factor that is the same for every term.
func (g *Graph) simplifyChain(a, b *Node) *Node {
	scaled := func(n *Node) bool { return n.Op == Mul && n.Args[0].Op == Const && n.Args[0].Value != 0 }
	switch {
	case a.IsConst(0):
		return a
	case a.Op == Const && !math.IsInf(a.Value, 0) && !math.IsNaN(a.Value):
		if scaled(b) && isPowerOfTwo(a.Value) {
			return g.Scale(a.Value*b.Args[0].Value, b.Args[1])
		}
		return g.Mul(a, b)
	case b.Op == Neg && a.Loops == 0:
		return g.chain(g.Neg(a), b.Args[0])
	case b.Op == Neg:
		return g.Neg(g.chain(a, b.Args[0]))
	case a.Op == Neg && a.Loops != 0:
		return g.Neg(g.chain(a.Args[0], b))
	case scaled(b) && a.Loops == 0:
		return g.chain(g.chain(b.Args[0], a), b.Args[1])
	case scaled(b):
		return g.chain(b.Args[0], g.chain(a, b.Args[1]))
	}
	return nil
}

// simplifyPow turns small whole and half powers into products and roots.
func (g *Graph) simplifyPow(a, b *Node) *Node {
	if a.IsConst(math.E) {
		return g.Apply(Exp, b)
	}
	p := b.Value
	if b.Op != Const || math.Abs(p) > 16 || 2*p != math.Floor(2*p) {
		return nil
	}
	switch {
	case p == 0:
		return g.Const(1)
	case p < 0:
		return g.inverse(g.Apply(Pow, a, g.Const(-p)))
	case p == 0.5:
		return g.Apply(Sqrt, a)
	case p == 1:
		return a
	case p != math.Floor(p):
		return nil
	case math.Mod(p, 2) == 0:
		return g.Apply(Square, g.Apply(Pow, a, g.Const(p/2)))
	}
	return g.Mul(g.Apply(Pow, a, g.Const(p-1)), a)
}
