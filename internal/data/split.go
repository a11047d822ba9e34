package data

import (
	"bytes"
	"fmt"
)

// A separator is the byte between cells. Its methods take text that ends in \n.
type separator byte

// blanks is the separator of aligned text: any run of spaces and tabs.
const blanks separator = ' '

// A field is a cell as written, without its quotes and the spaces around it.
type field struct {
	text   []byte
	quoted bool
}

func (s separator) isPadding(c byte) bool { return c == ' ' || c == '\t' && s != '\t' }

func (s separator) skipPadding(text []byte, i int) int {
	for s.isPadding(text[i]) {
		i++
	}
	return i
}

func (s separator) endsField(c byte) bool {
	return c == byte(s) || c == '\n' || c == '\t' && s == blanks
}

// field reads the cell at text[i:], and returns the offset after its separator or line end.
func (s separator) field(text []byte, i int) (f field, next int, err *Error) {
	i = s.skipPadding(text, i)
	end := i
	if f.quoted = text[i] == '"'; f.quoted {
		if end = quoteEnd(text, i); end < 0 {
			return f, 0, unclosedQuote()
		}
		if f.text = text[i+1 : end-1]; bytes.IndexByte(f.text, '"') >= 0 {
			f.text = bytes.ReplaceAll(f.text, []byte(`""`), []byte(`"`))
		}
		if s != blanks {
			end = s.skipPadding(text, end)
		}
		if !s.endsField(text[end]) {
			if countLines(f.text) > 0 {
				return f, 0, unclosedQuote() // it ran on into the next quoted cell
			}
			return f, 0, &Error{Msg: "text follows a closing quote", Hint: `write a quote inside a quoted cell as ""`}
		}
	} else {
		for !s.endsField(text[end]) {
			end++
		}
		f.text = text[i:end]
	}
	f.text = bytes.TrimSpace(f.text)
	if s == blanks {
		if end = s.skipPadding(text, end); text[end] != '\n' {
			return f, end, nil
		}
	}
	return f, end + 1, nil
}

// quoteEnd returns the offset after the quote that closes the one at text[i], or -1.
func quoteEnd(text []byte, i int) int {
	for {
		n := bytes.IndexByte(text[i+1:], '"')
		if n < 0 {
			return -1
		}
		if i += n + 2; text[i] != '"' {
			return i
		}
	}
}

func unclosedQuote() *Error { return &Error{Msg: "a quote is never closed"} }

func tooManyColumns() *Error {
	return &Error{Msg: fmt.Sprintf("the row has more than the limit of %d columns", MaxColumns)}
}

// split appends the cells of one row to fields. On an error it returns those before the bad one.
func (s separator) split(fields []field, row []byte) ([]field, *Error) {
	for i := 0; i == 0 || row[i-1] != '\n'; {
		f, next, err := s.field(row, i)
		if err != nil {
			return fields, err
		}
		if len(fields) == MaxColumns {
			return fields, tooManyColumns()
		}
		fields, i = append(fields, f), next
	}
	return fields, nil
}

// rowEnd returns the offset after the row that starts at text[i], or -1 if a quote is still open.
// A line that starts with # may be a comment, so its quotes never reach the next line.
func (s separator) rowEnd(text []byte, i int) int {
	start, end := i, lineEnd(text, i)
	if s.startsWithHash(text, i) {
		return end
	}
	for {
		n := bytes.IndexByte(text[i:end], '"')
		if n < 0 {
			return end
		}
		if i += n; !s.atFieldStart(text[start:i]) {
			i++ // as in 5" disk
		} else if i = quoteEnd(text, i); i < 0 {
			return -1
		} else if i >= end {
			end = lineEnd(text, i)
		}
	}
}

func (s separator) atFieldStart(before []byte) bool {
	n := len(before)
	for s != blanks && n > 0 && s.isPadding(before[n-1]) {
		n--
	}
	return n == 0 || s.endsField(before[n-1])
}

// rowOrLine returns the first row of text or, if a quote in it is never closed, the first line.
func (s separator) rowOrLine(text []byte) []byte {
	if end := s.rowEnd(text, 0); end >= 0 {
		return text[:end]
	}
	return text[:lineEnd(text, 0)]
}

// wholeRows returns the length of the complete rows at the start of text, which may end anywhere.
func (s separator) wholeRows(text []byte) int {
	text = wholeLines(text)
	for i := 0; ; {
		n := bytes.IndexByte(text[i:], '"')
		if n < 0 {
			return len(text)
		}
		start := i + len(wholeLines(text[i:i+n]))
		if i = s.rowEnd(text, start); i < 0 {
			return start
		}
	}
}

func (s separator) startsWithHash(text []byte, i int) bool {
	return text[s.skipPadding(text, i)] == '#'
}

// isEmptyRow reports whether the line at the start of text has only separators, or is a rule like -----.
func (s separator) isEmptyRow(text []byte) bool {
	ruled, quotes := false, 0
	for i, c := range text {
		if c != '"' && quotes%2 == 1 {
			return false
		}
		switch c {
		case '\n':
			return !ruled || bytes.Contains(text[:i], []byte("---")) || bytes.Contains(text[:i], []byte("==="))
		case '-', '=', '+', ':':
			ruled = true
		case '"':
			if quotes++; quotes > 2 {
				return false
			}
		case ' ', '\t', byte(s):
			quotes = 0
		default:
			return false
		}
	}
	return false
}

// isComment reports whether a line that starts with # is a comment rather than a row with a
// label like #12. The table has the given width, or 0 if that is not known yet.
func (s separator) isComment(line []byte, width int) bool {
	line = line[s.skipPadding(line, 0):]
	if c := line[1]; c == ' ' || c == '\n' || c == '\t' && s != '\t' {
		return true
	}
	fields, _ := s.split(nil, line)
	if len(fields) == 0 {
		return true
	}
	values := 0
	for _, f := range fields[1:] {
		if isNumber(f.text) || len(f.text) > 0 && isMissing(string(f.text)) {
			values++
		}
	}
	switch {
	case isSpreadsheetError(string(fields[0].text)):
		return false
	case len(fields) == width:
		return values == 0 && !isDigit(line[1])
	case s == blanks: // prose splits into words, and some may be numbers
		return values == 0 || values < len(fields)-1
	}
	return values == 0
}

// filled returns the number of cells up to the last that is not empty.
func filled(fields []field) int {
	n := len(fields)
	for n > 0 && len(fields[n-1].text) == 0 {
		n--
	}
	return n
}
