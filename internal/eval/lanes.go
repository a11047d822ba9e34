package eval

import (
	"math"
	"slices"

	"optimize/internal/vec"
)

const (
	blockSize = 256 // terms in a block: a program's registers then fit the first-level cache
	shortRun  = 32  // fewer terms than this share a block with others
)

// values holds a number for each lane: list, or else the whole numbers base + step·lane.
type values struct {
	base, step float64
	list       []float64
}

func (v values) at(lane int) float64 {
	switch {
	case v.list != nil:
		return v.list[lane]
	case v.step == 0:
		return v.base
	}
	return v.base + v.step*float64(lane)
}

func (v values) uniform() bool { return v.list == nil && v.step == 0 }

// spread returns the first n values as a slice, which is buffer unless v has its own.
func (v values) spread(buffer []float64, n int) []float64 {
	if v.list != nil {
		return v.list[:n]
	}
	if buffer == nil {
		buffer = make([]float64, n)
	}
	buffer = buffer[:n]
	if v.step == 0 {
		vec.Fill(buffer, v.base)
		return buffer
	}
	next := v.base
	for i := range buffer {
		buffer[i] = next
		next += v.step
	}
	return buffer
}

func isWhole(v float64) bool { return v == math.Floor(v) && math.Abs(v) < 1<<52 }

// compress recognises a list of evenly spaced whole numbers.
func compress(list []float64) values {
	v := values{base: list[0]}
	if len(list) > 1 {
		v.step = list[1] - list[0]
	}
	if !isWhole(v.base) || !isWhole(v.step) {
		return values{list: list}
	}
	for i, x := range list {
		if x != v.base+v.step*float64(i) {
			return values{list: list}
		}
	}
	return v
}

// lanes is a batch of terms: for each, the value of every enclosing index, by
// level, and in the last place the entry that the term is added to.
type lanes struct {
	n     int
	index []values
}

// oneLane is the single term of a formula that is in no loop.
func oneLane(levels int) lanes { return lanes{1, make([]values, levels+1)} }

func (l lanes) target() *values { return &l.index[len(l.index)-1] }

// varying returns the levels whose index differs between lanes.
func (l lanes) varying() (levels uint64) {
	for level, v := range l.index[:len(l.index)-1] {
		if !v.uniform() {
			levels |= 1 << level
		}
	}
	return levels
}

// split parts the lanes into those where cond holds and the rest.
func (l lanes) split(cond values) (yes, no lanes) {
	if cond.uniform() {
		if cond.base != 0 {
			return l, lanes{}
		}
		return lanes{}, l
	}
	return l.filter(cond, true), l.filter(cond, false)
}

func (l lanes) filter(cond values, want bool) lanes {
	var buffer [blockSize]int
	kept := buffer[:0]
	for lane := range l.n {
		if (cond.at(lane) != 0) == want {
			kept = append(kept, lane)
		}
	}
	if len(kept) == 0 {
		return lanes{}
	}
	first, contiguous := kept[0], kept[len(kept)-1]-kept[0] == len(kept)-1
	part := lanes{len(kept), slices.Clone(l.index)}
	for level, v := range l.index {
		switch {
		case v.uniform():
		case len(kept) == 1:
			part.index[level] = values{base: v.at(first)}
		case contiguous && v.list == nil:
			part.index[level].base = v.at(first)
		default:
			list := make([]float64, len(kept))
			for i, lane := range kept {
				list[i] = v.at(lane)
			}
			part.index[level] = compress(list)
		}
	}
	return part
}

// A packer gathers short runs of terms into full blocks.
type packer struct {
	first lanes       // the only run so far, not yet copied
	lists [][]float64 // by level; nil while all are zero
	n     int
	emit  func(lanes)
}

func (p *packer) add(l lanes) {
	if p.first.n == 0 && p.lists == nil {
		p.first = lanes{l.n, slices.Clone(l.index)}
		return
	}
	if first := p.first; first.n > 0 {
		p.first = lanes{}
		p.copy(first)
	}
	if p.n+l.n > blockSize {
		p.flush()
	}
	p.copy(l)
}

func (p *packer) copy(l lanes) {
	if p.lists == nil {
		p.lists = make([][]float64, len(l.index))
	}
	for level, v := range l.index {
		if len(p.lists[level]) == 0 && v.uniform() && v.base == 0 {
			continue // as a level that no loop has always is
		}
		list := slices.Grow(p.lists[level], blockSize-len(p.lists[level]))[:p.n+l.n]
		copy(list[p.n:], v.spread(list[p.n:], l.n))
		p.lists[level] = list
	}
	p.n += l.n
}

func (p *packer) flush() {
	l := p.first
	if p.lists != nil {
		l = lanes{p.n, make([]values, len(p.lists))}
		for level, list := range p.lists {
			if list != nil {
				l.index[level] = compress(list)
			}
		}
	}
	p.first, p.lists, p.n = lanes{}, nil, 0
	if l.n > 0 {
		p.emit(l)
	}
}

// A ref says where each lane's number is in an array: at[lane], or else base + stride·lane.
type ref struct {
	base, stride int32
	at           []int32
}

func (r *ref) position(lane int) int32 {
	if r.at != nil {
		return r.at[lane]
	}
	return r.base + r.stride*int32(lane)
}

// positions returns the first n positions, each raised by offset, in buffer.
func (r *ref) positions(buffer []int32, n int, offset int32) []int32 {
	buffer = buffer[:n]
	if r.at != nil {
		for lane := range buffer {
			buffer[lane] = r.at[lane] + offset
		}
		return buffer
	}
	for lane := range buffer {
		buffer[lane] = r.base + offset + r.stride*int32(lane)
	}
	return buffer
}

// refTo recognises evenly spaced positions, and copies any others.
func refTo(positions []int32) ref {
	r := ref{base: positions[0]}
	if len(positions) > 1 {
		r.stride = positions[1] - positions[0]
	}
	for lane, at := range positions {
		if at != r.base+r.stride*int32(lane) {
			return ref{at: slices.Clone(positions)}
		}
	}
	return r
}

// refOf turns whole numbers into positions, each raised by offset.
func refOf(v values, n, offset int) ref {
	if v.list == nil {
		return ref{base: int32(int(v.base) + offset), stride: int32(v.step)}
	}
	var buffer [blockSize]int32
	for lane, at := range v.list[:n] {
		buffer[lane] = int32(int(at) + offset)
	}
	return refTo(buffer[:n])
}

// gather returns the n numbers that r points to, in buffer unless they lie side by side.
func (r *ref) gather(buffer, from []float64, n int) []float64 {
	if r.stride == 1 {
		return from[r.base:][:n]
	}
	buffer = buffer[:n]
	if r.at != nil {
		for lane, at := range r.at[:n] {
			buffer[lane] = from[at]
		}
		return buffer
	}
	at := r.base
	for lane := range buffer {
		buffer[lane] = from[at]
		at += r.stride
	}
	return buffer
}

// scatter adds each lane's number to the place that r points to.
func (r *ref) scatter(to, numbers []float64) {
	switch {
	case r.stride == 1:
		run := to[r.base:][:len(numbers)]
		vec.Add(run, run, numbers)
	case r.at != nil:
		for lane, at := range r.at[:len(numbers)] {
			to[at] += numbers[lane]
		}
	default:
		at := r.base
		for _, v := range numbers {
			to[at] += v
			at += r.stride
		}
	}
}

// refs holds a ref for each block of a kernel, or one that serves them all.
type refs []ref

func (r refs) of(block int) *ref {
	if len(r) == 1 {
		return &r[0]
	}
	return &r[block]
}
