package eval

import (
	"math"
	"slices"

	"optimize/internal/graph"
	"optimize/internal/vec"
)

// A folder works out, a batch of terms at a time, the parts of a formula that do
// not depend on the unknowns: limits, subscripts, conditions and coefficients.
// Indices stay in the form base + step·lane, so most batches cost O(1).
type folder struct {
	env                  *Env
	unknowns             *Unknowns
	closed               map[*graph.Node]values // of nodes that are in no loop
	terms                float64
	readParams, readData bool
	err                  error
}

func (f *folder) fail(err error) values {
	if f.err == nil {
		f.err = err
	}
	return values{base: math.NaN()}
}

// A batch is a folder at work on some lanes.
type batch struct {
	*folder
	lanes
	known map[*graph.Node]values
}

func (f *folder) on(l lanes) *batch { return &batch{folder: f, lanes: l} }

// value returns n on every lane. An unknown stands for its position.
func (b *batch) value(n *graph.Node) values {
	switch n.Op {
	case graph.Const:
		return values{base: n.Value}
	case graph.Index:
		return b.index[n.Tag]
	case graph.RowCount:
		return values{base: float64(b.env.Data.Rows)}
	case graph.Column:
		b.readData = true
		return b.lookUp(b.env.Data.Numbers[n.Tag], b.value(n.Args[0]))
	case graph.LabelColumn:
		b.readData = true
		return b.lookUp(b.env.Data.Labels[n.Tag], b.value(n.Args[0]))
	}
	if n.Loops == 0 {
		v, ok := b.closed[n]
		if !ok {
			if v = (values{base: b.on(oneLane(0)).compute(n).at(0)}); b.closed == nil {
				b.closed = map[*graph.Node]values{}
			}
			b.closed[n] = v
		}
		return v
	}
	if len(n.Args) == 2 && !n.IsLeaf() && n.Args[0].Op <= graph.Index && n.Args[1].Op <= graph.Index { // such as i+1: quicker than looking it up
		return b.compute(n)
	}
	v, ok := b.known[n]
	if !ok {
		if v = b.compute(n); b.known == nil {
			b.known = map[*graph.Node]values{}
		}
		b.known[n] = v
	}
	return v
}

func (b *batch) compute(n *graph.Node) values {
	switch n.Op {
	case graph.Param:
		b.readParams = true
		return values{base: b.env.Params[n.Tag]}
	case graph.Label:
		return values{base: b.env.Data.Constants[n.Tag]}
	case graph.List:
		return b.element(n)
	case graph.Unknown:
		return b.position(n)
	case graph.Exists:
		at, _ := b.unknowns.find(n.Args[0].Tag, b.subscripts(n.Args[0]), b.n)
		return b.apply(graph.LessEq, values{}, at)
	case graph.Lowest, graph.Highest:
		return b.extent(n)
	case graph.Sum, graph.Prod, graph.Greatest, graph.Least:
		return b.reduce(n)
	case graph.Cut:
		return b.value(n.Args[0])
	case graph.Select:
		return b.choose(n)
	}
	return b.apply(n.Op, b.value(n.Args[0]), b.value(n.Args[len(n.Args)-1]))
}

func (b *batch) apply(op graph.Op, x, y values) values {
	f := op.Function()
	if x.uniform() && y.uniform() {
		if f.Unary != nil {
			return values{base: f.Unary(x.base)}
		}
		return values{base: f.Binary(x.base, y.base)}
	}
	if x.list == nil && y.list == nil && isWhole(x.base) && isWhole(y.base) {
		gap, lastGap := x.base-y.base, x.at(b.n-1)-y.at(b.n-1)
		switch {
		case op == graph.Add || op == graph.Sub:
			return values{base: f.Binary(x.base, y.base), step: f.Binary(x.step, y.step)}
		case op == graph.Neg:
			return values{base: -x.base, step: -x.step}
		case op == graph.Mul && x.step*y.step == 0 && isWhole(x.base*y.base):
			return values{base: x.base * y.base, step: x.base*y.step + x.step*y.base}
		case (op == graph.Less || op == graph.LessEq) && f.Binary(gap, 0) == f.Binary(lastGap, 0),
			op == graph.Equal && gap*lastGap > 0:
			return values{base: f.Binary(gap, 0)}
		}
	}
	result := make([]float64, b.n)
	var other []float64
	if f.Unary == nil {
		other = y.spread(nil, b.n)
	}
	f.Apply(result, x.spread(result, b.n), other)
	return values{list: result}
}

