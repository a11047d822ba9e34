package parse

import (
	"strings"
	"unicode"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"optimize/internal/graph"
)

// explain rewords expr's syntax errors, with a hint for the usual slips.
func (s *source) explain(syntax *file.Error) *Error {
	at, message := syntax.Location, syntax.Message
	if e := s.unbalanced(); e != nil {
		return e
	}
	switch {
	case strings.Contains(message, "nesting") || strings.Contains(message, "nested"):
		return s.errorAt(at, "the formula is nested more than %d deep, which is the limit", parser.MaxNesting)
	case strings.Contains(message, "EOF"):
		return s.typed(s.end, s.end+1, "the formula ends too soon")
	case strings.Contains(message, "literal not terminated"):
		return s.errorAt(at, "this quote is never closed")
	case strings.Contains(message, "literal"):
		return s.errorAt(file.Location{From: max(0, at.From-1)}, "this number is too large or malformed").hint("numbers go up to about 1.8e308")
	case at.From < 0 || at.From >= len(s.runes):
		return s.errorAt(at, "the formula cannot be read")
	}
	r, before := s.runes[at.From], strings.TrimSpace(string(s.runes[max(0, at.From-12):at.From]))
	e := s.errorAt(at, "unexpected %q", string(s.runes[at.From:min(max(at.To, at.From+1), len(s.runes), at.From+20)]))
	afterValue := before != "" && (withinName([]rune(before)[len([]rune(before))-1]) || strings.ContainsAny(before[len(before)-1:], ")]"))
	preceding := string(s.runes[max(0, at.From-200):at.From])
	switch function := calledLast(before); {
	case afterValue && function != "" && (r == '(' || withinName(r)):
		e.hint("put a function's argument in brackets straight after it: %s(x), %s(x)^2", function, function)
	case afterValue && strings.Contains(preceding, "let ") && strings.HasSuffix(strings.TrimRight(preceding, " \t\r"), "\n"):
		e.hint("end each let with ;")
	case (r == '=' || r == ':') && strings.Contains(before, "("):
		e.hint("a range is written sum(i in 1..n, BODY); compare with ==")
	case r == '>' && strings.HasSuffix(before, "="), r == '<' && strings.HasSuffix(before, "="):
		e.hint("write %c=", r)
	case r == '√':
		e.hint("write sqrt(x)")
	case afterValue && (r == '(' || withinName(r)):
		e.Msg = "a * is missing"
		e.hint("write %s*%s", before, string(s.runes[at.From:min(at.From+8, len(s.runes))]))
	case r == '=':
		e.hint("give just the formula, with no name and =; compare with ==; define with let a = …;")
	case r == '|':
		e.hint("write abs(x) for |x|")
	case r == ',':
		e.hint("write 1.5 for a decimal, and u[i][j] for two subscripts")
	case r == '~':
		e.hint("y ~ MODEL is for optimize fit")
	case r == '#':
		e.hint("a comment starts with //, at the start of a line")
	case r == '!':
		e.hint("write gamma(n+1) for a factorial")
	case r == '{' || r == '\\':
		e.hint("group with ( ), and write functions as sqrt(x)")
	}
	return e
}

// calledLast returns the function whose name text ends with, perhaps with a power, or "".
func calledLast(text string) string {
	text = strings.TrimRight(text, "^0123456789")
	name := text[strings.LastIndexFunc(text, func(r rune) bool { return r >= unicode.MaxASCII || !withinName(r) })+1:]
	if _, ok := graph.Named(name); ok || name == "ln" {
		return name
	}
	return ""
}

// unbalanced points at a bracket with no partner, if there is one.
func (s *source) unbalanced() *Error {
	var open []int
	var quote rune
	for i, r := range s.runes {
		switch {
		case quote != 0 && r != quote:
		case isQuote(r):
			quote ^= r
		case r == '(' || r == '[':
			if open = append(open, i); len(open) > parser.MaxNesting {
				return s.errorAt(file.Location{From: i}, "the formula is nested more than %d deep, which is the limit", parser.MaxNesting)
			}
		case r == ')' || r == ']':
			if len(open) == 0 || (s.runes[open[len(open)-1]] == '(') != (r == ')') {
				return s.errorAt(file.Location{From: i}, "this %c closes nothing", r)
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 && quote == 0 {
		at := open[len(open)-1]
		return s.errorAt(file.Location{From: at}, "this %c is never closed", s.runes[at])
	}
	return nil
}
