package main

import (
	"fmt"
	"log"
	"sync"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var labelCount int

func newLabel(purpose string) operand.LabelRef {
	labelCount++
	return operand.LabelRef(fmt.Sprint(purpose, labelCount))
}

func place(label operand.LabelRef) { build.Label(string(label)) }

func baseOf(slice string) reg.Register {
	return build.Load(build.Param(slice).Base(), build.GP64())
}

func lengthOf(slice string) reg.Register {
	return build.Load(build.Param(slice).Len(), build.GP64())
}

func addressOf(argument gotypes.Component) operand.Mem {
	resolved, err := argument.Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return resolved.Addr
}

// broadcast returns a float64 parameter in every lane.
func broadcast(parameter string) value {
	return compute(1, func(_ int, dst operand.Op) { build.VBROADCASTSD(addressOf(build.Param(parameter)), dst) })
}

// A window is the run of elements that one pass through a loop body covers.
type window struct {
	index reg.Register // of the first element
	width int          // in vectors
	mask  value        // if not nil, only these lanes exist
	piece int          // if not 0, only this many lanes exist: 1 or 2
}

func (w window) addresses(base reg.Register) value {
	v := make(value, w.width)
	for i := range v {
		v[i] = operand.Mem{Base: base, Index: w.index, Scale: laneBytes, Disp: i * vectorBytes}
	}
	return v
}

// load reads the window from a slice. Masked lanes are zero; a piece is repeated.
func (w window) load(base reg.Register) value {
	src := w.addresses(base)
	if w.mask == nil && w.piece == 0 {
		return src
	}
	return compute(1, func(_ int, dst operand.Op) {
		switch w.piece {
		case 1:
			build.VBROADCASTSD(src[0], dst)
		case 2:
			build.VBROADCASTF128(src[0], dst)
		default:
			build.VMOVUPD(w.mask[0], dst)
			build.VMASKMOVPD(src[0], dst, dst)
		}
	})
}

func (w window) store(base reg.Register, v value) {
	dst := w.addresses(base)
	switch {
	case w.mask != nil:
		build.VMASKMOVPD(inRegister(v[0]), inRegister(w.mask[0]), dst[0])
	case w.piece == 1:
		build.VMOVSD(lowHalf(v), dst[0])
	case w.piece == 2:
		build.VMOVUPD(lowHalf(v), dst[0])
	default:
		overwrite(dst, v)
	}
}

// A tail covers the last elements, fewer than a vector, from index to n.
type tail func(index, n reg.Register, body func(window))

// sweep covers n elements with windows: of the given width for as long as they
// fit, then of one vector, then those of the tail.
func sweep(n reg.Register, width int, finish tail, body func(window)) {
	index := build.GP64()
	build.XORL(index.As32(), index.As32())
	if width > 1 {
		wholeVectors(n, window{index: index, width: width}, body)
	}
	wholeVectors(n, window{index: index, width: 1}, body)
	finish(index, n, body)
}

// piecewiseTail may run the body twice, but its plain stores forward to the next
// kernel's loads, which masked stores do not. It suits short bodies.
func piecewiseTail(index, n reg.Register, body func(window)) {
	for _, piece := range []int{2, 1} {
		done := newLabel("done")
		build.TESTQ(operand.U32(piece), n)
		build.JZ(done)
		body(window{index: index, width: 1, piece: piece})
		build.ADDQ(operand.U8(piece), index)
		place(done)
	}
}

func maskedTail(index, n reg.Register, body func(window)) {
	done := newLabel("done")
	minusLeft, table := build.GP64(), build.GP64()
	build.MOVQ(index, minusLeft)
	build.SUBQ(n, minusLeft)
	build.JZ(done)
	build.LEAQ(maskTable(), table)
	mask := operand.Mem{Base: table, Index: minusLeft, Scale: laneBytes, Disp: vectorBytes}
	body(window{index: index, width: 1, mask: value{mask}})
	place(done)
}

func wholeVectors(n reg.Register, w window, body func(window)) {
	loop, done := newLabel("loop"), newLabel("done")
	lastStart := build.GP64()
	build.LEAQ(operand.Mem{Base: n, Disp: -w.width * lanes}, lastStart)
	build.CMPQ(w.index, lastStart)
	build.JG(done)
	place(loop)
	body(w)
	build.ADDQ(operand.U8(w.width*lanes), w.index)
	build.CMPQ(w.index, lastStart)
	build.JLE(loop)
	place(done)
}

// maskTable is a vector of ones and then one of zeros: a load that starts k
// lanes before the zeros is the mask of the first k lanes.
var maskTable = sync.OnceValue(func() operand.Mem {
	table := build.GLOBL("masks", build.RODATA|build.NOPTR)
	for i, lane := range [2 * lanes]operand.I64{-1, -1, -1, -1} {
		build.DATA(i*laneBytes, lane)
	}
	return table
})

// topBits gathers the top bit of each lane of a one-vector mask.
func topBits(mask value) reg.GPVirtual {
	gathered := build.GP32()
	build.VMOVMSKPD(mask[0], gathered)
	return gathered
}

// shortcut returns quick() if every lane is ordinary, and general() otherwise.
// The two must agree on ordinary lanes, or results would depend on neighbours.
func shortcut(ordinary value, quick, general func() value) value {
	unusual, done := newLabel("unusual"), newLabel("done")
	build.CMPL(topBits(fold(ordinary, and)), operand.U8(1<<lanes-1))
	build.JNE(unusual)
	result := quick()
	build.JMP(done)
	place(unusual)
	overwrite(result, general())
	place(done)
	return result
}

func basesOf(slices []string) []reg.Register {
	bases := make([]reg.Register, len(slices))
	for i, slice := range slices {
		bases[i] = baseOf(slice)
	}
	return bases
}

func (w window) loadEach(bases []reg.Register) []value {
	operands := make([]value, len(bases))
	for i, base := range bases {
		operands[i] = w.load(base)
	}
	return operands
}
