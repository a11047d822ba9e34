//go:build amd64 && !purego

package linalg

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func subtractProduct(c []float64, offsets []int32, a []float64, stride int, b []float64, width int) {
	switch {
	case !useAVX2:
		subtractProductGo(c, offsets, a, stride, b, width)
	case width == strip:
		subtractNarrowAVX2(c, offsets, a, stride, b)
	default:
		subtractWideAVX2(c, offsets, a, stride, b)
	}
}

func packStrip(b []float64, width int, rows *[strip][]float64, d []float64) {
	if useAVX2 {
		packStripAVX2(b, width, rows, d)
	} else {
		packStripGo(b, width, rows, d)
	}
}

func divideRows(l []float64, stride int, t *triangle) {
	if useAVX2 {
		divideRowsAVX2(l, stride, t)
	} else {
		divideRowsGo(l, stride, t)
	}
}

func scatterProduct(x []float64, rows []int32, l, v []float64) {
	if useAVX2 {
		scatterProductAVX2(x, rows, l, v)
	} else {
		scatterProductGo(x, rows, l, v)
	}
}

func gatherProduct(x []float64, rows []int32, l, v []float64) {
	if useAVX2 {
		gatherProductAVX2(x, rows, l, v)
	} else {
		gatherProductGo(x, rows, l, v)
	}
}
