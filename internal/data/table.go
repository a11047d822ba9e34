package data

import (
	"math"
	"slices"
)

// A Table is the columns that were asked for. It has at least one row until some are dropped.
type Table struct {
	Rows    int
	Numbers [][]float64 // by column, nil if not asked for; NaN where a cell is missing or not a number
	Labels  []*Labels   // by column, nil if not asked for

	origin *origin
}

// Keep drops, in place, each row i for which keep[i] is false.
// Labels that no longer occur are dropped too, so the codes of the others may change.
func (t *Table) Keep(keep []bool) {
	keep = keep[:t.Rows]
	first := slices.Index(keep, false)
	if first < 0 {
		return
	}
	for column, values := range t.Numbers {
		if values != nil {
			t.Numbers[column] = compact(values, keep, first)
		}
	}
	for _, labels := range t.Labels {
		if labels != nil {
			labels.Codes = compact(labels.Codes, keep, first)
			labels.dropUnused()
		}
	}
	t.origin.keep(keep)
	for _, kept := range keep[first:] {
		if !kept {
			t.Rows--
		}
	}
}

func compact(values []float64, keep []bool, first int) []float64 {
	n := first
	for i := first; i < len(keep); i++ {
		values[n] = values[i]
		if keep[i] {
			n++
		}
	}
	return values[:n:n]
}

// Check returns an [*Error] for the first cell, in the given columns, that is missing or should
// be a number and is not, or for a last row of totals. With dropMissing, it instead drops the
// rows with missing cells and counts them.
func (t *Table) Check(numbers, labels []int, dropMissing bool) (dropped int, err error) {
	var keep []bool
	var bad *Error
	badRow := t.Rows
	for i, column := range slices.Concat(numbers, labels) {
		isLabel, values := i >= len(numbers), t.Numbers[column]
		if isLabel {
			values = t.Labels[column].Codes
		}
		for row := nextNaN(values[:badRow], 0); row < badRow; row = nextNaN(values[:badRow], row+1) {
			text := ""
			if !isLabel {
				text = t.origin.textOf(values[row])
			}
			if !dropMissing || !isMissing(text) {
				bad, badRow = badCell(text).inColumn(t.origin.names[column]), row
				break
			}
			if keep == nil {
				keep = slices.Repeat([]bool{true}, t.Rows)
			}
			if keep[row] {
				keep[row] = false
				dropped++
			}
		}
	}
	if bad != nil {
		return 0, bad.at(t.origin.file, t.origin.lineOf(badRow))
	}
	if dropped > 0 {
		t.Keep(keep)
	}
	if o := t.origin; o.footer != 0 && o.footer == o.lineOf(t.Rows-1) {
		return 0, &Error{File: o.file, Line: o.footer, Msg: "the last row is a total or a mean of the others",
			Hint: `delete it, or start it with "# "`}
	}
	return dropped, nil
}

// nextNaN returns the index of the first NaN from i on, or len(values).
func nextNaN(values []float64, i int) int {
	// Numbers are finite, so a sum of zeros times them is NaN just when one of them is.
	for ; i+4 <= len(values); i += 4 {
		if v := values[i : i+4]; math.IsNaN((0*v[0] + 0*v[1]) + (0*v[2] + 0*v[3])) {
			break
		}
	}
	for i < len(values) && !math.IsNaN(values[i]) {
		i++
	}
	return i
}

// Fault returns an error about a row.
func (t *Table) Fault(row int, message, hint string) error {
	return &Error{File: t.origin.file, Line: t.origin.lineOf(row), Msg: message, Hint: hint}
}
