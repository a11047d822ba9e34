package linalg

// A worker factors one panel at a time, with its own scratch space.
type worker struct {
	*panels
	offsetOf []int32 // where each row of L starts in the present panel
	offsets  []int32 // the same for the rows of one product
	packed   [maxWidth * 2 * strip]float64
}

func newWorker(p *panels) *worker {
	tallest := 0
	for i := range p.list {
		tallest = max(tallest, p.list[i].height())
	}
	return &worker{panels: p, offsetOf: make([]int32, p.a.N), offsets: make([]int32, tallest)}
}

// load sets the panel to its columns of the shifted matrix.
func (w *worker) load(s *panel, val, shift []float64) {
	l, stride, offsetOf := w.values(s), int32(s.stride()), w.offsetOf
	clear(l)
	for c := range s.width {
		offsetOf[s.first+c] = c * stride
	}
	for r, i := range w.rows(s) {
		offsetOf[i] = (s.width + int32(r)) * stride
	}
	lower := val[w.a.N:]
	for c := range s.width {
		j := s.first + c
		from, to := w.a.Start[j], w.a.Start[j+1]
		if w.order == nil {
			for k, i := range w.a.Row[from:to] {
				l[offsetOf[i]+c] = lower[int(from)+k]
			}
		} else {
			source := w.a.source[from:to]
			for k, i := range w.a.Row[from:to] {
				l[offsetOf[i]+c] = lower[source[k]]
			}
			j = w.order[j]
		}
		l[c*stride+c] = val[j]
		if shift != nil {
			l[c*stride+c] += shift[j]
		}
	}
}

// apply subtracts a finished panel's contribution from the loaded one.
func (w *worker) apply(target *panel, u update) {
	source := &w.list[u.source]
	rows := w.rows(source)[u.from:]
	offsets, offsetOf := w.offsets[:len(rows)], w.offsetOf
	for r, i := range rows {
		offsets[r] = offsetOf[i]
	}
	l, stride := w.values(target), source.stride()
	a, d := w.val[source.val+int(source.width+u.from)*stride:], w.pivotsOf(source)

	// Take the rows that fall in one or two strips of the target at a time.
	for from, to, end := 0, 0, int(u.to-u.from); from < end; from = to {
		left := (rows[from] - target.first) &^ (strip - 1)
		var lanes [2 * strip]int
		for ; to < end && rows[to]-target.first < left+2*strip; to++ {
			lanes[to-from] = int(rows[to] - target.first - left)
		}
		w.subtract(l[left:], offsets[from:], lanes[:to-from], a[from*stride:], stride, d)
	}
}

var zeroRow [maxWidth]float64

// subtract does c[offsets[r]+lanes[q]] −= Σₖ a[r][k] d[k] a[q][k] for all r and
// q. Spreading the rows q over their lanes, with zeros between, lets the kernel
// write straight into the target.
func (w *worker) subtract(c []float64, offsets []int32, lanes []int, a []float64, stride int, d []float64) {
	width, q := wholeStrips(lanes[len(lanes)-1]+1), 0
	for left := 0; left < width; left += strip {
		rows := [strip][]float64{zeroRow[:], zeroRow[:], zeroRow[:], zeroRow[:]}
		for ; q < len(lanes) && lanes[q] < left+strip; q++ {
			rows[lanes[q]&(strip-1)] = a[q*stride:]
		}
		packStrip(w.packed[left:], width, &rows, d[:wholeStrips(len(d))])
	}
	subtractProduct(c, offsets, a, stride, w.packed[:len(d)*width], width)
}

// finish factors a panel that has had all its updates, from left to right.
func (w *worker) finish(s *panel) (negative int, ok bool) {
	l, stride, width := w.values(s), s.stride(), int(s.width)
	d, offsets := w.pivotsOf(s), w.offsets[:s.height()]
	if width > strip {
		for r := range offsets {
			offsets[r] = int32(r * stride)
		}
	}
	lanes := [2 * strip]int{0, 1, 2, 3, 4, 5, 6, 7}
	for c := 0; c < width; c += strip {
		// The wide kernel is faster, so strips are brought up to date in pairs,
		// and the second of a pair then lacks only the first.
		from, count := 0, 2*strip
		if c%(2*strip) != 0 {
			from, count = c-strip, strip
		}
		if c > 0 {
			w.subtract(l[c:], offsets[c:], lanes[:min(count, width-c)], l[c*stride+from:], stride, d[from:c])
		}
		if !eliminateStrip(l[c*stride+c:], stride, d[c:min(c+strip, width)]) {
			return 0, false
		}
	}
	for _, pivot := range d {
		if pivot < 0 {
			negative++
		}
	}
	return negative, true
}

// eliminateStrip factors the len(d) ≤ strip columns whose diagonal starts at
// l[0], and reports whether the pivots were usable.
func eliminateStrip(l []float64, stride int, d []float64) bool {
	var t triangle
	for r := range d {
		row := (*[strip]float64)(l[r*stride:])
		pivot := row[r]
		for c := range r {
			entry := row[c]
			for k := c + 1; k < r; k++ {
				row[k] -= entry * t[c][k]
			}
			row[c] = entry * t[strip-1][c]
			t[c][r] = row[c]
			pivot -= entry * row[c]
		}
		if !isPivot(pivot) {
			return false
		}
		d[r], t[strip-1][r] = pivot, 1/pivot
	}
	if below := len(d) * stride; below < len(l) {
		divideRows(l[below:], stride, &t)
	}
	return true
}
