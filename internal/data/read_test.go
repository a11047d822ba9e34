package data

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

// describe reads the named columns as numbers, checks them, and prints them or the error.
func describe(r io.Reader, use string, chunkBytes int) string {
	s, err := Open(r, "f")
	if err != nil {
		return err.Error()
	}
	var columns []int
	for name := range strings.SplitSeq(use, "|") {
		i := slices.Index(s.Names(), name)
		if i < 0 {
			return fmt.Sprintf("no %s in %q", name, s.Names())
		}
		columns = append(columns, i)
	}
	table, err := newLoader(s, columns, nil, chunkBytes).load()
	if err == nil {
		_, err = table.Check(columns, nil, false)
	}
	if err != nil {
		return err.Error()
	}
	var values [][]float64
	for _, c := range columns {
		values = append(values, table.Numbers[c])
	}
	return fmt.Sprint(values)
}

// expect reads text whole, and then a byte at a time in tiny chunks.
func expect(t *testing.T, text, use, want string) {
	t.Helper()
	if got := describe(strings.NewReader(text), use, chunkBytes); got != want {
		t.Errorf("%q:\n got %s\nwant %s", text, got, want)
	} else if got := describe(iotest.OneByteReader(strings.NewReader(text)), use, 1); got != want {
		t.Errorf("%q in pieces:\n got %s\nwant %s", text, got, want)
	}
}

func utf16LE(text string) string {
	var b []byte
	for _, u := range utf16.Encode([]rune("\ufeff" + text)) {
		b = append(b, byte(u), byte(u>>8))
	}
	return string(b)
}

// Each of these holds x = 1.5, 3 and y = -2, 4.25.
var formsWithHeader = map[string]string{
	"comma":                 "x,y\n1.5,-2\n3,4.25\n",
	"no final newline":      "x,y\n1.5,-2\n3,4.25",
	"CRLF":                  "x,y\r\n1.5,-2\r\n3,4.25\r\n",
	"CR":                    "x,y\r1.5,-2\r3,4.25\r",
	"UTF-8 mark":            "\ufeffx,y\n1.5,-2\n3,4.25\n",
	"UTF-16":                utf16LE("x\ty\r\n1.5\t−2\r\n3\t4.25\r\n"),
	"semicolon":             "x;y\n1,5;-2\n3;4,25\n",
	"semicolon, points":     "x;y\n1.5;-2\n3;4.25\n",
	"tab, decimal commas":   "x\ty\n1,5\t-2\n3\t4,25\n",
	"tabs that align":       "x\ty\n1.5\t-2\n3\t\t4.25\n",
	"aligned":               "    x     y\n  1.5    -2 \n    3  4.25\n",
	"aligned, commas":       "x y\n1,5 -2\n3 4,25\n",
	"aligned, ruled":        "x    y\n---- ----\n1.5  -2\n3    4.25\n",
	"pipes":                 "x|y\n1.5|-2\n3|4.25\n",
	"Markdown":              "| x | y |\n|---|--:|\n| 1.5 | -2 |\n| 3 | 4.25 |\n",
	"spaces around cells":   "My title\nx, y\n1.5, -2\n 3 , 4.25\u00a0\n",
	"all quoted":            "\"x\",\"y\"\n\"1.5\",\"-2\"\n\"\",\"\"\n\"3\", \"4.25\" \n",
	"quoted decimal commas": "x,y\n\"1,5\",-2\n3,\"4,25\"\n",
	"quoted text":           "x,note,y\n1.5,\"a, \"\"b\"\"\n# c\n\n7,8,9\",-2\n3,5\" disk,4.25\n",
	"other separators":      "note,x,y\na;b|c 1 2,1.5,-2\nd;e|f 3 4,3,4.25\n",
	"sep line":              "sep=;\nx;y\n1,5;-2\n3;4,25\n",
	"title":                 "Run 3\nx,y\n1.5,-2\n3,4.25\n",
	"padded title":          "Run 3,\n,\nx,y\n1.5,-2\n3,4.25\n",
	"title of two cells":    "Run 3, Tuesday\n\nx,y\n1.5,-2\n3,4.25\n",
	"title with a quote":    "\"Run 3\nx,y\n1.5,-2\n3,4.25\n",
	"aligned, title":        "Decay of sample 12\nx y\n1.5 -2\n3 4.25\n",
	"settings":              "device,ABC\nrate,100\n\nx,y\n1.5,-2\n3,4.25\n",
	"settings, labels":      "rate,100,\ngain,2\nid,x,y\na,1.5,-2\nb,3,4.25\n",
	"comments":              "# a, \"b\n#c\nx,y\n# 7,8\n1.5,-2\n#note\n  # more\n3,4.25\n# end\n",
	"many comments":         strings.Repeat("#key=value\n", 300) + "x,y\n1.5,-2\n3,4.25\n",
	"header behind #":       "# run 3\n# x y\n1.5 -2\n3 4.25\n",
	"header just behind #":  "#x,y\n1.5,-2\n3,4.25\n",
	"labels with #":         "id,x,y\n#12,1.5,-2\n#a,3,4.25\n",
	"column named #":        "#,x,y\n1,1.5,-2\n2,3,4.25\n",
	"empty rows":            "\n\nx,y\n\n1.5,-2\n,\n  \n3,4.25\n,,,\n\n",
	"trailing separators":   "x,y,\n1.5,-2,\n3,4.25,\n",
	"trailing in rows":      "x,y\n1.5,-2,\n3,4.25,,\n",
	"trailing in header":    "x,y,\n1.5,-2\n3,4.25\n",
	"empty last column":     "x,y,note\n1.5,-2,\n3,4.25,\n",
	"R write.csv":           "\"\",\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",3,4.25\n",
	"R write.table":         "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 4.25\n",
	"R print":               "    x     y\n1 1.5 -2.00\n2 3.0  4.25\n",
	"R tabs":                "x\ty\na\t1.5\t-2\nb\t3\t4.25\n",
	"a year as a name":      "x,y,2020\n1.5,-2,1\n3,4.25,2\n",
	"spellings":             "x,y\n+.15E1,−2.\n0.3D+01,425e-2\n",
	"a group named total":   "id,x,y\npart,1.5,-2\ntotal,3,4.25\n",
}

