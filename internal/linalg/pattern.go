package linalg

import (
	"math/bits"
	"slices"
)

// none stands for a missing index: no parent, the end of a list.
const none = -1

// Pattern is a strict lower triangle by columns: column j has rows
// Row[Start[j]:Start[j+1]], ascending, all greater than j.
type Pattern struct {
	N          int
	Start, Row []int32
}

// DensePattern returns the pattern with every entry present.
func DensePattern(n int) *Pattern {
	p := &Pattern{N: n, Start: make([]int32, n+1), Row: make([]int32, n*(n-1)/2)}
	for j := range n {
		p.Start[j+1] = p.Start[j] + int32(n-1-j)
		rows := p.column(j)
		for k := range rows {
			rows[k] = int32(j + 1 + k)
		}
	}
	return p
}

// NewPattern sorts and merges the entries (rows[k], cols[k]) that list reports.
// Either triangle, duplicates and diagonal entries (ignored) are allowed.
// list is called twice and must report the same entries in the same order.
func NewPattern(n int, list func(add func(rows, cols []int32))) *Pattern {
	// latest[j] is the row last put in column j. Dropping immediate repeats
	// keeps an entry that every term of a long sum reports from using memory.
	latest := make([]int32, n)
	columns := newBuckets(n)
	list(func(rows, cols []int32) {
		for k, r := range rows {
			if i, j := max(r, cols[k]), min(r, cols[k]); i != j && latest[j] != i {
				latest[j] = i
				columns.count(j)
			}
		}
	})
	row := make([]int32, columns.layOut())
	clear(latest)
	list(func(rows, cols []int32) {
		for k, r := range rows {
			if i, j := max(r, cols[k]), min(r, cols[k]); i != j && latest[j] != i {
				latest[j] = i
				row[columns.place(j)] = i
			}
		}
	})
	p := &Pattern{N: n, Start: columns.starts(), Row: row}
	clear(latest)
	p.sortColumns(latest)
	return p
}

// sortColumns sorts each column and drops its duplicates. seen is N zeros.
func (p *Pattern) sortColumns(seen []int32) {
	var from, size int32
	for j := range int32(p.N) {
		rows := p.Row[from:p.Start[j+1]]
		from = p.Start[j+1]
		kept := p.Row[size:size]
		ascending, highest := true, j
		for _, i := range rows {
			if seen[i] != j+1 {
				seen[i] = j + 1
				kept = append(kept, i)
				ascending, highest = ascending && i > highest, max(highest, i)
			}
		}
		switch {
		case ascending:
		case int(highest-j) > len(kept)*bits.Len(uint(len(kept))):
			slices.Sort(kept)
		default: // so crowded that reading the marks in order beats sorting
			kept = kept[:0]
			for i := j + 1; i <= highest; i++ {
				if seen[i] == j+1 {
					kept = append(kept, i)
				}
			}
		}
		size += int32(len(kept))
		p.Start[j+1] = size
	}
	p.Row = p.Row[:size]
}

// Find returns the index into Sym.Val of entry (i,j) or (j,i): i for the
// diagonal, N+k for Row[k], and -1 if the pattern has no such entry.
func (p *Pattern) Find(i, j int) int {
	if i == j {
		return i
	}
	row, col := max(i, j), min(i, j)
	first, end := int(p.Start[col]), int(p.Start[col+1])
	// Where the row would be if the column had no gaps: it cannot be later.
	k := first + row - col - 1
	if k >= end || p.Row[k] != int32(row) {
		k = first + seek(p.Row[first:end], int32(row))
		if k == end || p.Row[k] != int32(row) {
			return none
		}
	}
	return p.N + k
}

// seek returns the number of the ascending rows that are less than row.
func seek(rows []int32, row int32) int {
	low, high := 0, len(rows)
	for high-low > 8 {
		if middle := (low + high) >> 1; rows[middle] < row {
			low = middle + 1
		} else {
			high = middle
		}
	}
	for low < high && rows[low] < row {
		low++
	}
	return low
}

func (p *Pattern) column(j int) []int32 { return p.Row[p.Start[j]:p.Start[j+1]] }

// buckets is a counting sort: count every item, layOut, then place every item.
// Bucket b's counter is at b+2 and its cursor at b+1, so that the cursors end
// up as the starts and no second array is needed.
type buckets []int32

func newBuckets(n int) buckets { return make(buckets, n+2) }

func (s buckets) count(b int32) { s[b+2]++ }

// layOut returns the number of items.
func (s buckets) layOut() int {
	var total int32
	for b, size := range s {
		total += size
		s[b] = total
	}
	return int(total)
}

// place returns the position of bucket b's next item.
func (s buckets) place(b int32) int32 {
	s[b+1]++
	return s[b+1] - 1
}

// starts returns where each bucket begins, then where the last one ends.
func (s buckets) starts() []int32 { return s[:len(s)-1] }

// noneOf returns n missing indices.
func noneOf(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = none
	}
	return s
}
