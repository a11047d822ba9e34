package data

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	minRead    = 4 << 10
	systemRead = 64 << 10
	slack      = 16 // the parsers load up to this many bytes at once, even at the end of the text
)

// An input turns bytes into text whose every line, the last included, ends in \n.
type input struct {
	name string
	size int64  // of a regular file; 0 for a pipe
	text []byte // read but not yet consumed; its capacity is at least slack greater
	line int    // the number of the first line of text
	done bool   // nothing follows text

	r       io.Reader
	afterCR bool // the last byte read was \r
}

func newInput(r io.Reader, name string) *input {
	in := &input{name: name, line: 1}
	buffer := int64(systemRead)
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			in.size = info.Size()
			buffer = min(buffer, in.size)
		}
	}
	// Unbuffered, the decoder would make a system call for every 4 KB.
	in.r = transform.NewReader(bufio.NewReaderSize(r, int(buffer)), unicode.BOMOverride(transform.Nop))
	return in
}

// fill appends to text what one read returns, so it never waits for more than a pipe has.
func (in *input) fill() error {
	old := len(in.text)
	if cap(in.text)-old < minRead+slack {
		in.text = append(make([]byte, 0, 2*old+minRead+2*slack), in.text...)
	}
	n, err := in.r.Read(in.text[old : cap(in.text)-slack-1])
	in.text = in.text[:old+in.unifyLineEnds(in.text[old:old+n])]
	if nul := bytes.IndexByte(in.text[old:], 0); nul >= 0 {
		return in.binaryError(old + nul)
	}
	if err == io.EOF {
		in.done = true
		if len(in.text) > 0 && in.text[len(in.text)-1] != '\n' {
			in.text = append(in.text, '\n')
		}
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the name is said once, below
	}
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", in.name, err)
	}
	return nil
}

// unifyLineEnds rewrites \r\n and \r as \n in place, and returns the new length.
func (in *input) unifyLineEnds(b []byte) int {
	n := 0
	for from := 0; from < len(b); {
		if in.afterCR && b[from] == '\n' {
			from++
		}
		cr := bytes.IndexByte(b[from:], '\r')
		if in.afterCR = cr >= 0; !in.afterCR {
			if n == from {
				return len(b)
			}
			return n + copy(b[n:], b[from:])
		}
		n += copy(b[n:], b[from:from+cr]) + 1
		b[n-1] = '\n'
		from += cr + 1
	}
	return n
}

// consume takes the first n bytes, which are whole lines, off the text.
func (in *input) consume(n int) []byte {
	taken := in.text[:n]
	in.text = in.text[n:]
	in.line += countLines(taken)
	return taken
}

// extend reads more of a row that is not yet complete, if the limit allows.
func (in *input) extend() error {
	if len(in.text) > MaxLineBytes {
		return in.tooLong()
	}
	return in.fill()
}

// tooLong explains why all the text is one unfinished row.
func (in *input) tooLong() *Error {
	e := &Error{Msg: fmt.Sprintf("the line is longer than the limit of %d MB", MaxLineBytes>>20)}
	if bytes.IndexByte(in.text, '\n') >= 0 {
		e = unclosedQuote()
	}
	return e.at(in.name, in.line)
}

func (in *input) binaryError(nul int) *Error {
	e := &Error{File: in.name, Hint: "save the table as CSV in UTF-8"}
	switch start := string(in.text[:min(2, len(in.text))]); {
	case in.line == 1 && (start == "PK" || start == "\xd0\xcf"):
		e.Msg = "this is a spreadsheet or a zip archive, not text"
	case in.line == 1 && start == "\x1f\x8b":
		e.Msg, e.Hint = "this is a gzip file, not text", "pipe it through gunzip"
	default:
		e.Line = in.line + countLines(in.text[:nul])
		e.Msg = "a zero byte: this is a binary file, not text"
	}
	return e
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// lineEnd returns the offset after the line that holds text[i].
func lineEnd(text []byte, i int) int { return i + bytes.IndexByte(text[i:], '\n') + 1 }

// wholeLines returns text without its unfinished last line.
func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }
