package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile of 3 by 4 running totals, with a vector from each of the 3 rows and
// one from a column, fills the 16 registers: 7 loads feed 12 multiply-adds.
const (
	tileRows    = 3
	tileColumns = lanes

	sliceHeaderBytes = 24
)

// gramKernel emits a function that adds dot(a[j][:n], b[k][:n]) to cj[k] for
// j < 3 and k < len(b), which must be a positive multiple of 4.
func gramKernel() {
	beginKernel("gramStrip", "(c0, c1, c2 []float64, a, b [][]float64, n int)")
	rows := firstElements(baseOf("a"), tileRows)
	n := build.Load(build.Param("n"), build.GP64())
	headers, column := baseOf("b"), build.GP64()
	build.XORL(column.As32(), column.As32())

	nextTile := newLabel("tile")
	place(nextTile)
	totals := tileTotals(rows, firstElements(headers, tileColumns), n)
	output := window{index: column, width: 1}
	for j, name := range []string{"c0", "c1", "c2"} {
		c := baseOf(name)
		sums := sumsOfLanes(totals[0][j], totals[1][j], totals[2][j], totals[3][j])
		output.store(c, add(sums, output.load(c)))
	}
	build.ADDQ(operand.U8(tileColumns*sliceHeaderBytes), headers)
	build.ADDQ(operand.U8(tileColumns), column)
	build.CMPQ(column, lengthOf("b"))
	build.JL(nextTile)
	endKernel()
}

// firstElements loads the data pointers of consecutive slice headers.
func firstElements(headers reg.Register, count int) []reg.Register {
	bases := make([]reg.Register, count)
	for i := range bases {
		bases[i] = build.GP64()
		build.MOVQ(operand.Mem{Base: headers, Disp: i * sliceHeaderBytes}, bases[i])
	}
	return bases
}

// tileTotals returns, at [k][j], a vector whose lanes add up to the dot product
// of column k and row j.
func tileTotals(rows, columns []reg.Register, n reg.Register) []value {
	totals := make([]value, len(columns))
	for k := range totals {
		totals[k] = zeros(len(rows))
	}
	sweep(n, 1, maskedTail, func(w window) {
		var rowVectors value
		for _, row := range rows {
			rowVectors = append(rowVectors, loaded(w.load(row))...)
		}
		for k, column := range columns {
			addProducts(totals[k], rowVectors, loaded(w.load(column)))
		}
	})
	return totals
}

// sumsOfLanes returns the vector of the sums of four vectors.
func sumsOfLanes(a, b, c, d operand.Op) value {
	pairSums := func(x, y operand.Op) value {
		return compute(1, func(_ int, dst operand.Op) { build.VHADDPD(y, x, dst) })
	}
	ab, cd := pairSums(a, b), pairSums(c, d)
	return add(permuteHalves(lowHalves, ab, cd), permuteHalves(highHalves, ab, cd))
}
