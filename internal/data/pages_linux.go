package data

import (
	"syscall"
	"unsafe"
)

// adviseHugePages asks for 2 MB pages under a large new array. Faulting it in 4 KB at a time
// can take as long as parsing the numbers that fill it.
func adviseHugePages(values []float64) {
	if size := 8 * len(values); size >= 4<<20 {
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size), syscall.MADV_HUGEPAGE) // only advice
	}
}
