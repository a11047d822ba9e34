package solver

import (
	"math"

	"optimize/internal/vec"
)

// step takes one Newton step on the current subproblem, after residual has been called.
func (ip *interior) step() (length float64, err error) {
	if !ip.factor() {
		return 0, errStuck
	}
	for j := range ip.m {
		ip.dy[j] = ip.shifted(j, ip.w, ip.c, ip.y)
	}
	if !ip.direction(ip.d, ip.dy, ip.slope) {
		return 0, errStuck
	}
	length, err = ip.backtrack()
	if err != nil {
		return 0, err
	}
	ip.stepLimitMultipliers()
	ip.w, ip.trial.w, ip.c, ip.trial.c, ip.y, ip.trial.y, ip.f = ip.trial.w, ip.w, ip.trial.c, ip.c, ip.trial.y, ip.y, ip.trial.f
	ip.differentiate()
	ip.innerSteps++
	return length, nil
}

// factor raises ρ until the matrix has the inertia of a minimum.
func (ip *interior) factor() bool {
	k := ip.Constraints.system
	k.assemble(ip.hessian(), ip.jacobian, ip.held)
	for j := range ip.m {
		if k.shift[ip.n+j] = -ip.softness(j); !ip.fixed[ip.n+j] { // the slack, eliminated
			k.shift[ip.n+j] -= 1 / ip.sigma[ip.n+j]
		}
	}
	for rho := 0.0; rho < 1e40 && !ip.driver.cancelled(); {
		for i, unit := range ip.units.w[:ip.n] {
			size := larger(unit, math.Abs(ip.w[i]))
			curvature := rho
			if k.Val[i] == 0 { // a pivot must not be zero
				curvature = larger(rho, min(1e-8, ip.mu))
			}
			if k.shift[i] = ip.sigma[i] + curvature*ip.units.f/(size*size); ip.held[i] {
				k.shift[i] = 1
			}
		}
		if k.factor() {
			if rho > 0 {
				ip.rho = rho
			}
			return true
		}
		switch {
		case rho > 0:
			rho *= 8
		case ip.rho == 0:
			rho = 1e-4
		default:
			rho = max(1e-20, ip.rho/4)
		}
	}
	return false
}

// direction solves for the step d in unknowns and slacks. On entry dy holds the
// constraints' residual, and on return their multipliers' step. A nil slope is zero.
func (ip *interior) direction(d, dy, slope []float64) bool {
	x := ip.solution
	if clear(x); slope != nil {
		vec.Neg(x, slope)
	}
	copy(d, x)
	for j := range ip.m {
		k := ip.n + j
		if x[k] = -dy[j]; !ip.fixed[k] {
			x[k] += d[k] / ip.sigma[k]
		}
	}
	if !ip.Constraints.system.solve(x, ip.delta < 1e-7) {
		return false
	}
	copy(d, x[:ip.n])
	copy(dy, x[ip.n:])
	for j, change := range dy {
		if k := ip.n + j; !ip.fixed[k] {
			d[k] = (d[k] + change) / ip.sigma[k]
		}
	}
	return true
}

// room returns the longest step along d, up to 1, that keeps a share of every gap.
func (ip *interior) room(w, d []float64) float64 {
	longest, share := 1.0, max(0.99, 1-ip.mu)
	for k, change := range d {
		gap := ip.Constraints.Upper[k] - w[k]
		if change < 0 {
			gap, change = w[k]-ip.Constraints.Lower[k], -change
		}
		if longest*change > share*gap {
			longest = share * gap / change
		}
	}
	return longest
}

// merit is φ + λᵀr + (|r|² + |r + δ(λ − y)|²)/2δ, where r = c − s.
func (ip *interior) merit(w, c, y []float64, f float64) float64 {
	gaps := ip.solution
	for k, v := range w {
		lower, upper, unit := v-ip.Constraints.Lower[k], ip.Constraints.Upper[k]-v, ip.units.w[k]
		if gaps[k] = 1; ip.fixed[k] {
			continue
		}
		if isFinite(lower) {
			gaps[k] = lower / unit
		}
		if isFinite(upper) {
			gaps[k] *= upper / unit
		}
	}
	vec.Log(gaps, gaps)
	f += ip.barrierWeight() * (vec.Dot(ip.pull, w) - vec.Sum(gaps))
	for j := range c {
		r, shifted := c[j]-w[ip.n+j], ip.shifted(j, w, c, y)
		f += ip.lambda[j]*r + (r*r+shifted*shifted)/(2*ip.softness(j))
	}
	return f
}

// meritSlope returns the merit's derivative along the step.
func (ip *interior) meritSlope() float64 {
	slope := vec.Dot(ip.slope, ip.d)
	for j, dy := range ip.dy {
		shifted, delta := ip.shifted(j, ip.w, ip.c, ip.y), ip.softness(j)
		slope += shifted*dy - 2*shifted*shifted/delta
	}
	return slope
}

