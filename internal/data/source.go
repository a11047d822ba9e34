// Package data reads delimited text into columns.
//
// It takes files as people save them (see docs/files.md), and refuses what it cannot read in
// just one way: no row is dropped or misread in silence.
package data

import (
	"bytes"
	"io"
)

// Limits on a table. Cases have no limit on their number.
const (
	MaxLineBytes = 8 << 20     // in one row, and in all that is above the first row
	MaxColumns   = 100_000     // in one row
	MaxRows      = 200_000_000 // counting empty rows and comments too
)

// A Source is a table whose header has been read, and whose rows have not.
type Source struct {
	in *input
	layout
}

// Open reads the first rows of r, enough to settle the separator and the header.
// The name is for messages.
func Open(r io.Reader, name string) (*Source, error) {
	in := newInput(r, name)
	top, err := readTop(in)
	if err != nil {
		return nil, err
	}
	if isJSON(top) {
		return nil, &Error{File: name, Msg: "this is JSON, not a table", Hint: "convert it to CSV"}
	}
	separators := separatorsIn(top)
	if sep, ok := declaredSeparator(top); ok {
		separators = []separator{sep}
		top = top[len(in.consume(lineEnd(top, 0))):]
	}
	l, start, bad := bestSample(separators, top, in.line).settle()
	if bad != nil {
		return nil, bad.at(name, bad.Line)
	}
	in.consume(start)
	return &Source{in: in, layout: l}, nil
}

// Names returns the name of each column: its trimmed header cell or, for want of one, $1, $2...
// Two columns may have the same name.
func (s *Source) Names() []string { return s.names }

// Read reads the rows, keeping the columns listed as numbers and as labels; a column may be
// in both lists. A cell with no number in it is not an error until [Table.Check].
// Read may be called once.
func (s *Source) Read(numbers, labels []int) (*Table, error) {
	return newLoader(s, numbers, labels, chunkBytes).load()
}

// isJSON reports whether text starts like an object with a key, or a list of such objects.
func isJSON(text []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimLeft(text, "[ \t\n"), []byte("{"))
	return ok && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}
