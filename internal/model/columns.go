package model

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"optimize/internal/graph"
	"optimize/internal/parse"
)

// readColumnSets reads each NAME=PATTERN,PATTERN,!PATTERN.
func (c *Compiled) readColumnSets() error {
	for _, text := range c.Columns {
		name, patterns, ok := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); !ok || !parse.IsName(name) {
			return hinted("write --columns 'X=*,!target'", "--columns %q does not name a set", text)
		}
		var set []int
		for k, pattern := range strings.Split(patterns, ",") {
			pattern, without := strings.CutPrefix(strings.TrimSpace(pattern), "!")
			matches := c.matchColumns(strings.Trim(pattern, "`"))
			if len(matches) == 0 {
				return hinted(didYouMean(pattern, c.scope.Columns), "--columns: no column matches %q", pattern)
			}
			if without && k == 0 {
				set = c.matchColumns("*")
			}
			if set = slices.DeleteFunc(set, func(i int) bool { _, found := slices.BinarySearch(matches, i); return found }); !without {
				set = append(set, matches...)
			}
		}
		names := map[string]bool{}
		for _, i := range set {
			if names[c.scope.Columns[i]] {
				return hinted("rename one of them", "--columns: the data has two columns named %s", c.scope.Columns[i])
			}
			names[c.scope.Columns[i]] = true
		}
		if len(set) == 0 {
			return hinted("", "--columns %q leaves no column", text)
		}
		c.scope.ColumnSets[name] = set
	}
	return nil
}

func (c *Compiled) matchColumns(pattern string) (matches []int) {
	for i, name := range c.scope.Columns {
		// To path.Match a slash parts folders; in a column's name it is a letter like any other.
		globbed, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
		if globbed || name == pattern || pattern == fmt.Sprint("$", i+1) {
			matches = append(matches, i)
		}
	}
	return matches
}

// checkTypos refuses an unknown that is probably a misspelt column, since the fit would quietly absorb it.
func (c *Compiled) checkTypos(used []int) error {
	for _, a := range c.g.Arrays {
		for i, column := range c.scope.Columns {
			if a.Dims > 0 || c.scope.Started[a.Name] || !isTypo(a.Name, column) {
				continue
			}
			if _, isUsed := slices.BinarySearch(used, i); !isUsed {
				if !parse.IsName(column) {
					column = "`" + column + "`"
				}
				return hinted(fmt.Sprintf("write %s; or, if %s is an unknown, give it a %s", column, a.Name, c.StartFlag),
					"%s is taken as an unknown, but looks like the column %s, which is not used", a.Name, column)
			}
		}
	}
	return nil
}

// isTypo reports whether name differs from column only by case, by what parts its words, by
// a unit after it, or by one slip in a longer word. A digit is no slip: dose0 is not dose.
func isTypo(name, column string) bool {
	if unit := strings.IndexAny(column, "(["); unit > 0 {
		column = column[:unit]
	}
	a, b := letters(name), letters(column)
	if a == b {
		return a != ""
	}
	digits := func(s string) string { return strings.TrimFunc(s, unicode.IsLetter) }
	return min(len(a), len(b)) >= 3 && max(len(a), len(b)) >= 4 && len(a) < 100 && len(b) < 100 && digits(a) == digits(b) && parse.EditDistance(a, b) == 1
}

// checkModelHasColumn refuses a curve in a variable that is no column, as when a*x + b meets a column t.
// A model with no column at all is a plain mean, of one parameter.
func (c *Compiled) checkModelHasColumn(used []int) error {
	if !c.Fit || c.model.Loops&(1<<graph.RowLevel) != 0 || len(c.g.Inputs(c.model)) < 2 || len(used) == len(c.scope.Columns) {
		return nil
	}
	return hinted("the columns are "+parse.Brief(c.scope.Columns), "the right of ~ uses no column of the data, so all its names are parameters")
}

// letters returns a name's letters and digits, in lower case.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
