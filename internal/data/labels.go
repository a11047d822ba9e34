package data

import "math"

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

// A dictionary numbers names in order of first appearance.
type dictionary struct {
	names []string
	codes map[string]int
	last  int // rows of one group usually come together
}

func (d *dictionary) code(name string) int {
	code, ok := d.codes[name]
	if !ok {
		if d.codes == nil {
			d.codes = map[string]int{}
		}
		code = len(d.names)
		d.names, d.codes[name] = append(d.names, name), code
	}
	return code
}

// codeOfBytes is code, without allocating for a name that is known.
func (d *dictionary) codeOfBytes(name []byte) int {
	if len(d.names) == 0 || d.names[d.last] != string(name) {
		var known bool
		if d.last, known = d.codes[string(name)]; !known {
			d.last = d.code(string(name))
		}
	}
	return d.last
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
