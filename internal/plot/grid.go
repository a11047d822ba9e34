package plot

import "math"

// A grid traces the outlines of regions by marching squares. Its nodes, numbered
// row by row, cover a panel and overhang it by half a cell, so that the part of
// an outline that runs along the grid's border is out of view.
type grid struct{ columns, rows int } // of cells across the panel

// gridOf has about the given number of cells, nearly square on the page.
func gridOf(cells int) grid {
	rows := int(math.Sqrt(float64(cells) / 1.25))
	return grid{cells / rows, rows}
}

func (g grid) width() int  { return g.columns + 2 }
func (g grid) height() int { return g.rows + 2 }

func (g grid) spot(node int) spot {
	return spot{(float64(node%g.width()) - 0.5) / float64(g.columns), (float64(node/g.width()) - 0.5) / float64(g.rows)}
}

func (g grid) midpoint(a, b int) spot { return g.spot(a).towards(g.spot(b), 0.5) }

func (g grid) sample(f func(spot) float64) []float64 {
	values := make([]float64, g.width()*g.height())
	for node := range values {
		values[node] = f(g.spot(node))
	}
	return values
}

// below outlines where sampled values are at most level.
func (g grid) below(values []float64, level float64) [][]spot {
	return g.outline(func(node int) bool { return values[node] <= level }, func(in, out int) spot {
		share := (level - values[in]) / (values[out] - values[in])
		if !finite(share) || !finite(values[out]) {
			return g.midpoint(in, out)
		}
		return g.spot(in).towards(g.spot(out), share)
	})
}

// region outlines where a test holds.
func (g grid) region(holds func(spot) bool) [][]spot {
	return g.outline(func(node int) bool { return holds(g.spot(node)) }, func(in, out int) spot {
		return bisect(holds, g.spot(in), g.spot(out))
	})
}

// zeroLines traces where f passes through zero, but not where it jumps across or becomes NaN.
func (g grid) zeroLines(f func(spot) float64) [][]spot {
	values := g.sample(f)
	return g.outline(func(node int) bool { return values[node] <= 0 }, func(in, out int) spot {
		zero := bisect(func(s spot) bool { return f(s) <= 0 }, g.spot(in), g.spot(out))
		if math.Abs(f(zero)) < (values[out]-values[in])/4 {
			return zero
		}
		return nowhere()
	})
}

// bisect finds where a test stops holding between two spots.
func bisect(holds func(spot) bool, in, out spot) spot {
	for range 7 {
		if middle := in.towards(out, 0.5); holds(middle) {
			in = middle
		} else {
			out = middle
		}
	}
	return in
}

// A corner is a node by column and row. It may lie just off the grid.
type corner struct{ column, row int }

// outline returns closed loops that keep the inside on their left. crossing says
// where the boundary lies between two neighbouring nodes.
func (g grid) outline(inside func(node int) bool, crossing func(in, out int) spot) [][]spot {
	isIn := make([]bool, g.width()*g.height())
	for node := range isIn {
		isIn[node] = inside(node)
	}
	node := func(c corner) int { return c.row*g.width() + c.column }
	onGrid := func(c corner) bool { return 0 <= c.column && c.column < g.width() && 0 <= c.row && c.row < g.height() }
	within := func(c corner) bool { return onGrid(c) && isIn[node(c)] }

	var loops [][]spot
	traced := map[edge]bool{}
	for n := range isIn {
		// Every loop has an edge with the inside on the west, so only those need trying.
		in := corner{n % g.width(), n / g.width()}
		first := edge{in, corner{in.column + 1, in.row}}
		if !isIn[n] || within(first.out) || traced[first] {
			continue
		}
		var loop []spot
		for e := first; !traced[e]; e = e.next(within) {
			traced[e] = true
			if onGrid(e.out) {
				loop = append(loop, crossing(node(e.in), node(e.out)))
			} else {
				loop = append(loop, g.spot(node(e.in)))
			}
		}
		loops = append(loops, append(loop, loop[0]))
	}
	return loops
}

// An edge joins a node inside a region to a neighbour outside it.
type edge struct{ in, out corner }

// next is the edge by which the outline leaves the cell that it enters through e.
// Nodes that touch diagonally are joined, which keeps a thin valley in one piece.
func (e edge) next(within func(corner) bool) edge {
	right, up := e.in.row-e.out.row, e.out.column-e.in.column
	aheadOfIn := corner{e.in.column + right, e.in.row + up}
	aheadOfOut := corner{e.out.column + right, e.out.row + up}
	switch {
	case within(aheadOfOut):
		return edge{aheadOfOut, e.out}
	case within(aheadOfIn):
		return edge{aheadOfIn, aheadOfOut}
	}
	return edge{e.in, aheadOfIn}
}
