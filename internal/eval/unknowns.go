package eval

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Unknowns are the names and subscripts that occur in a problem, numbered in natural order.
type Unknowns struct {
	N int
	// These say that other values of the parameters, or other data, may give other unknowns.
	ShapedByParams, ShapedByData bool

	arrays []*array
	byTag  []*array
	texts  []string
}

type array struct {
	indexSet
	name   string
	offset int
}

// Discover finds the unknowns that occur in the families. A family with a Guard
// ranges over the unknowns that the others have.
func (e *Env) Discover(families []Family) (*Unknowns, error) {
	unguarded := slices.DeleteFunc(slices.Clone(families), func(f Family) bool { return f.Guard != nil })
	u, err := e.discover(nil, unguarded)
	if err != nil || len(unguarded) == len(families) {
		return u, err
	}
	return e.discover(u, families)
}

func (e *Env) discover(sofar *Unknowns, families []Family) (*Unknowns, error) {
	l := &layout{folder: folder{env: e, unknowns: sofar}, found: make([][]use, len(e.Graph.Arrays))}
	if l.build(families); l.err != nil {
		return nil, l.err
	}
	u := &Unknowns{byTag: make([]*array, len(l.found)), texts: e.Data.Texts, ShapedByParams: l.readParams, ShapedByData: l.shapedByData}
	for tag, uses := range l.found {
		if len(uses) == 0 {
			continue
		}
		name := e.Graph.Arrays[tag].Name
		set, ok := newIndexSet(uses)
		if u.N += set.count; !ok || u.N > MaxUnknowns {
			return nil, errorAt(nil, "%s[…] spans more than %d unknowns, which is the limit", name, MaxUnknowns)
		}
		u.byTag[tag] = &array{indexSet: set, name: name}
		u.arrays = append(u.arrays, u.byTag[tag])
	}
	slices.SortFunc(u.arrays, func(a, b *array) int { return CompareNatural(a.name, b.name) })
	offset := 0
	for _, a := range u.arrays {
		a.offset = offset
		offset += a.count
	}
	return u, nil
}

func (u *Unknowns) array(tag int32) *array {
	if u == nil || int(tag) >= len(u.byTag) {
		return nil
	}
	return u.byTag[tag]
}

func (u *Unknowns) find(tag int32, subscripts []values, n int) (at values, missing int) {
	a := u.array(tag)
	if a == nil {
		return values{base: -1}, 0
	}
	return a.find(subscripts, n, a.offset)
}

// Span returns the positions of the unknowns of one of the graph's arrays.
func (u *Unknowns) Span(tag int) (from, to int) {
	if a := u.array(int32(tag)); a != nil {
		return a.offset, a.offset + a.count
	}
	return 0, 0
}

// AppendName appends the name of unknown i, such as "x[3]".
func (u *Unknowns) AppendName(name []byte, i int) []byte {
	a := u.arrayOf(i)
	name = append(name, a.name...)
	for d := range a.box {
		name = appendSubscript(name, a.subscript(i-a.offset, d), u.texts)
	}
	return name
}

func (u *Unknowns) arrayOf(i int) *array {
	if last := u.arrays[len(u.arrays)-1]; i >= last.offset {
		return last
	}
	return u.arrays[sort.Search(len(u.arrays), func(k int) bool { return u.arrays[k].offset > i })-1]
}

// HasLabels reports whether any name may have a text as a subscript.
func (u *Unknowns) HasLabels() bool { return len(u.texts) > 0 }

// Formula returns the name of unknown i as a formula spells it, with texts in quotes.
func (u *Unknowns) Formula(i int) string {
	a := u.arrayOf(i)
	name := a.name
	for d := range a.box {
		subscript := a.subscript(i-a.offset, d)
		text := string(AppendSubscriptText(nil, subscript, u.texts))
		if subscript >= LabelBase {
			text = strconv.Quote(text)
		}
		name += "[" + text + "]"
	}
	return name
}

// Name returns the name of unknown i.
func (u *Unknowns) Name(i int) string { return string(u.AppendName(nil, i)) }

// Position is the inverse of Name.
func (u *Unknowns) Position(name string) (int, bool) {
	base, rest, subscripted := strings.Cut(name, "[")
	k, found := slices.BinarySearchFunc(u.arrays, base, func(a *array, name string) int { return CompareNatural(a.name, name) })
	if !found || subscripted != (len(u.arrays[k].box) > 0) || subscripted != strings.HasSuffix(rest, "]") {
		return 0, false
	}
	a := u.arrays[k]
	var subscripts []values
	for _, text := range strings.SplitN(strings.TrimSuffix(rest, "]"), "][", len(a.box)) {
		subscript, ok := Subscript(text, u.texts)
		if !ok {
			return 0, false
		}
		subscripts = append(subscripts, values{base: subscript})
	}
	if len(subscripts) != len(a.box) {
		return 0, false
	}
	at, missing := a.find(subscripts, 1, a.offset)
	return int(at.at(0)), missing < 0
}

// Subscript returns the subscript that stands for text: the whole number that it
// spells, or else its place among texts, which are in natural order.
func Subscript(text string, texts []string) (subscript float64, ok bool) {
	if i, err := strconv.Atoi(text); err == nil && i < LabelBase && i > -LabelBase && strconv.Itoa(i) == text {
		return float64(i), true
	}
	k, ok := slices.BinarySearchFunc(texts, text, CompareNatural)
	return float64(LabelBase + k), ok
}

// AppendSubscriptText is the inverse of Subscript.
func AppendSubscriptText(text []byte, subscript int, texts []string) []byte {
	if k := subscript - LabelBase; k >= 0 && k < len(texts) {
		return append(text, texts[k]...)
	}
	return strconv.AppendInt(text, int64(subscript), 10)
}

func appendSubscript(name []byte, subscript int, texts []string) []byte {
	return append(AppendSubscriptText(append(name, '['), subscript, texts), ']')
}

// CompareNatural orders names with their digits read as numbers: a, x2, x10.
func CompareNatural(a, b string) int {
	for s, t := a, b; s != "" && t != ""; {
		i, j := leadingDigits(s), leadingDigits(t)
		if i == 0 || j == 0 {
			i, j = 1, 1
		}
		p, q := s[:i], t[:j]
		if i+j > 2 {
			p, q = strings.TrimLeft(p, "0"), strings.TrimLeft(q, "0")
		}
		if c := cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q)); c != 0 {
			return c
		}
		if s, t = s[i:], t[j:]; (s == "") != (t == "") {
			return cmp.Compare(len(s), len(t))
		}
	}
	return strings.Compare(a, b)
}

func leadingDigits(s string) (n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}

// Equal reports whether two problems on the same graph and texts have the same unknowns.
func (u *Unknowns) Equal(other *Unknowns) bool {
	return slices.EqualFunc(u.arrays, other.arrays, func(a, b *array) bool {
		return a.name == b.name && slices.Equal(a.box, b.box) && slices.Equal(a.keys, b.keys)
	})
}
