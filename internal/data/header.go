package data

import (
	"fmt"
	"slices"
	"strings"
)

// settle decides the layout, and returns the offset at which the rows start.
func (s *sample) settle() (l layout, start int, err *Error) {
	if len(s.records) == 0 {
		return l, 0, &Error{Msg: "there is no data"}
	}
	for _, r := range s.records {
		if len(r.fields) > MaxColumns {
			return l, 0, tooManyColumns().at("", r.line)
		}
	}
	header, err := s.findHeader()
	if err != nil {
		return l, 0, err
	}
	l = layout{sep: s.sep, numbered: s.numeric[0]}
	var cells []field
	if header != nil {
		cells, l.headerLine, start = header.fields, header.line, header.end
		if s.hasRowNames(header) {
			cells = append([]field{{}}, cells...)
		}
	} else if start, err = s.skipTitles(); err != nil {
		return l, 0, err
	}

	// Trailing separators make no column.
	width := filled(cells)
	for _, r := range s.records {
		if r.end > start && len(r.fields) == s.width && (header == nil || filled(r.fields) <= len(cells)) {
			width = max(width, filled(r.fields))
		}
	}
	l.names = columnNames(cells, max(width, 1))
	l.exactWidth = width == s.width && slices.ContainsFunc(s.rows, func(r record) bool { return filled(r.fields) < width })
	return l, start, nil
}

// preamble returns the records above the first that is surely data.
// Only they can be a title or the header, so no row further down is ever lost.
func (s *sample) preamble() []record {
	if len(s.rows) == 0 { // text is all there is, so the first record of full width must be the header
		return s.records[:1+slices.IndexFunc(s.records, func(r record) bool {
			return len(r.fields) == s.width
		})]
	}
	for i := range s.records {
		if s.isData(&s.records[i]) {
			return s.records[:i]
		}
	}
	return s.records
}

func (s *sample) isData(r *record) bool {
	switch {
	case r.numbers == 0 || s.isHeader(r):
		return false
	case !r.startsWithName():
		return len(r.fields) == s.width || r.numbers == filled(r.fields)
	}
	// A setting such as "rate,100" can be told from a labelled row only by its width.
	return !s.numeric[0] && len(r.fields) == s.width && filled(r.fields) >= min(3, filled(s.rows[len(s.rows)-1].fields))
}

// isHeader reports whether r has the width of the rows, and mostly text where they have numbers.
func (s *sample) isHeader(r *record) bool {
	offset := 0
	if s.hasRowNames(r) {
		offset = 1
	} else if !s.fits(r) {
		return false
	}
	if len(s.rows) == 0 {
		return r.hasName()
	}
	names, numbers, others := 0, 0, 0
	for i, f := range r.fields[:min(len(r.fields), s.width)] {
		switch text := string(f.text); {
		case !s.numeric[i+offset]:
		case isName(text), r.isNumber[i] && f.quoted && !s.rows[len(s.rows)-1].fields[i+offset].quoted:
			names++
		case r.isNumber[i]:
			numbers++
		case !isMissing(text) && !isInfinity(text) && !isSpreadsheetError(text):
			others++ // such as 2h or 10%
		}
	}
	return names > numbers || numbers == 0 && others > 0 && r.hasName()
}

// fits reports whether r is as wide as a typical row, give or take trailing separators.
func (s *sample) fits(r *record) bool {
	if r.err != nil || filled(r.fields) > s.width {
		return false
	}
	return len(r.fields) >= s.width || len(s.rows) > 0 && filled(s.rows[len(s.rows)-1].fields) <= len(r.fields)
}

// hasRowNames reports whether the rows start with a cell that the header leaves out, as in R.
// It asks for good evidence, since a wrong guess would shift every column.
func (s *sample) hasRowNames(header *record) bool {
	if header.err != nil || len(header.fields) != s.width-1 || len(s.rows) == 0 || s.fits(header) {
		return false
	}
	isBare := func(f field) bool { return !f.quoted }
	previous := 0.0
	for _, r := range s.rows {
		if r.line == header.line {
			continue
		}
		first := r.fields[0]
		v, mark, _ := parseNumber(first.text)
		asRWrites := first.quoted && header.fields[0].quoted && slices.ContainsFunc(r.fields, isBare)
		asRPrints := s.sep == blanks && header.indented && (!r.isNumber[0] || mark == 0 && v >= previous)
		if !asRWrites && !asRPrints && (s.sep != '\t' || r.isNumber[0] || s.width == 2) {
			return false
		}
		previous = v
	}
	return true
}

// findHeader returns the header, or nil. It is the record of the preamble that names the most
// columns, or else a comment. The error says that there are two such records.
func (s *sample) findHeader() (header *record, err *Error) {
	preamble := s.preamble()
	most, parted := -1, false
	for i := range preamble {
		r := &preamble[i]
		parted = parted || r.afterEmpty
		if !s.isHeader(r) {
			continue
		}
		n := 0
		for _, f := range r.fields[1:] { // a title fills the first cell, and a header may not
			n += min(len(f.text), 1)
		}
		switch {
		case n > most, n == most && parted:
			header, most, parted, err = r, n, false, nil
		case n == most && err == nil:
			err = s.twoHeaders(header, r)
		}
	}
	if header == nil && s.comment.fields != nil && s.isHeader(&s.comment) {
		header = &s.comment
	}
	return header, err
}

func (s *sample) twoHeaders(first, second *record) *Error {
	column := min(max(slices.Index(s.numeric, true), 0), len(first.fields)-1, len(second.fields)-1)
	return &Error{
		Line:   second.line,
		Column: string(first.fields[column].text),
		Msg: fmt.Sprintf("%s is not a number, and either this line or line %d could be the header",
			quote(string(second.fields[column].text)), first.line),
		Hint: `start a title or a row of units with "# "`,
	}
}

// skipTitles returns the offset after the titles of a file with no header.
// They must be set apart by an empty row, or they could be damaged rows.
func (s *sample) skipTitles() (int, *Error) {
	preamble := s.preamble()
	n := len(preamble)
	for _, r := range preamble {
		if r.err != nil {
			r.err.Line = r.line
			return 0, r.err
		}
	}
	if n == 0 || n == len(s.records) || !preamble[n-1].startsWithName() {
		return 0, nil
	}
	last, next := &preamble[n-1], &s.records[n]
	isTitle := func(r record) bool { return filled(r.fields) == 1 && r.startsWithName() }
	switch {
	case next.afterEmpty && !slices.ContainsFunc(preamble, func(r record) bool { return !isTitle(r) }):
		return last.end, nil
	case len(last.fields) == s.width && s.numeric[0]:
		return 0, &Error{Line: last.line, Column: "$1",
			Msg:  quote(string(last.fields[0].text)) + " is not a number, and the line has too many numbers for a header",
			Hint: "if it is the header, put its names in quotes"}
	case last.numbers == 0 && len(last.fields) != len(next.fields):
		// The caller would only find that its columns do not exist.
		l := layout{sep: s.sep, names: make([]string, len(last.fields)), headerLine: last.line}
		err := l.widthError(len(next.fields))
		if isTitle(*last) {
			err.Hint = strings.TrimSuffix(fmt.Sprintf(`if line %d is a title, start it with "# "; %s`, last.line, err.Hint), "; ")
		}
		return 0, err.at("", next.line)
	}
	return 0, nil
}
