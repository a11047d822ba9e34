package data

import (
	"math"
	"slices"
)

// A Group is the rows that have one label.
type Group struct {
	Name  string
	Table *Table
}

// Groups splits the table by a column of labels, in order of first appearance, with the rows of
// each group in file order. Rows with an empty label make a group with an empty name.
//
// The groups share the table's label names and codes, and may share its storage. They do not
// know their line numbers, so call [Table.Check] first.
func (t *Table) Groups(column int) []Group {
	groupOf, groups := t.Labels[column].groups()
	starts := make([]int, len(groups)+1)
	for _, g := range groupOf {
		starts[g+1]++
	}
	for g := range groups {
		starts[g+1] += starts[g]
	}
	arrange := arranger(groupOf, starts)

	// One allocation of each kind serves all groups.
	width := len(t.Numbers)
	tables := make([]Table, len(groups))
	numbers := make([][]float64, len(groups)*width)
	labels := make([]*Labels, len(groups)*width)
	o := &origin{file: t.origin.file, names: t.origin.names, texts: t.origin.texts}
	for g := range groups {
		from, to := g*width, (g+1)*width
		tables[g] = Table{Rows: starts[g+1] - starts[g], Numbers: numbers[from:to:to], Labels: labels[from:to:to], origin: o}
		groups[g].Table = &tables[g]
	}
	rowsOf := func(values []float64, g int) []float64 { return values[starts[g]:starts[g+1]:starts[g+1]] }
	for c := range width {
		if t.Numbers[c] != nil {
			values := arrange(t.Numbers[c])
			for g := range tables {
				tables[g].Numbers[c] = rowsOf(values, g)
			}
		}
		if all := t.Labels[c]; all != nil {
			codes, parts := arrange(all.Codes), make([]Labels, len(groups))
			for g := range tables {
				parts[g] = Labels{Codes: rowsOf(codes, g), Names: all.Names}
				tables[g].Labels[c] = &parts[g]
			}
		}
	}
	return groups
}

// groups returns the group of each row, and the groups with only their names.
func (l *Labels) groups() ([]int32, []Group) {
	groupOf := make([]int32, len(l.Codes))
	groups := make([]Group, 0, len(l.Names)+1)
	known := make([]int32, len(l.Names)+1) // by code, then for the empty label: the group plus one
	for row, code := range l.Codes {
		i := len(l.Names)
		if !math.IsNaN(code) {
			i = int(code)
		}
		if known[i] == 0 {
			groups = append(groups, Group{})
			if known[i] = int32(len(groups)); i < len(l.Names) {
				groups[len(groups)-1].Name = l.Names[i]
			}
		}
		groupOf[row] = known[i] - 1
	}
	return groupOf, groups
}

// arranger returns a function that puts a column in order of group, copying only if it must.
// It takes over groupOf.
func arranger(groupOf []int32, starts []int) func([]float64) []float64 {
	if slices.IsSorted(groupOf) {
		return func(values []float64) []float64 { return values }
	}
	next, places := slices.Clone(starts), groupOf
	for row, g := range groupOf {
		places[row] = int32(next[g])
		next[g]++
	}
	return func(values []float64) []float64 {
		arranged := makeColumns(1, len(values))[0]
		for row, place := range places {
			arranged[place] = values[row]
		}
		return arranged
	}
}
