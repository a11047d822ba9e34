package parse

import (
	"math"
	"strings"
	"unicode"

	"optimize/internal/eval"
	"optimize/internal/graph"
)

// An Assignment is one item of a list such as "x=1,y[i]=2*i" or "1,2".
type Assignment struct {
	Target string // as typed; empty for a bare value
	Value  string

	text          string
	target, value part
}

// Assignments splits a list at its commas.
func Assignments(text string) []Assignment {
	runes := []rune(text)
	var list []Assignment
	for _, item := range splitAt(runes, whole(text), ',') {
		a := Assignment{text: text, target: part{item.from, item.from}, value: item}
		left := splitAt(runes, item, '=')[0]
		target := strings.TrimSpace(string(runes[left.from:left.to]))
		if left.to < item.to && isTarget(target) && (left.to+1 == item.to || runes[left.to+1] != '=') {
			a.Target, a.target, a.value = target, left, part{left.to + 1, item.to}
		}
		a.Value = strings.TrimSpace(string(runes[a.value.from:a.value.to]))
		list = append(list, a)
	}
	return list
}

func isTarget(text string) bool {
	name, _, subscripted := strings.Cut(text, "[")
	return IsName(name) && subscripted == strings.HasSuffix(text, "]")
}

// IsName reports whether text can be the name of an unknown or a constant.
func IsName(text string) bool {
	return text != "" && !unicode.IsDigit([]rune(text)[0]) && strings.IndexFunc(text, func(r rune) bool { return !withinName(r) }) < 0
}

// Name returns the target without its subscripts.
func (a Assignment) Name() string {
	name, _, _ := strings.Cut(a.Target, "[")
	return name
}

// Fault returns an error that points at the target, or at a bare value.
func (a Assignment) Fault(message, hint string) *Error {
	at := a.target
	if a.Target == "" {
		at = a.value
	}
	return &Error{Text: a.text, From: at.from, To: at.to, Msg: message, Hint: hint}
}

// Constant reads an assignment's value, which may use constants and the data but no unknown.
func (s *Scope) Constant(a Assignment) (*graph.Node, error) { return s.single(a.text, a.value, "this") }

// Derived reads an assignment's value as a formula of the unknowns.
func (s *Scope) Derived(a Assignment) (*graph.Node, error) { return s.single(a.text, a.value, "") }

// Pattern reads an assignment such as x[i]=i/n. The family's Body is the unknown that is assigned.
func (s *Scope) Pattern(a Assignment) (family eval.Family, value *graph.Node, err error) {
	left, targetTree, err := s.open(a.text, a.target, false)
	if err != nil {
		return family, nil, err
	}
	right, valueTree, err := s.open(a.text, a.value, false)
	if err != nil {
		return family, nil, err
	}
	indices, _ := left.bindFree(func() { left.number(targetTree) })
	target, err := left.finish(left.number(targetTree))
	if err != nil {
		return family, nil, err
	}
	if target.Op != graph.Unknown {
		return family, nil, a.Fault(a.Target+" is not an unknown", "")
	}
	right.bound = left.bound
	if value, err = right.finish(right.constant(valueTree, "a starting value")); err != nil {
		return family, nil, err
	}
	return left.family(indices, target, value), value, nil
}

// Number reads a finite constant such as "1e6" or "2*pi".
func Number(text string) (float64, error) {
	n, err := NewScope().single(text, whole(text), "this")
	if err != nil {
		return 0, err
	}
	if n.Op != graph.Const || math.IsNaN(n.Value) || math.IsInf(n.Value, 0) {
		return 0, &Error{Msg: "this is not a finite number"}
	}
	return n.Value, nil
}
