package guess_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"optimize/internal/model"
)

var trials = flag.Int("trials", 3, "random problems of each kind")

// A kind is a family of fits. Its axis and its parameters are drawn in units of a random
// size: each range is a name, two limits, and the power of the axis's unit that it has.
type kind struct {
	name, model string
	axis        axis
	noise       float64 // as a share of the response's range
	ranges      string
}

type axis struct {
	spacing  string // even, random, log, or dose (log after a zero)
	rows     int
	from, to float64
	fixed    bool // its unit is always 1
}

var (
	short    = axis{"even", 20, 0, 10, false}
	long     = axis{"even", 200, 0, 10, false}
	uneven   = axis{"random", 120, 0, 10, false}
	positive = axis{"even", 25, 0.4, 10, false}
	doses    = axis{"dose", 16, 1e-3, 1e3, false}
	years    = axis{"even", 60, 1950, 2020, true}
	unixTime = axis{"random", 300, 1.7e9, 1.7e9 + 1e6, true}
)

const (
	bell  = "a*exp(-(x-m)^2/(2*s^2))"
	sine  = "a*sin(w*x+p) + c"
	bells = "a1*exp(-((x-m1)/s1)^2) + a2*exp(-((x-m2)/s2)^2) + a3*exp(-((x-m3)/s3)^2)"
	three = "a1 1 3 0, a2 1 3 0, a3 1 3 0, m1 1 3 1, m2 4 6 1, m3 7 9 1, "
)

