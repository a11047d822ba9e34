package eval

import (
	"slices"

	"optimize/internal/graph"
	"optimize/internal/vec"
)

// A space is one of the arrays that programs read and add to. Each array over
// the unknowns is followed by its twin over the stages' entries.
type space uint8

const (
	unknownSpace space = iota
	entrySpace
	gradientSpace
	weightSpace
	gradientErrorSpace
	weightErrorSpace
	stepSpace
	entryStepSpace
	entryErrorSpace
	paramSpace
	jacobianSpace
	hessianSpace
	spaces
)

// A job is a program bound to a kernel's data.
type job struct {
	*program
	kernel           *kernel
	scalars, vectors []source // by load
	sinks            []sink   // by output
	gramSinks        []sink   // by outer product
	chunk            int      // blocks that a worker takes at a time
	sumsChunks       bool     // it adds up within a chunk, so the chunks' size shows in the rounding
}

// A source is where a register is loaded from: an array, or else folded values.
type source struct {
	register int32
	space    space
	refs     refs
	folded   []values
}

// A sink is where an output is added.
type sink struct {
	refs refs
	// twice lists, by block, the lanes where two inputs are the same unknown:
	// their mixed derivative then counts twice on the diagonal.
	twice map[int][]int32
}

// job returns a kernel's job of one kind, compiling and binding it on first use.
func (m *machine) job(k *kernel, kind jobKind) *job {
	if k.jobs[kind] == nil {
		m.bind(k, kind)
	}
	return k.jobs[kind]
}

func (m *machine) bind(k *kernel, kind jobKind) {
	p := k.programs[kind]
	if p == nil {
		p = compile(m.env.Graph, k.shape, kind)
		p.frames = make([]*frame, m.env.Threads)
		k.programs[kind] = p
	}
	j := &job{program: p, kernel: k, sinks: make([]sink, len(p.outputs))}
	j.scalars, j.vectors = m.sources(k, p.scalarLoads), m.sources(k, p.vectorLoads)
	for i, out := range p.outputs {
		if j.sinks[i].refs = k.target; out.of[0] != nil {
			j.sinks[i].refs = k.sources[k.slot[out.of[0]]]
		}
	}
	j.chunk = min(len(k.blocks), max(1, 64/max(2, len(j.spread))))
	j.sumsChunks, k.jobs[kind] = len(p.outers) > 0, j
}

func (m *machine) sources(k *kernel, loads []load) []source {
	sources := make([]source, len(loads))
	for i, l := range loads {
		s, n := &sources[i], l.node
		s.register = l.register
		input := func(n *graph.Node, unknowns, entries space) {
			if s.space, s.refs = entries, k.sources[k.slot[n]]; n.Op == graph.Unknown {
				s.space = unknowns
			}
		}
		switch {
		case n.IsInput():
			input(n, unknownSpace, entrySpace)
		case n.Op == graph.StepOf:
			input(n.Args[0], stepSpace, entryStepSpace)
		case n.Op == graph.ErrorOf:
			input(n.Args[0], entryErrorSpace, entryErrorSpace)
		case n.Op == graph.Weight:
			s.space, s.refs = weightSpace, k.target
		case n.Op == graph.WeightError:
			s.space, s.refs = weightErrorSpace, k.target
		case n.Op == graph.Param:
			s.space, s.refs = paramSpace, refs{{base: n.Tag}}
		default:
			s.folded = m.fold(k, n)
		}
	}
	return sources
}

// A machine is a layout with the arrays that its jobs work on.
type machine struct {
	layout
	memory [spaces][]float64
}

// compute runs a job on one block. Its outputs of the form each go to lanes, blockSize apart.
func (m *machine) compute(j *job, f *frame, block int, lanes []float64) {
	n := j.kernel.blocks[block].n
	for i := range j.scalars {
		if s := &j.scalars[i]; s.folded != nil {
			f.scalars[s.register] = s.folded[min(block, len(s.folded)-1)].at(0)
		} else {
			f.scalars[s.register] = m.memory[s.space][s.refs.of(block).base]
		}
	}
	f.runScalar(j.scalarCode)
	if j.registers == 0 && len(j.vectorCode) == 0 {
		return
	}
	for i := range j.vectors {
		if s := &j.vectors[i]; s.folded != nil {
			f.vectors[s.register] = s.folded[block].spread(f.own(s.register), n)
		} else {
			f.vectors[s.register] = s.refs.of(block).gather(f.own(s.register), m.memory[s.space], n)
		}
	}
	for k, r := range j.spread {
		if r.owned {
			f.vectors[r.register] = lanes[k*blockSize:][:blockSize]
		}
	}
	f.runVector(j.vectorCode, n)
	f.runScalar(j.finalCode)
	for k, r := range j.spread {
		if !r.owned {
			copy(lanes[k*blockSize:], f.vectors[r.register][:n])
		}
	}
}

// run adds a job's outputs, over all blocks, to their arrays.
func (m *machine) run(j *job) {
	if len(j.outputs)+len(j.outers) == 0 {
		return
	}
	if j.kernel.terms == 1 && len(j.outers) == 0 { // a plain formula: keep it to nanoseconds
		f := j.frame(m.env, 0)
		m.compute(j, f, 0, nil)
		for i := range j.outputs {
			m.addTotal(j, i, 0, f.scalars[j.results[i].register])
		}
		return
	}
	m.inChunks(j, func(f *frame, _, from, to int) { m.computeChunk(j, f, from, to) },
		func(f *frame, _, from, to int) { m.addChunk(j, f, from, to) })
}

func (m *machine) addTotal(j *job, output, block int, total float64) {
	s := &j.sinks[output]
	if s.twice != nil && s.twice[min(block, len(s.refs)-1)] != nil {
		total *= 2
	}
	m.memory[j.outputs[output].space][s.refs.of(block).base] += total
}

func (m *machine) computeChunk(j *job, f *frame, from, to int) {
	size := len(j.spread) * blockSize
	f.lanes, f.totals = slices.Grow(f.lanes[:0], (to-from)*size)[:(to-from)*size], f.totals[:0]
	for _, gram := range f.grams {
		clear(gram)
	}
	for block := from; block < to; block++ {
		m.compute(j, f, block, f.lanes[(block-from)*size:][:size])
		for i, r := range j.results {
			if j.outputs[i].form == total {
				f.totals = append(f.totals, f.scalars[r.register])
			}
		}
		for i, o := range j.outers {
			f.left, f.right = f.left[:0], f.right[:0]
			for k := range o.inputs {
				f.left, f.right = append(f.left, f.vectors[o.left[k]]), append(f.right, f.vectors[o.right[k]])
			}
			vec.Gram(f.grams[i], f.left, f.right, j.kernel.blocks[block].n)
		}
	}
}

func (m *machine) addChunk(j *job, f *frame, from, to int) {
	totals, lanes := f.totals, f.lanes
	for block := from; block < to; block++ {
		for i := range j.outputs {
			if j.outputs[i].form == total {
				m.addTotal(j, i, block, totals[0])
				totals = totals[1:]
				continue
			}
			j.sinks[i].add(m.memory[j.outputs[i].space], block, lanes[:j.kernel.blocks[block].n])
			lanes = lanes[blockSize:]
		}
	}
	for i, gram := range f.grams {
		j.gramSinks[i].add(m.memory[hessianSpace], 0, gram)
	}
}

func (s *sink) add(to []float64, block int, numbers []float64) {
	if s.twice != nil {
		for _, lane := range s.twice[block] {
			numbers[lane] *= 2
		}
	}
	s.refs.of(block).scatter(to, numbers)
}