// choose evaluates each branch only on the lanes that take it.
func (b *batch) choose(n *graph.Node) values {
	cond := b.value(n.Args[0])
	if cond.uniform() {
		if cond.base != 0 {
			return b.value(n.Args[1])
		}
		return b.value(n.Args[2])
	}
	if n.Uses&graph.UsesLookup == 0 { // nothing can fail, and shared parts are worked out once
		result := make([]float64, b.n)
		vec.Select(result, cond.spread(nil, b.n), b.value(n.Args[1]).spread(result, b.n), b.value(n.Args[2]).spread(nil, b.n))
		return values{list: result}
	}
	yes, no := b.numbered().split(cond)
	result := make([]float64, b.n)
	for i, part := range []lanes{yes, no} {
		if part.n > 0 {
			v := b.on(part).value(n.Args[1+i])
			for lane := range part.n {
				result[int(part.target().at(lane))] = v.at(lane)
			}
		}
	}
	return values{list: result}
}

// numbered returns the batch's lanes, each with its own number as its target.
func (b *batch) numbered() lanes {
	l := lanes{b.n, slices.Clone(b.index)}
	*l.target() = values{step: 1}
	return l
}

func (b *batch) lookUp(table []float64, at values) values {
	switch {
	case at.uniform():
		return values{base: table[int(at.base)]}
	case at.list == nil && at.step == 1:
		return values{list: table[int(at.base):][:b.n]}
	}
	list := make([]float64, b.n)
	for lane := range list {
		list[lane] = table[int(at.at(lane))]
	}
	return values{list: list}
}

func (b *batch) element(n *graph.Node) values {
	list, at := b.env.Graph.Lists[n.Tag], b.value(n.Args[0])
	for lane := range b.n {
		if i := at.at(lane); !isWhole(i) || i < 1 || i > float64(len(list.Values)) {
			return b.fail(errorAt(n, "%s[%g] is outside the list, whose subscripts run from 1 to %d", list.Name, i, len(list.Values)))
		}
	}
	return b.lookUp(list.Values, b.apply(graph.Sub, at, values{base: 1}))
}

// subscripts returns those of an unknown, which must be whole numbers.
func (b *batch) subscripts(n *graph.Node) []values {
	subscripts := make([]values, len(n.Args))
	for d, arg := range n.Args {
		v := b.value(arg)
		if v.list != nil {
			v = compress(v.list[:b.n])
		}
		for lane := range max(1, len(v.list)) {
			if !isWhole(v.at(lane)) {
				b.fail(errorAt(n, "a subscript of %s is %g, which is not a whole number", b.env.Graph.Arrays[n.Tag].Name, v.at(lane)))
				v = values{}
				break
			}
		}
		subscripts[d] = v
	}
	return subscripts
}

func (b *batch) position(n *graph.Node) values {
	subscripts := b.subscripts(n)
	at, missing := b.unknowns.find(n.Tag, subscripts, b.n)
	if missing >= 0 {
		name := []byte(b.env.Graph.Arrays[n.Tag].Name)
		for _, s := range subscripts {
			name = appendSubscript(name, int(s.at(missing)), b.env.Data.Texts)
		}
		b.fail(errorAt(n, "%s is not an unknown of this problem", name))
		return values{}
	}
	return at
}

func (b *batch) extent(n *graph.Node) values {
	a := b.unknowns.array(n.Tag)
	if a == nil {
		return b.fail(errorAt(n, "the problem has no unknowns %s[…]", b.env.Graph.Arrays[n.Tag].Name))
	}
	side := a.box[int(n.Args[0].Value)]
	if n.Op == graph.Lowest {
		return values{base: side.lo}
	}
	return values{base: side.hi}
}