func TestFormsWithHeader(t *testing.T) {
	for name, text := range formsWithHeader {
		t.Run(name, func(t *testing.T) { expect(t, text, "x|y", "[[1.5 3] [-2 4.25]]") })
	}
}

func TestOtherForms(t *testing.T) {
	for _, c := range []struct{ text, use, want string }{
		{"1,2\n3,4\n", "$1|$2", "[[1 3] [2 4]]"},
		{"1, 2\n3, 4\n", "$1|$2", "[[1 3] [2 4]]"},
		{"1,5;2,5\n3,5;4,5\n", "$1|$2", "[[1.5 3.5] [2.5 4.5]]"},
		{"1,5 2,5\n3,5 4,5\n", "$1|$2", "[[1.5 3.5] [2.5 4.5]]"},
		{"a,1\nb,2\n", "$2", "[[1 2]]"},
		{"1,a b\n2,c d\n", "$1", "[[1 2]]"},
		{"#12,0.5,3\n#13,1.5,4\n", "$2", "[[0.5 1.5]]"},
		{"2024-01-05,1\n2024-01-06,2\n", "$2", "[[1 2]]"},
		{"My title\n\n1,2\n3,4\n", "$1|$2", "[[1 3] [2 4]]"},
		{"NA,1\n2,3\n", "$2", "[[1 3]]"},
		{"7", "$1", "[[7]]"},
		{"mean radius\n1\n\n2.5\n", "mean radius", "[[1 2.5]]"},
		{"sep=;\nx\n1,5\n2,5\n", "x", "[[1.5 2.5]]"},
		{"a b\tc, d\n1\t2\n", "a b|c, d", "[[1] [2]]"},
		{"x,,z\n1,2,3\n", "$2", "[[2]]"},
		{"t,\"1\",\"2\"\n5,6,7\n", "t|2", "[[5] [7]]"},
		{"id,1h,2h\na,6,7\n", "1h", "[[6]]"},
		{"x;y\n1,234;2\n", "x", "[[1.234]]"},
		{"x\ty\n1,234\t2\n0,5\t3\n", "x", "[[1.234 0.5]]"},
		{"x,y\n1.234,2\n", "x", "[[1.234]]"},
	} {
		expect(t, c.text, c.use, c.want)
	}
}

