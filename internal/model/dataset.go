package model

import (
	"fmt"
	"slices"
	"strings"

	"optimize/internal/data"
	"optimize/internal/eval"
	"optimize/internal/graph"
	"optimize/internal/parse"
)

// A Dataset is the rows that a problem is about: all of them, and each group's.
type Dataset struct {
	All     *eval.Data
	By      string // the column that makes the groups
	Groups  []Group
	Columns []string // the names that were taken as columns
	Dropped int      // rows with missing cells
}

// A Group is the rows that have one value of the --by column.
type Group struct {
	Name string
	Data *eval.Data // nil if all its rows were dropped
}

// columnsIn returns the columns that roots read as numbers and as labels.
func (c *Compiled) columnsIn(roots ...*graph.Node) (numbers, labels []int) {
	for _, n := range c.g.Walk(func(*graph.Node) bool { return true }, roots...) {
		if n.Op == graph.Column {
			numbers = append(numbers, int(n.Tag))
		} else if n.Op == graph.LabelColumn {
			labels = append(labels, int(n.Tag))
		}
	}
	return numbers, labels
}

func union(lists ...[]int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// Load reads the columns that the problem uses. A nil source is no data.
func (c *Compiled) Load(source *data.Source) (*Dataset, error) {
	if source == nil {
		return &Dataset{All: c.bindTexts(&data.Table{})}, nil
	}
	names := c.scope.Columns
	numbers, labels := c.columnsIn(c.roots()...)
	if len(numbers)+len(labels) == 0 {
		return nil, hinted("the columns are "+parse.Brief(names), "the formula uses no column of the data")
	}
	var by, testedNumbers, testedLabels []int
	if c.By != "" {
		if by = c.matchColumns(strings.Trim(c.By, "`")); len(by) != 1 {
			return nil, hinted("the columns are "+parse.Brief(names), "--by %s must name one column", c.By)
		}
	}
	if c.where != nil {
		testedNumbers, testedLabels = c.columnsIn(c.where)
	}
	used := union(numbers, labels, by, testedNumbers, testedLabels)
	if err := c.checkTypos(union(numbers, labels)); err != nil {
		return nil, err
	}
	if err := c.checkModelHasColumn(union(numbers, labels)); err != nil {
		return nil, err
	}
	table, err := source.Read(union(numbers, testedNumbers), union(labels, by, testedLabels))
	if err != nil {
		return nil, err
	}
	if err := c.keepRows(table); err != nil {
		return nil, err
	}
	set := &Dataset{}
	var groupNames []string
	if by != nil {
		groupNames = slices.Clone(table.Labels[by[0]].Names)
	}
	if set.Dropped, err = table.Check(union(numbers, testedNumbers), union(labels, by), c.DropMissing); err != nil {
		return nil, err
	}
	if table.Rows == 0 {
		return nil, hinted("", "no row of the data is left after --where and --drop-missing")
	}
	for _, i := range used {
		set.Columns = append(set.Columns, names[i])
	}
	var groups []data.Group
	if by != nil {
		set.By, groups = names[by[0]], table.Groups(by[0])
	}
	coding := c.newCoding(table, union(labels))
	set.All = coding.bind(table)
	for _, group := range groups {
		set.Groups = append(set.Groups, Group{group.Name, coding.bind(group.Table)})
	}
	if len(groups) < len(groupNames) { // --drop-missing emptied some, which still get their row of output
		set.Groups = withEmpty(set.Groups, groupNames)
	}
	if c.Fit {
		err = c.checkRows(set.All, table)
	}
	return set, err
}

func withEmpty(groups []Group, names []string) (all []Group) {
	rows := map[string]*eval.Data{}
	for _, g := range groups {
		rows[g.Name] = g.Data
	}
	for _, name := range names {
		all = append(all, Group{name, rows[name]})
	}
	return all
}

// keepRows applies --where. A row whose test fails only for want of a number is
// kept, so that the cell is reported, or dropped and counted.
func (c *Compiled) keepRows(table *data.Table) error {
	if c.where == nil {
		return nil
	}
	_, labels := c.columnsIn(c.where)
	if err := c.checkLabelsOccur(table, labels); err != nil {
		return err
	}
	c.env.Data = *c.newCoding(table, labels).bind(table)
	keep := make([]bool, 0, table.Rows)
	test := c.g.Apply(graph.Max, c.g.Not(c.g.Not(c.where)), c.undecided(c.where))
	err := c.env.Tabulate(nil, c.eachRow(), []*graph.Node{test}, func(columns [][]float64) {
		for _, v := range columns[0] {
			keep = append(keep, v != 0)
		}
	})
	if err == nil {
		table.Keep(keep)
	}
	return c.scope.Locate(err)
}

// checkLabelsOccur refuses a text in --where that no row has, if it looks like a slip for one that some row does.
func (c *Compiled) checkLabelsOccur(table *data.Table, columns []int) error {
	var texts []string
	for _, i := range columns {
		texts = append(texts, table.Labels[i].Names...)
	}
	for _, label := range c.g.Find(graph.Label, c.where) {
		text := c.g.Labels[label.Tag]
		if k := slices.IndexFunc(texts, func(other string) bool { return letters(text) == letters(other) }); k >= 0 && !slices.Contains(texts, text) {
			return hinted(fmt.Sprintf("did you mean %q?", texts[k]), "--where: no row has %q", text)
		}
	}
	return nil
}

// undecided returns 1 on the rows where a condition reads a cell that holds no number.
func (c *Compiled) undecided(condition *graph.Node) *graph.Node {
	g := c.g
	return g.Rewrite(condition, func(n *graph.Node, undecided func(*graph.Node) *graph.Node) *graph.Node {
		switch {
		case n.Op == graph.Column:
			return g.Not(g.Apply(graph.Equal, n, n))
		case n.IsLeaf():
			return g.Const(0)
		case n.Op == graph.Select:
			return g.Apply(graph.Max, undecided(n.Args[0]), g.Apply(graph.Select, n.Args[0], undecided(n.Args[1]), undecided(n.Args[2])))
		}
		return g.Apply(graph.Max, undecided(n.Args[0]), undecided(n.Args[len(n.Args)-1]))
	})
}

func (c *Compiled) eachRow() eval.Family { return eval.Family{Indices: []*graph.Node{c.g.Row()}} }

// A coding gives each text, in the formula or in a column of labels, its subscript.
type coding struct {
	texts     []string
	constants []float64
	columns   map[int][]float64 // by the table's code
}

func (c *Compiled) bindTexts(table *data.Table) *eval.Data {
	return c.newCoding(table, nil).bind(table)
}

func (c *Compiled) newCoding(table *data.Table, labels []int) *coding {
	texts := slices.Clone(c.g.Labels)
	for _, i := range labels {
		texts = append(texts, table.Labels[i].Names...)
	}
	if len(labels) > 0 {
		texts = append(texts, "") // an empty cell
	}
	slices.SortFunc(texts, eval.CompareNatural)
	k := &coding{texts: slices.Compact(texts), columns: map[int][]float64{}}
	k.constants = k.subscripts(c.g.Labels)
	for _, i := range labels {
		k.columns[i] = k.subscripts(append(slices.Clip(table.Labels[i].Names), ""))
	}
	return k
}

func (k *coding) subscripts(texts []string) []float64 {
	subscripts := make([]float64, len(texts))
	for i, text := range texts {
		subscripts[i], _ = eval.Subscript(text, k.texts)
	}
	return subscripts
}

func (k *coding) bind(table *data.Table) *eval.Data {
	d := &eval.Data{Rows: table.Rows, Numbers: table.Numbers, Constants: k.constants, Texts: k.texts}
	if len(k.columns) > 0 {
		d.Labels = make([][]float64, len(table.Labels))
	}
	for i, subscripts := range k.columns {
		d.Labels[i] = make([]float64, table.Rows)
		for row, code := range table.Labels[i].Codes {
			if !isFinite(code) {
				code = float64(len(subscripts) - 1)
			}
			d.Labels[i][row] = subscripts[int(code)]
		}
	}
	return d
}
