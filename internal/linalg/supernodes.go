package linalg

// A supernode is a connected set of columns of the tree that is stored as one
// dense block, with the rows of its top column. Merging columns whose rows
// differ stores some zeros, but makes fewer and larger matrix products
// (Ashcraft and Grimes 1989).

// maxWidth is the most columns in a panel. Wider supernodes are cut up, so
// that a panel's rows stay in cache and threads can share a dense block.
const maxWidth = 64

// supernodes returns an equivalent order in which each supernode is a run of
// columns, and the first column of each panel in that order, followed by N.
func (t *tree) supernodes() (order, first []int32) {
	n := int32(len(t.parent))
	top, width := t.amalgamate()

	// Supernodes go in the postorder of their tops, which keeps a panel close
	// in memory to those that it reads. next is each one's next free position.
	next := make([]int32, n)
	var position int32
	for _, j := range inverse(t.postorderRanks()) {
		if top[j] == j {
			next[j] = position
			for offset := int32(0); offset < width[j]; offset += maxWidth {
				first = append(first, position+offset)
			}
			position += width[j]
		}
	}
	order = make([]int32, n)
	for j, v := range t.order {
		order[next[top[j]]] = v
		next[top[j]]++
	}
	return order, append(first, n)
}

// amalgamate returns the top column of each column's supernode, and for the
// tops, the supernode's number of columns.
func (t *tree) amalgamate() (top, width []int32) {
	n := int32(len(t.parent))
	top, width = make([]int32, n), make([]int32, n)
	zeros := make([]float32, n)
	// Each column's children, with the longest first: it is the best match.
	firstChild, nextSibling := noneOf(int(n)), make([]int32, n)
	for j := range n {
		top[j], width[j] = j, 1
		for c := firstChild[j]; c != none; c = nextSibling[c] {
			missing := width[j] + t.below[j] - t.below[c]
			added := float32(missing) * float32(width[c])
			total := added + zeros[j] + zeros[c]
			if missing == 0 || worthMerging(width[j]+width[c], t.below[j], added, total) {
				top[c], zeros[j] = j, total
				width[j] += width[c]
			}
		}
		if parent := t.parent[j]; parent != none {
			link := &firstChild[parent]
			if *link != none && t.below[*link] > t.below[j] {
				link = &nextSibling[*link]
			}
			*link, nextSibling[j] = j, *link
		}
	}
	for j := n - 1; j >= 0; j-- {
		top[j] = top[top[j]]
	}
	return top, width
}

// worthMerging judges a merger by the zeros that it adds, and by the zeros in
// all of the resulting supernode, which has the given width and rows below.
func worthMerging(width, below int32, added, total float32) bool {
	const (
		overhead  = 48 // a panel's fixed costs, as a number of entries
		tolerance = 0.08
	)
	entries := float32(width) * (float32(width)/2 + float32(below))
	return width <= strip || added <= overhead && width <= 16 || total <= tolerance*entries
}

// treeOfFilled returns the tree of L, given its pattern and the order or nil.
func treeOfFilled(l *Pattern, order []int32) *tree {
	t := &tree{order: make([]int32, l.N), parent: noneOf(l.N), below: make([]int32, l.N)}
	for j := range l.N {
		rows := l.column(j)
		t.order[j], t.below[j] = int32(j), int32(len(rows))
		if len(rows) > 0 {
			t.parent[j] = rows[0]
		}
	}
	copy(t.order, order)
	return t
}
