package plot

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A spot is a place in a rectangle: (0, 0) is the bottom left and (1, 1) the top right.
// One with a NaN is nowhere, and breaks a line.
type spot struct{ u, v float64 }

func nowhere() spot { return spot{math.NaN(), math.NaN()} }

func (s spot) isNowhere() bool { return math.IsNaN(s.u) || math.IsNaN(s.v) }

func (s spot) visible() bool { return 0 <= s.u && s.u <= 1 && 0 <= s.v && s.v <= 1 }

// towards is the spot a share of the way from s to t.
func (s spot) towards(t spot, share float64) spot {
	return spot{s.u + share*(t.u-s.u), s.v + share*(t.v-s.v)}
}

// farAway is the distance beyond which clipping would lose its accuracy.
const farAway = 1e6

// drawnIn moves a spot that is far away closer, in the same direction.
func (s spot) drawnIn() (near spot, wasFar bool) {
	u, v := max(-largest, min(s.u, largest)), max(-largest, min(s.v, largest))
	shrink := max(1, math.Abs(u)/farAway, math.Abs(v)/farAway)
	return spot{u / shrink, v / shrink}, shrink > 1
}

// A canvas draws within one rectangle of the page, and clips to it.
type canvas struct{ draw.Canvas }

func canvasOn(page vg.Canvas, left, bottom, right, top vg.Length) canvas {
	return canvas{draw.Canvas{Canvas: page, Rectangle: vg.Rectangle{
		Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top},
	}}}
}

func (c canvas) point(s spot) vg.Point { return vg.Point{X: c.X(s.u), Y: c.Y(s.v)} }

// unbroken splits a line into the stretches that can be drawn, leaving out steps too small to see.
func (c canvas) unbroken(line []spot) [][]vg.Point {
	var stretches [][]vg.Point
	broken, lastWasFar := true, false
	for _, s := range line {
		if s.isNowhere() {
			broken = true
			continue
		}
		s, far := s.drawnIn()
		if p := c.point(s); broken || far && lastWasFar {
			stretches = append(stretches, []vg.Point{p})
		} else if last := &stretches[len(stretches)-1]; distance(p, (*last)[len(*last)-1]) > 0.25 {
			*last = append(*last, p)
		}
		broken, lastWasFar = false, far
	}
	return stretches
}

func distance(p, q vg.Point) vg.Length {
	return vg.Length(math.Hypot(float64(p.X-q.X), float64(p.Y-q.Y)))
}

func (c canvas) stroke(p pen, lines ...[]spot) {
	var path vg.Path
	for _, line := range lines {
		for _, stretch := range c.ClipLinesXY(c.unbroken(line)...) {
			addLine(&path, stretch...)
		}
	}
	c.strokePath(p, path)
}

// fill colours the inside of loops. One that runs the other way round is a hole.
func (c canvas) fill(col colour, loops ...[]spot) {
	var path vg.Path
	for _, loop := range loops {
		for _, stretch := range c.unbroken(loop) {
			addLoop(&path, c.ClipPolygonXY(stretch)...)
		}
	}
	c.fillPath(col, path)
}

// mark puts a marker on each spot in view, unless the one before all but covers it.
func (c canvas) mark(m marker, spots ...spot) {
	var (
		path vg.Path
		last vg.Point
	)
	for _, s := range spots {
		if p := c.point(s); s.visible() && distance(p, last) > m.radius/2 {
			m.addOutline(&path, p)
			last = p
		}
	}
	c.fillPath(m.colour, path)
	c.strokePath(m.rim, path)
}

func (m marker) addOutline(path *vg.Path, centre vg.Point) {
	at := func(dx, dy vg.Length) vg.Point { return centre.Add(vg.Point{X: dx, Y: dy}.Scale(m.radius)) }
	switch m.shape {
	case circle:
		path.Move(at(1, 0))
		path.Arc(centre, m.radius, 0, 2*math.Pi)
		path.Close()
	case diamond:
		addLoop(path, at(1.3, 0), at(0, 1.3), at(-1.3, 0), at(0, -1.3))
	case triangle:
		addLoop(path, at(1.2, -0.8), at(0, 1.3), at(-1.2, -0.8))
	case square:
		addLoop(path, at(1, 1), at(-1, 1), at(-1, -1), at(1, -1))
	}
}

func addLine(path *vg.Path, points ...vg.Point) {
	path.Move(points[0])
	for _, p := range points[1:] {
		path.Line(p)
	}
}

func addLoop(path *vg.Path, points ...vg.Point) {
	if len(points) > 2 {
		addLine(path, points...)
		path.Close()
	}
}

func (c canvas) strokePath(p pen, path vg.Path) {
	if len(path) > 0 && p.width > 0 {
		c.SetLineStyle(draw.LineStyle{Color: p.colour, Width: p.width, Dashes: p.dash.pattern()})
		c.Stroke(path)
	}
}

func (c canvas) fillPath(col colour, path vg.Path) {
	if len(path) > 0 {
		c.SetColor(col)
		c.Fill(path)
	}
}

func horizontal(v float64) []spot { return []spot{{0, v}, {1, v}} }
func vertical(u float64) []spot   { return []spot{{u, 0}, {u, 1}} }