// backtrack finds a step that lowers the merit, and leaves its end in ip.trial.
// A rejected step first gets a second-order correction, which bends it along curved constraints.
func (ip *interior) backtrack() (length float64, err error) {
	t := &ip.trial
	here, slope := ip.merit(ip.w, ip.c, ip.y, ip.f), min(0, ip.meritSlope())
	noise := -1.0
	acceptable := func() bool {
		ip.driver.evaluations++
		t.f = ip.Constraints.Functions.Constraints(t.w[:ip.n], t.c)
		merit := ip.merit(t.w, t.c, t.y, t.f)
		if !isFinite(merit) || ip.strays() {
			return false
		}
		target := here + sufficientFall*length*slope
		if merit > target && noise < 0 && merit-target < 1e-6*(math.Abs(here)+ip.units.f) {
			noise = ip.meritNoise(here)
		}
		return merit <= target+max(noise, 0)
	}
	for length = ip.room(ip.w, ip.d); length > 1e-30 && !ip.driver.cancelled(); length /= 2 {
		vec.AddScaled(t.w, ip.w, ip.d, length)
		vec.AddScaled(t.y, ip.y, ip.dy, length)
		if acceptable() || ip.correct(length) && acceptable() {
			return length, nil
		}
		if length < 1e-3 {
			length /= 4
		}
	}
	return 0, errStuck
}

// strays reports whether the trial breaks the constraints far more than the start did.
// Out there the penalty may no longer outweigh f.
func (ip *interior) strays() bool {
	violation := ip.violationAt(ip.trial.w, ip.trial.c)
	return violation > ip.maxViolation && violation > 1e-6*ip.growth(ip.trial.w) && violation > ip.violationAt(ip.w, ip.c)
}

// growth returns how many of its units the largest unknown or slack measures.
func (ip *interior) growth(w []float64) (growth float64) {
	for k, v := range w {
		growth = larger(growth, math.Abs(v)/ip.units.w[k])
	}
	return growth
}

func (ip *interior) meritNoise(merit float64) float64 {
	errors := vec.New(ip.m)
	noise := ip.Constraints.Functions.ConstraintNoise(ip.x(), errors) + lastBits*math.Abs(merit)
	for j, e := range errors {
		e += lastBits * math.Abs(ip.c[j])
		noise += e * (math.Abs(ip.y[j]) + (math.Abs(ip.c[j]-ip.w[ip.n+j])+e)/ip.softness(j))
	}
	return noiseMargin * noise
}

// correct adds to the trial the step that undoes the constraints' departure from their linear model.
func (ip *interior) correct(length float64) bool {
	t := &ip.trial
	if ip.m == 0 || !vec.AllFinite(t.c) {
		return false
	}
	if ip.bend == nil {
		ip.bend = vec.New(ip.n + 2*ip.m)
	}
	d, dy := ip.bend[:ip.n+ip.m], ip.bend[ip.n+ip.m:]
	for j := range dy {
		dy[j] = ip.shifted(j, t.w, t.c, t.y) - (1-length)*ip.shifted(j, ip.w, ip.c, ip.y)
	}
	if !ip.direction(d, dy, nil) {
		return false
	}
	room := ip.room(t.w, d)
	vec.AddScaled(t.w, t.w, d, room)
	vec.AddScaled(t.y, t.y, dy, room)
	return true
}

// stepLimitMultipliers takes Newton's step on z·gap = μ, as far as keeps every z positive,
// and then holds each z near enough μ/gap for Σ to resemble the barrier's curvature.
func (ip *interior) stepLimitMultipliers() {
	weight, share, longest := ip.barrierWeight(), max(0.99, 1-ip.mu), 1.0
	sides := [2]struct {
		z, limit, dz []float64
		sign         float64
	}{{ip.zLower, ip.Constraints.Lower, ip.solution, 1}, {ip.zUpper, ip.Constraints.Upper, ip.sigma, -1}}
	for _, s := range sides {
		for k, z := range s.z {
			if z > 0 {
				gap := s.sign * (ip.w[k] - s.limit[k])
				if s.dz[k] = (weight-z*s.sign*ip.d[k])/gap - z; longest*s.dz[k] < -share*z {
					longest = -share * z / s.dz[k]
				}
			}
		}
	}
	for _, s := range sides {
		for k, z := range s.z {
			if z > 0 {
				centred := weight / (s.sign * (ip.trial.w[k] - s.limit[k]))
				s.z[k] = -larger(-larger(z+longest*s.dz[k], centred*1e-10), -centred*1e10)
			}
		}
	}
}
