// Command gemm writes the AVX2 kernels of package linalg, whose kernel.go says
// what each one computes. Run it with "go generate ./internal/linalg".
package main

import (
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const stripBytes = 32 // four float64s, one register

func main() {
	asm.ConstraintExpr("amd64,!purego")
	// Six rows of two strips are 12 sums, which leaves just enough of the 16 registers.
	subtractProduct("subtractWideAVX2", 2, []int{6, 5, 4, 3, 2, 1})
	subtractProduct("subtractNarrowAVX2", 1, []int{8, 4, 3, 2, 1})
	packStrip()
	divideRows()
	scatterProduct()
	gatherProduct()
	asm.Generate()
}

func subtractProduct(name string, strips int, heights []int) {
	begin(name, "c []float64, offsets []int32, a []float64, stride int, b []float64")
	c, offsets, a, b := base("c"), base("offsets"), base("a"), base("b")
	stride, bEnd := inBytes(integer("stride")), inBytes(length("b"))
	asm.ADDQ(b, bEnd)
	inTiles(length("offsets"), heights, func(height int) {
		sums := zeros(height * strips)
		for r := range height {
			asm.PREFETCHT0(indexed(c, offsets, r))
		}
		rows, bk := rowsFrom(a, stride, height), clone(b)
		repeatUntil(bk, strips*stripBytes, bEnd, func() {
			bStrips := make([]reg.VecVirtual, strips)
			for s := range bStrips {
				bStrips[s] = load(operand.Mem{Base: bk, Disp: s * stripBytes})
			}
			for r := range height {
				ark := broadcast(rows.at(r))
				for s, bs := range bStrips {
					asm.VFMADD231PD(bs, ark, sums[r*strips+s])
				}
			}
			rows.advance(8)
		})
		for r := range height {
			row := indexed(c, offsets, r)
			for s := range strips {
				v := load(row.Offset(s * stripBytes))
				asm.VSUBPD(sums[r*strips+s], v, v)
				asm.VMOVUPD(v, row.Offset(s*stripBytes))
			}
		}
		skipRows(a, stride, height)
		asm.ADDQ(operand.U32(4*height), offsets)
	})
	end()
}

func packStrip() {
	begin("packStripAVX2", "b []float64, width int, rows *[4][]float64, d []float64")
	b, d, dEnd, width := base("b"), base("d"), inBytes(length("d")), inBytes(integer("width"))
	table, k := integer("rows"), asm.GP64()
	var rows [4]reg.Register
	for r := range rows {
		rows[r] = asm.GP64()
		const sliceBytes = 24
		asm.MOVQ(operand.Mem{Base: table, Disp: sliceBytes * r}, rows[r])
	}
	asm.XORQ(k, k)
	repeatUntil(k, stripBytes, dEnd, func() {
		dk := load(operand.Mem{Base: d, Index: k, Scale: 1})
		var v, pairs [4]reg.VecVirtual
		for r := range v {
			v[r], pairs[r] = asm.YMM(), asm.YMM()
			asm.VMULPD(operand.Mem{Base: rows[r], Index: k, Scale: 1}, dk, v[r])
		}
		for r := 0; r < 4; r += 2 {
			asm.VUNPCKLPD(v[r+1], v[r], pairs[r])
			asm.VUNPCKHPD(v[r+1], v[r], pairs[r+1])
		}
		for column, halves := range []operand.U8{0x20, 0x20, 0x31, 0x31} {
			asm.VPERM2F128(halves, pairs[2+column%2], pairs[column%2], v[column])
			asm.VMOVUPD(v[column], operand.Mem{Base: b})
			asm.ADDQ(width, b)
		}
	})
	end()
}

func divideRows() {
	begin("divideRowsAVX2", "l []float64, stride int, t *[4][4]float64")
	l, lEnd, stride, table := base("l"), inBytes(length("l")), inBytes(integer("stride")), integer("t")
	asm.ADDQ(l, lEnd)
	var t [4]reg.VecVirtual
	for r := range t {
		t[r] = load(operand.Mem{Base: table, Disp: r * stripBytes})
	}
	top := label()
	row := load(operand.Mem{Base: l})
	for lane := range 3 {
		y := asm.YMM()
		asm.VPERMPD(operand.U8(0x55*lane), row, y)
		asm.VFNMADD231PD(t[lane], y, row)
	}
	asm.VMULPD(t[3], row, row)
	asm.VMOVUPD(row, operand.Mem{Base: l})
	asm.ADDQ(stride, l)
	asm.CMPQ(l, lEnd)
	asm.JB(top)
	end()
}

// panelTimesVector is the frame that scatterProduct and gatherProduct share.
// tile gets the tile's entries of x, and a loop over the strips of L and v.
func panelTimesVector(name string, tile func(height int, x func(r int) operand.Mem, eachStrip func(stripBody))) {
	begin(name, "x []float64, rows []int32, l, v []float64")
	x, indices, l, v := base("x"), base("rows"), base("l"), base("v")
	stride := inBytes(length("v"))
	vEnd := clone(v)
	asm.ADDQ(stride, vEnd)
	inTiles(length("rows"), []int{4, 1}, func(height int) {
		tile(height, func(r int) operand.Mem { return indexed(x, indices, r) }, func(body stripBody) {
			rows, vc := rowsFrom(l, stride, height), clone(v)
			repeatUntil(vc, stripBytes, vEnd, func() {
				body(rows, operand.Mem{Base: vc})
				rows.advance(stripBytes)
			})
		})
		skipRows(l, stride, height)
		asm.ADDQ(operand.U32(4*height), indices)
	})
	end()
}

type stripBody func(l rowPointers, v operand.Mem)

func scatterProduct() {
	panelTimesVector("scatterProductAVX2", func(height int, x func(int) operand.Mem, eachStrip func(stripBody)) {
		sums := zeros(height)
		eachStrip(func(l rowPointers, v operand.Mem) {
			vc := load(v)
			for r, sum := range sums {
				asm.VFMADD231PD(l.at(r), vc, sum)
			}
		})
		for r, sum := range sums {
			total, other, xi := asm.XMM(), asm.XMM(), x(r)
			asm.VEXTRACTF128(operand.U8(1), sum, other)
			asm.VADDPD(sum.AsX(), other, total)
			asm.VUNPCKHPD(total, total, other)
			asm.VADDSD(other, total, total)
			asm.VMOVSD(xi, other)
			asm.VSUBSD(total, other, other)
			asm.VMOVSD(other, xi)
		}
	})
}

func gatherProduct() {
	panelTimesVector("gatherProductAVX2", func(height int, x func(int) operand.Mem, eachStrip func(stripBody)) {
		xs := make([]reg.VecVirtual, height)
		for r := range xs {
			xs[r] = broadcast(x(r))
		}
		eachStrip(func(l rowPointers, v operand.Mem) {
			sum := zeros(1)[0]
			for r, xr := range xs {
				asm.VFNMADD231PD(l.at(r), xr, sum)
			}
			asm.VADDPD(v, sum, sum)
			asm.VMOVUPD(sum, v)
		})
	})
}