var kinds = []kind{
	{"decay", "a*exp(-k*x) + c", short, 0.01, "a 1 9 0, k 0.1 2 -1, c -3 3 0"},
	{"lifetime on a huge baseline", "a*exp(-x/tau) + c", long, 0.01, "a 0.001 0.01 0, tau 0.2 5 1, c 1e6 2e6 0"},
	{"growth over years", "a*exp(k*x)", years, 0.01, "a 1e-20 1e-19 0, k 0.01 0.1 0"},
	{"no linear part", "exp(a + b*x)", years, 0.01, "a -90 -10 0, b -0.05 0.05 0"},
	{"two decays", "a*exp(-k1*x) + b*exp(-k2*x) + c", long, 0.002, "a 1 3 0, b 1 3 0, k1 0.2 0.6 -1, k2 2 8 -1, c 0 1 0"},
	{"three decays", "a*exp(-x/t1) + b*exp(-x/t2) + c*exp(-x/t3)", axis{"log", 80, 0.01, 100, false}, 0.001, "a 1 3 0, b 1 3 0, c 1 3 0, t1 0.05 0.2 1, t2 1 2 1, t3 10 30 1"},
	{"absorption", "d*ka/(ka-ke)*(exp(-ke*x) - exp(-ka*x))", short, 0.01, "d 1 9 0, ka 1 3 -1, ke 0.1 0.4 -1"},
	{"stretched", "a*exp(-(x/tau)^b) + c", long, 0.005, "a 1 9 0, tau 0.5 3 1, b 0.4 2 0, c 0 1 0"},
	{"peak", bell + " + c", axis{"even", 200, 600, 700, false}, 0.03, "a 1 9 0, m 610 690 1, s 0.4 5 1, c 0 9 0"},
	{"dip at a timestamp", "c + b*x - " + bell, unixTime, 0.03, "a 1 9 0, m 1.7001e9 1.7009e9 0, s 6e3 5e4 0, c 0 9 0, b -2e-6 2e-6 0"},
	{"needle", bell + " + c + b*x", axis{"even", 100_000, 0, 10, false}, 0.05, "a 1 3 0, m 1 9 1, s 0.0005 0.003 1, c 0 9 0, b 0 0.2 -1"},
	{"three peaks", bells + " + b*exp(-k*x)", long, 0.01, three + "s1 0.1 0.8 1, s2 0.1 0.8 1, s3 0.1 0.8 1, b 1 4 0, k 0.1 0.5 -1"},
	{"three lines", bells + " + c", axis{"random", 5000, 0, 10, false}, 0.03, three + "s1 0.005 0.05 1, s2 0.005 0.05 1, s3 0.005 0.05 1, c 1 4 0"},
	{"five peaks", bells + " + a4*exp(-((x-m4)/s4)^2) + a5*exp(-((x-m5)/s5)^2) + c", axis{"even", 400, 0, 15, false}, 0.01, three + "s1 0.1 0.6 1, s2 0.1 0.6 1, s3 0.1 0.6 1, a4 0.5 2 0, m4 10 11 1, s4 0.1 0.6 1, a5 0.5 2 0, m5 12 14 1, s5 0.1 0.6 1, c 0 1 0"},
	{"lorentzians", "a/(1+((x-m)/g)^2) + b*h^2/((x-n)^2+h^2) + c + d*x", long, 0.01, "a 1 3 0, m 2 5 1, g 0.05 0.5 1, b 1 3 0, n 5.5 8 1, h 0.05 0.5 1, c 0 1 0, d 0 0.2 -1"},
	{"pseudo-voigt", "a*(f/(1+((x-m)/s)^2) + (1-f)*exp(-log(2)*((x-m)/s)^2)) + c", long, 0.01, "a 1 9 0, f 0.1 0.9 0, m 2 8 1, s 0.1 1 1, c 0 1 0"},
	{"log-normal", "a/x*exp(-(log(x)-m)^2/(2*s^2))", axis{"log", 50, 1, 1e4, true}, 0.01, "a 1 9 0, m 3 7 0, s 0.3 1 0"},
	{"resonance", "a/sqrt((w^2-x^2)^2 + (g*x)^2)", long, 0.01, "a 1 9 0, w 2 8 1, g 0.1 1 1"},
	{"sine", sine, long, 0.1, "a 1 3 0, w 0.3 55 -1, p -3 3 0, c -5 5 0"},
	{"uneven sine", sine, axis{"random", 40, 0, 10, false}, 0.05, "a 1 3 0, w 0.5 20 -1, p -3 3 0, c -5 5 0"},
	{"thousands of cycles", sine, axis{"even", 20_000, 0, 10, false}, 0.3, "a 1 3 0, w 500 5000 -1, p -3 3 0, c -5 5 0"},
	{"period in timestamps", "a*cos(2*pi*(x-t0)/T) + c + b*x", unixTime, 0.03, "a 1 3 0, t0 1.7e9 1.7001e9 0, T 2e4 3e5 0, c 0 9 0, b 0 1e-5 0"},
	{"phase in timestamps", sine, unixTime, 0.05, "a 1 3 0, w 2e-5 5e-4 0, p -3 3 0, c 0 9 0"},
	{"damped", "a*exp(-x/tau)*cos(2*pi*f*x+p) + c", long, 0.02, "a 1 3 0, tau 0.7 8 1, f 0.4 6 -1, p -3 3 0, c -1 1 0"},
	{"two tones", "a*sin(w*x+p) + b*sin(v*x+q) + c", uneven, 0.03, "a 1 3 0, w 1 30 -1, p -3 3 0, b 0.4 1 0, v 1 30 -1, q -3 3 0, c 0 1 0"},
	{"harmonics", "a*sin(w*x+p) + b*sin(2*w*x+q) + c", long, 0.03, "a 0.5 3 0, w 1 20 -1, p -3 3 0, b 0.5 3 0, q -3 3 0, c 0 1 0"},
	{"chirp", "a*sin(w*x + r*x^2 + p)", long, 0.03, "a 1 3 0, w 2 10 -1, r 0.05 0.5 -2, p -3 3 0"},
	{"fringes", bell + "*(1 + v*cos(w*x+p))", long, 0.01, "a 1 3 0, m 4 6 1, s 1 2 1, v 0.3 0.9 0, w 5 30 -1, p -3 3 0"},
	{"sinc", "a*(sin(w*(x-m))/(w*(x-m)))^2 + c", long, 0.01, "a 1 3 0, m 3 7 1, w 1 6 -1, c 0 1 0"},
	{"logistic", "K/(1+exp(-r*(x-m)))", years, 0.01, "K 1 9 0, r 0.05 0.8 0, m 1965 2015 0"},
	{"logistic by intercept", "K/(1+exp(a-r*x))", years, 0.01, "K 1 9 0, r 0.1 0.101 0, a 198 201 0"},
	{"logistic from its start", "K/(1+(K-n)/n*exp(-r*x))", short, 0.01, "K 1e5 9e5 0, n 1e3 2e4 0, r 0.6 2 -1"},
	{"two logistics", "a/(1+exp(-r*(x-m))) + b/(1+exp(-q*(x-n)))", years, 0.005, "a 1 3 0, r 0.2 0.8 0, m 1960 1980 0, b 1 3 0, q 0.2 0.8 0, n 1990 2010 0"},
	{"gompertz", "a*exp(-b*exp(-c*x))", short, 0.01, "a 1 9 0, b 2 30 0, c 0.4 1.5 -1"},
	{"growth with a lag", "A*exp(-exp(mu*exp(1)/A*(lag-x)+1))", positive, 0.01, "A 100 300 0, mu 40 100 -1, lag 1 4 1"},
	{"richards", "a/(1+exp(-k*(x-m)))^(1/v)", long, 0.003, "a 1 9 0, k 0.8 3 -1, m 3 7 1, v 0.3 3 0"},
	{"power", "a*x^b + c", positive, 0.01, "a 1 9 0, b -2 3 0, c 0 0 0"},
	{"critical point", "a*(xc-x)^b", positive, 0.005, "a 1 9 0, xc 10.1 12 1, b 0.2 0.6 0"},
	{"logarithm", "a*log(x+b) + c", short, 0.005, "a 1 9 0, b 0.1 3 1, c 0 9 0"},
	{"michaelis-menten", "v*x/(k+x)", short, 0.02, "v 1 9 0, k 0.2 10 1"},
	{"substrate inhibition", "v*x/(k + x*(1+x/ki))", doses, 0.01, "v 1 9 0, k 0.03 1 1, ki 5 100 1"},
	{"hill", "v*x^n/(k^n + x^n)", doses, 0.02, "v 1 9 0, k 0.03 30 1, n 0.6 2.5 0"},
	{"dose-response", "lo + (hi-lo)/(1+(x/ec)^h)", doses, 0.02, "lo 0 20 0, hi 80 120 0, ec 0.03 30 1, h 0.6 2 0"},
	{"log dose", "lo + (hi-lo)/(1+10^((m-x)*h))", axis{"even", 14, -10, -3, true}, 0.02, "lo 0 20 0, hi 80 120 0, m -8.5 -5 0, h -2 -0.5 0"},
	{"two sites", "a*x/(k+x) + b*x/(q+x)", doses, 0.005, "a 1 3 0, b 1 3 0, k 0.01 0.2 1, q 5 100 1"},
	{"arrhenius", "A*exp(-E/(8.314*x))", axis{"even", 15, 280, 360, true}, 0.002, "A 1e9 1e13 0, E 3e4 1.2e5 0"},
	{"antoine", "10^(A - B/(C+x))", axis{"even", 20, 10, 100, true}, 0.0005, "A 7 8 0, B 1200 1800 0, C 200 240 0"},
	{"planck", "a/(x^5*(exp(b/x)-1))", positive, 0.01, "a 1 9 5, b 5 20 1"},
	{"diode", "i*(exp(x/v)-1)", short, 0.002, "i 1e-12 9e-12 0, v 0.5 2 1"},
	{"rational", "(a + b*x + c*x^2)/(1 + d*x + f*x^2)", long, 0.005, "a -3 3 0, b -3 3 -1, c 0 2 -2, d -0.5 1 -1, f 0.1 0.5 -2"},
	{"cubic ratio", "(a + b*x + c*x^2 + d*x^3)/(1 + p*x + q*x^2 + r*x^3)", long, 0.002, "a -3 3 0, b -3 3 -1, c -1 1 -2, d 0 1 -3, p -0.4 1 -1, q 0.05 0.5 -2, r 0.01 0.1 -3"},
	{"hinge", "a + b*x + c*max(0, x-m)", uneven, 0.01, "a 0 9 0, b -1 1 -1, c 1 3 -1, m 1 9 1"},
	{"two hinges", "a + b*x + c*max(0, x-m) + d*max(0, x-n)", long, 0.01, "a 0 9 0, b -1 1 -1, c 1 3 -1, m 1 4 1, d -4 -1 -1, n 5 9 1"},
	{"plateau", "x < m ? a + b*(x-m) : a", years, 0.02, "a 0 9 0, b 0.1 1 0, m 1960 2010 0"},
	{"jump", "x < m ? a : b + c*x", axis{"even", 3000, 0, 10, false}, 0.02, "a 0 1 0, b 2 3 0, c 0 0.2 -1, m 1 9 1"},
	{"delayed rise", "c + (x > d ? a*(1-exp(-(x-d)/tau)) : 0)", long, 0.01, "a 1 9 0, c 0 9 0, d 1 6 1, tau 0.3 3 1"},
	{"erf step", "c + a*erf((x-m)/s)", unixTime, 0.02, "a -9 9 0, c 0 9 0, m 1.7001e9 1.7009e9 0, s 5e3 1e5 0"},
	{"tanh box", "c + a*(tanh((x-m)/s) - tanh((x-n)/s))", long, 0.02, "a 1 9 0, c 0 9 0, m 1 4 1, n 5 9 1, s 0.05 0.5 1"},
	{"two powers", "a*x^b*z^c", positive, 0.01, "a 1 9 0, b 0.2 2 0, c -2 2 0"},
	{"inhibitor", "v*x/(k*(1+z/ki) + x)", uneven, 0.01, "v 1 9 0, k 0.5 3 1, ki 0.5 5 0"},
	{"spot", "a*exp(-(x-m)^2/(2*s^2) - (z-n)^2/(2*q^2)) + c", axis{"random", 900, 0, 10, false}, 0.02, "a 1 9 0, m 2 8 1, s 0.3 1 1, n 3 8 0, q 0.3 1 0, c 0 1 0"},
	{"index", "a*sigmoid(b + c*x + d*z)", uneven, 0.02, "a 1 9 0, b -3 0 0, c 0.3 1 -1, d -1 -0.3 0"},
}

