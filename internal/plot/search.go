package plot

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
)

// A Search is the picture of one or several runs on the same problem. With one
// unknown it shows the curve, with two the contours, and with more the progress
// of f and the gradient's norm.
//
// The functions are called one at a time, and only with one or two unknowns.
type Search struct {
	Title    string
	Names    []string // of all the unknowns
	Paths    []*Path
	Maximize bool // larger f is better; F and the paths have the user's own sign

	// F is the objective, and may be NaN or infinite in places.
	// If it is nil, only the paths are drawn.
	F func(x []float64) float64
	// MaxEvals is roughly how often F may be called, for when it is slow.
	// Zero allows the finest picture, which takes about 40,000 calls.
	MaxEvals int
	// Feasible, if not nil, tests the bounds and inequalities. Where it fails is shaded.
	Feasible func(x []float64) bool
	// Equalities are drawn as lines where they are zero.
	Equalities []func(x []float64) float64
}

// Write draws the picture.
func (s Search) Write(w io.Writer, format Format) error {
	s.Paths = slices.DeleteFunc(slices.Clone(s.Paths), func(p *Path) bool { return len(p.kept) == 0 })
	fig := &figure{title: s.Title}
	for i, path := range s.Paths {
		line, dot := seriesStyle(i)
		fig.explain(legendEntry{cmp.Or(path.Label, "iterates"), line, dot})
	}
	switch len(s.Names) {
	case 1:
		s.drawCurve(fig)
	case 2:
		s.drawLandscape(fig)
	default:
		s.drawProgress(fig)
	}
	return fig.write(w, format)
}

// cost turns f into something to minimize, and back.
func (s Search) cost(f float64) float64 {
	if s.Maximize {
		return -f
	}
	return f
}

// evals is how many calls of F to spend where finest would be ideal.
func (s Search) evals(finest int) int {
	const coarsest = 100
	return max(coarsest, min(finest, cmp.Or(s.MaxEvals, finest)))
}

// view is the range of unknown i worth showing: where the paths made progress,
// and those detours that do not dwarf it.
func (s Search) view(i int) extent {
	var core extent
	for _, path := range s.Paths {
		core.add(path.first().x[i])
		if path.runsAway() {
			continue
		}
		core.add(path.last().x[i])
		for _, it := range path.kept {
			if s.cost(it.f) <= s.cost(path.first().f) {
				core.add(it.x[i])
			}
		}
	}
	for _, path := range s.Paths { // with no progress to show, a first step sets the scale
		if core.isPoint() && len(path.kept) > 1 && path.kept[1].moderate() {
			core.add(path.kept[1].x[i])
		}
	}
	nearby := core.padded(4)
	for _, path := range s.Paths {
		for _, it := range path.kept {
			if nearby.contains(it.x[i]) {
				core.add(it.x[i])
			}
		}
	}
	return core
}

// pointAt gives the unknowns at a spot of the curve or the landscape.
func (s Search) pointAt(p *panel, at spot) []float64 {
	return []float64{p.x.value(at.u), p.y.value(at.v)}[:len(s.Names)]
}

// A trail is a path as it lies on a panel.
type trail struct {
	label string
	line  pen
	dot   marker
	spots []spot
}

// trails places the paths, longest first so that short ones end up on top.
func (s Search) trails(place func(iterate) spot) []trail {
	trails := make([]trail, len(s.Paths))
	for i, path := range s.Paths {
		t := &trails[i]
		t.label = cmp.Or(path.Label, "the path")
		t.line, t.dot = seriesStyle(i)
		for _, it := range path.kept {
			t.spots = append(t.spots, place(it))
		}
	}
	slices.SortStableFunc(trails, func(a, b trail) int { return len(b.spots) - len(a.spots) })
	return trails
}

func (t trail) paint(c canvas) {
	const mostDots = 150 // more would only thicken the line
	c.stroke(t.line, t.spots)
	if len(t.spots) <= mostDots {
		c.mark(t.dot, t.spots...)
	} else {
		c.mark(t.dot, t.spots[len(t.spots)-1])
	}
}

// noteHidden names the trails that are not wholly in view, and why.
func noteHidden(fig *figure, why string, trails []trail) {
	var labels []string
	for _, t := range trails {
		if slices.ContainsFunc(t.spots, func(s spot) bool { return !s.visible() }) {
			labels = append(labels, t.label)
		}
	}
	if len(labels) > 0 {
		fig.note(fmt.Sprintf("Not shown: iterates of %s %s.", strings.Join(labels, ", "), why))
	}
}

// drawPaths draws the paths through the space of the unknowns, with their starts and ends.
func drawPaths(fig *figure, p *panel, trails []trail) {
	start := marker{white, 4, circle, pen{colour: ink, width: 1.4}}
	end := marker{ink, 3.6, diamond, pen{colour: white, width: 0.7}}
	fig.explain(legendEntry{label: "start", marker: start}, legendEntry{label: "end", marker: end})
	noteHidden(fig, "that are out of view or not finite", trails)
	p.add(func(c canvas) {
		for _, t := range trails {
			t.paint(c)
		}
		for i, t := range trails {
			nested := end // paths often end at the same point
			nested.colour = t.dot.colour
			nested.radius += 1.4 * vg.Length(min(len(trails)-1-i, len(palette)))
			c.mark(nested, t.spots[len(t.spots)-1])
		}
		for _, t := range trails {
			c.mark(start, t.spots[0])
		}
	})
}
