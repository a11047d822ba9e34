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

func (g *graph) degree(v int32) int32 { return g.start[v+1] - g.start[v] }

// fillReducingOrder returns the unknowns in the order to eliminate them.
// Hubs, the unknowns with very many neighbours, go last: any good order puts
// them there, and minimum degree would take quadratic time to find that out.
func fillReducingOrder(g *graph) []int32 {
	limit := g.hubDegree()
	order := make([]int32, 0, g.n)
	if g.isNarrow(limit) {
		for v := range g.n {
			if g.degree(v) <= limit {
				order = append(order, v)
			}
		}
	} else {
		order = appendMinimumDegree(order, g, limit)
	}
	ordinary := len(order)
	for v := range g.n {
		if g.degree(v) > limit {
			order = append(order, v)
		}
	}
	slices.SortStableFunc(order[ordinary:], func(u, v int32) int { return cmp.Compare(g.degree(u), g.degree(v)) })
	return order
}

// hubDegree returns the degree above which an unknown is a hub. Since it grows
// as √n, the hubs' block of L is not much larger than the matrix even if it fills.
func (g *graph) hubDegree() int32 {
	root, mean := math.Sqrt(float64(g.n)), float64(len(g.adjacent))/float64(g.n)
	return int32(min(10*root, max(10*mean, root/4)))
}

// isNarrow reports whether, hubs aside, the natural order is so good that a
// search for a better one would not repay its cost. A row of L can fill only
// from its first entry to the diagonal, so the sum of those spans bounds L.
func (g *graph) isNarrow(hubDegree int32) bool {
	const cheapEntries = 200
	spans := 0
	for v := range g.n {
		if g.degree(v) > hubDegree {
			continue
		}
		for _, u := range g.neighbours(v) {
			if g.degree(u) <= hubDegree {
				spans += int(max(v-u, 0))
				break
			}
		}
	}
	entries := len(g.adjacent) / 2
	return spans <= 2*entries+int(g.n)+cheapEntries
}

// unlessNatural returns nil in place of the order 0, 1, 2, …
func unlessNatural(order []int32) []int32 {
	if slices.IsSorted(order) {
		return nil
	}
	return order
}

// inverse returns each unknown's position in the order.
func inverse(order []int32) []int32 {
	rank := make([]int32, len(order))
	for k, v := range order {
		rank[v] = int32(k)
	}
	return rank
}