func (b *batch) reduce(n *graph.Node) values {
	op, identity := graph.Add, 0.0
	switch n.Op {
	case graph.Prod:
		op, identity = graph.Mul, 1
	case graph.Greatest:
		op, identity = graph.Max, math.Inf(-1)
	case graph.Least:
		op, identity = graph.Min, math.Inf(1)
	}
	combine, result := op.Function().Binary, slices.Repeat([]float64{identity}, b.n)
	outer := b.numbered()
	if b.count(outer, n.Args[0]); b.err != nil {
		return values{base: math.NaN()}
	}
	b.expand(outer, n.Args[0], func(terms lanes) {
		v, target := b.on(terms).value(n.Args[1]), *terms.target()
		if op == graph.Add && target.uniform() && v.list != nil {
			result[int(target.base)] += vec.Sum(v.list[:terms.n])
			return
		}
		for lane := range terms.n {
			at := int(target.at(lane))
			result[at] = combine(result[at], v.at(lane))
		}
	})
	return values{list: result}
}

// count adds the terms that expand would make to the running total, and fails past the limit.
func (f *folder) count(outer lanes, index *graph.Node) {
	b := f.on(outer)
	from, to := b.value(index.Args[0]), b.value(index.Args[1])
	for lane := range outer.n {
		first, count := graph.Limits(from.at(lane), to.at(lane))
		if f.terms += count; math.IsNaN(count) || count > 0 && !isWhole(first) {
			f.fail(errorAt(index, "the range %g..%g has no definite limits", from.at(lane), to.at(lane)))
			return
		}
	}
	if f.terms > MaxTerms && index.Tag != graph.RowLevel {
		f.fail(errorAt(index, "the formula has more than %d terms, which is the limit", MaxTerms))
	}
}

// expand emits, in order and in blocks, a lane for each value of index within each outer lane.
func (f *folder) expand(outer lanes, index *graph.Node, emit func(lanes)) {
	b := f.on(outer)
	from, to := b.value(index.Args[0]), b.value(index.Args[1])
	run := oneLane(max(len(outer.index)-1, int(index.Tag)+1))
	short := packer{emit: emit}
	for lane := 0; lane < outer.n && f.err == nil; lane++ {
		for level, v := range outer.index[:len(outer.index)-1] {
			run.index[level] = values{base: v.at(lane)}
		}
		*run.target() = values{base: outer.target().at(lane)}
		first, count := graph.Limits(from.at(lane), to.at(lane))
		for done := 0.0; done < count && f.err == nil; done += blockSize {
			run.n = int(min(blockSize, count-done))
			run.index[index.Tag] = values{base: first + done, step: float64(min(1, run.n-1))}
			if count < shortRun {
				short.add(run)
				continue
			}
			short.flush()
			emit(lanes{run.n, slices.Clone(run.index)})
		}
	}
	short.flush()
}

// members emits the lanes of a family in order, with their numbers from 0 as targets, and returns how many.
func (f *folder) members(family Family, emit func(lanes)) int {
	total := 0
	var descend func(l lanes, indices []*graph.Node)
	descend = func(l lanes, indices []*graph.Node) {
		if len(indices) > 0 {
			f.count(l, indices[0])
			f.expand(l, indices[0], func(inner lanes) { descend(inner, indices[1:]) })
			return
		}
		if family.Guard != nil {
			l, _ = l.split(f.on(l).value(family.Guard))
		}
		if l.n > 0 {
			*l.target() = values{base: float64(total), step: float64(min(1, l.n-1))}
			total += l.n
			emit(l)
		}
	}
	descend(oneLane(0), family.Indices)
	return total
}

// Tabulate calls visit with formulas that do not depend on the unknowns' values,
// worked out for the members of a family, a block at a time. An unknown by itself
// gives its position. The family's Body is not used.
func (e *Env) Tabulate(u *Unknowns, family Family, nodes []*graph.Node, visit func(columns [][]float64)) error {
	f := &folder{env: e, unknowns: u}
	columns := make([][]float64, len(nodes))
	var buffer []float64
	f.members(family, func(l lanes) {
		b := f.on(l)
		buffer = slices.Grow(buffer[:0], l.n*len(nodes))
		for i, n := range nodes {
			columns[i] = b.value(n).spread(buffer[i*l.n:(i+1)*l.n], l.n)
		}
		if f.err == nil {
			visit(columns)
		}
	})
	return f.err
}

// Constant works out a formula that depends on no unknown and no index.
func (e *Env) Constant(n *graph.Node) (float64, error) {
	if n.Op == graph.Const {
		return n.Value, nil
	}
	f := &folder{env: e}
	return f.on(oneLane(0)).value(n).base, f.err
}
