package vec

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// New returns a zero vector that is about to be written all over. A long one gets its
// pages in one call, which costs little over half as much as a fault for each.
func New(n int) []float64 {
	v := make([]float64, n)
	if n >= 1<<14 {
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&v[0])), 8*n), unix.MADV_POPULATE_WRITE) // only advice
	}
	return v
}
