package linalg

import (
	"cmp"
	"math"
	"slices"
)

// fillsNothing reports whether elimination in the natural order creates no
// entry, as in a full band or dense diagonal blocks. It is enough that each
// column's first row has all the column's other rows (Rose, Tarjan and Lueker 1976).
func fillsNothing(p *Pattern) bool {
	if len(p.Row) == p.N*(p.N-1)/2 {
		return true
	}
	for j := range p.N {
		rows := p.column(j)
		if len(rows) < 2 {
			continue
		}
		parent := p.column(int(rows[0]))
		for _, i := range rows[1:] {
			if len(parent) > 0 && parent[0] != i {
				parent = parent[seek(parent, i):]
			}
			if len(parent) == 0 || parent[0] != i {
				return false
			}
			parent = parent[1:]
		}
	}
	return true
}

// A graph lists each unknown's neighbours in both triangles, ascending.
type graph struct {
	n               int32
	start, adjacent []int32
}

func newGraph(p *Pattern) *graph {
	lists := newBuckets(p.N)
	for j := range p.N {
		for _, i := range p.column(j) {
			lists.count(i)
			lists.count(int32(j))
		}
	}
	adjacent := make([]int32, lists.layOut())
	for j := range p.N {
		for _, i := range p.column(j) {
			adjacent[lists.place(i)] = int32(j)
			adjacent[lists.place(int32(j))] = i
		}
	}
	return &graph{int32(p.N), lists.starts(), adjacent}
}

func (g *graph) neighbours(v int32) []int32 { return g.adjacent[g.start[v]:g.start[v+1]] }

// hubs picks out the unknowns with very many neighbours. They go last: any good
// order puts them there, and minimum degree would take quadratic time to find that out.
type hubs struct {
	degree []int32
	limit  int32   // the highest degree of an ordinary unknown
	list   []int32 // by increasing degree
}

func findHubs(p *Pattern) hubs {
	// As the limit grows with √N, the hubs' block of L is not much larger than
	// the matrix even if it fills.
	root, mean := math.Sqrt(float64(p.N)), 2*float64(len(p.Row))/float64(p.N)
	h := hubs{degree: make([]int32, p.N), limit: int32(min(10*root, max(10*mean, root/4, 20)))}
	for _, i := range p.Row {
		h.degree[i]++
	}
	for j := range int32(p.N) {
		if h.degree[j] += p.Start[j+1] - p.Start[j]; h.has(j) {
			h.list = append(h.list, j)
		}
	}
	slices.SortStableFunc(h.list, func(u, v int32) int { return cmp.Compare(h.degree[u], h.degree[v]) })
	return h
}

func (h *hubs) has(v int32) bool { return h.degree[v] > h.limit }

// movedLast returns the natural order with the hubs at the end.
func (h *hubs) movedLast() []int32 {
	order := make([]int32, 0, len(h.degree))
	for v := range int32(len(h.degree)) {
		if !h.has(v) {
			order = append(order, v)
		}
	}
	return append(order, h.list...)
}

// envelope bounds the entries of L in the natural order, hubs left out: a row
// can fill only from its first entry to the diagonal.
func envelope(p *Pattern, h *hubs) (entries int) {
	started := make([]bool, p.N)
	for j := range int32(p.N) {
		if h.has(j) {
			continue
		}
		for _, i := range p.column(int(j)) {
			if !started[i] && !h.has(i) {
				started[i] = true
				entries += int(i - j)
			}
		}
	}
	return entries
}

// unlessNatural returns nil in place of the order 0, 1, 2, …
func unlessNatural(order []int32) []int32 {
	if slices.IsSorted(order) {
		return nil
	}
	return order
}

// inverse returns each unknown's position in the order, or nil for nil.
func inverse(order []int32) []int32 {
	if order == nil {
		return nil
	}
	rank := make([]int32, len(order))
	for k, v := range order {
		rank[v] = int32(k)
	}
	return rank
}
