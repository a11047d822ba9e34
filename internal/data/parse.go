package data

import (
	"bytes"
	"math"
	"slices"
)

// A parser turns chunks of text into values. Each goroutine has its own.
type parser struct {
	*layout
	file     string
	outputs  []output
	columns  []column
	buffer   []byte
	fields   []field
	tryPlain bool // plainRows can do all that these columns need

	chunk *chunk
	line  int
	mark  byte // the decimal mark that needs no more evidence in this chunk, or 0
}

// A column says where the cells of one column go.
type column struct {
	numbers, codes []float64 // in the current chunk; nil if not wanted
	labels         dictionary
	end            byte // what follows the cell in a regular row
}

func newParser(l *loader) *parser {
	p := &parser{layout: &l.layout, file: l.in.name, outputs: l.outputs, columns: make([]column, len(l.names))}
	for i := range p.columns {
		p.columns[i].end = byte(p.sep)
	}
	p.columns[len(p.columns)-1].end = '\n'
	// A row with a number in it is not empty; and blanks around an unwanted cell need more care.
	p.tryPlain = hasPlainRows() && len(p.outputs) > 0 && (p.sep != blanks || len(p.outputs) == len(p.columns)) &&
		!slices.ContainsFunc(p.outputs, func(out output) bool { return out.isLabel })
	return p
}

// parse fills c from its text.
func (p *parser) parse(c *chunk, text []byte) *Error {
	p.chunk, p.line, p.mark = c, c.lines.first, 0
	for i, out := range p.outputs {
		if out.isLabel {
			p.columns[out.column].codes = c.values[i]
		} else {
			p.columns[out.column].numbers = c.values[i]
		}
	}
	var lastRow []byte
	lastLine := 0
	for len(text) > 0 {
		if p.tryPlain {
			if rows, end := plainRows(text, p.columns, c.rows, p.sep, p.mark); rows > 0 {
				c.lines.add(p.line, rows)
				c.rows += rows
				p.line += rows
				lastRow, lastLine = text[len(wholeLines(text[:end-1])):end], p.line-1
				if text = text[end:]; len(text) == 0 {
					break
				}
			}
		}
		end, lines, isRow, err := p.nextRow(text)
		if err != nil {
			return err.at(p.file, p.line)
		}
		if isRow {
			c.lines.add(p.line, 1)
			c.rows++
			lastRow, lastLine = text[:end], p.line
		}
		p.line += lines
		text = text[end:]
	}
	if lastRow != nil && p.isLabelledAsSummary(lastRow) {
		c.footer = lastLine
	}
	return nil
}

// nextRow stores the row, or passes the comment or empty row, at the start of text.
// It returns the length in bytes and in lines.
func (p *parser) nextRow(text []byte) (end, lines int, isRow bool, err *Error) {
	startsWithNumber := isDigit(text[0]) || text[0] == '-' && isDigit(text[1])
	if !startsWithNumber && p.skips(text) {
		return lineEnd(text, 0), 1, false, nil
	}
	if startsWithNumber || !p.sep.startsWithHash(text, 0) {
		if end = p.regularRow(text); end > 0 {
			return end, 1, true, nil
		}
	}
	row := p.sep.rowOrLine(text)
	return len(row), countLines(row), true, p.anyRow(row)
}

// regularRow stores the row at the start of text in one pass, and returns its length.
// It returns 0 unless the row is one line with the right number of cells.
func (p *parser) regularRow(text []byte) int {
	i, row := 0, p.chunk.rows
	for k := range p.columns {
		c := &p.columns[k]
		for text[i] == ' ' {
			i++
		}
		if c.numbers != nil && c.codes == nil {
			quotes := 0
			if text[i] == '"' {
				quotes = 1
			}
			v, end, ok := scanNumber(text, i+quotes, p.mark)
			if ok && (quotes == 0 || text[end] == '"') && text[end+quotes] == c.end {
				c.numbers[row], i = v, end+quotes+1
				continue
			}
		}
		f, next, err := p.sep.field(text, i)
		if err != nil || f.quoted && bytes.IndexByte(text[i:next-1], '\n') >= 0 {
			return 0
		}
		if atEnd := text[next-1] == '\n'; atEnd != (c.end == '\n') {
			if atEnd || p.exactWidth || text[next] != '\n' {
				return 0
			}
			next++ // a trailing separator
		}
		if p.sep == blanks && len(f.text) == 0 {
			return 0 // trailing blanks are no cell
		}
		p.store(k, f.text)
		i = next
	}
	return i
}

// anyRow stores a row of any shape, or says what is wrong with it.
func (p *parser) anyRow(row []byte) (err *Error) {
	if p.fields, err = p.splitRow(p.fields, row); err != nil {
		return err
	}
	first := p.fields[0]
	if p.numbered && p.columns[0].codes == nil && !first.quoted &&
		bytes.HasPrefix(first.text, []byte("#")) && isNumber(first.text[1:]) {
		return &Error{Column: p.names[0], Msg: quote(string(first.text)) + " could be a label or the start of a comment",
			Hint: `start a comment with "# ", or put the label in quotes`}
	}
	for k, f := range p.fields {
		p.store(k, f.text)
	}
	return nil
}

// store puts a cell of column k in the current row. Storing it again does no harm.
func (p *parser) store(k int, cell []byte) {
	c, row := &p.columns[k], p.chunk.rows
	if c.codes != nil {
		c.codes[row] = math.NaN()
		if len(cell) > 0 {
			c.codes[row] = float64(c.labels.code(cell))
		}
	}
	if c.numbers == nil {
		return
	}
	v, mark, ok := parseNumber(cell)
	if !ok {
		v = p.chunk.texts.add(p.chunk.index, cell)
	} else if p.chunk.marks.see(cell, mark, p.sep, p.line, p.names[k]) && mark != byte(p.sep) {
		p.mark = mark
	}
	c.numbers[row] = v
}

// isLabelledAsSummary reports whether some cell of a row is a word like "Total".
func (p *parser) isLabelledAsSummary(row []byte) bool {
	p.fields, _ = p.sep.split(p.fields[:0], row)
	for _, f := range p.fields {
		switch string(bytes.ToLower(bytes.TrimRight(f.text, ":"))) {
		case "total", "totals", "grand total", "sum", "mean", "average":
			return true
		}
	}
	return false
}

// endsInSummary reports whether the last value is, up to rounding, the sum or mean of the others.
func endsInSummary(values []float64) bool {
	if len(values) < 3 {
		return false
	}
	sum, n := 0.0, 0.0
	for _, v := range values[:len(values)-1] {
		if !math.IsNaN(v) {
			sum, n = sum+v, n+1
		}
	}
	last := values[len(values)-1]
	return min(math.Abs(last-sum), math.Abs(last-sum/n)) <= 0.01*math.Abs(last)
}
