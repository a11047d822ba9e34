//go:build !amd64 || purego

package linalg

func subtractProduct(c []float64, offsets []int32, a []float64, stride int, b []float64, width int) {
	subtractProductGo(c, offsets, a, stride, b, width)
}

func packStrip(b []float64, width int, rows *[strip][]float64, d []float64) {
	packStripGo(b, width, rows, d)
}

func divideRows(l []float64, stride int, t *triangle) {
	divideRowsGo(l, stride, t)
}

func scatterProduct(x []float64, rows []int32, l, v []float64) {
	scatterProductGo(x, rows, l, v)
}

func gatherProduct(x []float64, rows []int32, l, v []float64) {
	gatherProductGo(x, rows, l, v)
}
