package data

import (
	"fmt"
	"strconv"
	"strings"
)

// An Error is a mistake in a data file.
type Error struct {
	File      string
	Line      int    // from 1; 0 if the mistake is in no one line
	Column    string // the column's name; empty if the mistake is in no one cell
	Msg, Hint string // Hint is empty unless we are fairly sure
}

func (e *Error) Error() string {
	var b strings.Builder
	b.WriteString(e.File)
	if e.Line > 0 {
		fmt.Fprintf(&b, ": line %d", e.Line)
	}
	if e.Column != "" {
		b.WriteString(", column " + quote(e.Column))
	}
	b.WriteString(": " + e.Msg)
	if e.Hint != "" {
		b.WriteString("; " + e.Hint)
	}
	return b.String()
}

// at places an error that was found by code that sees only a cell or a row.
func (e *Error) at(file string, line int) *Error {
	e.File, e.Line = file, line
	return e
}

func (e *Error) inColumn(name string) *Error {
	e.Column = name
	return e
}

// quotedBytes is how much of a user's text a message shows.
const quotedBytes = 40

// quote makes a user's text short and safe for a terminal.
func quote(text string) string {
	if len(text) > quotedBytes {
		return strconv.Quote(strings.ToValidUTF8(text[:quotedBytes], "") + "...")
	}
	return strconv.Quote(text)
}

func cellCount(n int) string {
	if n == 1 {
		return "1 cell"
	}
	return strconv.Itoa(n) + " cells"
}

// badCell explains why a cell gave no number.
func badCell(text string) *Error {
	const drop = "use --drop-missing to drop such rows"
	e := &Error{Msg: quote(text) + " is not a number"}
	switch {
	case text == "":
		return &Error{Msg: "the cell is empty", Hint: drop}
	case isMissing(text):
		return &Error{Msg: quote(text) + " is a missing value", Hint: drop}
	case isInfinity(text):
		e.Msg = quote(text) + " is not a finite number"
	case strings.HasSuffix(text, "%"):
		e.Hint = "write it without the % sign"
	case hasDigitGroups(text):
		e.Hint = "write it without thousands separators"
	case isName(text):
		e.Hint = "if the line is not data (units, a total, a note), start it with \"# \""
	}
	return e
}

func isInfinity(text string) bool {
	word := strings.ToLower(strings.TrimLeft(text, "+-−"))
	return word == "inf" || word == "infinity" || word == "∞"
}

// hasDigitGroups reports whether text is like 1,234.5 or 1 234 567.
func hasDigitGroups(text string) bool {
	groups := strings.FieldsFunc(strings.TrimLeft(text, "+-−"), func(r rune) bool {
		return strings.ContainsRune(",.' \u00a0\u202f", r)
	})
	return len(groups) > 1 && len(groups[1]) == 3 && strings.Trim(strings.Join(groups, ""), "0123456789") == ""
}
