package plot

import (
	"math"
	"slices"
)

const (
	finestGrid = 40_000 // cells
	levelCount = 10
)

// drawLandscape shows the paths over the contours of f in its two unknowns.
func (s Search) drawLandscape(fig *figure) {
	fig.x = linearAxis(s.Names[0], s.view(0), 0.2)
	p := fig.addPanel(linearAxis(s.Names[1], s.view(1), 0.2), 1)
	var contourKey []legendEntry
	if s.F != nil {
		contourKey = s.drawContours(p)
	}
	s.drawConstraints(fig, p, gridOf(finestGrid))
	drawPaths(fig, p, s.trails(func(it iterate) spot { return p.spot(it.x[0], it.x[1]) }))
	fig.explain(legendEntry{})
	fig.explain(contourKey...)
}

// drawContours shades the panel, darker where f is better, and returns the key to the shades.
func (s Search) drawContours(p *panel) []legendEntry {
	g := gridOf(s.evals(finestGrid))
	costs := g.sample(func(at spot) float64 { return s.cost(s.F(s.pointAt(p, at))) })
	relation := "f ≤ "
	if s.Maximize {
		relation = "f ≥ "
	}
	var key []legendEntry
	levels := contourLevels(costs)
	for i, level := range slices.Backward(levels) {
		shade := slate.tint(0.42 * float64(len(levels)-i) / float64(len(levels)))
		loops := g.below(costs, level)
		p.add(func(c canvas) {
			c.fill(shade, loops...)
			c.stroke(pen{colour: slate.withOpacity(0.45), width: 0.5}, loops...)
		})
		key = append(key, swatch(relation+formatNumber(s.cost(level), level), shade))
	}

	undefined := g.outline(func(node int) bool { return !finite(costs[node]) }, g.midpoint)
	if len(undefined) > 0 {
		const shade colour = 0xc4c4c400
		p.add(func(c canvas) { c.fill(shade, undefined...) })
		key = append(key, swatch("f is not finite", shade))
	}
	return key
}

// contourLevels picks rising round values that enclose set shares of the picture.
// That suits f of any scale or steepness, and the shares start small to bring out a narrow valley.
func contourLevels(costs []float64) []float64 {
	sorted := slices.DeleteFunc(slices.Clone(costs), func(v float64) bool { return !(math.Abs(v) <= largest) })
	if len(sorted) == 0 {
		return nil
	}
	slices.Sort(sorted)
	var levels []float64
	below := sorted[0]
	for i := range levelCount {
		share := math.Pow((float64(i)+1.2)/(levelCount+1), 2)
		level := sorted[int(share*float64(len(sorted)))]
		if level-below < smallest {
			continue
		}
		exponent := decade((level - below) / 3)
		level = decimal(math.Round(level/decimal(1, exponent)), exponent)
		if level > below {
			levels, below = append(levels, level), level
		}
	}
	return levels
}

// drawConstraints shades what is infeasible and draws the lines of the equalities.
func (s Search) drawConstraints(fig *figure, p *panel, g grid) {
	if s.Feasible != nil {
		shade := brown.withOpacity(0.3)
		loops := g.region(func(at spot) bool { return !s.Feasible(s.pointAt(p, at)) })
		p.add(func(c canvas) {
			c.fill(shade, loops...)
			c.stroke(pen{colour: brown, width: 1}, loops...)
		})
		if len(loops) > 0 {
			fig.explain(swatch("infeasible", shade))
		}
	}
	line := pen{brown, 1.6, dashed}
	for _, equality := range s.Equalities {
		lines := g.zeroLines(func(at spot) float64 { return equality(s.pointAt(p, at)) })
		p.add(func(c canvas) { c.stroke(line, lines...) })
	}
	if len(s.Equalities) > 0 {
		fig.explain(legendEntry{label: "equality", pen: line})
	}
}
