package guess

import (
	"math"
	"math/rand/v2"

	"optimize/internal/graph"
)

// A drawer gives parameters random values that make sense for the data.
//
// It knows no models, only what each operation needs in order to matter: the
// argument of exp must change by about 1 between two rows, the two sides of a sum
// must be alike in size or cancel at some row, an exponent is near 1. It carries
// such a goal down the formula, undoing each operation, until it reaches a
// parameter. Units therefore come from the data alone.
type drawer struct {
	*projection
	*clues
	random *rand.Rand
	open   set // the parameters that have yet to be drawn

	draws int
	memos []memo // by step
}

// A memo is a step's value on one row, during one draw.
type memo struct {
	draw, row int
	value     float64
}

// A goal is what a part of the formula should do around two rows. A feature such as
// a peak is centred at the near row, and reaches to the far one. Zero asks for nothing.
type goal struct {
	near, far int
	level     float64 // its value at the far row
	signed    bool    // level is meant exactly, and not just as a size
	change    float64 // by how much it differs between the two rows
	nonzero   bool    // it had better not pass through zero, like a denominator
}

// anything returns a goal at the same rows that asks for nothing.
func (g goal) anything() goal { return goal{near: g.near, far: g.far} }

func (g goal) exactly(level float64) goal {
	g.level, g.signed = level, true
	return g
}

func (g goal) roughly(size float64) goal { return goal{near: g.near, far: g.far, level: size} }

func (g goal) awayFromZero() goal {
	g.nonzero = true
	return g
}

func (g goal) asksNothing() bool { return g.level == 0 && g.change == 0 && !g.signed }

// draw gives new values to some of the nonlinear parameters.
func (d *drawer) draw(part set) {
	d.open = part
	d.draws++
	g := d.somewhere()
	if response := d.traits[d.response]; response.reads == 0 && !response.linear {
		g = g.exactly(d.at(d.response, g.far))
	}
	d.aim(d.model, g)
	d.aim(d.residual, g.anything())
}

// somewhere picks two rows, as often close together as far apart.
func (d *drawer) somewhere() goal {
	n := d.data.rows
	near := d.random.IntN(n)
	if d.chance(0.6) {
		near = d.misfitRow(d.random)
	}
	far := near
	for try := 0; try < 4 && (far == near || d.axis != none && d.data.columns[d.axis][far] == d.data.columns[d.axis][near]); try++ {
		distance := int(d.logUniform(1, float64(n)))
		if near+distance >= n || near >= distance && d.chance(0.5) {
			distance = -distance
		}
		far = max(0, near+distance)
	}
	return goal{near: near, far: far}
}

func (d *drawer) chance(p float64) bool { return d.random.Float64() < p }

func (d *drawer) logUniform(from, to float64) float64 {
	return from * math.Exp(d.random.Float64()*math.Log(to/from))
}

// about returns a number within some factor of 1.
func (d *drawer) about(factor float64) float64 {
	return math.Exp((2*d.random.Float64() - 1) * math.Log(factor))
}

// sign is mostly 1, since people write formulas so that their parameters are positive.
func (d *drawer) sign() float64 {
	if d.chance(0.25) {
		return -1
	}
	return 1
}

func (d *drawer) isOpen(i int) bool { return d.traits[i].reads&d.open != 0 }

// at returns the value of a step, whose parameters have been drawn, on a row.
func (d *drawer) at(i, row int) float64 {
	s, m := &d.steps[i], &d.memos[i]
	switch {
	case s.isLeaf() && d.traits[i].byRow:
		return d.data.columns[s.column][row]
	case s.isLeaf():
		return d.leaf(s)
	case m.draw != d.draws || m.row != row:
		*m = memo{d.draws, row, s.apply(func(a int) float64 { return d.at(a, row) })}
	}
	return m.value
}

