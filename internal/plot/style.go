package plot

import (
	"image/color"

	"gonum.org/v1/plot/vg"
)

// A colour is 0xRRGGBBTT, where TT is transparency: 0 is opaque.
type colour uint32

const (
	white     colour = 0xffffff00
	ink       colour = 0x22222200
	faintInk  colour = 0x66666600
	grey      colour = 0xaaaaaa00
	slate     colour = 0x5a7fa300
	brown     colour = 0x6b442300
	blue      colour = 0x0072b200
	vermilion colour = 0xd55e0000
)

// palette is Okabe and Ito's, for colour-blind readers, with their faint yellow replaced by indigo.
var palette = [...]colour{blue, vermilion, 0x009e7300, 0xcc79a700, 0xe69f0000, 0x56b4e900, 0x33228800, ink}

func (c colour) RGBA() (r, g, b, a uint32) {
	return color.NRGBA{R: uint8(c >> 24), G: uint8(c >> 16), B: uint8(c >> 8), A: ^uint8(c)}.RGBA()
}

// withOpacity is c at an opacity between 0 and 1.
func (c colour) withOpacity(opacity float64) colour {
	return c&^0xff | colour(255*(1-opacity))
}

// tint is the opaque colour that the given share of c makes with white.
func (c colour) tint(share float64) colour {
	var mixed colour
	for shift := 8; shift < 32; shift += 8 {
		mixed |= colour(255-share*float64(^uint8(c>>shift))) << shift
	}
	return mixed
}

// A dash is a pattern of line.
type dash int

const (
	solid dash = iota
	dashed
	dotted
)

func (d dash) pattern() []vg.Length {
	return [][]vg.Length{solid: nil, dashed: {6, 3}, dotted: {1.5, 2}}[d]
}

// A pen draws lines.
type pen struct {
	colour colour
	width  vg.Length
	dash   dash
}

// A shape is the outline of a marker.
type shape int

const (
	circle shape = iota
	diamond
	triangle
	square
)

// A marker draws points.
type marker struct {
	colour colour
	radius vg.Length
	shape  shape
	rim    pen // none if its width is 0
}

// distinctStyles is how many series can be told apart: each colour in three patterns.
const distinctStyles = 3 * len(palette)

// seriesStyle is the look of the i-th series or path.
func seriesStyle(i int) (pen, marker) {
	c, round := palette[i%len(palette)], i%distinctStyles/len(palette)
	return pen{c, 1.4, dash(round)}, marker{colour: c, radius: 2.2, shape: shape(round)}
}
