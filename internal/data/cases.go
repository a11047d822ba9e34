package data

import (
	"bytes"
	"io"
	"slices"
)

// A Cell is one value of a case.
type Cell struct {
	Text     string
	Value    float64 // 0 unless IsNumber
	IsNumber bool
}

// Cases reads rows one at a time, as they arrive: delimited text under a header,
// or one JSON object a line.
type Cases struct {
	in *input
	layout
	keys   map[string]int // for JSON, the column of each key; else nil
	marks  marks
	fields []field
}

// OpenCases reads the header, or the first JSON object. The name is for messages.
// Since it cannot wait for the rows, the header is the first line that is not empty or a comment.
func OpenCases(r io.Reader, name string) (*Cases, error) {
	c := &Cases{in: newInput(r, name), layout: layout{sep: ','}}
	declared := false
	for {
		line, err := c.peek(firstLine)
		if err == io.EOF {
			return nil, &Error{File: name, Msg: "there are no cases"}
		} else if err != nil {
			return nil, err
		}
		if !declared {
			c.sep = headerSeparator(line)
		}
		var bad *Error
		switch sep, ok := declaredSeparator(line); {
		case ok:
			c.sep, declared = sep, true
		case c.sep.startsWithHash(line, 0) || c.sep.isEmptyRow(line):
		case isJSON(line):
			bad = c.readKeys(line)
		default:
			bad = c.readHeader(line)
		}
		if bad != nil {
			return nil, bad.at(name, c.in.line)
		}
		if c.keys == nil { // the first object is a case too
			c.in.consume(len(line))
		}
		if c.names != nil {
			return c, nil
		}
	}
}

// headerSeparator returns the first separator that splits a header.
func headerSeparator(line []byte) separator {
	for _, sep := range separatorsIn(line) {
		if fields, err := sep.split(nil, line); err == nil && len(fields) > 1 {
			return sep
		}
	}
	return ','
}

func (c *Cases) readHeader(line []byte) *Error {
	fields, err := c.sep.split(nil, line)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(fields, func(f field) bool { return len(f.text) > 0 && !isNumber(f.text) }) {
		return &Error{Msg: "the cases have no header", Hint: "add a first line that names each column"}
	}
	c.names, c.headerLine = columnNames(fields, filled(fields)), c.in.line
	return nil
}

// Names returns the name of each cell of a case.
func (c *Cases) Names() []string { return c.names }

// Next returns the next case in a new slice, or [io.EOF]. After an [*Error] for a malformed row,
// the next call goes on with the row below. After input that cannot be read, it returns io.EOF.
func (c *Cases) Next() ([]Cell, error) {
	firstRow, parse := c.firstRow, c.parseRow
	if c.keys != nil {
		firstRow, parse = firstLine, c.parseObject
	}
	for {
		row, err := c.peek(firstRow)
		if err != nil {
			return nil, err
		}
		line := c.in.line
		if c.skips(row) {
			c.in.consume(len(row))
			continue
		}
		cells, bad := parse(row)
		if bad != nil {
			if _, err := c.sep.split(nil, row); err != nil {
				row = firstLine(row) // a stray quote must not swallow the rows below
			}
			c.in.consume(len(row))
			return nil, bad.at(c.in.name, line)
		}
		c.in.consume(len(row))
		return cells, nil
	}
}

// peek waits until first finds something in the whole lines that have arrived.
func (c *Cases) peek(first func(lines []byte) []byte) ([]byte, error) {
	for searched := 0; ; {
		text := c.in.text
		if bytes.IndexByte(text[searched:], '\n') >= 0 || c.in.done && len(text) > 0 {
			if row := first(wholeLines(text)); row != nil {
				return row, nil
			}
		}
		if c.in.done {
			return nil, io.EOF
		}
		searched = len(text)
		if err := c.in.extend(); err != nil {
			c.in.text, c.in.done = nil, true
			return nil, err
		}
	}
}

func firstLine(lines []byte) []byte { return lines[:lineEnd(lines, 0)] }

// firstRow returns nil while an open quote may yet be closed.
func (c *Cases) firstRow(lines []byte) []byte {
	if !c.in.done && c.sep.rowEnd(lines, 0) < 0 {
		return nil
	}
	return c.sep.rowOrLine(lines)
}

func (c *Cases) parseRow(row []byte) (cells []Cell, err *Error) {
	if c.fields, err = c.splitRow(c.fields, row); err != nil {
		return nil, err
	}
	cells = make([]Cell, len(c.fields))
	marks := c.marks // a bad row is no evidence
	for i, f := range c.fields {
		cells[i].Text = string(f.text)
		if v, mark, ok := parseNumber(f.text); ok {
			cells[i].Value, cells[i].IsNumber = v, true
			marks.see(f.text, mark, c.sep, c.in.line, c.names[i])
		}
	}
	if err := marks.doubt(c.in.name); err != nil {
		return nil, err
	}
	c.marks = marks
	return cells, nil
}