func TestRefusals(t *testing.T) {
	const (
		drop    = "; use --drop-missing to drop such rows"
		notData = `; if the line is not data (units, a total, a note), start it with "# "`
		note    = `; if it is a note, start it with "# "`
		comma   = "; quote a cell that has a comma"
		two     = ` is not a number, and either this line or line 1 could be the header; start a title or a row of units with "# "`
	)
	for _, c := range []struct{ text, use, want string }{
		{"", "x", "f: there is no data"},
		{"# only\n\n", "x", "f: there is no data"},
		{"x,y\n", "x", "f: there is a header but no rows"},
		{"x,y\n1,2\n3,\n", "y", `f: line 3, column "y": the cell is empty` + drop},
		{"x,y\n1,2\n\n# c\n#N/A,4\n", "x", `f: line 5, column "x": "#N/A" is a missing value` + drop},
		{"x,y\nNA,NA\n1,2\n", "y", `f: line 2, column "y": "NA" is a missing value` + drop},
		{"x,n\n1,\"a\nb\"\n-Inf,c\n", "x", `f: line 4, column "x": "-Inf" is not a finite number`},
		{"x,y\n1,2\n1e999,2\n", "x", `f: line 3, column "x": "1e999" is not a number`},
		{"x,y\n1,12%\n", "y", `f: line 2, column "y": "12%" is not a number; write it without the % sign`},
		{"x,y\n1 kg,2 m\n", "y", `f: line 2, column "y": "2 m" is not a number`},
		{"x,y\n1,2024-01-05\n", "y", `f: line 2, column "y": "2024-01-05" is not a number`},
		{"x,y\n1,\"1,234.5\"\n", "y", `f: line 2, column "y": "1,234.5" is not a number; write it without thousands separators`},
		{"x,y\n1,2\n3,\x1b" + strings.Repeat("9", 50) + "\n", "y", `f: line 3, column "y": "\x1b` + strings.Repeat("9", 39) + `..." is not a number`},
		{"x,y\n1,2\n3,4\nTotal,6\n", "x|y", `f: line 4, column "x": "Total" is not a number` + notData},
		{"id,y\na,2\nb,4\nTotal,6\n", "y", `f: line 4: the last row is a total or a mean of the others; delete it, or start it with "# "`},
		{"x,y\n1,2\nx,y\n3,4\n", "x", `f: line 3, column "x": "x" is not a number` + notData},
		{"x,y\ns,m\n1,2\n", "x", `f: line 2, column "x": "s"` + two},
		{"x\noops\n1\n2\n", "x", `f: line 2, column "x": "oops"` + two},

		// A damaged first row is neither a title nor a header.
		{"x,y\noops\n1,2\n3,4\n", "x", "f: line 2: the row has 1 cell, but the header on line 1 has 2" + note},
		{"x,y\noops,1\n1,2\n3,4\n", "x", `f: line 2, column "x": "oops" is not a number` + notData},
		{"1\n2,3\n4,5\n", "$1", "f: line 1: the row has 1 cell, but the others have 2" + note},
		{"1;2\n2,3\n4,5\n", "$1", "f: line 1: the row has 1 cell, but the others have 2" + note},
		{"1,2x\n2,3\n4,5\n", "$2", `f: line 1, column "$2": "2x" is not a number`},
		{"a,1x,2x,3\nb,1,2,3\n", "$2", `f: line 1, column "$2": "1x" is not a number`},
		{"oops,1\n2,3\n4,5\n", "$2", `f: line 1, column "$1": "oops" is not a number, and the line has too many numbers for a header; if it is the header, put its names in quotes`},

		{"x,y\n1,2\n3,4,5\n6,7\n", "x", "f: line 3: the row has 3 cells, but the header on line 1 has 2" + comma},
		{"x,y\n1,2,5\n2,3,5\n", "x", "f: line 2: the row has 3 cells, but the header on line 1 has 2" + comma},
		{"id,y\na,2,5\nb,3,5\n", "y", "f: line 2: the row has 3 cells, but the header on line 1 has 2" + comma},
		{"x,y,n\n1,2,\n1,5,2,\n3,4,\n", "x", "f: line 3: the row has 4 cells, but the header on line 1 has 3" + comma},
		{"id,x,y\na,1,2\n#12,3\n", "x", "f: line 3: the row has 2 cells, but the header on line 1 has 3"},
		{"x y z\n1 2 3\n4 5 \n", "x", "f: line 3: the row has 2 cells, but the header on line 1 has 3; write NA for a missing cell, and quote a name that has spaces"},
		{"x\n1,5\n2,5\n", "x", `f: line 2: the row has 2 cells, but the header on line 1 has 1; if line 1 is a title, start it with "# "; if the commas are decimal marks, add the first line "sep=;"`},
		{"x,y\n1,2\n#3,4\n5,6\n7,8\n", "y", `f: line 3, column "x": "#3" could be a label or the start of a comment; start a comment with "# ", or put the label in quotes`},
		{"x,y\n1,2\n3,\"4\n5,6\n", "x", `f: line 3, column "y": a quote is never closed`},
		{"x,y\n1,\"a\n2,\"b\"\n3,c\n", "x", `f: line 2, column "y": a quote is never closed`},
		{"x,y\n1,\"a\"b\n", "x", `f: line 2, column "y": text follows a closing quote; write a quote inside a quoted cell as ""`},

		{"x\ty\n1,234\t2\n", "x", `f: line 2, column "x": "1,234" could have a decimal mark or a thousands separator; write 1,2340 or 1234`},
		{"x;y\n7;1\n1.234;2\n", "x", `f: line 3, column "x": "1.234" could have a decimal mark or a thousands separator; write 1.2340 or 1234`},
		{"x;y\n1,5;2\n3;4.5\n", "x|y", `f: line 3, column "y": "4.5" and "1,5" on line 2 mix points and commas; use one decimal mark and no thousands separators`},

		{"PK\x03\x04\x14\x00", "x", "f: this is a spreadsheet or a zip archive, not text; save the table as CSV in UTF-8"},
		{"\x1f\x8b\x08\x00", "x", "f: this is a gzip file, not text; pipe it through gunzip"},
		{"x\n1\n\x00", "x", "f: line 3: a zero byte: this is a binary file, not text; save the table as CSV in UTF-8"},
		{`[{"x": 1}]`, "x", "f: this is JSON, not a table; convert it to CSV"},
	} {
		expect(t, c.text, c.use, c.want)
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestLimits(t *testing.T) {
	after := func(top string, rest endless) io.Reader { return io.MultiReader(strings.NewReader(top), rest) }
	rows := "x,y\n" + strings.Repeat("1,2\n", 200)
	for _, c := range []struct {
		r    io.Reader
		want string
	}{
		{endless("\x00"), "f: line 1: a zero byte: this is a binary file, not text; save the table as CSV in UTF-8"},
		{endless("1"), "f: line 1: the line is longer than the limit of 8 MB"},
		{endless("# note\n"), "f: there is no complete row in the first 8 MB"},
		{after(rows, "1"), "f: line 202: the line is longer than the limit of 8 MB"},
		{after(rows+`"`, "1,2\n"), "f: line 202: a quote is never closed"},
		{strings.NewReader(strings.Repeat("1,", MaxColumns) + "1\n"), "f: line 1: the row has more than the limit of 100000 columns"},
		{iotest.ErrReader(io.ErrClosedPipe), "cannot read f: io: read/write on closed pipe"},
		{io.MultiReader(strings.NewReader(rows), iotest.ErrReader(io.ErrClosedPipe)), "cannot read f: io: read/write on closed pipe"},
	} {
		if got := describe(c.r, "x", chunkBytes); got != c.want {
			t.Errorf("got %s\nwant %s", got, c.want)
		}
	}

	s, err := Open(strings.NewReader(rows), "f")
	if err != nil {
		t.Fatal(err)
	}
	s.in.line = MaxRows
	if _, err := s.Read(nil, nil); fmt.Sprint(err) != "f: there are more than the limit of 200000000 rows" {
		t.Errorf("got %v", err)
	}
}
