package data

import (
	"bytes"
	"hash/maphash"
	"math"
)

// Labels is a column of text.
type Labels struct {
	Codes []float64 // by row: an index into Names, or NaN if the cell is empty
	Names []string  // trimmed, in order of first appearance
}

// dropUnused renumbers the labels after rows have been dropped.
func (l *Labels) dropUnused() {
	var names []string
	newRecoder(len(l.Names), func(old int) int {
		names = append(names, l.Names[old])
		return len(names) - 1
	}).recode(l.Codes)
	l.Names = names
}

// A dictionary numbers names in order of first appearance. It is a hash table with linear
// probing, because with a million names a Go map takes several times the time and memory.
type dictionary struct {
	seed  maphash.Seed
	slots []uint64 // 32 bits of a name's hash, then its code plus one; or 0
	text  []byte   // the names, end to end
	ends  []int    // by code
	last  int      // rows of one group usually come together
}

func (d *dictionary) name(code int) []byte {
	if code == 0 {
		return d.text[:d.ends[0]]
	}
	return d.text[d.ends[code-1]:d.ends[code]]
}

func (d *dictionary) names() []string {
	names, text, start := make([]string, len(d.ends)), string(d.text), 0
	for code, end := range d.ends {
		names[code], start = text[start:end], end
	}
	return names
}

func (d *dictionary) code(name []byte) int {
	if len(d.ends) > 0 && bytes.Equal(d.name(d.last), name) {
		return d.last
	}
	if 2*len(d.ends) >= len(d.slots) {
		d.grow()
	}
	hash, mask := maphash.Bytes(d.seed, name)>>32, uint64(len(d.slots)-1)
	i := hash & mask
	for ; d.slots[i] != 0; i = (i + 1) & mask {
		if d.last = int(uint32(d.slots[i])) - 1; d.slots[i]>>32 == hash && bytes.Equal(d.name(d.last), name) {
			return d.last
		}
	}
	d.last = len(d.ends)
	d.text = append(d.text, name...)
	d.ends = append(d.ends, len(d.text))
	d.slots[i] = hash<<32 | uint64(len(d.ends))
	return d.last
}

func (d *dictionary) grow() {
	old := d.slots
	if old == nil {
		d.seed = maphash.MakeSeed()
	}
	d.slots = make([]uint64, max(16, 2*len(old)))
	mask := uint64(len(d.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := slot >> 32 & mask
		for d.slots[i] != 0 {
			i = (i + 1) & mask
		}
		d.slots[i] = slot
	}
}

// A recoder replaces codes, asking for each new one when the old one first appears.
type recoder struct {
	known  []int32 // by old code: the new code plus one, or 0
	lookUp func(old int) int
}

func newRecoder(oldCodes int, lookUp func(old int) int) *recoder {
	return &recoder{make([]int32, oldCodes), lookUp}
}

func (r *recoder) recode(codes []float64) {
	for i, code := range codes {
		if math.IsNaN(code) {
			continue
		}
		old := int(code)
		if r.known[old] == 0 {
			r.known[old] = int32(r.lookUp(old)) + 1
		}
		codes[i] = float64(r.known[old] - 1)
	}
}
