package data

import (
	"bytes"
	"fmt"
	"strings"
)

// marks is the evidence on a file's decimal mark. Each number is read with the mark it has;
// the evidence then says whether that mark could have been a thousands separator.
type marks struct {
	point, comma sighting
}

// A sighting is the first number with a given mark.
type sighting struct {
	line         int // 0 if there has been none
	column, text string
	decimal      bool // some number, maybe a later one, showed that the mark is decimal
}

// see notes a number and its mark, and reports whether the mark is now known to be decimal.
func (m *marks) see(cell []byte, mark byte, sep separator, line int, column string) bool {
	if mark == 0 {
		return false
	}
	s := &m.point
	if mark == ',' {
		s = &m.comma
	}
	if s.line == 0 {
		*s = sighting{line: line, column: column, text: string(cell)}
	}
	// Semicolons are what spreadsheets write where the comma is the decimal mark.
	usual := (mark == ',') == (sep == ';')
	s.decimal = s.decimal || usual || !couldBeThousands(cell, mark)
	return s.decimal
}

func couldBeThousands(number []byte, mark byte) bool {
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(number, "+-−"), []byte{mark})
	return len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' &&
		len(fraction) == 3 && len(bytes.Trim(fraction, "0123456789")) == 0
}

// merge adds the evidence of later lines.
func (m *marks) merge(later marks) {
	m.point.merge(later.point)
	m.comma.merge(later.comma)
}

func (s *sighting) merge(later sighting) {
	if s.line == 0 {
		*s = later
	}
	s.decimal = s.decimal || later.decimal
}

// doubt returns an error unless the numbers seen can be read in only one way.
func (m *marks) doubt(file string) *Error {
	first, second := m.point, m.comma
	if first.line == 0 || second.line != 0 && second.line < first.line {
		first, second = second, first
	}
	switch {
	case second.line != 0:
		return &Error{File: file, Line: second.line, Column: second.column,
			Msg:  fmt.Sprintf("%s and %s on line %d mix points and commas", quote(second.text), quote(first.text), first.line),
			Hint: "use one decimal mark and no thousands separators"}
	case first.line != 0 && !first.decimal:
		return &Error{File: file, Line: first.line, Column: first.column,
			Msg:  quote(first.text) + " could have a decimal mark or a thousands separator",
			Hint: fmt.Sprintf("write %s0 or %s", first.text, strings.NewReplacer(",", "", ".", "").Replace(first.text))}
	}
	return nil
}
