package linalg

import (
	"math/bits"
	"slices"
)

// Minimum degree eliminates, again and again, an unknown with the fewest
// neighbours. Doing so joins those neighbours into a clique. Three ideas from
// Amestoy, Davis and Duff (1996) make that fast:
//
//   - A clique is stored as a list of members, not as edges, and it replaces
//     the cliques it contains, so the graph never grows.
//   - Degrees are only bounded from above, by a sum over cliques.
//   - Twins, unknowns with the same neighbours, merge into one heavier vertex.
type minDegree struct {
	vertices []vertex
	cliques  []clique // in the order they were made
	links    []int32  // the vertices' lists
	members  []int32  // the cliques' lists
	twin     []int32  // rings of merged unknowns

	withDegree []int32 // the first vertex of each degree
	lowest     int32   // no vertex has a lower degree
	remaining  int32   // the weight not yet eliminated
	settled    bool    // the rest go in the order of their present degrees

	withHash []int32 // the first vertex with each hash
}

// A vertex is a set of twins. Its list is its cliques and then its peers, the
// neighbours that no clique accounts for.
type vertex struct {
	start, cliques, length int32
	weight                 int32 // the number of twins; 0 once eliminated or merged
	degree                 int32
	newest                 int32 // the last clique it joined
	next, previous         int32 // among vertices of the same degree, or of the same hash
}

type clique struct {
	start, length int32
	weight        int32 // of all members; 0 once replaced
	outside       int32 // the weight of members that are not in clique comparedTo
	comparedTo    int32
}

// Once L has a dense block this wide (about 10¹¹ flops), the factorization is
// too costly for a better order to be worth a long search.
const hopelessDegree = 7000

// minimumDegree returns the unknowns in the order to eliminate them, hubs last.
func minimumDegree(g *graph, h *hubs) []int32 {
	m, order := newMinDegree(g, h), make([]int32, 0, g.n)
	for m.remaining > 0 {
		for m.withDegree[m.lowest] == none {
			m.lowest++
		}
		pivot := m.withDegree[m.lowest]
		m.unlist(pivot)
		m.remaining -= m.vertices[pivot].weight
		m.vertices[pivot].weight = 0
		if !m.settled {
			m.eliminate(pivot)
		}
		order = append(order, pivot)
		for v := m.twin[pivot]; v != pivot; v = m.twin[v] {
			order = append(order, v)
		}
	}
	return append(order, h.list...)
}

func newMinDegree(g *graph, h *hubs) *minDegree {
	n := int(g.n)
	m := &minDegree{
		vertices: make([]vertex, n), cliques: make([]clique, 0, n),
		links: make([]int32, 0, len(g.adjacent)), members: make([]int32, 0, len(g.adjacent)+n),
		twin: make([]int32, n), withDegree: noneOf(n),
	}
	for v := range g.n {
		if h.has(v) {
			continue
		}
		start := int32(len(m.links))
		for _, u := range g.neighbours(v) {
			if !h.has(u) {
				m.links = append(m.links, u)
			}
		}
		degree := int32(len(m.links)) - start
		m.vertices[v] = vertex{start: start, length: degree, weight: 1, degree: degree, newest: none}
		m.twin[v] = v
		m.remaining++
		m.enlist(v)
	}
	return m
}

// enlist puts v among the vertices of its degree.
func (m *minDegree) enlist(v int32) {
	x := &m.vertices[v]
	x.previous, x.next = none, m.withDegree[x.degree]
	if x.next != none {
		m.vertices[x.next].previous = v
	}
	m.withDegree[x.degree] = v
	m.lowest = min(m.lowest, x.degree)
}

func (m *minDegree) unlist(v int32) {
	x := &m.vertices[v]
	if x.next != none {
		m.vertices[x.next].previous = x.previous
	}
	if x.previous != none {
		m.vertices[x.previous].next = x.next
	} else {
		m.withDegree[x.degree] = x.next
	}
}

func (m *minDegree) list(x *vertex) (cliques, peers []int32) {
	list := m.links[x.start : x.start+x.length]
	return list[:x.cliques], list[x.cliques:]
}

