package plot

// drawCurve shows f against its one unknown, with the iterates on it.
func (s Search) drawCurve(fig *figure) {
	const finest = 800
	fig.x = linearAxis(s.Names[0], s.view(0), 0.3)
	var xs, fs []float64
	if s.F != nil {
		for i, n := 0, s.evals(finest); i <= n; i++ {
			x := fig.x.value(float64(i) / float64(n))
			xs, fs = append(xs, x), append(fs, s.F([]float64{x}))
		}
	}
	p := fig.addPanel(linearAxis("f", s.heights(fig.x, fs), 0.07), 1)

	curve := make([]spot, len(xs))
	for i := range curve {
		curve[i] = p.spot(xs[i], fs[i])
	}
	s.drawConstraints(fig, p, grid{columns: finest, rows: 1})
	if s.F != nil {
		line := pen{colour: faintInk, width: 2}
		fig.explain(legendEntry{label: "f", pen: line})
		p.add(func(c canvas) { c.stroke(line, curve) })
	}
	drawPaths(fig, p, s.trails(func(it iterate) spot { return p.spot(it.x[0], it.f) }))
}

// heights is the range of f to show: the iterates in view, and as much of the
// curve as does not flatten them, which a pole or a steep wall would.
func (s Search) heights(x axis, curve []float64) extent {
	var iterates extent
	for _, path := range s.Paths {
		for _, it := range path.kept {
			if x.span.contains(it.x[0]) {
				iterates.add(it.f)
			}
		}
	}
	heights, nearby := iterates, iterates.padded(0.6)
	for _, f := range curve {
		if iterates.isPoint() || nearby.contains(f) {
			heights.add(f)
		}
	}
	return heights
}
