package eval

import (
	"slices"

	"optimize/internal/graph"
)

// A compiler turns a shape's outputs into a program.
type compiler struct {
	*program
	shape *shape
	state map[*graph.Node]*nodeState
	free  []int32
}

type nodeState struct {
	register int32
	readers  int32 // that have yet to read it
	done     bool
	pinned   bool // its register is never reused
	claimed  bool // by an output
}

func compile(g *graph.Graph, s *shape, kind jobKind) *program {
	outputs, outers := s.outputs(g, kind)
	c := compiler{program: &program{outputs: outputs}, shape: s}
	var roots []*graph.Node
	for _, out := range outputs {
		roots = append(roots, out.node)
	}
	for _, o := range outers {
		roots = slices.Concat(roots, o.Left, o.Right)
	}
	c.countReaders(g, roots)
	for i, root := range roots {
		if i >= len(outputs) || outputs[i].form != total {
			c.of(root).pinned = true
		}
	}
	for _, out := range outputs {
		if out.form == total {
			c.results = append(c.results, result{register: c.total(out.node)})
			continue
		}
		register, state := c.keep(out.node), c.of(out.node)
		shared := state.claimed || c.isLoaded(thaw(out.node))
		c.results = append(c.results, result{register, !shared || !s.isVector(out.node)})
		c.spread, state.claimed = append(c.spread, c.results[len(c.results)-1]), true
	}
	for _, o := range outers {
		product := outerProduct{inputs: o.Inputs}
		for j := range o.Inputs {
			product.left = append(product.left, c.keep(o.Left[j]))
			product.right = append(product.right, c.keep(o.Right[j]))
		}
		c.outers = append(c.outers, product)
	}
	return c.program
}

func (c *compiler) countReaders(g *graph.Graph, roots []*graph.Node) {
	order := g.Walk(func(n *graph.Node) bool { return !c.isLoaded(n) }, roots...)
	states := make([]nodeState, len(order))
	c.state = make(map[*graph.Node]*nodeState, len(order))
	for i, n := range order {
		if c.state[n] = &states[i]; !c.isLoaded(n) && n.Op != graph.Freeze {
			for _, a := range n.Args {
				c.of(a).readers++
			}
		}
	}
	for _, root := range roots {
		c.of(root).readers++
	}
}

// thaw looks through Freeze, which matters only to derivatives.
func thaw(n *graph.Node) *graph.Node {
	for n.Op == graph.Freeze {
		n = n.Args[0]
	}
	return n
}

func (c *compiler) of(n *graph.Node) *nodeState { return c.state[thaw(n)] }

// isLoaded reports whether n is read from memory rather than computed on each pass.
func (c *compiler) isLoaded(n *graph.Node) bool {
	switch n.Op {
	case graph.Add, graph.Sub, graph.Mul, graph.Neg, graph.Square, graph.Chain, graph.Freeze:
		return false // cheaper than a trip to memory
	}
	return n.IsLeaf() || n.IsStatic() && (c.shape.small || n.Op == graph.Select && n.Uses&graph.UsesLookup != 0)
}

func (c *compiler) newScalar(value float64) int32 {
	c.constants = append(c.constants, value)
	return int32(len(c.constants) - 1)
}

func (c *compiler) newVector(pinned bool) int32 {
	if last := len(c.free) - 1; last >= 0 && !pinned {
		register := c.free[last]
		c.free = c.free[:last]
		return register
	}
	c.registers++
	return c.registers - 1
}

// register returns where n is, scalar or vector as n is, compiling it first if need be.
func (c *compiler) register(n *graph.Node) int32 {
	n = thaw(n)
	state := c.state[n]
	if state.done {
		return state.register
	}
	switch vector := c.shape.isVector(n); {
	case n.Op == graph.Const:
		state.register = c.newScalar(n.Value)
	case c.isLoaded(n) && vector:
		state.register, state.pinned = c.newVector(true), true
		c.vectorLoads = append(c.vectorLoads, load{state.register, n})
	case c.isLoaded(n):
		state.register = c.newScalar(0)
		c.scalarLoads = append(c.scalarLoads, load{state.register, n})
	case vector:
		state.register = c.emitVector(n, state.pinned)
	default:
		in := instruction{op: n.Op, a: c.register(n.Args[0]), b: c.register(n.Args[min(1, len(n.Args)-1)])}
		in.s = c.register(n.Args[len(n.Args)-1])
		in.dst = c.newScalar(0)
		c.scalarCode = append(c.scalarCode, in)
		state.register = in.dst
	}
	state.done = true
	return state.register
}

// release notes that one reader is done with each node.
func (c *compiler) release(nodes ...*graph.Node) {
	for _, n := range nodes {
		state := c.of(n)
		if state.readers--; state.readers == 0 && !state.pinned && c.shape.isVector(n) {
			c.free = append(c.free, state.register)
		}
	}
}

// keep returns a vector register that holds n to the end of the program.
func (c *compiler) keep(n *graph.Node) int32 {
	if c.shape.isVector(n) {
		return c.register(n)
	}
	return c.fill(n, true)
}

func (c *compiler) fill(n *graph.Node, pinned bool) int32 {
	in := instruction{code: fillScalar, s: c.register(n), dst: c.newVector(pinned)}
	c.vectorCode = append(c.vectorCode, in)
	return in.dst
}