// aim draws the open parameters in step i so that it comes near to a goal.
func (d *drawer) aim(i int, g goal) {
	if !d.isOpen(i) {
		return
	}
	s := &d.steps[i]
	if s.isLeaf() {
		d.assign(s.parameter, g)
		return
	}
	a := s.args[0]
	switch op := s.node.Op; op {
	case graph.Add, graph.Sub:
		d.aimSum(s, g)
	case graph.Min, graph.Max, graph.Hypot, graph.Atan2, graph.Mod, graph.Less, graph.LessEq, graph.Equal:
		d.aimSum(s, goal{near: g.near, far: g.far, level: g.level, change: g.change})
	case graph.Mul, graph.Div:
		d.aimProduct(s, g)
	case graph.Select:
		d.aim(a, d.somewhere())
		d.aim(s.args[1], g)
		d.aim(s.args[2], g)
	case graph.Neg:
		g.level = -g.level
		d.aim(a, g)
	case graph.Abs, graph.Sign, graph.Floor, graph.Ceil:
		d.aim(a, g.root(1))
	case graph.Square:
		d.aim(a, g.root(2))
	case graph.Sqrt:
		d.aim(a, g.root(0.5).awayFromZero())
	case graph.Cbrt:
		d.aim(a, g.root(1.0/3))
	case graph.Pow:
		d.aimPower(a, s.args[1], g)
	case graph.Exp:
		d.aim(a, d.exponent(g, 1))
	case graph.Log, graph.Log2, graph.Log10:
		size := 1.0
		if g.signed {
			size = math.Exp(g.level / op.Function().Unary(math.E))
		}
		d.aim(a, g.roughly(size).awayFromZero())
	case graph.Sin, graph.Cos, graph.Tan:
		d.aim(a, d.angle(i))
	default: // tanh, erf, atan and the like all turn where their argument is near 1
		d.aim(a, d.exponent(g.anything(), 1))
	}
}

// assign gives a parameter the goal's level, or what is most like it within the bounds.
func (d *drawer) assign(j int, g goal) {
	v := g.level
	if !isFinite(v) || v == 0 && !g.signed {
		v, g.signed = d.about(5), false
	}
	if !g.signed {
		v = math.Abs(v) * d.sign()
	}
	lower, upper := d.lower[j], d.upper[j]
	switch {
	case d.allows(j, v):
	case d.allows(j, -v):
		v = -v
	case isFinite(upper - lower):
		v = lower + d.random.Float64()*(upper-lower)
	default: // as far inside the one bound as v is outside
		v = 2*d.clip(j, v) - v
	}
	d.values[j] = d.clip(j, v)
	d.open &^= d.traits[d.parameters[j]].reads &^ lastMember
}

// root returns the goal for u, given that for |u|^p.
func (g goal) root(p float64) goal {
	root := func(v float64) float64 {
		if v == 0 {
			return 0
		}
		return math.Pow(math.Abs(v), 1/p)
	}
	return goal{near: g.near, far: g.far, level: root(g.level), change: root(g.change)}
}

// exponent returns the goal for u, given that for exp(rate·u).
func (d *drawer) exponent(g goal, rate float64) goal {
	level := 2*d.random.Float64() - 1
	switch {
	case g.asksNothing():
		g = d.somewhere()
	case g.level != 0:
		level = math.Log(math.Abs(g.level))
	}
	g = g.anything().exactly(level / rate)
	g.change = d.logUniform(0.2, 4) / math.Abs(rate)
	return g
}

func (d *drawer) aimPower(base, power int, g goal) {
	switch {
	case !d.traits[base].byRow && !d.isOpen(base): // 10^u
		d.aim(power, d.exponent(g, math.Log(d.at(base, g.far))))
	case !d.traits[base].byRow && d.traits[power].byRow: // b^x
		d.aim(power, g.anything())
		d.aim(base, g.exactly(math.Exp(d.sign()*d.about(4)/d.rise(power, g))))
	default:
		d.aim(power, g.roughly(d.logUniform(0.3, 4)))
		d.aim(base, g.root(d.at(power, g.far)).awayFromZero())
	}
}

// rise returns how much step i changes from the near row to the far one.
func (d *drawer) rise(i int, g goal) float64 { return d.at(i, g.far) - d.at(i, g.near) }

// angle returns the goal for a wave's argument: any phase, and a likely frequency.
func (d *drawer) angle(wave int) goal {
	g := d.somewhere().exactly(math.Pi * (2*d.random.Float64() - 1))
	if c := d.traits[wave].axis; c != none {
		axis := d.data.columns[c]
		g.change = d.spectra[c].frequency(d.random) * math.Abs(axis[g.far]-axis[g.near])
	}
	return g
}

// How freely a step can be made any size.
const (
	rigid = iota
	throughExponent
	throughFactor
	constantFactor // it is the same on every row
	solvedFor      // a linear parameter makes up for whatever size it has
)

