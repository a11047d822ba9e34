package data

import (
	"bytes"
	"fmt"
	"slices"
)

// The layout is settled from this many rows, or from fewer if they are long.
const (
	sampleRows    = 100
	sampleBytes   = 256 << 10
	minSampleRows = 4
)

// readTop reads the lines from which the layout is settled, and leaves them unconsumed.
func readTop(in *input) ([]byte, error) {
	end, searched, rows := 0, 0, 0
	for rows < sampleRows && (rows < minSampleRows || end < sampleBytes) {
		n := bytes.IndexByte(in.text[searched:], '\n')
		if n >= 0 {
			line := bytes.TrimLeft(in.text[end:searched+n], " \t,;|")
			if len(line) > 0 && (line[0] != '#' || len(line) > 1 && isDigit(line[1])) {
				rows++
			}
			end = searched + n + 1
			searched = end
			continue
		}
		if searched = len(in.text); in.done {
			break
		}
		if end > 0 && searched > MaxLineBytes {
			if rows > 0 {
				break
			}
			return nil, &Error{File: in.name, Msg: fmt.Sprintf("there is no complete row in the first %d MB", MaxLineBytes>>20)}
		}
		if err := in.extend(); err != nil {
			return nil, err
		}
	}
	return in.text[:end], nil
}

// A record is a row of the sample: a title, a header or data.
type record struct {
	fields     []field
	isNumber   []bool // by field
	numbers    int
	line       int
	end        int  // the offset after it
	afterEmpty bool // an empty row is above it
	indented   bool
	err        *Error // why it could not be split
}

func newRecord(sep separator, row []byte, line, end int) record {
	r := record{line: line, end: end, indented: row[0] == ' '}
	guess := min(bytes.Count(row, []byte{byte(sep)})+1, MaxColumns)
	if r.fields, r.err = sep.split(make([]field, 0, guess), row); r.err != nil {
		r.fields = append(r.fields, field{text: bytes.TrimSpace(row)})
	}
	r.isNumber = make([]bool, len(r.fields))
	for i, f := range r.fields {
		if r.isNumber[i] = isNumber(f.text); r.isNumber[i] {
			r.numbers++
		}
	}
	return r
}

func (r *record) startsWithName() bool { return isName(string(r.fields[0].text)) }

func (r *record) hasName() bool {
	return slices.ContainsFunc(r.fields, func(f field) bool { return isName(string(f.text)) })
}

// A sample is the top of a file as one separator splits it.
type sample struct {
	sep     separator
	records []record
	comment record   // the last comment above the first record, without its #
	width   int      // of a typical row, trailing separators included
	rows    []record // the records of that width that have numbers
	numeric []bool   // by column
}

func newSample(sep separator, top []byte, line int) *sample {
	s := &sample{sep: sep, records: make([]record, 0, min(countLines(top), sampleRows))}
	var comment []byte
	afterEmpty := false
	for end := 0; end < len(top) && len(s.records) < sampleRows; {
		row := sep.rowOrLine(top[end:])
		end += len(row)
		switch {
		case sep.isEmptyRow(row):
			afterEmpty = true
		case sep.startsWithHash(row, 0) && sep.isComment(row, 0):
			if text := bytes.TrimLeft(row, "# \t"); len(s.records) == 0 && !sep.isEmptyRow(text) {
				comment, s.comment = text, record{line: line, end: end}
			}
		default:
			r := newRecord(sep, row, line, end)
			r.afterEmpty, afterEmpty = afterEmpty, false
			s.records = append(s.records, r)
		}
		line += countLines(row)
	}
	if comment != nil {
		s.comment = newRecord(sep, comment, s.comment.line, s.comment.end)
	}
	s.findWidth()
	s.findNumericColumns()
	return s
}

// findWidth lets the records vote: with their numbers, so that titles have little say, and a
// likely header with one vote. If there are no numbers, each record has one.
func (s *sample) findWidth() {
	textOnly := !slices.ContainsFunc(s.records, func(r record) bool { return r.numbers > 0 })
	votes := map[int]int{}
	for i, r := range s.records {
		n := len(r.fields)
		votes[n] += r.numbers
		if textOnly || r.numbers == 0 && i+1 < len(s.records) && s.records[i+1].numbers > 0 {
			votes[n]++
		}
		if votes[n] > 0 && votes[n] >= votes[s.width] {
			s.width = n
		}
	}
}

func (s *sample) findNumericColumns() {
	lead := make([]int, s.width) // of numbers over text
	s.rows = make([]record, 0, len(s.records))
	for _, r := range s.records {
		if len(r.fields) != s.width || r.numbers == 0 {
			continue
		}
		s.rows = append(s.rows, r)
		for i, f := range r.fields {
			if r.isNumber[i] {
				lead[i] += 2 // so that numbers win a draw
			} else if !isMissing(string(f.text)) {
				lead[i]--
			}
		}
	}
	s.numeric = make([]bool, s.width)
	for i := range lead {
		s.numeric[i] = lead[i] > 0
	}
}

// bestSample splits the top of a file by each of the separators, and returns the likeliest result.
func bestSample(separators []separator, top []byte, line int) *sample {
	if len(separators) == 1 {
		return newSample(separators[0], top, line)
	}
	var best *sample
	bestScore := -2.0
	for _, sep := range separators {
		s := newSample(sep, top, line)
		if score := s.score(); score > bestScore {
			best, bestScore = s, score
		}
	}
	return best
}

// score ranks a way of splitting: first by the shape that it finds, then by its share of numbers.
func (s *sample) score() float64 {
	if len(s.records) == 0 || s.width == 1 && s.sep != ',' || s.splitsAfterPunctuation() {
		return -1
	}
	numbers, cells, regular := 0, 1, 0
	for _, r := range s.records {
		numbers += r.numbers
		cells += filled(r.fields)
		if len(r.fields) == s.width {
			regular++
		}
	}
	share := float64(numbers) / float64(cells)
	header, _ := s.findHeader()
	switch {
	case s.width == 1 && 2*len(s.rows) < len(s.records)-1:
		return share - 0.5 // not split at all
	case len(s.rows) > 0 && header != nil:
		return 3 + share
	case len(s.rows) > 0:
		return 1 + share
	case regular == len(s.records) && s.sep != blanks && header != nil:
		return 2 // a regular table of text, such as "12 kg", which blanks would cut into numbers
	}
	return float64(regular) / float64(len(s.records)+1)
}

// splitsAfterPunctuation reports whether blanks have cut a row like "1, 2, 3".
func (s *sample) splitsAfterPunctuation() bool {
	return s.sep == blanks && len(s.rows) > 0 && slices.ContainsFunc(s.rows[len(s.rows)-1].fields, func(f field) bool {
		return !f.quoted && len(bytes.TrimRight(f.text, ",;|")) < len(f.text)
	})
}
