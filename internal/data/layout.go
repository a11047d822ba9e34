package data

import (
	"bytes"
	"fmt"
	"strconv"
)

// A layout is what the top of a file says about its rows.
type layout struct {
	sep        separator
	names      []string
	headerLine int  // 0 if there is no header
	exactWidth bool // the last column has gaps, so an extra empty cell may mean that the row has shifted
	numbered   bool // the first column holds numbers
}

// columnNames names width columns after the header's cells, or by position.
func columnNames(header []field, width int) []string {
	names := make([]string, width)
	for i := range names {
		if i < len(header) && len(header[i].text) > 0 {
			names[i] = string(header[i].text)
		} else {
			names[i] = "$" + strconv.Itoa(i+1)
		}
	}
	return names
}

// splitRow splits a row into one field for each column, reusing the room in fields.
func (l *layout) splitRow(fields []field, row []byte) ([]field, *Error) {
	fields, err := l.sep.split(fields[:0], row)
	n, width := len(fields), len(l.names)
	switch {
	case err != nil && n < width:
		return nil, err.inColumn(l.names[n])
	case err != nil:
		return nil, err
	case n < width, filled(fields) > width, n > width && l.exactWidth:
		return nil, l.widthError(n)
	}
	return fields[:width], nil
}

func (l *layout) widthError(n int) *Error {
	width := len(l.names)
	e := &Error{Msg: fmt.Sprintf("the row has %s, but the others have %d", cellCount(n), width)}
	if l.headerLine > 0 {
		e.Msg = fmt.Sprintf("the row has %s, but the header on line %d has %d", cellCount(n), l.headerLine, width)
	}
	switch {
	case n == 1:
		e.Hint = `if it is a note, start it with "# "`
	case n < width && l.sep == blanks:
		e.Hint = "write NA for a missing cell, and quote a name that has spaces"
	case n > width && l.sep == blanks:
		e.Hint = "quote a cell that has spaces"
	case n > width && l.sep == ',' && width == 1:
		e.Hint = `if the commas are decimal marks, add the first line "sep=;"`
	case n > width && l.sep == ',':
		e.Hint = "quote a cell that has a comma"
	}
	return e
}

// skips reports whether the line at the start of text is an empty row or a comment.
func (l *layout) skips(text []byte) bool {
	if l.sep.startsWithHash(text, 0) {
		return l.sep.isComment(text[:lineEnd(text, 0)], len(l.names))
	}
	return l.sep.isEmptyRow(text)
}

// declaredSeparator reads Excel's "sep=;" line.
func declaredSeparator(line []byte) (separator, bool) {
	rest, ok := bytes.CutPrefix(bytes.TrimPrefix(line, []byte(`"`)), []byte("sep="))
	if !ok || bytes.IndexByte([]byte(",;\t|: "), rest[0]) < 0 {
		return 0, false
	}
	return separator(rest[0]), true
}

// separatorsIn lists the separators that text might use, the least likely to occur by chance first.
// The comma is always among them: it stands for a single column too.
func separatorsIn(text []byte) []separator {
	var found []separator
	for _, s := range []separator{'\t', ';', '|', ','} {
		if s == ',' || bytes.IndexByte(text, byte(s)) >= 0 {
			found = append(found, s)
		}
	}
	if bytes.IndexByte(text, ' ') >= 0 || found[0] == '\t' {
		found = append(found, blanks)
	}
	return found
}
