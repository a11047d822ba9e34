package data

import (
	"iter"
	"math"
	"math/bits"
)

// An origin ties a table's rows to the file, for messages, at a cost of one bit a line.
type origin struct {
	file   string
	names  []string
	lines  []lineBlock // by chunk
	texts  []cellTexts // by chunk
	footer int         // the line of a last row that sums up the others, or 0
}

// A lineBlock is the set of lines, in one chunk, on which a row of the table starts.
type lineBlock struct {
	first int
	bits  []uint64
}

// add adds n consecutive lines.
func (b *lineBlock) add(line, n int) {
	for i := line - b.first; n > 0; {
		inWord := min(n, 64-i%64)
		b.bits[i/64] |= (1<<inWord - 1) << (i % 64)
		i, n = i+inWord, n-inWord
	}
}

func (b *lineBlock) remove(line int) {
	i := uint(line - b.first)
	b.bits[i/64] &^= 1 << (i % 64)
}

// rowLines yields the line of each row in turn, with the block that holds it.
func (o *origin) rowLines() iter.Seq2[int, *lineBlock] {
	return func(yield func(int, *lineBlock) bool) {
		for i := range o.lines {
			block := &o.lines[i]
			for w, word := range block.bits {
				for ; word != 0; word &= word - 1 {
					if !yield(block.first+64*w+bits.TrailingZeros64(word), block) {
						return
					}
				}
			}
		}
	}
}

// lineOf returns the line of a row, or 0 if it is not known.
func (o *origin) lineOf(row int) int {
	for line := range o.rowLines() {
		if row == 0 {
			return line
		}
		row--
	}
	return 0
}

func (o *origin) keep(keep []bool) {
	row := 0
	for line, block := range o.rowLines() {
		if !keep[row] {
			block.remove(line)
		}
		row++
	}
}

// cellTexts holds the start of each cell of a chunk that gave no number, each after a byte for
// its length. The cell's value is a NaN whose spare bits say where its text is, so the text
// follows the value through every move.
type cellTexts []byte

const (
	quietNaN   = 0x7ff8 << 48
	offsetBits = 27 // the rest of the 51 are for the chunk
)

// add stores a cell's text and returns its NaN.
func (t *cellTexts) add(chunk int, cell []byte) float64 {
	if len(cell) == 0 {
		return math.Float64frombits(quietNaN)
	}
	cell = cell[:min(len(cell), quotedBytes+1)]
	*t = append(*t, byte(len(cell)))
	offset := len(*t)
	*t = append(*t, cell...)
	return math.Float64frombits(quietNaN | uint64(chunk)<<offsetBits | uint64(offset))
}

// textOf returns the text behind a NaN in a column of numbers.
func (o *origin) textOf(nan float64) string {
	place := math.Float64bits(nan) &^ quietNaN
	if place == 0 {
		return ""
	}
	texts, offset := o.texts[place>>offsetBits], int(place&(1<<offsetBits-1))
	return string(texts[offset:][:texts[offset-1]])
}