// generate returns random true values of a kind, as NAME=VALUE, and rows of x and z.
func (k kind) generate(random *rand.Rand) (truth []string, x, z []float64) {
	unit := 1.0
	if !k.axis.fixed {
		unit = math.Pow(10, 18*random.Float64()-10)
	}
	for r := range strings.SplitSeq(k.ranges, ",") {
		var name string
		var from, to, power float64
		fmt.Sscan(r, &name, &from, &to, &power)
		truth = append(truth, fmt.Sprint(name, "=", (from+(to-from)*random.Float64())*math.Pow(unit, power)))
	}
	a := k.axis
	for i := range a.rows {
		u := float64(i) / float64(a.rows-1)
		v := a.from + (a.to-a.from)*u
		switch {
		case a.spacing == "random":
			v = a.from + (a.to-a.from)*random.Float64()
		case a.spacing == "dose" && i == 0:
			v = 0
		case a.spacing != "even":
			v = a.from * math.Pow(a.to/a.from, u)
		}
		x, z = append(x, v*unit), append(z, 1+9*random.Float64())
	}
	return truth, x, z
}

// No fit may be worse than the values that made its data.
func TestKinds(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			for seed := range uint64(max(1, *trials/(1+k.axis.rows/10_000))) {
				random := rand.New(rand.NewPCG(seed, 7))
				truth, x, z := k.generate(random)
				spec := model.Spec{Formula: "y ~ " + k.model}
				table, bar := simulate(t, spec, strings.Join(truth, ","), k.noise, random, columns{"x": x, "z": z})
				if _, result := fit(t, spec, table); !(result.F <= bar && result.Status.OK()) {
					t.Errorf("seed %d: Σr² is %.3g times that at %v (%v)", seed, result.F/bar, truth, result.Status)
				}
			}
		})
	}
}