// fusable reports whether n, with this op, is needed only by the instruction at hand.
func (c *compiler) fusable(n *graph.Node, ops ...graph.Op) bool {
	state := c.state[n]
	return slices.Contains(ops, n.Op) && c.shape.isVector(n) && state.readers == 1 && !state.done && !state.pinned
}

// total returns a scalar register that holds the sum of n over the lanes.
func (c *compiler) total(n *graph.Node) int32 {
	var in instruction
	operands := []*graph.Node{n}
	switch {
	case c.shape.varying == 0:
		return c.register(n)
	case !c.shape.isVector(n):
		in = instruction{code: countScalar, s: c.register(n)}
	case c.distributes(n, 8):
		return c.totalByParts(n)
	case c.fusable(n, graph.Mul, graph.Chain, graph.Square) && !slices.ContainsFunc(n.Args, c.isScalar):
		operands = n.Args
		in = instruction{code: dotLanes, a: c.register(n.Args[0]), b: c.register(n.Args[len(n.Args)-1])}
		if n.Op == graph.Chain {
			in.code = chainLanes
		}
	default:
		in = instruction{code: sumLanes, a: c.register(n)}
	}
	c.release(operands...)
	in.dst = c.newScalar(0)
	c.vectorCode = append(c.vectorCode, in)
	return in.dst
}

// distributes reports whether n is a linear combination with a product in it, within some depth.
// Summed part by part, each product is one dot product and is never stored.
func (c *compiler) distributes(n *graph.Node, depth int) bool {
	isScaling := c.fusable(n, graph.Mul, graph.Chain) && slices.ContainsFunc(n.Args, c.isScalar)
	return isScaling || depth > 0 && c.fusable(n, graph.Add, graph.Sub, graph.Neg) && !slices.ContainsFunc(n.Args, c.isScalar) &&
		slices.ContainsFunc(n.Args, func(a *graph.Node) bool {
			return c.fusable(a, graph.Mul, graph.Chain, graph.Square) || c.distributes(a, depth-1)
		})
}

func (c *compiler) totalByParts(n *graph.Node) int32 {
	var parts [2]int32
	for i, a := range n.Args {
		if c.isScalar(a) {
			parts[i] = c.register(a)
		} else {
			parts[i] = c.total(a)
		}
	}
	in := instruction{op: n.Op, a: parts[0], b: parts[1], dst: c.newScalar(0)}
	c.finalCode = append(c.finalCode, in)
	return in.dst
}

func (c *compiler) isScalar(n *graph.Node) bool { return !c.shape.isVector(n) }

// withScalar gives the instruction for an op whose second, or first, operand is a scalar.
func withScalar(op graph.Op) (second, first opcode) {
	switch op {
	case graph.Add:
		return addScalar, addScalar
	case graph.Sub:
		return subScalar, fromScalar
	case graph.Mul:
		return mulScalar, mulScalar
	case graph.Div:
		return divScalar, overScalar
	case graph.Chain:
		return chainScalar, chainScalar
	case graph.Pow:
		return powScalar, call
	}
	return call, call
}

func (c *compiler) emitVector(n *graph.Node, pinned bool) int32 {
	in, operands := c.special(n)
	if operands == nil {
		in, operands = c.general(n), n.Args
	}
	c.release(operands...)
	in.dst = c.newVector(pinned)
	c.vectorCode = append(c.vectorCode, in)
	return in.dst
}

// special picks an instruction that takes a scalar, if one fits, and returns what it reads.
func (c *compiler) special(n *graph.Node) (instruction, []*graph.Node) {
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	second, first := withScalar(n.Op)
	switch {
	case c.isScalar(b) && second != call:
		return instruction{code: second, a: c.register(a), s: c.register(b)}, n.Args
	case c.isScalar(a) && first != call:
		return instruction{code: first, a: c.register(b), s: c.register(a)}, n.Args
	case n.Op != graph.Add && n.Op != graph.Sub:
		return instruction{}, nil
	}
	scaled := func(n *graph.Node) bool {
		return c.fusable(n, graph.Mul, graph.Chain) && slices.ContainsFunc(n.Args, c.isScalar)
	}
	if n.Op == graph.Add && !scaled(b) {
		a, b = b, a
	}
	if !scaled(b) {
		return instruction{}, nil
	}
	factor, vector := b.Args[0], b.Args[1]
	if c.isScalar(vector) {
		factor, vector = vector, factor
	}
	in := instruction{code: addTimesScalar, op: b.Op, a: c.register(a), b: c.register(vector), s: c.register(factor)}
	if n.Op == graph.Sub {
		in.code = subTimesScalar
	}
	return in, []*graph.Node{a, vector}
}

// general spreads any scalar operands over the lanes and calls the op's kernel.
func (c *compiler) general(n *graph.Node) instruction {
	var registers [3]int32
	for i, a := range n.Args {
		registers[i] = c.register(a)
	}
	var spread []int32
	for i, a := range n.Args {
		if c.isScalar(a) {
			registers[i] = c.fill(a, false)
			spread = append(spread, registers[i])
		}
	}
	c.free = append(c.free, spread...)
	in := instruction{code: call, op: n.Op, a: registers[0], b: registers[1], s: registers[2]}
	if n.Op == graph.Select {
		in.code = choose
	}
	return in
}
