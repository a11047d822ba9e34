package eval

import (
	"cmp"
	"slices"

	"optimize/internal/graph"
)

// A stage computes the entries of one sum, cut or family: one for each value of
// its free indices that some other stage reads.
type stage struct {
	node     *graph.Node   // nil for a family
	indices  []*graph.Node // the free ones
	uses     []use
	offset   int // of its entries among those of all stages
	count    int
	kernels  []*kernel
	children []*stage
}

// A kernel is the terms of a stage that share one program.
type kernel struct {
	*shape
	blocks  []lanes
	terms   int
	target  refs
	sources []refs   // by input
	stages  []*stage // by input; nil for an unknown
	folded  map[*graph.Node][]values
	jobs    [jobKinds]*job
}

// A layout turns formulas into stages. A stage comes after all that read it, and
// so do its entries: the chain rule then runs straight down the list.
type layout struct {
	folder
	stages       []*stage
	entries      int
	shapedByData bool     // a cell of the data went into a limit or a subscript
	waiting      []*stage // by ascending node ID
	byNode       map[*graph.Node]*stage
	found        [][]use // by array; set only while the unknowns are being discovered
}

func (l *layout) build(families []Family) {
	for _, family := range families {
		s := &stage{indices: family.Indices}
		l.lay(s, family.Body, func(emit func(lanes)) { s.count = l.members(family, emit) })
	}
	for len(l.waiting) > 0 && l.err == nil {
		s := l.waiting[len(l.waiting)-1]
		l.waiting = l.waiting[:len(l.waiting)-1]
		l.layReduction(s)
	}
	l.shapedByData = l.readData
}

// layReduction lays out a sum or cut, now that all its uses are known.
func (l *layout) layReduction(s *stage) {
	set, ok := newIndexSet(s.uses)
	if !ok {
		l.fail(errorAt(s.node, "an inner sum is needed more than %d times, which is the limit", MaxUnknowns))
		return
	}
	s.count = set.count
	for _, u := range s.uses {
		at, _ := set.find(u.subscripts, u.n, 0)
		*u.ref = refOf(at, u.n, l.entries)
	}
	s.uses = nil
	if s.node.Op == graph.Cut {
		l.lay(s, s.node.Args[0], func(emit func(lanes)) { emit(oneLane(0)) })
		return
	}
	index := s.node.Args[0]
	var outers []lanes
	before := l.terms
	for from := 0; from < set.count && l.err == nil; from += blockSize {
		outers = append(outers, entryLanes(&set, s.indices, from))
		l.count(outers[len(outers)-1], index)
	}
	if l.terms-before > MaxUnknowns && l.env.hasInputPerTerm(s.node) {
		l.fail(errorAt(index, "the formula has more than %d unknowns or inner sums, which is the limit", MaxUnknowns))
	}
	l.lay(s, s.node.Args[1], func(emit func(lanes)) {
		for _, outer := range outers {
			l.expand(outer, index, emit)
		}
	})
}

// hasInputPerTerm reports whether each term of a sum plainly has an input of its own,
// so that too many can be refused before any is laid out.
func (e *Env) hasInputPerTerm(sum *graph.Node) bool {
	all := sum.Loops | sum.Args[0].Loops
	return e.forkOf(sum.Args[1]).cond == nil && slices.ContainsFunc(e.Graph.Inputs(sum.Args[1]), func(input *graph.Node) bool {
		if input.Op != graph.Unknown {
			return input.Loops == all
		}
		var levels uint64
		for _, s := range input.Args {
			for (s.Op == graph.Add || s.Op == graph.Sub || s.Op == graph.Mul) && min(s.Args[0].Loops, s.Args[1].Loops) == 0 {
				s = slices.MaxFunc(s.Args, func(a, b *graph.Node) int { return cmp.Compare(a.Loops, b.Loops) })
			}
			if s.Op == graph.Index {
				levels |= 1 << s.Tag
			}
		}
		return levels == all
	})
}

// entryLanes returns a lane for each of a block of a set's tuples.
func entryLanes(set *indexSet, indices []*graph.Node, from int) lanes {
	if len(indices) == 0 {
		return oneLane(0)
	}
	l := oneLane(int(indices[len(indices)-1].Tag) + 1)
	l.n = min(blockSize, set.count-from)
	*l.target() = values{base: float64(from), step: 1}
	for d, index := range indices {
		list := make([]float64, l.n)
		for lane := range list {
			list[lane] = float64(set.subscript(from+lane, d))
		}
		l.index[index.Tag] = compress(list)
	}
	return l
}

// A fork is a formula with one condition on indices settled either way.
type fork struct{ cond, yes, no *graph.Node }

// forkOf returns the fork at body's outermost condition on indices, if it has one.
func (e *Env) forkOf(body *graph.Node) fork {
	f, ok := e.forks[body]
	if ok || body.Loops == 0 {
		return f
	}
	g := e.Graph
	for _, n := range slices.Backward(g.Walk(func(n *graph.Node) bool { return !n.IsLeaf() && !n.IsStatic() }, body)) {
		if n.IsSettled() {
			f = fork{n.Args[0], g.Settle(body, n.Args[0], true), g.Settle(body, n.Args[0], false)}
			break
		}
	}
	e.forks[body] = f
	return f
}

// A group is the blocks whose terms are one formula, with the same indices differing between lanes.
type group struct {
	body    *graph.Node
	varying uint64
}

// A sorter sends each term down its formula's conditions to the group for what is left of it.
type sorter struct {
	*layout
	groups  []group
	blocks  map[group][]lanes
	packers []*packer
	short   map[*graph.Node]*packer
}