// eliminate replaces pivot by the clique of its neighbours and updates their degrees.
func (m *minDegree) eliminate(pivot int32) {
	id := int32(len(m.cliques))
	start := m.gatherNeighbours(pivot, id)
	members := m.members[start:]
	m.measureOverlaps(members, id)

	size := 1 << bits.Len(uint(len(members)))
	for len(m.withHash) < size {
		m.withHash = append(m.withHash, none)
	}
	withHash := m.withHash[:size]
	var weight int32
	for _, v := range members {
		x := &m.vertices[v]
		outside, hash := m.relink(x, id)
		if outside == 0 { // it has only the pivot's neighbours, so it can go now at no cost
			m.remaining -= x.weight
			m.merge(pivot, v)
			continue
		}
		weight += x.weight
		x.degree = int32(min(int(x.degree), outside))
		m.mergeWithTwin(v, hash, withHash)
	}

	kept := members[:0]
	for _, v := range members {
		if x := &m.vertices[v]; x.weight > 0 {
			withHash[int(x.previous)&(size-1)] = none
			x.degree = min(x.degree+weight, m.remaining) - x.weight
			m.enlist(v)
			kept = append(kept, v)
		}
	}
	m.members = m.members[:start+len(kept)]
	m.cliques = append(m.cliques, clique{start: int32(start), length: int32(len(kept)), weight: weight})
	m.settled = weight > hopelessDegree
}

// gatherNeighbours appends the members of the new clique id to m.members and
// returns where they start. The pivot's old cliques are part of the new one.
func (m *minDegree) gatherNeighbours(pivot, id int32) int {
	if cap(m.members)-len(m.members) < int(m.vertices[pivot].degree) {
		m.compactMembers()
	}
	start := len(m.members)
	cliques, peers := m.list(&m.vertices[pivot])
	for _, c := range cliques {
		if old := &m.cliques[c]; old.weight > 0 {
			old.weight = 0
			m.join(m.members[old.start:][:old.length], id)
		}
	}
	m.join(peers, id)
	return start
}

func (m *minDegree) join(candidates []int32, id int32) {
	for _, v := range candidates {
		if x := &m.vertices[v]; x.weight > 0 && x.newest != id {
			x.newest = id
			m.unlist(v)
			m.members = append(m.members, v)
		}
	}
}

// compactMembers frees the lists of replaced cliques.
func (m *minDegree) compactMembers() {
	kept := m.members[:0]
	for i := range m.cliques {
		if c := &m.cliques[i]; c.weight > 0 {
			list := m.members[c.start:][:c.length]
			c.start = int32(len(kept))
			kept = append(kept, list...)
		}
	}
	m.members = slices.Grow(kept, len(kept))
}

// measureOverlaps finds how much of each older clique lies outside the new one.
func (m *minDegree) measureOverlaps(members []int32, id int32) {
	all := m.cliques
	for _, v := range members {
		x := &m.vertices[v]
		cliques, _ := m.list(x)
		for _, c := range cliques {
			old := &all[c]
			outside := old.outside
			if old.comparedTo != id {
				outside = old.weight
			}
			old.comparedTo, old.outside = id, outside-x.weight
		}
	}
}

// relink drops from x's list whatever the new clique covers, and adds that
// clique. It returns a bound on the weight of x's neighbours outside the
// clique, and a hash of the list.
func (m *minDegree) relink(x *vertex, id int32) (outside int, hash int32) {
	cliques, peers := m.list(x)
	list := m.links[x.start:]
	length := 0
	for _, c := range cliques {
		old := &m.cliques[c]
		if old.outside <= 0 {
			old.weight = 0
			continue
		}
		outside += int(old.outside)
		hash += c
		list[length] = c
		length++
	}
	firstPeer := length
	for _, u := range peers {
		if y := &m.vertices[u]; y.weight > 0 && y.newest != id {
			outside += int(y.weight)
			hash += u
			list[length] = u
			length++
		}
	}
	// There is room: x has lost either the pivot or one of the pivot's cliques.
	list[length] = list[firstPeer]
	list[firstPeer] = id
	x.cliques, x.length = int32(firstPeer+1), int32(length+1)
	return outside, hash
}

// mergeWithTwin merges v into an earlier member of the new clique that has the
// same list, or else files it under its hash, which it keeps in previous.
func (m *minDegree) mergeWithTwin(v, hash int32, withHash []int32) {
	x := &m.vertices[v]
	first := &withHash[int(hash)&(len(withHash)-1)]
	for u := *first; u != none; u = m.vertices[u].next {
		if y := &m.vertices[u]; y.previous == hash && m.sameList(x, y) {
			y.weight += x.weight
			m.merge(u, v)
			return
		}
	}
	x.previous, x.next = hash, *first
	*first = v
}

func (m *minDegree) sameList(x, y *vertex) bool {
	if x.length != y.length || x.cliques != y.cliques {
		return false
	}
	xCliques, xPeers := m.list(x)
	yCliques, yPeers := m.list(y)
	// Cliques stay in the order they were made; peers get shuffled.
	if !slices.Equal(xCliques, yCliques) {
		return false
	}
	slices.Sort(xPeers)
	slices.Sort(yPeers)
	return slices.Equal(xPeers, yPeers)
}

// merge makes v and its twins follow u out of the graph.
func (m *minDegree) merge(u, v int32) {
	m.twin[u], m.twin[v] = m.twin[v], m.twin[u]
	m.vertices[v].weight = 0
}
