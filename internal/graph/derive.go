package graph

import "slices"

// A Partial is a derivative with respect to one node.
type Partial struct{ Of, Value *Node }

// sweep is reverse-mode differentiation. It returns seed·∂root/∂n for each node n
// that root varies with, and looks no further than leaves and where stop says.
func (g *Graph) sweep(root, seed *Node, stop func(*Node) bool) []Partial {
	enter := func(n *Node) bool { return n.Varies() && !n.IsLeaf() && n.Op != Freeze && !stop(n) }
	order := g.Walk(enter, root)
	for _, n := range order {
		n.adjoint = nil
	}
	root.adjoint = seed
	partials := make([]Partial, 0, len(order))
	for _, n := range slices.Backward(order) {
		if n.adjoint == nil || n.adjoint.IsConst(0) || !n.Varies() {
			continue
		}
		partials = append(partials, Partial{n, n.adjoint})
		if !enter(n) {
			continue
		}
		for i, a := range n.Args {
			if !a.Varies() || a.Op == Weight {
				continue
			}
			if slope := g.partial(n, i); slope != nil {
				a.adjoint = g.accumulate(a.adjoint, g.chain(n.adjoint, slope))
			}
		}
	}
	slices.Reverse(partials)
	return partials
}

// accumulate returns total + term, where a nil total is zero.
func (g *Graph) accumulate(total, term *Node) *Node {
	if total == nil {
		return term
	}
	return g.Add(total, term)
}

func never(*Node) bool { return false }

// Gradient returns seed times the derivative of root with respect to each input that it varies with.
func (g *Graph) Gradient(root, seed *Node) []Partial {
	return slices.DeleteFunc(g.sweep(root, seed, never), func(p Partial) bool { return !p.Of.IsInput() })
}

// Terms writes root, less any constant, as Σ Value·Of with no Of a linear combination itself.
func (g *Graph) Terms(root, seed *Node) []Partial {
	all := g.sweep(root, seed, func(n *Node) bool { return !n.isLinear() })
	return slices.DeleteFunc(all, func(p Partial) bool { return p.Of.isLinear() })
}

// A tally adds up derivatives by node, keeping the order in which nodes come.
type tally struct {
	g     *Graph
	at    map[*Node]int
	total []Partial
}

func (g *Graph) newTally() *tally { return &tally{g: g, at: map[*Node]int{}} }

func (t *tally) add(of, value *Node) {
	if i, ok := t.at[of]; ok {
		t.total[i].Value = t.g.Add(t.total[i].Value, value)
		return
	}
	t.at[of] = len(t.total)
	t.total = append(t.total, Partial{of, value})
}

// An Entry is the second derivative with respect to two inputs; each pair comes once.
type Entry struct{ Row, Col, Value *Node }

// An Outer is a block of second derivatives, Left[j]·Right[k] for inputs j ≥ k.
// Added up over the terms it is a matrix product: XᵀDX, for a linear predictor.
type Outer struct{ Inputs, Left, Right []*Node }

// waistWidth is the support from which a linear combination is worth an Outer.
const waistWidth = 8

// throughWaists returns the gradient of root with the slope at each waist frozen,
// and those slopes. A waist is a wide sum of narrow terms, under a nonlinear
// function, whose inputs are the same for all terms of the loop.
func (g *Graph) throughWaists(root, seed *Node) (gradient, waists []Partial) {
	isWaist := func(n *Node) bool {
		return !root.flat && n.flat && n.width() >= waistWidth && n.Loops != 0 && n.Uses&UsesGather == 0
	}
	total := g.newTally()
	for _, p := range g.sweep(root, seed, isWaist) {
		if p.Of.IsInput() {
			total.add(p.Of, p.Value)
		} else if isWaist(p.Of) {
			waists = append(waists, p)
		}
	}
	for _, w := range waists {
		for _, p := range g.Gradient(w.Of, g.Apply(Freeze, w.Value)) {
			total.add(p.Of, p.Value)
		}
	}
	return total.total, waists
}

// compareInputs puts inputs that differ from term to term after those that do not.
func compareInputs(a, b *Node) int {
	if d := int(a.Uses&UsesGather) - int(b.Uses&UsesGather); d != 0 {
		return d
	}
	return int(a.ID - b.ID)
}

// Hessian returns seed times the second derivatives of root: the entries plus the outer products.
func (g *Graph) Hessian(root, seed *Node) (entries []Entry, outers []Outer) {
	one := g.Const(1)
	gradient, waists := g.throughWaists(root, seed)
	for _, row := range gradient {
		for _, col := range g.Gradient(row.Value, one) {
			if compareInputs(col.Of, row.Of) <= 0 {
				entries = append(entries, Entry{row.Of, col.Of, col.Value})
			}
		}
	}
	for _, w := range waists {
		right := g.Gradient(w.Value, one)
		if right = slices.DeleteFunc(right, func(p Partial) bool { return p.Of.Loops != 0 }); len(right) > 0 {
			outers = append(outers, g.outer(g.Gradient(w.Of, one), right))
		}
	}
	return entries, outers
}

// outer lines two gradients up on the inputs of either.
func (g *Graph) outer(left, right []Partial) Outer {
	var o Outer
	for _, p := range slices.Concat(left, right) {
		o.Inputs = append(o.Inputs, p.Of)
	}
	slices.SortFunc(o.Inputs, compareInputs)
	o.Inputs = slices.Compact(o.Inputs)
	spread := func(gradient []Partial) []*Node {
		values := slices.Repeat([]*Node{g.Const(0)}, len(o.Inputs))
		for _, p := range gradient {
			i, _ := slices.BinarySearchFunc(o.Inputs, p.Of, compareInputs)
			values[i] = p.Value
		}
		return values
	}
	o.Left, o.Right = spread(left), spread(right)
	return o
}

// LinearIn reports whether root is linear in the given inputs taken together.
func (g *Graph) LinearIn(root *Node, inputs ...*Node) bool {
	for _, p := range g.Gradient(root, g.Const(1)) {
		if slices.Contains(inputs, p.Of) && g.reads(p.Value, inputs) {
			return false
		}
	}
	steps := g.Walk(func(n *Node) bool { return !n.IsLeaf() && n.Uses&UsesBranch != 0 }, root)
	for _, n := range steps {
		if !n.IsLeaf() && n.Varies() && g.partial(n, len(n.Args)-1) == nil && g.reads(n, inputs) {
			return false
		}
	}
	return true
}

func (g *Graph) reads(root *Node, inputs []*Node) bool {
	return slices.ContainsFunc(g.Inputs(root), func(n *Node) bool { return slices.Contains(inputs, n) })
}
