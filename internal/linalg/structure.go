package linalg

import "slices"

// reordered is a pattern in the order of elimination. Its columns are not sorted.
type reordered struct {
	*Pattern
	// Both are nil in the natural order.
	rank   []int32 // each unknown's position
	source []int32 // each entry's index in the original Row
}

func permute(p *Pattern, order []int32) reordered {
	if order == nil {
		return reordered{Pattern: p}
	}
	rank := inverse(order)
	columns := newBuckets(p.N)
	for j := range p.N {
		for _, i := range p.column(j) {
			columns.count(min(rank[i], rank[j]))
		}
	}
	row, source := make([]int32, columns.layOut()), make([]int32, len(p.Row))
	for j := range p.N {
		for k := p.Start[j]; k < p.Start[j+1]; k++ {
			a, b := rank[p.Row[k]], rank[j]
			at := columns.place(min(a, b))
			row[at], source[at] = max(a, b), k
		}
	}
	return reordered{&Pattern{p.N, columns.starts(), row}, rank, source}
}

// fill returns the pattern of L, which has at most the given number of entries.
func (a reordered) fill(entries int) *Pattern {
	start, row := a.rowsBelow(a.N, entries-a.N, func(j int32) int32 { return j })
	return &Pattern{a.N, start, row}
}

// rowsBelow cuts the columns into consecutive blocks, numbered by blockOf, and
// returns the ascending rows of L under each: the block's rows in A, and those
// passed on by its children, the blocks whose first row is one of its columns.
func (a reordered) rowsBelow(blocks, capacity int, blockOf func(column int32) int32) (start, row []int32) {
	start, row = make([]int32, blocks+1), make([]int32, 0, capacity)
	firstChild, nextSibling := noneOf(blocks), make([]int32, blocks)
	seen := make([]int32, a.N) // the end of the last block to have each row
	var end int32
	for b := range int32(blocks) {
		first := end
		for int(end) < a.N && blockOf(end) == b {
			end++
		}
		for c := firstChild[b]; c != none; c = nextSibling[c] {
			row = appendUnseen(row, row[start[c]:start[c+1]], seen, end)
		}
		row = appendUnseen(row, a.Row[a.Start[first]:a.Start[end]], seen, end)
		start[b+1] = int32(len(row))
		if rows := row[start[b]:]; len(rows) > 0 {
			slices.Sort(rows)
			parent := blockOf(rows[0])
			firstChild[parent], nextSibling[b] = b, firstChild[parent]
		}
	}
	return start, row
}

// appendUnseen appends the rows from end on that are not yet marked with end.
func appendUnseen(dst, rows, seen []int32, end int32) []int32 {
	for _, i := range rows {
		if i >= end && seen[i] != end {
			seen[i] = end
			dst = append(dst, i)
		}
	}
	return dst
}
