// Package report writes iterates, answers and verdicts as tables, CSV and JSON.
package report

import (
	"bytes"
	"context"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"optimize/internal/batch"
	"optimize/internal/eval"
)

// A Format is a way to write results.
type Format string

const (
	Table Format = "table"
	CSV   Format = "csv"
	JSON  Format = "json"
)

func appendJSONNumber(b []byte, v float64) []byte {
	if !(math.Abs(v) <= math.MaxFloat64) {
		return append(b, "null"...)
	}
	return appendExact(b, v)
}

// rounded returns v to some digits, for people.
func rounded(v float64, digits int) string { return strconv.FormatFloat(v+0, 'g', digits, 64) }

func appendJSONText[Text string | []byte](b []byte, text Text) []byte {
	b = append(b, '"')
	plain := 0
	for plain < len(text) && text[plain] >= ' ' && text[plain] < utf8.RuneSelf && text[plain] != '"' && text[plain] != '\\' {
		plain++
	}
	b = append(b, text[:plain]...)
	for _, r := range string(text[plain:]) {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r < ' ':
			b = append(b, '\\', 'u', '0', '0', '0'+byte(r>>4), "0123456789abcdef"[r&15])
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

// appendCSVText appends a cell that no spreadsheet will run: text that starts like a formula gets an apostrophe first.
func appendCSVText(b []byte, text string) []byte {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		if v, err := strconv.ParseFloat(text, 64); err != nil || math.IsInf(v, 0) || strings.ContainsAny(text, "xX_") {
			text = "'" + text
		}
	}
	if !strings.ContainsAny(text, ",;\"\t\r\n") {
		return append(b, text...)
	}
	return append(append(append(b, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// Printable returns users' text with nothing in it that a terminal would act on.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return ' '
		} else if !unicode.IsGraphic(r) {
			return '?'
		}
		return r
	}, text)
}

// word returns text as one cell of a table, which splits on white space.
func word(text string) string {
	if text == "" {
		return `""`
	}
	return strings.ReplaceAll(Printable(text), " ", "_")
}

// appendCell appends text, right-aligned in a column that follows any before it.
func appendCell(b []byte, text string, width int) []byte {
	return append(appendPadding(b, width-utf8.RuneCountInString(text)), text...)
}

func appendPadding(b []byte, spaces int) []byte {
	if spaces = max(0, spaces); len(b) > 0 && b[len(b)-1] != '\n' {
		spaces += 2
	}
	const blank = "                                "
	for ; spaces > len(blank); spaces -= len(blank) {
		b = append(b, blank...)
	}
	return append(b, blank[:spaces]...)
}

// appendGrid appends rows in aligned columns, the first to the left and the others to the right.
func appendGrid(b []byte, rows [][]string) []byte {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		b = append(append(b, row[0]...), strings.Repeat(" ", widths[0]-utf8.RuneCountInString(row[0]))...)
		for i, cell := range row[1:] {
			b = appendCell(b, cell, widths[i+1])
		}
		b = append(bytes.TrimRight(b, " "), '\n')
	}
	return b
}

// longList is how many items make a piece of a list that is worth formatting on another core.
const longList = 4096

// appendList appends n items with commas between them.
func appendList(b []byte, n int, item func(b []byte, i int) []byte) []byte {
	return streamList(nil, b, n, item)
}

// streamList is appendList that spills what it has to out, if that is not nil, as it goes.
func streamList(out io.Writer, b []byte, n int, item func(b []byte, i int) []byte) []byte {
	piece := func(b []byte, from int) []byte {
		for i := from; i < min(n, from+longList); i++ {
			if i > 0 {
				b = append(b, ',')
			}
			b = item(b, i)
		}
		return b
	}
	if n <= longList {
		return piece(b, 0)
	}
	workers, from := runtime.GOMAXPROCS(0), -longList
	spare := make(chan []byte, 4*workers)
	next := func() (int, bool) { from += longList; return from, from < n }
	format := func(from int) []byte {
		select {
		case buffer := <-spare:
			return piece(buffer[:0], from)
		default:
			return piece(make([]byte, 0, 40*longList), from)
		}
	}
	batch.Ordered(context.Background(), workers, next, func() func(int) []byte { return format }, func(text []byte) {
		b = spill(out, append(b, text...))
		select {
		case spare <- text:
		default:
		}
	})
	return b
}

// spill writes a long b to out, unless that is nil, and returns what is left: the last byte, which says whether a comma is due.
func spill(out io.Writer, b []byte) []byte {
	if out == nil || len(b) < 1<<16 {
		return b
	}
	out.Write(b[:len(b)-1])
	return append(b[:0], b[len(b)-1])
}

// An object is a JSON object being written.
type object []byte

// comma parts the next member, or element, from any before it.
func (o object) comma() object {
	if last := o[len(o)-1]; last == '{' || last == '[' {
		return o
	}
	return append(o, ',')
}

// key takes a name of our own, which needs no escaping; userKey takes any.
func (o object) key(name string) object {
	return append(append(append(o.comma(), '"'), name...), '"', ':')
}
func (o object) userKey(name string) object { return append(appendJSONText(o.comma(), name), ':') }

func (o object) number(name string, v float64) object { return appendJSONNumber(o.key(name), v) }
func (o object) count(name string, n int) object      { return strconv.AppendInt(o.key(name), int64(n), 10) }
func (o object) text(name, text string) object        { return appendJSONText(o.key(name), text) }
func (o object) open(name string) object              { return append(o.key(name), '{') }
func (o object) close() object                        { return append(o, '}') }
func (o object) line() []byte                         { return append(o, "}\n"...) }

// byName adds an object with a member for each unknown. It may spill to out.
func (o object) byName(out io.Writer, name string, u *eval.Unknowns, value func(b []byte, i int) []byte) object {
	return object(streamList(out, o.open(name), u.N, func(b []byte, i int) []byte { return value(appendKey(b, u, i), i) })).close()
}

// appendKey appends an unknown's name. Only a label can have anything to escape.
func appendKey(b []byte, u *eval.Unknowns, i int) []byte {
	if u.HasLabels() {
		return append(appendJSONText(b, u.Name(i)), ':')
	}
	return append(u.AppendName(append(b, '"'), i), '"', ':')
}

func (o object) numbersByName(out io.Writer, name string, u *eval.Unknowns, values []float64) object {
	if len(values) < longList { // with no closure to allocate for each of a million rows
		o = o.open(name)
		for i, v := range values {
			o = appendJSONNumber(appendKey(o.comma(), u, i), v)
		}
		return o.close()
	}
	return o.byName(out, name, u, func(b []byte, i int) []byte { return appendJSONNumber(b, values[i]) })
}

func appendJSONArray(b []byte, values []float64) []byte {
	if values == nil {
		return append(b, "null"...)
	}
	return append(appendList(append(b, '['), len(values), func(b []byte, i int) []byte { return appendJSONNumber(b, values[i]) }), ']')
}

func (o object) matrix(name string, rows [][]float64) object {
	if rows == nil {
		return append(o.key(name), "null"...)
	}
	return append(appendList(append(o.key(name), '['), len(rows), func(b []byte, i int) []byte { return appendJSONArray(b, rows[i]) }), ']')
}

// heading returns an unknown's name for a column, set apart if a fixed column has it too.
func heading(u *eval.Unknowns, i int, fixed []string) string {
	name := u.Name(i)
	if slices.Contains(fixed, name) {
		return "x." + name
	}
	return name
}
