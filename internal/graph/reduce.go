package graph

import "math"

const (
	shortSum     = 4       // an inner sum this short is cheaper written out
	widestRow    = 4000    // the most unknowns that every term of an outer sum may share
	shortProduct = 64      // the most factors written out inside a loop
	writtenNodes = 200_000 // the most nodes that writing out may add
)

// Limits rounds a range's ends inward, forgiving the rounding error of a computed limit.
func Limits(from, to float64) (first, count float64) {
	first = math.Ceil(from - 1e-9)
	return first, max(0, math.Floor(to+1e-9)-first+1)
}

// Sum returns the sum of body over index.
//
// A sum stays a loop, with two exceptions inside another loop: a very short
// one, and one whose unknowns are the same for every outer term, such as a
// linear predictor. Written out, these let the long outer loop fill the lanes.
func (g *Graph) Sum(index, body *Node) *Node {
	sum := g.intern(Sum, 0, 0, index, body)
	from, to := index.Args[0], index.Args[1]
	if from.Op != Const || to.Op != Const {
		return sum
	}
	first, count := Limits(from.Value, to.Value)
	if count == 0 {
		return g.Const(0)
	}
	if sum.Loops == 0 || !body.Varies() || !(count <= widestRow) || !g.fits(index, body, count) {
		return sum
	}
	if count > shortSum && !g.sameInEveryTerm(index, body) {
		return sum
	}
	total := g.Const(0)
	for k := range int(count) {
		total = g.Add(total, g.Bind(body, index, g.Const(first+float64(k))))
	}
	return total
}

// sameInEveryTerm reports whether the outer loops change neither the unknowns
// that a sum reads nor the branches that it takes.
func (g *Graph) sameInEveryTerm(index, body *Node) bool {
	outer := ^(uint64(1) << index.Tag)
	for _, n := range g.Walk(func(n *Node) bool { return !n.IsLeaf() }, body) {
		switch {
		case n.Op == Unknown && n.Loops&outer != 0,
			n.Op == Sum && n.IsInput() && n.Loops != 0,
			n.IsSettled() && n.Args[0].Loops&outer != 0:
			return false
		}
	}
	return true
}

// fits reports whether count copies of body are few enough nodes.
func (g *Graph) fits(index, body *Node, count float64) bool {
	nodes := g.Walk(func(n *Node) bool { return n.Loops&(1<<index.Tag) != 0 }, body)
	return count*float64(len(nodes)) <= writtenNodes
}

// Prod returns the product of body over index.
func (g *Graph) Prod(index, body *Node) *Node {
	prod := g.intern(Prod, 0, 0, index, body)
	if body.IsStatic() {
		return prod
	}
	from, to := index.Args[0], index.Args[1]
	first, count := Limits(boundsOf(from, 8).lo, boundsOf(to, 8).hi)
	if !(count <= shortProduct || prod.Loops == 0 && count <= widestRow) || !g.fits(index, body, count) {
		return g.longProduct(index, body)
	}
	product := g.Const(1)
	for k := range int(count) {
		at := g.Const(first + float64(k))
		factor := g.Bind(body, index, at)
		factor = g.Apply(Select, g.Apply(LessEq, from, g.Add(at, g.Const(1e-9))), factor, g.Const(1))
		factor = g.Apply(Select, g.Apply(LessEq, g.Sub(at, g.Const(1e-9)), to), factor, g.Const(1))
		product = g.Call(Mul, product, factor)
	}
	return product
}

// longProduct writes a product with sums: exp Σ log|u| over the factors that are
// not zero, times a polynomial in those that are, exact to the second derivative.
func (g *Graph) longProduct(index, body *Node) *Node {
	sum := func(term *Node) *Node { return g.intern(Sum, 0, 0, index, term) }
	zero, one := g.Const(0), g.Const(1)
	isZero := g.Not(body)
	size := g.Apply(Exp, sum(g.Apply(Select, isZero, zero, g.Scale(0.5, g.Apply(Log, g.Apply(Square, body))))))
	sign := g.Sub(one, g.Scale(2, g.Apply(Mod, sum(g.Apply(Less, body, zero)), g.Const(2))))

	vanishing := g.Apply(Select, isZero, body, zero)
	zeros, linear := sum(isZero), sum(vanishing)
	pair := g.Scale(0.5, g.Sub(g.Apply(Square, linear), sum(g.Apply(Square, vanishing))))
	rest := zero
	for count, value := range []*Node{one, linear, pair} {
		rest = g.Apply(Select, g.Apply(Equal, zeros, g.Const(float64(count))), value, rest)
	}
	return g.Mul(g.Mul(g.Apply(Freeze, sign), size), rest)
}

type interval struct{ lo, hi float64 }

// boundsOf returns an interval that holds every value of a loop's limit.
func boundsOf(n *Node, depth int) interval {
	switch {
	case n.Op == Const:
		return interval{n.Value, n.Value}
	case depth == 0:
	case n.Op == Index:
		return interval{boundsOf(n.Args[0], depth-1).lo, boundsOf(n.Args[1], depth-1).hi}
	case n.Op == Add || n.Op == Sub || n.Op == Mul || n.Op == Min || n.Op == Max:
		a, b, f := boundsOf(n.Args[0], depth-1), boundsOf(n.Args[1], depth-1), n.Op.Function().Binary
		p, q, r, s := f(a.lo, b.lo), f(a.lo, b.hi), f(a.hi, b.lo), f(a.hi, b.hi)
		return interval{min(p, q, r, s), max(p, q, r, s)}
	}
	return interval{math.Inf(-1), math.Inf(1)}
}
