package plot

import (
	"math"
	"slices"
)

const (
	alwaysKept  = 64 // the first iterates, where a run moves most
	maxIterates = 2048
)

// A Path records one method's run in bounded memory. The zero value is ready to use.
type Path struct {
	Label string
	// Diverged keeps the picture near the start instead of following the path out.
	// It is implied if the path ends on NaN or an astronomical number.
	Diverged bool

	kept      []iterate // the first few, every stride-th after them, and the latest
	added     int
	thinnings int
}

type iterate struct {
	serial      int // how many were added before
	iter        int
	f, gradNorm float64
	x           [2]float64
}

// Add records an iterate. It copies x if that has one or two unknowns, and ignores it otherwise.
func (p *Path) Add(iter int, f, gradNorm float64, x []float64) {
	if n := len(p.kept); n > 0 && p.skips(p.kept[n-1]) {
		p.kept = p.kept[:n-1] // it was kept only for being the latest
	}
	if len(p.kept) == maxIterates {
		p.thinnings++
		p.kept = slices.DeleteFunc(p.kept, p.skips)
	}
	it := iterate{serial: p.added, iter: iter, f: f, gradNorm: gradNorm}
	if len(x) <= len(it.x) {
		copy(it.x[:], x)
	}
	p.kept = append(p.kept, it)
	p.added++
}

// skips reports whether thinning drops it. The stride is odd, or a zigzag would look smooth.
func (p *Path) skips(it iterate) bool {
	stride := 1
	for range p.thinnings {
		stride *= 3
	}
	return it.serial >= alwaysKept && it.serial%stride != 0
}

func (p *Path) first() iterate { return p.kept[0] }
func (p *Path) last() iterate  { return p.kept[len(p.kept)-1] }

func (p *Path) runsAway() bool { return p.Diverged || !p.last().moderate() }

// moderate is false for NaN and for sizes that only divergence reaches.
func (it iterate) moderate() bool {
	return max(math.Abs(it.x[0]), math.Abs(it.x[1]), math.Sqrt(math.Abs(it.f))) < 1e100
}
