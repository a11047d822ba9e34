package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func reductionKernels() {
	reductionKernel("sum", []string{"a"}, add, func(totals value, v []value) {
		for i, total := range totals {
			build.VADDPD(v[0][i], total, total)
		}
	})
	reductionKernel("dot", []string{"a", "b"}, add, func(totals value, v []value) {
		addProducts(totals, v[0], v[1])
	})
	reductionKernel("maxAbs", []string{"a"}, largerOrNaN, func(totals value, v []value) {
		overwrite(totals, largerOrNaN(abs(v[0]), totals))
	})
}

// reductionKernel emits a function that lets absorb update running totals, zero
// at first, with each window of the slices, and returns the totals combined.
func reductionKernel(name string, slices []string, combine func(a, b value) value, absorb func(totals value, operands []value)) {
	beginKernel(name, fmt.Sprintf("(%s []float64) float64", strings.Join(slices, ", ")))
	bases, totals := basesOf(slices), zeros(cheapWidth)
	sweep(lengthOf("a"), cheapWidth, maskedTail, func(w window) { absorb(totals[:w.width], w.loadEach(bases)) })

	total := fold(totals, combine)
	total = combine(total, permuteHalves(swapHalves, total, total))
	total = combine(total, withImmediate(build.VPERMILPD, swapNeighbours, total))
	build.VMOVSD(lowHalf(total), addressOf(build.ReturnIndex(0))) // avo's own Store would mix in SSE
	endKernel()
}

// Selectors for shuffles.
const (
	swapNeighbours = 0b0101
	swapHalves     = 0x01
	lowHalves      = 0x20
	highHalves     = 0x31
)

func permuteHalves(selector operand.U8, a, b value) value {
	return compute(1, func(_ int, dst operand.Op) { build.VPERM2F128(selector, b[0], a[0], dst) })
}

func zeros(width int) value {
	return compute(width, func(_ int, dst operand.Op) { build.VXORPD(dst, dst, dst) })
}

// addProducts adds a*b to totals in place.
func addProducts(totals, a, b value) {
	for i, total := range totals {
		build.VFMADD231PD(b.at(i), inRegister(a.at(i)), total)
	}
}

// largerOrNaN is a cheaper maximum for operands that are never -0.
func largerOrNaN(a, b value) value { return or(larger(a, b), eitherNaN(a, a)) }
