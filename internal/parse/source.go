package parse

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// Limits on a formula as typed.
const (
	MaxBytes      = 4 << 20
	MaxOperations = 1_000_000
)

// A source is part of a text, respelt for expr's parser, with the way back to what was typed.
type source struct {
	text   string
	runes  []rune  // as respelt
	origin []int32 // for each of them, its offset in text
	end    int
}

// pasted gives the plain spelling of characters that documents and phones put in.
func pasted(r rune) string {
	switch r {
	case '−', '–', '—', '‐':
		return "-"
	case '×', '·', '⋅', '∗':
		return "*"
	case '÷':
		return "/"
	case '≤':
		return "<="
	case '≥':
		return ">="
	case '≠':
		return "!="
	case 'π':
		return "pi"
	case '\u200b', '\ufeff':
		return " "
	}
	return string(r)
}

func superscript(r rune) (rune, bool) {
	i := slices.Index([]rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁻"), r)
	return rune("-0123456789-"[i+1]), i >= 0
}

func isDigit(r rune) bool    { return '0' <= r && r <= '9' }
func startsName(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) }
func withinName(r rune) bool { return startsName(r) || isDigit(r) }
func isQuote(r rune) bool    { return r == '"' || r == '\'' || r == '`' }
func (s *source) put(at int, text string) {
	for _, r := range text {
		s.runes, s.origin = append(s.runes, r), append(s.origin, int32(at))
	}
}

// newSource respells part of a text. With equations, a lone = is read as ==.
func newSource(text string, p part, equations bool) (*source, error) {
	if len(text) > MaxBytes {
		return nil, &Error{Msg: fmt.Sprintf("the formula is longer than %d MB, which is the limit", MaxBytes>>20), Hint: "sum(i in 1..n, …) writes many terms at once"}
	}
	from, to := p.from, p.to
	in := []rune(text)[:to]
	s := &source{text: text, end: to, runes: make([]rune, 0, to-from), origin: make([]int32, 0, to-from)}
	peek := func(i int) rune {
		if i < 0 || i >= len(in) {
			return 0
		}
		return in[i]
	}
	lineStart, defining := true, false
	for i := from; i < len(in); {
		r, next := in[i], i+1
		_, raised := superscript(r)
		switch {
		case r == '/' && peek(next) == '/':
			if !lineStart {
				return nil, s.typed(i, i+2, "// starts a comment only at the start of a line").hint("for whole-number division write floor(x/2)")
			}
			for next < len(in) && in[next] != '\n' && in[next] != '\r' {
				next++
			}
		case isQuote(r):
			for next < len(in) && in[next] != r {
				next++
			}
			next = min(next+1, len(in))
			s.copy(in, i, next)
		case isDigit(r) || r == '.' && isDigit(peek(next)) && peek(i-1) != '.' && !withinName(peek(i-1)):
			next = endOfNumber(in, i)
			if startsName(peek(next)) {
				end := next
				for withinName(peek(end)) {
					end++
				}
				return nil, s.typed(next, next+1, "a * is missing").hint("write %s*%s", string(in[i:next]), string(in[next:end]))
			}
			if s.copy(in, i, next); next-i > 18 && !strings.ContainsAny(string(in[i:next]), ".eE") {
				s.put(next-1, ".0") // too long for expr's integers
			}
		case startsName(r) && !(r == 'π' && !withinName(peek(next))):
			for withinName(peek(next)) {
				next++
			}
			defining = defining || next-i == 3 && string(in[i:next]) == "let"
			s.copy(in, i, next)
		case raised:
			s.put(i, "^(")
			for next = i; raised; _, raised = superscript(peek(next)) {
				plain, _ := superscript(in[next])
				s.put(next, string(plain))
				next++
			}
			s.put(next-1, ")")
		case r == '?' && peek(next) == '.':
			s.put(i, "? ")
		case r == '=' && peek(next) != '=' && !strings.ContainsRune("<>=!", peek(i-1)):
			if s.put(i, "="); equations && !defining {
				s.put(i, "=")
			}
			defining = false
		case r < 128:
			s.copy(in, i, next)
		default:
			s.put(i, pasted(r))
		}
		lineStart = r == '\n' || r == '\r' || lineStart && (unicode.IsSpace(r) || r == '\ufeff')
		i = next
	}
	return s, nil
}

func (s *source) copy(in []rune, from, to int) {
	s.runes = append(s.runes, in[from:to]...)
	for at := from; at < to; at++ {
		s.origin = append(s.origin, int32(at))
	}
}

func endOfNumber(in []rune, i int) int {
	digits := func() {
		for i < len(in) && (isDigit(in[i]) || in[i] == '_') {
			i++
		}
	}
	if digits(); i < len(in) && in[i] == '.' && (i+1 == len(in) || in[i+1] != '.') {
		i++
		digits()
	}
	if end := i + 1; end < len(in) && (in[i] == 'e' || in[i] == 'E') {
		if (in[end] == '+' || in[end] == '-') && end+1 < len(in) {
			end++
		}
		if isDigit(in[end]) {
			i = end
			digits()
		}
	}
	return i
}

// typed returns an error at offsets into the text as typed.
func (s *source) typed(from, to int, format string, args ...any) *Error {
	return &Error{Text: s.text, From: from, To: to, Msg: fmt.Sprintf(format, args...)}
}

// errorAt returns an error at offsets into the respelt text.
func (s *source) errorAt(at file.Location, format string, args ...any) *Error {
	from, to := s.end, s.end+1
	if at.From >= 0 && at.From < len(s.origin) {
		from = int(s.origin[at.From])
		to = int(s.origin[min(max(at.To, at.From+1), len(s.origin))-1]) + 1
	}
	return s.typed(from, to, format, args...)
}

// first returns the rune that a node's own token starts with.
func (s *source) first(n ast.Node) rune { return s.runes[min(n.Location().From, len(s.runes)-1)] }

func (s *source) parse() (ast.Node, error) {
	text := string(s.runes)
	if strings.TrimSpace(text) == "" {
		return nil, s.typed(s.end, s.end+1, "the formula is empty")
	}
	// Naming a function makes it a plain call, with any number of arguments.
	config := &conf.Config{Functions: map[string]*builtin.Function{"sum": nil, "all": nil, "mean": nil}}
	tree, err := parser.ParseWithConfig(text, config)
	if syntax := (*file.Error)(nil); errors.As(err, &syntax) {
		return nil, s.explain(syntax)
	} else if err != nil {
		return nil, err
	}
	return tree.Node, nil
}

// A part is a span of a text, in runes.
type part struct{ from, to int }

// splitAt parts runes at each separator that is outside brackets, quotes and comments.
func splitAt(runes []rune, whole part, separator rune) []part {
	var parts []part
	var quote rune
	depth, from := 0, whole.from
	for i := whole.from; i < whole.to; i++ {
		switch r := runes[i]; {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case isQuote(r):
			quote = r
		case r == '/' && i+1 < whole.to && runes[i+1] == '/':
			quote = '\n'
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case r == separator && depth == 0:
			parts, from = append(parts, part{from, i}), i+1
		}
	}
	return append(parts, part{from, whole.to})
}
