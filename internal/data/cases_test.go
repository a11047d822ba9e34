package data

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// describeCases prints the names, then each case or error. Text is quoted and numbers are not.
func describeCases(r io.Reader) string {
	c, err := OpenCases(r, "f")
	if err != nil {
		return err.Error()
	}
	parts := []string{strings.Join(c.Names(), " ")}
	for {
		cells, err := c.Next()
		if err == io.EOF {
			return strings.Join(parts, " / ")
		}
		var words []string
		for _, cell := range cells {
			if cell.IsNumber {
				words = append(words, fmt.Sprint(cell.Value))
			} else {
				words = append(words, fmt.Sprintf("%q", cell.Text))
			}
		}
		if err != nil {
			message, _, _ := strings.Cut(err.Error(), ";")
			words = []string{message}
		}
		parts = append(parts, strings.Join(words, " "))
	}
}

var caseForms = map[string]string{
	"":                                  "f: there are no cases",
	"1,2\n":                             "f: line 1: the cases have no header; add a first line that names each column",
	"a\n1\n2":                           "a / 1 / 2",
	"\ufeff# note\r\nid,a,\r\nx,1.5,\r": `id a / "x" 1.5`,
	"sep=;\na;b\n1,5;\n\n# c\n2;3\n":    `a b / 1.5 "" / 2 3`,
	"a  b\n1 \"x\ny\"\n":                `a b / 1 "x\ny"`,
	"a,b\n1\n2,3\n":                     "a b / f: line 2: the row has 1 cell, but the header on line 1 has 2 / 2 3",
	"a,b\n1,\"x\n2,3\n":                 `a b / f: line 2, column "b": a quote is never closed / 2 3`,
	"a,b\n1,\"x\n2,\"y\"\n":             `a b / f: line 2, column "b": a quote is never closed / 2 "y"`,
	"a\tb\n1,234\t1\n0.5\t1\n":          `a b / f: line 2, column "a": "1,234" could have a decimal mark or a thousands separator / 0.5 1`,

	`{"b":1e3,"a":"x"}` + "\n\n" + `{"a":null,"b":"2"}`: `b a / 1000 "x" / 2 ""`,
	`{"a":[1]}`: `f: line 1, column "a": the value is a list or an object, not a number or a string`,
	`{"a":1}` + "\n{}\n" + `{"b":1}` + "\n" + `{"a":1,"a":2}` + "\n" + `{"a":` + "\n" + `{"a":5}`: `a / 1 / f: line 2: the key "a" is missing` +
		` / f: line 3: the key "b" is not on line 1 / f: line 4: the key "a" occurs twice / f: line 5: the line is not one JSON object / 5`,
}

func TestCases(t *testing.T) {
	for text, want := range caseForms {
		expectPrinted(t, describeCases(strings.NewReader(text)), want)
		expectPrinted(t, describeCases(iotest.OneByteReader(strings.NewReader(text))), want)
	}
	expectPrinted(t, describeCases(io.MultiReader(strings.NewReader("a\n1\n"), endless("1"))),
		"a / 1 / f: line 3: the line is longer than the limit of 8 MB")
}

// A slowPipe fails the test if it is read when nothing has been sent.
type slowPipe struct {
	t    *testing.T
	sent string
}

func (s *slowPipe) Read(p []byte) (int, error) {
	if s.sent == "" {
		s.t.Fatal("waited for more than the row in hand")
	}
	n := copy(p, s.sent)
	s.sent = s.sent[n:]
	return n, nil
}

func TestCasesDoNotWait(t *testing.T) {
	for header, row := range map[string]string{"a,b\n": "1,2\n", "a;b\r": "1;2\r", "": `{"a":1,"b":2}` + "\r\n"} {
		pipe := &slowPipe{t, header + row}
		c, err := OpenCases(pipe, "f")
		if err != nil {
			t.Fatal(err)
		}
		for range 5000 {
			if cells, err := c.Next(); err != nil || cells[1].Value != 2 {
				t.Fatal(cells, err)
			}
			pipe.sent = row
		}
		if n := cap(c.in.text); n > 4*minRead {
			t.Errorf("the buffer grew to %d bytes", n)
		}
	}
}
