package linalg

//go:generate go run -C ../vec/gen ./gemm -out ../../linalg/kernel_avx2_amd64.s -stubs ../../linalg/kernel_avx2_amd64.go -pkg linalg

// These are the inner loops of the panel method in portable Go. They define
// what the assembly versions do.

// subtractProductGo subtracts row r of the product A B from c[offsets[r]:].
// Row r of A starts at a[r*stride]. B has rows of width one or two strips.
func subtractProductGo(c []float64, offsets []int32, a []float64, stride int, b []float64, width int) {
	depth := len(b) / width
	for r := 0; r < len(offsets); r += 2 {
		next := min(r+1, len(offsets)-1) // two rows share each load from B
		upper, lower := a[r*stride:][:depth], a[next*stride:][:depth]
		for left := 0; left < width; left += strip {
			var s0, s1, s2, s3, t0, t1, t2, t3 float64
			for k, x := range upper {
				y, bk := lower[k], (*[strip]float64)(b[k*width+left:])
				s0, s1, s2, s3 = s0+x*bk[0], s1+x*bk[1], s2+x*bk[2], s3+x*bk[3]
				t0, t1, t2, t3 = t0+y*bk[0], t1+y*bk[1], t2+y*bk[2], t3+y*bk[3]
			}
			subtractStrip(c[int(offsets[r])+left:], s0, s1, s2, s3)
			if next != r {
				subtractStrip(c[int(offsets[next])+left:], t0, t1, t2, t3)
			}
		}
	}
}

func subtractStrip(c []float64, s0, s1, s2, s3 float64) {
	c[3], c[2], c[1], c[0] = c[3]-s3, c[2]-s2, c[1]-s1, c[0]-s0
}

// packStripGo sets b[k*width+r] to rows[r][k] d[k]. len(d) is whole strips.
func packStripGo(b []float64, width int, rows *[strip][]float64, d []float64) {
	r0, r1, r2, r3 := rows[0][:len(d)], rows[1][:len(d)], rows[2][:len(d)], rows[3][:len(d)]
	for k, dk := range d {
		bk := (*[strip]float64)(b[k*width:])
		bk[0], bk[1], bk[2], bk[3] = r0[k]*dk, r1[k]*dk, r2[k]*dk, r3[k]*dk
	}
}

// A triangle is the factored diagonal block of a strip. Its first three rows
// are those of Lᵀ without the unit diagonal, and the last is D⁻¹.
type triangle = [strip][strip]float64

// divideRowsGo multiplies by L⁻ᵀD⁻¹ the strip at every multiple of stride in l.
func divideRowsGo(l []float64, stride int, t *triangle) {
	for at := 0; at < len(l); at += stride {
		row := (*[strip]float64)(l[at:])
		y0 := row[0]
		y1 := row[1] - y0*t[0][1]
		y2 := row[2] - y0*t[0][2] - y1*t[1][2]
		y3 := row[3] - y0*t[0][3] - y1*t[1][3] - y2*t[2][3]
		row[0], row[1], row[2], row[3] = y0*t[3][0], y1*t[3][1], y2*t[3][2], y3*t[3][3]
	}
}

// scatterProductGo does x[rows] −= L v, where L has rows of len(v), whole strips.
func scatterProductGo(x []float64, rows []int32, l, v []float64) {
	for r, i := range rows {
		row := l[r*len(v):][:len(v)]
		var even, odd float64
		for c := 1; c < len(v); c += 2 {
			even += row[c-1] * v[c-1]
			odd += row[c] * v[c]
		}
		x[i] -= even + odd
	}
}

// gatherProductGo does v −= Lᵀ x[rows], where L is as for scatterProductGo.
func gatherProductGo(x []float64, rows []int32, l, v []float64) {
	for r, i := range rows {
		xi := x[i]
		for c, lrc := range l[r*len(v):][:len(v)] {
			v[c] -= lrc * xi
		}
	}
}
