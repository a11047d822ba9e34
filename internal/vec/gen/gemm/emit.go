package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// inTiles covers count rows with tiles of the first height, then of the next, and so on.
func inTiles(count reg.Register, heights []int, tile func(height int)) {
	for _, height := range heights {
		top, done := label(), newLabel()
		asm.CMPQ(count, operand.U8(height))
		asm.JL(done)
		tile(height)
		asm.SUBQ(operand.U8(height), count)
		asm.JMP(top)
		asm.Label(string(done))
	}
}

// repeatUntil runs body at least once, adding step to cursor until it reaches limit.
func repeatUntil(cursor reg.Register, step int, limit reg.Register, body func()) {
	top := label()
	body()
	asm.ADDQ(operand.U32(step), cursor)
	asm.CMPQ(cursor, limit)
	asm.JB(top)
}

// rowPointers addresses equally spaced rows, three from each register.
type rowPointers struct {
	bases  []reg.Register
	stride reg.Register
}

func rowsFrom(first, stride reg.Register, height int) rowPointers {
	p := rowPointers{[]reg.Register{clone(first)}, stride}
	for r := 3; r < height; r += 3 {
		next := asm.GP64()
		asm.LEAQ(p.at(r-1), next)
		asm.ADDQ(stride, next)
		p.bases = append(p.bases, next)
	}
	return p
}

func (p rowPointers) at(r int) operand.Mem {
	if r%3 == 0 {
		return operand.Mem{Base: p.bases[r/3]}
	}
	return operand.Mem{Base: p.bases[r/3], Index: p.stride, Scale: uint8(r % 3)}
}

func (p rowPointers) advance(bytes int) {
	for _, b := range p.bases {
		asm.ADDQ(operand.U32(bytes), b)
	}
}

func skipRows(pointer, stride reg.Register, count int) {
	bytes := asm.GP64()
	asm.IMUL3Q(operand.U8(count), stride, bytes)
	asm.ADDQ(bytes, pointer)
}

// indexed returns the address of values[indices[r]].
func indexed(values, indices reg.Register, r int) operand.Mem {
	i := asm.GP64()
	asm.MOVLQSX(operand.Mem{Base: indices, Disp: 4 * r}, i)
	return operand.Mem{Base: values, Index: i, Scale: 8}
}

func begin(name, parameters string) {
	asm.TEXT(name, asm.NOSPLIT, "func("+parameters+")")
	asm.Pragma("noescape")
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

func base(slice string) reg.Register   { return asm.Load(asm.Param(slice).Base(), asm.GP64()) }
func length(slice string) reg.Register { return asm.Load(asm.Param(slice).Len(), asm.GP64()) }
func integer(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

func inBytes(count reg.Register) reg.Register {
	asm.SHLQ(operand.U8(3), count)
	return count
}

func clone(r reg.Register) reg.Register {
	c := asm.GP64()
	asm.MOVQ(r, c)
	return c
}

func load(m operand.Mem) reg.VecVirtual {
	v := asm.YMM()
	asm.VMOVUPD(m, v)
	return v
}

func broadcast(m operand.Mem) reg.VecVirtual {
	v := asm.YMM()
	asm.VBROADCASTSD(m, v)
	return v
}

func zeros(n int) []reg.VecVirtual {
	vs := make([]reg.VecVirtual, n)
	for i := range vs {
		vs[i] = asm.YMM()
		asm.VXORPD(vs[i], vs[i], vs[i])
	}
	return vs
}

var labels int

func newLabel() operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprint("l", labels))
}

// label marks the next instruction.
func label() operand.LabelRef {
	l := newLabel()
	asm.Label(string(l))
	return l
}
