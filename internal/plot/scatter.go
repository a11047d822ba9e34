package plot

import (
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/plot/vg"
)

const (
	maxDots = 2000 // more rows than this are gathered into bins
	binSize = 3    // points
	shades  = 5
)

func (f Fit) rows() int {
	n := 0
	for _, s := range f.Series {
		n += len(s.X)
	}
	return n
}

func (f Fit) binned() bool { return f.rows() > maxDots }

// unplottable counts the rows that one panel or both cannot show.
func (f Fit) unplottable() int {
	n := 0
	for _, s := range f.Series {
		for i, x := range s.X {
			if i >= min(len(s.Y), len(s.Residual)) || !finite(x) || !finite(s.Y[i]) || !finite(s.Residual[i]) {
				n++
			}
		}
	}
	return n
}

// scatter draws one column of every group against x.
func (f Fit) scatter(p *panel, column func(Series) []float64) {
	spots := func(s Series) iter.Seq[spot] {
		return func(yield func(spot) bool) {
			ys := column(s)
			for i := range min(len(s.X), len(ys)) {
				if at := p.spot(s.X[i], ys[i]); at.visible() && !yield(at) {
					return
				}
			}
		}
	}
	p.add(func(c canvas) {
		if !f.binned() {
			for i, s := range slices.Backward(f.Series) {
				_, dot := f.style(i)
				dot.colour = dot.colour.withOpacity(0.8)
				c.mark(dot, slices.Collect(spots(s))...)
			}
			return
		}
		h := newHistogram(c)
		for i, s := range f.Series {
			_, dot := f.style(i)
			for at := range spots(s) {
				h.add(at, dot.colour)
			}
		}
		h.paint(c)
	})
}

// A histogram counts rows in small squares, so that the size of the picture is
// bounded and yet no row, however isolated, is left out.
type histogram struct {
	columns, rows int
	bins          []bin
	fullest       int
	lottery       *rand.Rand
}

// A bin has the colour of one of its rows, drawn by lot, so that groups mix where they overlap.
type bin struct {
	count  int
	colour colour
}

func newHistogram(c canvas) *histogram {
	columns, rows := int(c.Size().X/binSize), int(c.Size().Y/binSize)
	return &histogram{columns: columns, rows: rows, bins: make([]bin, columns*rows), lottery: rand.New(rand.NewPCG(1, 1))}
}

func (h *histogram) add(at spot, c colour) {
	column, row := min(int(at.u*float64(h.columns)), h.columns-1), min(int(at.v*float64(h.rows)), h.rows-1)
	b := &h.bins[row*h.columns+column]
	b.count++
	if b.colour != c && h.lottery.IntN(b.count) == 0 {
		b.colour = c
	}
	h.fullest = max(h.fullest, b.count)
}

// shade darkens with the logarithm of the count, from a shade that is still plain to see.
func (h *histogram) shade(b bin) colour {
	step := math.Round((shades - 1) * math.Log(float64(b.count)) / math.Log(float64(max(h.fullest, shades))))
	return b.colour.withOpacity(0.42 + 0.58*step/(shades-1))
}

// paint joins like neighbours in a row into one rectangle, which keeps the file small.
func (h *histogram) paint(c canvas) {
	corner := func(column, row int) vg.Point {
		p := c.point(spot{float64(column) / float64(h.columns), float64(row) / float64(h.rows)})
		return vg.Point{X: wholePoints(p.X), Y: wholePoints(p.Y)}
	}
	paths := map[colour]vg.Path{}
	for row := range h.rows {
		bins := h.bins[row*h.columns:][:h.columns]
		for from, to := 0, 0; from < len(bins); from = to {
			if to++; bins[from].count == 0 {
				continue
			}
			shade := h.shade(bins[from])
			for to < len(bins) && bins[to].count > 0 && h.shade(bins[to]) == shade {
				to++
			}
			paths[shade] = append(paths[shade], vg.Rectangle{Min: corner(from, row), Max: corner(to, row+1)}.Path()...)
		}
	}
	for _, shade := range slices.Sorted(maps.Keys(paths)) {
		c.fillPath(shade, paths[shade])
	}
}