func (s *sorter) sort(body *graph.Node, terms lanes) {
	if terms.n == 0 || body.IsConst(0) || s.err != nil {
		return
	}
	if f := s.env.forkOf(body); f.cond != nil {
		if s.env.Graph.Size() > MaxNodes {
			s.fail(errorAt(f.cond, "the conditions on indices split the formula into more than %d operations, which is the limit", MaxNodes))
		}
		yes, no := terms.split(s.on(terms).value(f.cond))
		s.sort(f.yes, yes)
		s.sort(f.no, no)
		return
	}
	if terms.n >= shortRun || body.Loops == 0 {
		s.keep(body, terms)
		return
	}
	if s.short[body] == nil {
		s.short[body] = &packer{emit: func(packed lanes) { s.keep(body, packed) }}
		s.packers = append(s.packers, s.short[body])
	}
	s.short[body].add(terms)
}

func (s *sorter) keep(body *graph.Node, terms lanes) {
	key := group{body, terms.varying()}
	if s.blocks[key] == nil {
		s.groups = append(s.groups, key)
	}
	s.blocks[key] = append(s.blocks[key], terms)
}

// lay makes the kernels of a stage from the terms that list emits.
func (l *layout) lay(s *stage, body *graph.Node, list func(emit func(lanes))) {
	sorter := sorter{layout: l, blocks: map[group][]lanes{}, short: map[*graph.Node]*packer{}}
	list(func(terms lanes) { sorter.sort(body, terms) })
	for _, p := range sorter.packers {
		p.flush()
	}
	s.offset = l.entries
	l.entries += s.count
	l.stages = append(l.stages, s)
	if l.entries > 2*MaxUnknowns {
		l.fail(errorAt(s.node, "the problem has more than %d constraints and inner sums, which is the limit", 2*MaxUnknowns))
	}
	for _, key := range sorter.groups {
		if l.err == nil {
			s.kernels = append(s.kernels, l.newKernel(s, key, sorter.blocks[key]))
		}
	}
}

func (l *layout) newKernel(s *stage, key group, blocks []lanes) *kernel {
	k := &kernel{blocks: blocks, target: make(refs, len(blocks))}
	for b, block := range blocks {
		k.terms += block.n
		k.target[b] = refOf(*block.target(), block.n, s.offset)
	}
	k.shape = l.env.shapeOf(key, s.indices, k.terms)
	k.sources, k.stages = make([]refs, len(k.inputs)), make([]*stage, len(k.inputs))
	for i, input := range k.inputs {
		if input.Op != graph.Unknown {
			k.stages[i] = l.stageOf(input)
			s.children = append(s.children, k.stages[i])
		}
		if k.sources[i] = make(refs, 1); input.Loops != 0 {
			k.sources[i] = make(refs, len(blocks))
		}
	}
	for b, block := range blocks {
		batch := l.on(block)
		for i, input := range k.inputs {
			if b < len(k.sources[i]) {
				l.connect(batch, input, k.stages[i], &k.sources[i][b])
			}
		}
	}
	return k
}

// connect points r at an input's entries, or notes the use so that it can be.
func (l *layout) connect(b *batch, input *graph.Node, child *stage, r *ref) {
	switch {
	case child != nil:
		u := use{b.n, make([]values, len(child.indices)), r}
		for d, index := range child.indices {
			u.subscripts[d] = b.index[index.Tag]
		}
		child.uses = append(child.uses, u)
	case l.env.Graph.Picks(input) != nil:
		picks, index, one := l.env.Graph.Picks(input), b.value(input.Args[0]), l.on(oneLane(0))
		positions := make([]int32, b.n)
		for lane := range positions {
			l.connect(one, picks[int(index.at(lane))-1], nil, r)
			positions[lane] = r.base
		}
		*r = refTo(positions)
	case l.found != nil:
		l.found[input.Tag] = append(l.found[input.Tag], use{n: b.n, subscripts: b.subscripts(input)})
	default:
		*r = refOf(b.position(input), b.n, 0)
	}
}

func (l *layout) stageOf(n *graph.Node) *stage {
	s := l.byNode[n]
	if s == nil {
		if s = (&stage{node: n, indices: l.env.Graph.FreeIndices(n)}); l.byNode == nil {
			l.byNode = map[*graph.Node]*stage{}
		}
		l.byNode[n] = s
		at, _ := slices.BinarySearchFunc(l.waiting, s, func(a, b *stage) int { return cmp.Compare(a.node.ID, b.node.ID) })
		l.waiting = slices.Insert(l.waiting, at, s)
	}
	return s
}

// fold returns a static node's values on each block of k, or on one that serves for all.
func (l *layout) fold(k *kernel, n *graph.Node) []values {
	folded, ok := k.folded[n]
	if !ok {
		for _, block := range k.blocks {
			if folded = append(folded, l.on(block).value(n)); n.Loops == 0 {
				break
			}
		}
		if k.folded == nil {
			k.folded = map[*graph.Node][]values{}
		}
		k.folded[n] = folded
	}
	return folded
}

// Reload takes up new data with as many rows, which is far quicker than a new
// layout. It reports false if the layout itself depends on the data.
func (l *layout) Reload() (ok bool) {
	if l.shapedByData {
		return false
	}
	clear(l.closed)
	for _, s := range l.stages {
		for _, k := range s.kernels {
			for n, folded := range k.folded {
				for b := range folded {
					folded[b] = l.on(k.blocks[b]).value(n)
				}
			}
		}
	}
	return l.err == nil
}
