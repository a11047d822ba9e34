package plot

import (
	"math"
	"slices"
)

// drawProgress shows f and the gradient's norm against the iteration, on logarithmic scales.
func (s Search) drawProgress(fig *figure) {
	fig.x = s.iterationAxis()
	label, height := s.heightOfF(fig)
	s.drawHistory(fig, label, height)
	if slices.ContainsFunc(s.Paths, (*Path).hasGradient) {
		s.drawHistory(fig, "gradient norm", func(it iterate) float64 { return it.gradNorm })
		fig.panels[0].share, fig.panels[1].share = 0.5, 0.5
	}
}

func (p *Path) hasGradient() bool {
	return slices.ContainsFunc(p.kept, func(it iterate) bool { return finite(it.gradNorm) })
}

// iterationAxis is logarithmic if a linear one would squeeze the shortest run to nothing.
func (s Search) iterationAxis() axis {
	var lengths, iterations extent
	for _, path := range s.Paths {
		lengths.add(float64(path.last().iter))
		iterations.add(float64(path.first().iter))
		iterations.add(float64(path.last().iter))
	}
	a := linearAxis("iteration", iterations, 0.03)
	if lengths.hi > 20*max(lengths.lo, 5) {
		a = logAxis("iteration (log scale)", logExtent{extent{1, lengths.hi, true}, true})
	}
	a.whole = true
	return a
}

// framedIterates are those that set the scales: of the paths that stay in bounds, if any does.
func (s Search) framedIterates() []iterate {
	var steady, all []iterate
	for _, path := range s.Paths {
		all = append(all, path.kept...)
		if !path.runsAway() {
			steady = append(steady, path.kept...)
		}
	}
	if len(steady) == 0 {
		return all
	}
	return steady
}

// heightOfF chooses what to put on the logarithmic scale: f itself if it falls
// towards zero, and otherwise its distance from the best value.
func (s Search) heightOfF(fig *figure) (label string, height func(iterate) float64) {
	best, worst := math.Inf(1), math.Inf(-1)
	for _, it := range s.framedIterates() {
		if finite(it.f) {
			best, worst = min(best, s.cost(it.f)), max(worst, s.cost(it.f))
		}
	}
	if !finite(best) || !s.Maximize && 0 <= best && best <= worst/1000 {
		return "f", func(it iterate) float64 { return it.f }
	}
	label = "f − best f"
	if s.Maximize {
		label = "best f − f"
	}
	fig.note("The best f reached is " + formatNumber(s.cost(best), best) + ".")
	return label, func(it iterate) float64 { return s.cost(it.f) - best }
}

func (s Search) drawHistory(fig *figure, label string, height func(iterate) float64) {
	var heights logExtent
	for _, it := range s.framedIterates() {
		heights.add(height(it))
	}
	p := fig.addPanel(logAxis(label, heights), 1)
	trails := s.trails(func(it iterate) spot { return p.spot(float64(it.iter), height(it)) })
	noteHidden(fig, "where "+label+" is off the scale or unknown", trails)
	p.add(func(c canvas) {
		for _, t := range trails {
			t.paint(c)
		}
	})
}
