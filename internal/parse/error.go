package parse

import (
	"fmt"
	"strings"
)

// An Error is a mistake in the user's text.
type Error struct {
	Text      string
	From, To  int    // rune offsets into the text as typed
	Msg, Hint string // Hint is empty unless we are fairly sure
}

func (e *Error) Error() string { return e.Msg }

func (e *Error) hint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) suggest(name string, candidates []string) *Error {
	if closest := Closest(name, candidates); closest != "" {
		e.Hint = "did you mean " + closest + "?"
	}
	return e
}

// Closest returns the candidate that name is probably a misspelling of, or "".
func Closest(name string, candidates []string) string {
	best, limit := "", min(3, 1+(len(name)+2)/4)
	for _, c := range candidates {
		if len(c) > len(name)+limit || len(name) > len(c)+limit || len(name) > 100 {
			continue
		}
		if d := EditDistance(strings.ToLower(name), strings.ToLower(c)); d < limit && d < len(name) {
			best, limit = c, d
		}
	}
	return best
}

// EditDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func EditDistance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
