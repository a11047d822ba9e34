// Package vec applies arithmetic and elementary functions to slices of float64.
//
// The length of an operation is len(dst), or len(a) for a reduction, and may be
// zero. Operands must be at least that long. dst may be one of the operands but
// must not overlap them in any other way. An element's result depends neither on
// its position nor on its neighbours.
//
// On amd64 with AVX2 and FMA the work is done by assembly, which the program in
// gen writes. Elsewhere, or with the build tag purego, it is done by loops over
// package math. Elementwise arithmetic is the same in both to the last bit, and
// special values are as in package math; the elementary functions, and the order
// in which reductions add, differ by rounding. In the assembly Exp, Log and Pow
// are within about 1 ulp, Erfc within 4 and the rest within 3.
package vec

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg vec
