package data

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
)

const (
	chunkBytes = 256 << 10 // stays in a core's cache from reading to parsing
	maxParsers = 16        // reading is serial, and cannot feed more
	spareCells = 2 << 20   // the most that is set aside at a time when the size is unknown
)

// An output is a column of the file, wanted as numbers or as labels.
type output struct {
	column  int
	isLabel bool
}

// A chunk is a run of whole rows, and what a parser made of them.
type chunk struct {
	index  int
	values [][]float64 // by output; label codes are the parser's own
	rows   int
	lines  lineBlock
	texts  cellTexts
	marks  marks
	footer int // the line of the last row if its label is like "Total", else 0
	parser *parser
	err    error
}

// A loader deals chunks of a file to parsers. It gives each chunk its place in the columns before
// it is parsed, so that values are written once, and the result does not depend on who is first.
type loader struct {
	*Source
	outputs    []output
	chunkBytes int

	mu     sync.Mutex // guards the input and what follows
	chunks []*chunk
	first  [][]float64 // by output: the first storage, which is all of it if the estimate held
	free   [][]float64 // by output: the storage not yet dealt out
	dealt  int         // rows
	failed bool
}

func newLoader(s *Source, numbers, labels []int, chunkBytes int) *loader {
	l := &loader{Source: s, chunkBytes: chunkBytes}
	for i, columns := range [][]int{numbers, labels} {
		for _, column := range slices.Compact(slices.Sorted(slices.Values(columns))) {
			l.outputs = append(l.outputs, output{column, i == 1})
		}
	}
	return l
}

func (l *loader) load() (*Table, error) {
	var wg sync.WaitGroup
	p := newParser(l)
	c, text := l.next(p)
	if c != nil && !l.in.done {
		for range min(runtime.GOMAXPROCS(0), maxParsers) - 1 {
			wg.Go(func() {
				p := newParser(l)
				p.buffer = make([]byte, 0, l.chunkBytes+4*minRead)
				c, text := l.next(p)
				l.work(p, c, text)
			})
		}
	}
	l.work(p, c, text)
	wg.Wait()
	return l.assemble()
}

// work parses c, and then further chunks until there are none.
func (l *loader) work(p *parser, c *chunk, text []byte) {
	for ; c != nil; c, text = l.next(p) {
		if err := p.parse(c, text); err != nil {
			l.mu.Lock()
			c.err, l.failed = err, true
			l.mu.Unlock()
		}
	}
}

// next reads the next chunk into p's buffer. It returns nil at the end, and after any error.
func (l *loader) next(p *parser) (*chunk, []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	in := l.in
	if l.failed || in.done && len(in.text) == 0 {
		return nil, nil
	}
	c := &chunk{index: len(l.chunks), parser: p, lines: lineBlock{first: in.line}}
	l.chunks = append(l.chunks, c)
	if c.index > 0 {
		in.text = append(slices.Grow(p.buffer[:0], len(in.text)+slack), in.text...)
	}
	text, err := l.readRows()
	if err != nil {
		c.err, l.failed = err, true
		return nil, nil
	}
	p.buffer = text
	lines := in.line - c.lines.first
	c.lines.bits = make([]uint64, (lines+63)/64)
	c.values = l.place(min(lines, len(text)/len(l.names)+1), len(text)) // a row has a byte for each cell
	return c, text
}

// readRows consumes about a chunk of whole rows.
func (l *loader) readRows() ([]byte, error) {
	in, end := l.in, 0
	for want := l.chunkBytes; end == 0 && !in.done; want = min(2*len(in.text), MaxLineBytes+1) {
		for !in.done && len(in.text) < want {
			if err := in.fill(); err != nil {
				return nil, err
			}
		}
		if end = l.sep.wholeRows(in.text); end == 0 && len(in.text) > MaxLineBytes {
			return nil, in.tooLong()
		}
	}
	if in.done {
		end = len(in.text) // the parser reports an open quote
	}
	text := in.consume(end)
	if in.line-l.headerLine-1 > MaxRows {
		return nil, &Error{File: in.name, Msg: fmt.Sprintf("there are more than the limit of %d rows", MaxRows)}
	}
	return text, nil
}

