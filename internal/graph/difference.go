package graph

// Numerical differentiation goes term by term. A term reads few inputs, so a
// gradient costs a few evaluations however many unknowns there are, and a large
// constant or a long sum adds no rounding error to it.

// secondStep widens the step for second differences, whose rounding error grows as 1/h².
const secondStep = 16

// differencedNodes bounds the nodes that differences may add. Each term is copied for each
// input, or pair of inputs, so a formula whose terms read hundreds is differentiated exactly instead.
const differencedNodes = 200_000

func (g *Graph) affordable(terms []Partial, copies func(inputs int) int) bool {
	total := 0
	for _, term := range terms {
		size := len(g.Walk(func(n *Node) bool { return !n.IsLeaf() }, term.Of))
		if total += size * copies(len(g.Inputs(term.Of))); total > differencedNodes {
			return false
		}
	}
	return true
}

// moved returns term with an input moved by a multiple of its step.
func (g *Graph) moved(term, input *Node, steps float64) *Node {
	return g.Replace(term, input, g.Add(input, g.Scale(steps, g.Leaf(StepOf, 0, input))))
}

// DifferenceGradient is Gradient by central differences: (f(x+h) − f(x−h)) / 2h.
func (g *Graph) DifferenceGradient(root, seed *Node) []Partial {
	terms, total := g.Terms(root, seed), g.newTally()
	if !g.affordable(terms, func(inputs int) int { return 2 * inputs }) {
		return g.Gradient(root, seed)
	}
	for _, term := range terms {
		if term.Of.IsInput() { // the difference of x itself is exactly 1
			total.add(term.Of, term.Value)
			continue
		}
		for _, x := range g.Inputs(term.Of) {
			rise := g.Sub(g.moved(term.Of, x, 1), g.moved(term.Of, x, -1))
			slope := g.Mul(rise, g.inverse(g.Leaf(StepOf, 0, x)))
			total.add(x, g.chain(g.Scale(0.5, term.Value), slope))
		}
	}
	return total.total
}

// DifferenceHessian is Hessian by central differences. Only entries that the
// formula can make other than zero are differenced. The factor along a waist
// is one number for each term, so its outer products are left as they are.
func (g *Graph) DifferenceHessian(root, seed *Node) (entries []Entry, outers []Outer) {
	terms, at := g.Terms(root, seed), map[[2]*Node]int{}
	if !g.affordable(terms, func(inputs int) int { return inputs * inputs }) {
		return g.Hessian(root, seed)
	}
	for _, term := range terms {
		pattern, blocks := g.Hessian(term.Of, term.Value)
		outers = append(outers, blocks...)
		for _, e := range pattern {
			if len(blocks) == 0 {
				e.Value = g.chain(term.Value, g.secondDifference(term.Of, e.Row, e.Col))
			}
			if i, ok := at[[2]*Node{e.Row, e.Col}]; ok {
				entries[i].Value = g.Add(entries[i].Value, e.Value)
				continue
			}
			at[[2]*Node{e.Row, e.Col}] = len(entries)
			entries = append(entries, e)
		}
	}
	return entries, outers
}

func (g *Graph) secondDifference(f, x, y *Node) *Node {
	const h = secondStep
	ahead, behind := g.moved(f, x, h), g.moved(f, x, -h)
	perArea := g.Mul(g.inverse(g.Leaf(StepOf, 0, x)), g.inverse(g.Leaf(StepOf, 0, y)))
	if x == y {
		return g.Scale(1.0/(h*h), g.Mul(g.Add(g.Sub(ahead, f), g.Sub(behind, f)), perArea))
	}
	rise := func(f *Node) *Node { return g.Sub(g.moved(f, y, h), g.moved(f, y, -h)) }
	return g.Scale(1.0/(4*h*h), g.Mul(g.Sub(rise(ahead), rise(behind)), perArea))
}
