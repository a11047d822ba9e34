package eval

import (
	"math"
	"slices"

	"optimize/internal/graph"
	"optimize/internal/vec"
)

// A frame is one worker's registers for one program.
type frame struct {
	scalars []float64
	vectors [][]float64
	storage []float64 // blockSize numbers for each vector register

	// What a chunk of blocks has produced, until its turn comes to be added up.
	totals      []float64
	lanes       []float64
	grams       [][]float64
	left, right [][]float64
}

func (p *program) frame(e *Env, worker int) *frame {
	if f := p.frames[worker]; f != nil {
		return f
	}
	size := int(p.registers) * blockSize
	if len(e.arenas[worker]) < size {
		e.arenas[worker] = make([]float64, size+size/2)
	}
	f := &frame{scalars: slices.Clone(p.constants), vectors: make([][]float64, p.registers), storage: e.arenas[worker]}
	for r := range f.vectors {
		f.vectors[r] = f.own(int32(r))
	}
	for _, o := range p.outers {
		f.grams = append(f.grams, make([]float64, len(o.inputs)*(len(o.inputs)+1)/2))
	}
	p.frames[worker] = f
	return f
}

func (f *frame) own(register int32) []float64 {
	return f.storage[register*blockSize:][:blockSize:blockSize]
}

func (f *frame) runScalar(code []instruction) {
	r := f.scalars
	for i := range code {
		in := &code[i]
		a, b := r[in.a], r[in.b]
		switch in.op {
		case graph.Add:
			a += b
		case graph.Sub:
			a -= b
		case graph.Mul, graph.Square:
			a *= b
		case graph.Div:
			a /= b
		case graph.Neg:
			a = -a
		case graph.Chain:
			a = vec.ChainOf(a, b)
		case graph.Select:
			if a == 0 {
				b = r[in.s]
			}
			a = b
		default:
			if fn := in.op.Function(); fn.Unary != nil {
				a = fn.Unary(a)
			} else {
				a = fn.Binary(a, b)
			}
		}
		r[in.dst] = a
	}
}

func (f *frame) runVector(code []instruction, n int) {
	r, v := f.scalars, f.vectors
	for i := range code {
		in := &code[i]
		switch in.code {
		case call:
			in.op.Function().Apply(v[in.dst][:n], v[in.a], v[in.b])
		case choose:
			vec.Select(v[in.dst][:n], v[in.a], v[in.b], v[in.s])
		case fillScalar:
			vec.Fill(v[in.dst][:n], r[in.s])
		case addScalar:
			vec.AddConst(v[in.dst][:n], v[in.a], r[in.s])
		case subScalar:
			vec.AddConst(v[in.dst][:n], v[in.a], -r[in.s])
		case fromScalar:
			vec.SubFrom(v[in.dst][:n], v[in.a], r[in.s])
		case mulScalar:
			vec.Scale(v[in.dst][:n], v[in.a], r[in.s])
		case divScalar:
			vec.DivConst(v[in.dst][:n], v[in.a], r[in.s])
		case overScalar:
			vec.DivInto(v[in.dst][:n], v[in.a], r[in.s])
		case powScalar:
			vec.PowConst(v[in.dst][:n], v[in.a], r[in.s])
		case chainScalar:
			chainConst(v[in.dst][:n], v[in.a], r[in.s])
		case addTimesScalar:
			addTimes(v[in.dst][:n], v[in.a], v[in.b], r[in.s], in.op)
		case subTimesScalar:
			addTimes(v[in.dst][:n], v[in.a], v[in.b], -r[in.s], in.op)
		case sumLanes:
			r[in.dst] = vec.Sum(v[in.a][:n])
		case dotLanes:
			r[in.dst] = vec.Dot(v[in.a][:n], v[in.b])
		case chainLanes:
			r[in.dst] = chainDot(v[in.a][:n], v[in.b])
		case countScalar:
			r[in.dst] = r[in.s] * float64(n)
		}
	}
}

func chainConst(dst, a []float64, c float64) {
	switch {
	case c == 0:
		clear(dst)
	case math.Abs(c) <= math.MaxFloat64:
		vec.Scale(dst, a, c)
	default:
		for i := range dst {
			dst[i] = vec.ChainOf(a[i], c)
		}
	}
}

func addTimes(dst, a, b []float64, c float64, times graph.Op) {
	if times == graph.Mul || c != 0 && math.Abs(c) <= math.MaxFloat64 {
		vec.AddScaled(dst, a, b, c)
		return
	}
	for i := range dst {
		dst[i] = a[i] + vec.ChainOf(b[i], c)
	}
}

func chainDot(a, b []float64) float64 {
	sum := vec.Dot(a, b)
	if math.IsNaN(sum) { // perhaps only from 0·Inf
		sum = 0
		for i := range a {
			sum += vec.ChainOf(a[i], b[i])
		}
	}
	return sum
}
