package plot

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font/opentype"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A typeface writes text in one size and colour.
type typeface struct {
	face   font.Face
	colour colour
	format Format
}

type typefaces struct{ title, label, small, note typeface }

func loadTypefaces(format Format) (typefaces, error) {
	sans, err := opentype.Parse(liberationsansregular.TTF)
	sized := func(size vg.Length, c colour) typeface {
		return typeface{font.Face{Font: font.Font{Variant: "Sans", Size: size}, Face: sans}, c, format}
	}
	return typefaces{sized(14, ink), sized(11.5, ink), sized(10, ink), sized(9.5, faintInk)}, err
}

// An alignment is the share of a text's width that lies before its anchor.
type alignment vg.Length

const (
	flushLeft  alignment = 0
	centred    alignment = 0.5
	flushRight alignment = 1
)

// write draws one line of text, centred on at.Y and no wider than room.
// All text goes through here, so none can break the SVG or run off the page.
func (t typeface) write(c vg.Canvas, at vg.Point, align alignment, room vg.Length, text string) {
	if text = t.shorten(text, room); text == "" {
		return
	}
	c.SetColor(t.colour)
	c.FillString(t.face, at.Sub(vg.Point{X: vg.Length(align) * t.face.Width(text), Y: 0.35 * t.face.Font.Size}), text)
}

// width is the space that write would use.
func (t typeface) width(text string, room vg.Length) vg.Length {
	return t.face.Width(t.shorten(text, room))
}

// shorten makes text printable and cuts out its middle until it fits:
// labels that begin alike often differ at the end.
func (t typeface) shorten(text string, room vg.Length) string {
	const mostKept = 100 // runes at each end; more never fit on the page
	runes := []rune(strings.Map(t.printable, text))
	short := string(runes)
	for keep := min(len(runes)/2, mostKept); keep > 0 && (len(short) > 8*mostKept || t.face.Width(short) > room); keep-- {
		short = string(runes[:keep]) + "…" + string(runes[len(runes)-keep+1:])
	}
	return short
}

// printable replaces what cannot be shown. An SVG viewer has other fonts to try; a PNG has only ours.
func (t typeface) printable(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	glyph, _ := t.face.Face.GlyphIndex(nil, r) // 0 if there is none
	if !unicode.IsGraphic(r) || t.format == PNG && glyph == 0 {
		return '□'
	}
	return r
}

// formatNumber writes v with the fewest digits that identify it. Numbers that
// share a scale share a notation.
func formatNumber(v, scale float64) string {
	if v == 0 {
		return "0"
	}
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if scale = math.Abs(scale); scale < 1e-3 || scale >= 1e6 {
		text = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(v, 'e', -1, 64))
	}
	return strings.ReplaceAll(text, "-", "−")
}

// decimal is the float64 nearest to digits × 10^exponent, which a product can miss.
func decimal(digits float64, exponent int) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(digits, 'f', 0, 64)+"e"+strconv.Itoa(exponent), 64)
	return v // out of range, it is an infinity
}

// decade is the exponent of v's leading digit.
func decade(v float64) int { return int(math.Floor(math.Log10(math.Abs(v)))) }

// count writes "1 row" or "2 rows".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