// freedom looks no deeper than it must to be right about formulas that people write.
func (d *drawer) freedom(i, depth int) int {
	s, t := &d.steps[i], d.traits[i]
	switch {
	case t.linear:
		return solvedFor
	case !d.isOpen(i) || depth == 0:
		return rigid
	case !t.byRow:
		return constantFactor
	}
	arg := func(k int) int { return min(d.freedom(s.args[k], depth-1), throughFactor) }
	switch s.node.Op {
	case graph.Mul, graph.Div:
		return max(arg(0), arg(1))
	case graph.Add, graph.Sub:
		return min(arg(0), arg(1))
	case graph.Neg, graph.Square, graph.Sqrt, graph.Abs, graph.Pow:
		return arg(0)
	case graph.Exp:
		return throughExponent
	}
	return rigid
}

// inOrder returns a step's two arguments, last the one that can better adapt to the other.
func (d *drawer) inOrder(s *step) (first, last int) {
	first, last = s.args[0], s.args[1]
	if !d.isOpen(first) && !d.traits[first].linear {
		return first, last
	}
	a, b := d.freedom(first, 5), d.freedom(last, 5)
	if a > b || a == b && (!d.isOpen(last) || d.chance(0.5)) {
		return last, first
	}
	return first, last
}

func (d *drawer) aimProduct(s *step, g goal) {
	first, last := d.inOrder(s)
	isDivisor := func(i int) bool { return s.node.Op == graph.Div && i == s.args[1] }
	aim := func(i int, goal goal) {
		goal.nonzero = g.nonzero || isDivisor(i)
		d.aim(i, goal)
	}
	if d.traits[last].linear {
		aim(first, g.anything())
		aim(last, g.anything())
		return
	}
	if shared := d.traits[first].reads & d.traits[last].reads & d.open; shared != 0 && !isDivisor(last) && d.chance(0.5) {
		aim(last, g.roughly(g.level)) // in K/(1 + K*u), only the outer K shows its units
	}
	aim(first, g.anything())

	factor := d.at(first, g.far)
	if isDivisor(first) {
		factor = 1 / factor
	}
	if g.change != 0 && d.traits[first].byRow && (!d.traits[last].byRow || isDivisor(last)) {
		near := d.at(first, g.near)
		if isDivisor(first) {
			near = 1 / near
		}
		g, factor = g.roughly(g.change), factor-near
	}
	switch {
	case g.asksNothing():
	case isDivisor(last) && g.change != 0:
		g = g.roughly(factor / g.change)
	case isDivisor(last):
		g.level = factor / g.level
	default:
		g.level, g.change = g.level/factor, g.change/math.Abs(factor)
	}
	aim(last, g)
}

// aimSum also serves comparisons and the like, whose sides must meet as those of a difference do.
func (d *drawer) aimSum(s *step, g goal) {
	first, last := d.inOrder(s)
	share := g
	if share.signed = false; d.traits[last].byRow && d.isOpen(last) {
		share.change *= d.random.Float64()
	}
	share.level *= d.logUniform(0.1, 1)
	if d.aim(first, share); d.traits[last].linear {
		d.aim(last, share)
		return
	}
	// toward returns the goal for the last side that makes the sum total where the first side is v.
	toward := func(total, v float64) goal {
		goal := goal{near: g.near, far: g.far, change: g.change, signed: true}
		switch {
		case s.node.Op == graph.Add:
			goal.level = total - v
		case last == s.args[0]:
			goal.level = total + v
		default:
			goal.level = v - total
		}
		return goal
	}
	isOffset := d.traits[first].byRow && !d.traits[last].byRow
	inside, outside := 0.8, 0.5
	if g.nonzero {
		inside, outside = 0.15, 0.35
	}
	switch {
	case g.signed:
		d.aim(last, toward(g.level, d.at(first, g.far)))
	case isOffset && d.chance(inside):
		next := min(g.near+1, d.data.rows-1)
		d.aim(last, toward(0, d.between(first, g.near, next, d.random.Float64()/2)))
	case isOffset && d.chance(outside):
		beyond := d.logUniform(0.003, 10)
		if d.chance(0.5) {
			beyond = -1 - beyond
		}
		d.aim(last, toward(0, d.between(first, 0, d.data.rows-1, -beyond)))
	default:
		balance := g.roughly(d.at(first, g.far) * d.about(5))
		if balance.change = g.change; balance.level == 0 {
			balance.level = g.level
		}
		d.aim(last, balance)
	}
}

// between interpolates step i, a share of the way from one row to another.
func (d *drawer) between(i, from, to int, share float64) float64 {
	v := d.at(i, from)
	return v + share*(d.at(i, to)-v)
}
