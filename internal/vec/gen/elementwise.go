package main

import (
	"fmt"
	"strings"
)

// cheapWidth is the unrolling of kernels that take only a few instructions.
// Longer formulas have registers for only 2 or 3 vectors at once.
const cheapWidth = 4

// mapSlices emits the loops that set the parameter dst to a formula of other slices.
func mapSlices(width int, slices []string, formula func(operands []value) value) {
	dst, bases := baseOf("dst"), basesOf(slices)
	finish := maskedTail
	if width == cheapWidth {
		finish = piecewiseTail
	}
	sweep(lengthOf("dst"), width, finish, func(w window) { w.store(dst, formula(w.loadEach(bases))) })
}

func sliceKernel(name string, width int, slices []string, formula func(operands []value) value) {
	beginKernel(name, fmt.Sprintf("(dst, %s []float64)", strings.Join(slices, ", ")))
	mapSlices(width, slices, formula)
	endKernel()
}

func unaryKernel(name string, width int, formula func(a value) value) {
	sliceKernel(name, width, []string{"a"}, func(v []value) value { return formula(v[0]) })
}

func binaryKernel(name string, width int, formula func(a, b value) value) {
	sliceKernel(name, width, []string{"a", "b"}, func(v []value) value { return formula(v[0], v[1]) })
}

// scalarKernel is a sliceKernel with a last parameter c, the same for every element.
func scalarKernel(name string, width int, slices []string, formula func(operands []value, c value) value) {
	beginKernel(name, fmt.Sprintf("(%s []float64, c float64)", strings.Join(append([]string{"dst"}, slices...), ", ")))
	c := broadcast("c")
	mapSlices(width, slices, func(v []value) value { return formula(v, c) })
	endKernel()
}

func constKernel(name string, width int, formula func(a, c value) value) {
	scalarKernel(name, width, []string{"a"}, func(v []value, c value) value { return formula(v[0], c) })
}
