package plot

import (
	"fmt"
	"io"
	"math"

	"gonum.org/v1/plot/vg"
)

// A figure is a page: a title, panels stacked over one x axis, a legend beside
// them where it hides nothing, and notes below on whatever is not shown.
type figure struct {
	title  string
	x      axis
	panels []*panel
	legend []legendEntry
	notes  []string
}

// A panel is one pair of axes. Its layers are painted once the layout is known.
type panel struct {
	x, y   axis
	share  vg.Length // of the height
	layers []func(canvas)
}

// A legendEntry explains a line, a marker or both.
type legendEntry struct {
	label  string
	pen    pen
	marker marker
}

func swatch(label string, c colour) legendEntry {
	return legendEntry{label: label, marker: marker{c, 5.5, square, pen{colour: grey, width: 0.4}}}
}

func (f *figure) addPanel(y axis, share vg.Length) *panel {
	p := &panel{x: f.x, y: y, share: share}
	f.panels = append(f.panels, p)
	return p
}

func (f *figure) explain(entries ...legendEntry) { f.legend = append(f.legend, entries...) }

func (f *figure) note(text string) { f.notes = append(f.notes, text) }

func (p *panel) add(layer func(canvas)) { p.layers = append(p.layers, layer) }

func (p *panel) spot(x, y float64) spot { return spot{p.x.position(x), p.y.position(y)} }

// Lengths of the layout, in points.
const (
	pageMargin  = 14
	titleHeight = 28
	labelHeight = 20 // of an axis's label, or its row of numbers
	lineHeight  = 14 // of a note or a legend entry
	panelGap    = 14
	tickGap     = 5
	keyWidth    = 22 // of the sample in a legend entry
	legendRoom  = 150
	tickRoom    = 140
)

func (f *figure) write(w io.Writer, format Format) error {
	fonts, err := loadTypefaces(format)
	if err != nil {
		return fmt.Errorf("loading the font: %w", err)
	}
	return format.encode(w, func(page vg.Canvas) { f.paint(page, fonts) })
}

func (f *figure) paint(page vg.Canvas, fonts typefaces) {
	whole := canvasOn(page, 0, 0, pageWidth, pageHeight)
	whole.fillPath(white, whole.Path())
	body := f.body(page, fonts)
	room := pageWidth - pageMargin - body.Min.X
	fonts.title.write(page, vg.Point{X: body.Min.X, Y: body.Max.Y + titleHeight*0.7}, flushLeft, room, f.title)
	for i, note := range f.notes {
		y := body.Min.Y - 2*labelHeight - lineHeight*(vg.Length(i)+0.5)
		fonts.note.write(page, vg.Point{X: body.Min.X, Y: y}, flushLeft, room, note)
	}

	xTicks := f.xTicks(body.Size().X, fonts.small)
	for _, t := range xTicks {
		fonts.small.write(page, vg.Point{X: body.X(t.position), Y: body.Min.Y - labelHeight/2}, centred, tickRoom, t.label)
	}
	fonts.label.write(page, vg.Point{X: body.X(0.5), Y: body.Min.Y - 1.4*labelHeight}, centred, body.Size().X, f.x.label)

	top, height := body.Max.Y, body.Size().Y-panelGap*vg.Length(len(f.panels)-1)
	for _, p := range f.panels {
		bottom := wholePoints(top - p.share*height)
		p.paint(canvasOn(page, body.Min.X, bottom, body.Max.X, top), xTicks, fonts)
		top = bottom - panelGap
	}
	f.paintLegend(body, fonts.small)
}

// body is the part of the page that the text around it leaves for the panels.
func (f *figure) body(page vg.Canvas, fonts typefaces) canvas {
	var tickWidth, legendWidth vg.Length
	for _, p := range f.panels {
		for _, t := range p.yTicks() {
			tickWidth = max(tickWidth, fonts.small.width(t.label, tickRoom))
		}
	}
	for _, entry := range f.legend {
		legendWidth = max(legendWidth, keyWidth+tickGap+fonts.small.width(entry.label, legendRoom))
	}
	return canvasOn(page,
		wholePoints(pageMargin+labelHeight+tickWidth+tickGap),
		pageMargin/2+2*labelHeight+lineHeight*vg.Length(len(f.notes)),
		wholePoints(pageWidth-pageMargin-panelGap-legendWidth),
		pageHeight-pageMargin-titleHeight)
}

// wholePoints keeps edges on pixel boundaries, and coordinates in the SVG short.
func wholePoints(l vg.Length) vg.Length { return vg.Length(math.Round(float64(l))) }

// xTicks gives as many ticks as there is room to label.
func (f *figure) xTicks(width vg.Length, font typeface) []tick {
	for wanted := 10; ; wanted-- {
		ticks := f.x.ticks(wanted)
		crowded := false
		for i := 1; i < len(ticks); i++ {
			needed := (font.width(ticks[i-1].label, tickRoom)+font.width(ticks[i].label, tickRoom))/2 + 2*tickGap
			crowded = crowded || vg.Length(ticks[i].position-ticks[i-1].position)*width < needed
		}
		if !crowded || wanted == 3 {
			return ticks
		}
	}
}

func (p *panel) yTicks() []tick { return p.y.ticks(4 + int(7*p.share)) }

func (p *panel) paint(c canvas, xTicks []tick, fonts typefaces) {
	var grid [][]spot
	for _, t := range xTicks {
		grid = append(grid, vertical(t.position))
	}
	for _, t := range p.yTicks() {
		grid = append(grid, horizontal(t.position))
		fonts.small.write(c, vg.Point{X: c.Min.X - tickGap, Y: c.Y(t.position)}, flushRight, tickRoom, t.label)
	}
	for _, layer := range p.layers {
		layer(c)
	}
	c.stroke(pen{colour: ink.withOpacity(0.09), width: 0.5}, grid...) // on top, to show through shading
	axisBreak := pen{faintInk, 0.7, dotted}
	if p.x.hasZero {
		c.stroke(axisBreak, vertical(breakAt))
	}
	if p.y.hasZero {
		c.stroke(axisBreak, horizontal(breakAt))
	}
	c.strokePath(pen{colour: grey, width: 0.8}, c.Path())

	c.Push()
	c.Translate(vg.Point{X: pageMargin + labelHeight/4, Y: c.Y(0.5)})
	c.Rotate(math.Pi / 2)
	fonts.label.write(c, vg.Point{}, centred, c.Size().Y, p.y.label)
	c.Pop()
}

func (f *figure) paintLegend(body canvas, font typeface) {
	left, top := body.Max.X+panelGap, body.Max.Y
	height := min(lineHeight+1, body.Size().Y/vg.Length(len(f.legend)))
	for _, entry := range f.legend {
		key := canvasOn(body, left, top-height, left+keyWidth, top)
		key.stroke(entry.pen, horizontal(0.5))
		if entry.marker.radius > 0 {
			key.mark(entry.marker, spot{0.5, 0.5})
		}
		font.write(body, vg.Point{X: key.Max.X + tickGap, Y: key.Y(0.5)}, flushLeft, legendRoom, entry.label)
		top -= height
	}
}
