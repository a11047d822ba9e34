package vec

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// New returns a zero vector that is about to be written all over. A long one gets its
// pages in one call, or one on each of two cores, which costs little over half as much as a fault for each.
func New(n int) []float64 {
	v := make([]float64, n)
	const long = 1 << 14
	if n >= 2*long {
		split := n / 2 &^ (long/2 - 1) // on a page's edge
		go populate(v[split:])
		populate(v[:split])
	} else if n >= long {
		populate(v)
	}
	return v
}

func populate(v []float64) {
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&v[0])), 8*len(v)), unix.MADV_POPULATE_WRITE) // only advice
}
