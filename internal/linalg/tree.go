package linalg

// A tree is the elimination tree (Liu 1990): the parent of a column of L is its
// first row under the diagonal. A column only ever changes its ancestors.
// Columns are numbered by their position in order.
type tree struct {
	order  []int32
	parent []int32 // none for a root
	below  []int32 // the number of entries under the diagonal
}

// newTree takes time nearly linear in the size of g, however large L is.
func newTree(g *graph, order []int32) *tree {
	t := &tree{order: order, parent: make([]int32, g.n), below: make([]int32, g.n)}
	rank, shortcut := inverse(order), make([]int32, g.n)
	t.findParents(g, rank, shortcut)
	t.countBelow(g, rank, shortcut)
	return t
}

// findParents makes each i the parent of the subtrees so far that row i touches.
func (t *tree) findParents(g *graph, rank, shortcut []int32) {
	for i := range g.n {
		t.parent[i], shortcut[i] = none, i
		for _, v := range g.neighbours(t.order[i]) {
			if j := rank[v]; j < i {
				if root := findRoot(shortcut, j); root != i {
					t.parent[root], shortcut[root] = i, i
				}
			}
		}
	}
}

// findRoot follows shortcuts to the node that points to itself, halving the path.
func findRoot(shortcut []int32, j int32) int32 {
	for shortcut[j] != j {
		shortcut[j] = shortcut[shortcut[j]]
		j = shortcut[j]
	}
	return j
}

// countBelow follows Gilbert, Ng and Peyton (1994). Row i of L is the union of
// the paths that lead up to i from the entries in row i of A. Put +1 where each
// path starts, and −1 where it meets the path before it in postorder, or at i
// for the first. The sum over j's subtree then counts the rows that pass j.
func (t *tree) countBelow(g *graph, rank, shortcut []int32) {
	previous := make([]int32, g.n) // where each row's last path started
	for j := range g.n {
		shortcut[j], previous[j] = j, j
	}
	for _, j := range inverse(t.postorderRanks()) {
		for _, v := range g.neighbours(t.order[j]) {
			if i := rank[v]; i > j {
				t.below[j]++
				t.below[findRoot(shortcut, previous[i])]--
				previous[i] = j
			}
		}
		if parent := t.parent[j]; parent != none {
			shortcut[j] = parent
			t.below[parent] += t.below[j]
		}
	}
}

// postorderRanks numbers the columns so that each subtree is a run of numbers
// that ends at its root. Siblings keep their order.
func (t *tree) postorderRanks() []int32 {
	n := len(t.parent)
	rank, free := make([]int32, n), make([]int32, n)
	descendants := rank // each is read just before its rank is written
	for j, parent := range t.parent {
		if parent != none {
			descendants[parent] += descendants[j] + 1
		}
	}
	freeForRoots := int32(n)
	for j := n - 1; j >= 0; j-- {
		end := &freeForRoots
		if parent := t.parent[j]; parent != none {
			end = &free[parent]
		}
		last := *end - 1
		*end = last - descendants[j]
		rank[j], free[j] = last, last
	}
	return rank
}