// place deals out storage for a chunk of the given size.
func (l *loader) place(rows, bytes int) [][]float64 {
	if len(l.outputs) > 0 && (l.free == nil || len(l.free[0]) < rows) {
		room := rows
		switch {
		case l.in.done:
		case l.free == nil && l.in.size > 0:
			// Memory that is never touched costs nothing, so the margin is wide.
			room = int(min(1.25*float64(rows)*float64(l.in.size)/float64(bytes), MaxRows))
		default:
			room = min(4*l.dealt, spareCells/len(l.outputs))
		}
		l.free = makeColumns(len(l.outputs), max(room, rows))
		if l.first == nil {
			l.first = slices.Clone(l.free)
		}
	}
	l.dealt += rows
	values := make([][]float64, len(l.outputs))
	for i, free := range l.free {
		values[i], l.free[i] = free[:rows], free[rows:]
	}
	return values
}

// assemble joins the chunks into a table.
func (l *loader) assemble() (*Table, error) {
	o := &origin{file: l.in.name, names: l.names}
	t := &Table{Numbers: make([][]float64, len(l.names)), Labels: make([]*Labels, len(l.names)), origin: o}
	var marks marks
	for _, c := range l.chunks {
		if c.err != nil {
			return nil, c.err
		}
		t.Rows += c.rows
		marks.merge(c.marks)
		o.lines, o.texts = append(o.lines, c.lines), append(o.texts, c.texts)
		if c.rows > 0 {
			o.footer = c.footer
		}
	}
	if t.Rows == 0 {
		return nil, &Error{File: o.file, Msg: "there is a header but no rows"}
	}
	if err := marks.doubt(o.file); err != nil {
		return nil, err
	}

	columns := l.first
	if len(columns) > 0 && len(columns[0]) < l.dealt {
		columns = makeColumns(len(l.outputs), t.Rows)
	}
	for i, out := range l.outputs {
		column := columns[i][:t.Rows:t.Rows]
		l.gather(column, i)
		if out.isLabel {
			t.Labels[out.column] = l.mergeLabels(column, i)
		} else {
			t.Numbers[out.column] = column
		}
	}
	if o.footer != 0 && !slices.ContainsFunc(t.Numbers, endsInSummary) {
		o.footer = 0
	}
	return t, nil
}

// gather moves an output's values into column, unless they are there already.
func (l *loader) gather(column []float64, output int) {
	for _, c := range l.chunks {
		if values := c.values[output][:c.rows]; c.rows > 0 && &values[0] != &column[0] {
			copy(column, values)
		}
		column = column[c.rows:]
	}
}

// mergeLabels replaces each parser's own codes by common ones.
func (l *loader) mergeLabels(codes []float64, output int) *Labels {
	var all dictionary
	recoders := map[*parser]*recoder{}
	rest := codes
	for _, c := range l.chunks {
		own := &c.parser.columns[l.outputs[output].column].labels
		if recoders[c.parser] == nil {
			recoders[c.parser] = newRecoder(len(own.ends), func(old int) int { return all.code(own.name(old)) })
		}
		recoders[c.parser].recode(rest[:c.rows])
		rest = rest[c.rows:]
	}
	return &Labels{Codes: codes, Names: all.names()}
}

// makeColumns makes n columns in one allocation.
func makeColumns(n, rows int) [][]float64 {
	all := make([]float64, n*rows)
	adviseHugePages(all)
	columns := make([][]float64, n)
	for i := range columns {
		columns[i] = all[i*rows : (i+1)*rows : (i+1)*rows]
	}
	return columns
}
