//go:build !purego

package data

import "golang.org/x/sys/cpu"

func hasPlainRows() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 }

// plainRows is regularRow in vector instructions, for the commonest rows and several times as fast.
// It stores rows from the given one on, and stops before the first that is not plain.
// In a plain row, a wanted cell is at most 15 bytes of sign, digits and mark, perhaps after spaces,
// and no other cell has a quote or a #. It returns the number of rows, and their length.
//
//go:noescape
func plainRows(text []byte, columns []column, row int, sep separator, mark byte) (rows, end int)
