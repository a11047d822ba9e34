// Package vec applies arithmetic and elementary functions to slices of float64.
//
// The length of an operation is len(dst), or len(a) for a reduction, and may be
// zero. Operands must be at least that long. dst may be one of the operands but
// must not overlap them in any other way. An element's result depends neither on
// its position nor on its neighbours.
package vec
