package linalg

import "optimize/internal/vec"

// panels is the supernodal left-looking method (Ng and Peyton 1993). L is cut
// into panels, runs of columns with the same rows. Each panel in turn subtracts
// a dense matrix product for every earlier panel that has rows among its
// columns, and is then factored as a dense matrix.
type panels struct {
	a     reordered
	order []int32
	list  []panel
	val   []float64

	row     []int32  // the panels' rows below their columns
	updates []update // by target, then by source
	team    *team
}

// A panel is stored by rows: its pivots; the square of L for its own columns,
// of which only the strict lower triangle means anything; then the rows below.
// Rows are padded with zeros to a whole number of strips.
type panel struct {
	val                    int // where L starts in panels.val
	first, width           int32
	firstRow, endRow       int32
	firstUpdate, endUpdate int32
}

// An update says that rows from..to, among those below the source panel, are
// columns of the target.
type update struct{ source, from, to int32 }

// strip is the number of columns that kernels treat at once: one AVX register.
const strip = 4

func wholeStrips(n int) int { return (n + strip - 1) &^ (strip - 1) }

func (s *panel) stride() int { return wholeStrips(int(s.width)) }

func (s *panel) height() int { return int(s.width + s.endRow - s.firstRow) }

func (p *panels) rows(s *panel) []int32 { return p.row[s.firstRow:s.endRow] }

func (p *panels) values(s *panel) []float64 { return p.val[s.val:][:s.height()*s.stride()] }

// pivotsOf returns the panel's part of D. Its capacity is padded like a row.
func (p *panels) pivotsOf(s *panel) []float64 { return p.val[s.val-s.stride():][:s.width] }

func (p *panels) pivots(dst []float64) {
	for i := range p.list {
		copy(dst[p.list[i].first:], p.pivotsOf(&p.list[i]))
	}
}

// newPanels takes the order and the panels' first columns that tree.supernodes returns.
func newPanels(pattern *Pattern, order, first []int32, rowsHint int) *panels {
	p := &panels{
		a: permute(pattern, order), order: order,
		list: make([]panel, len(first)-1),
	}
	panelOf := make([]int32, pattern.N)
	for s := range p.list {
		for j := first[s]; j < first[s+1]; j++ {
			panelOf[j] = int32(s)
		}
	}
	var start []int32
	start, p.row = p.a.rowsBelow(len(p.list), rowsHint, func(j int32) int32 { return panelOf[j] })
	size := 0
	for i := range p.list {
		s := &p.list[i]
		*s = panel{first: first[i], width: first[i+1] - first[i], firstRow: start[i], endRow: start[i+1]}
		s.val = size + s.stride()
		size = s.val + s.height()*s.stride()
	}
	p.val = vec.New(size)
	p.listUpdates(panelOf)
	p.team = newTeam(p, panelOf)
	return p
}

func (p *panels) listUpdates(panelOf []int32) {
	each := func(visit func(target int32, u update)) {
		for source := range p.list {
			rows := p.rows(&p.list[source])
			for from, to := 0, 0; from < len(rows); from = to {
				target := panelOf[rows[from]]
				end := p.list[target].first + p.list[target].width
				for to < len(rows) && rows[to] < end {
					to++
				}
				visit(target, update{int32(source), int32(from), int32(to)})
			}
		}
	}
	targets := newBuckets(len(p.list))
	each(func(target int32, _ update) { targets.count(target) })
	p.updates = make([]update, targets.layOut())
	each(func(target int32, u update) { p.updates[targets.place(target)] = u })
	for i := range p.list {
		p.list[i].firstUpdate, p.list[i].endUpdate = targets.starts()[i], targets.starts()[i+1]
	}
}

func (p *panels) factor(val, shift []float64, maxNegative int) (negative int, ok bool) {
	return p.team.run(val, shift, maxNegative)
}

func (p *panels) solve(x []float64) {
	var own [maxWidth]float64 // the panel's part of x, padded like its rows
	for i := range p.list {
		s := &p.list[i]
		l, stride, xs := p.values(s), s.stride(), x[s.first:][:s.width]
		d := p.pivotsOf(s)
		clear(own[len(xs):stride])
		for r, sum := range xs {
			for c, lrc := range l[r*stride:][:r] {
				sum -= lrc * own[c]
			}
			own[r], xs[r] = sum, sum/d[r]
		}
		scatterProduct(x, p.rows(s), l[len(xs)*stride:], own[:stride])
	}
	for i := len(p.list) - 1; i >= 0; i-- {
		s := &p.list[i]
		l, stride, xs := p.values(s), s.stride(), x[s.first:][:s.width]
		copy(own[:], xs)
		gatherProduct(x, p.rows(s), l[len(xs)*stride:], own[:stride])
		for r := len(xs) - 1; r >= 0; r-- {
			xr := own[r]
			xs[r] = xr
			for c, lrc := range l[r*stride:][:r] {
				own[c] -= lrc * xr
			}
		}
	}
}
