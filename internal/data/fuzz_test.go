package data

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// everything reads some columns as numbers and, if asked, the last as labels.
// It prints all that a caller could see.
func everything(r io.Reader, chunkBytes int, withLabels bool) string {
	s, err := Open(r, "f")
	if err != nil {
		return err.Error()
	}
	last := len(s.Names()) - 1
	numbers, labels := []int{last / 3, last}, []int{last}
	if !withLabels {
		numbers, labels = []int{last}, nil
	}
	table, err := newLoader(s, numbers, labels, chunkBytes).load()
	if err != nil {
		return err.Error()
	}
	dropped, err := table.Check(numbers, labels, true)
	seen := fmt.Sprintf("%q %v %d %v", s.Names(), table.Numbers, dropped, err)
	if withLabels {
		seen += fmt.Sprintf("%v %q %d", table.Labels[last].Codes, table.Labels[last].Names, len(table.Groups(last)))
	}
	return seen
}

// Any input gives a table or a one-line error, and the same one however it arrives.
func FuzzRead(f *testing.F) {
	for _, text := range formsWithHeader {
		f.Add(text)
	}
	for text := range caseForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Open reads a short text to its end, so only rows further down are cut into chunks.
		for _, text := range []string{text, "a,b\n" + strings.Repeat("1,2\n", sampleRows) + text} {
			for _, read := range []func(io.Reader, int) string{
				func(r io.Reader, chunkBytes int) string { return everything(r, chunkBytes, true) },
				func(r io.Reader, chunkBytes int) string { return everything(r, chunkBytes, false) },
				func(r io.Reader, _ int) string { return strings.ReplaceAll(describeCases(r), "\n", " ") },
			} {
				whole, pieces := read(strings.NewReader(text), chunkBytes), read(iotest.OneByteReader(strings.NewReader(text)), 1)
				if strings.Contains(whole, "not text") {
					continue // the zero byte may be met before or after another mistake
				}
				if whole != pieces || strings.Contains(whole, "\n") {
					t.Errorf("whole:  %s\npieces: %s", whole, pieces)
				}
			}
		}
	})
}
