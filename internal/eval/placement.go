package eval

import (
	"slices"

	"optimize/internal/graph"
	"optimize/internal/linalg"
)

// A placement is where one output of a job goes in a matrix: a row and a column for each lane.
type placement struct {
	kernel               *kernel
	sink                 *sink
	rows, cols           refs
	rowOffset, colOffset int32
	lanes                int  // for one ref that serves all blocks; 0 for each block's own
	diagonal, symmetric  bool // the two inputs are one; they are two, and may yet meet
}

func (p *placement) blocks() int { return max(len(p.rows), len(p.cols)) }

func (p *placement) lanesIn(block int) int {
	if p.lanes == 0 {
		return p.kernel.blocks[block].n
	}
	return p.lanes
}

// positions returns a block's rows and columns, in buffers.
func (p *placement) positions(block int, buffers *[2][]int32) (rows, cols []int32) {
	n := p.lanesIn(block)
	buffers[0], buffers[1] = slices.Grow(buffers[0][:0], n), slices.Grow(buffers[1][:0], n)
	return p.rows.of(block).positions(buffers[0], n, p.rowOffset), p.cols.of(block).positions(buffers[1], n, p.colOffset)
}

// run returns where a block goes if its two ends show that to be one stretch of the matrix's values.
func (p *placement) run(block int, pattern *linalg.Pattern) (r ref, ok bool) {
	rows, cols, last := p.rows.of(block), p.cols.of(block), p.lanesIn(block)-1
	if rows.at != nil || cols.at != nil || rows.stride < 0 || cols.stride < 0 || rows.stride+cols.stride == 0 {
		return r, false
	}
	row, col := int(rows.base+p.rowOffset), int(cols.base+p.colOffset)
	lastRow, lastCol := row+last*int(rows.stride), col+last*int(cols.stride)
	first := pattern.Find(row, col)
	return ref{base: int32(first), stride: 1}, (row-col)*(lastRow-lastCol) > 0 && pattern.Find(lastRow, lastCol) == first+last
}

func (p *placement) size() int {
	if p.lanes == 0 {
		return p.kernel.terms
	}
	return p.lanes * p.blocks()
}

// place finds the pattern that the placements make, and points their sinks into it.
func place(n int, placements []placement, mayBeDense bool) *linalg.Sym {
	var buffers [2][]int32
	size := 0
	for i := range placements {
		if !placements[i].diagonal {
			size += placements[i].size()
		}
	}
	if min(size, n*(n-1)/2) > maxEntries {
		return nil
	}
	var pattern *linalg.Pattern
	if mayBeDense && size >= n*(n-1)/2 && n <= 2000 { // as when every pair has a term
		pattern = linalg.DensePattern(n)
	} else {
		pattern = linalg.NewPattern(n, func(add func(rows, cols []int32)) {
			for i := range placements {
				if p := &placements[i]; !p.diagonal {
					for block := range p.blocks() {
						add(p.positions(block, &buffers))
					}
				}
			}
		})
	}
	for i := range placements {
		placements[i].connect(pattern, &buffers)
	}
	return linalg.NewSym(pattern)
}

func (p *placement) connect(pattern *linalg.Pattern, buffers *[2][]int32) {
	if p.diagonal && p.rowOffset == 0 {
		p.sink.refs = p.rows
		return
	}
	p.sink.refs = make(refs, p.blocks())
	for block := range p.blocks() {
		if r, ok := p.run(block, pattern); ok {
			p.sink.refs[block] = r
			continue
		}
		rows, cols := p.positions(block, buffers)
		for lane, row := range rows {
			if row == cols[lane] && p.symmetric {
				if p.sink.twice == nil {
					p.sink.twice = map[int][]int32{}
				}
				p.sink.twice[block] = append(p.sink.twice[block], int32(lane))
			}
			rows[lane] = int32(pattern.Find(int(row), int(cols[lane])))
		}
		p.sink.refs[block] = refTo(rows)
	}
}

// offsetOf returns where an input's array begins in a matrix whose unknowns begin at unknownsAt.
func offsetOf(input *graph.Node, unknownsAt int) int32 {
	if input.Op == graph.Unknown {
		return int32(unknownsAt)
	}
	return 0
}
