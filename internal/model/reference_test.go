package model_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"optimize/internal/model"
	"optimize/internal/solver"
)

func TestSolveReachesEveryReferenceMinimum(t *testing.T) {
	for _, r := range references(t, "mgh", "mgh-far", "hs", "more") {
		in, result := run(t, r.spec(), "", solve)
		if result.Status != solver.Converged || !r.reached(result.F) || violation(in, &result) > 1e-6 {
			t.Errorf("%s: %s at f = %v, want one of %v", r.Name, result.Status, result.F, r.Minima)
		}
	}
}

func TestNewtonByDifferences(t *testing.T) {
	missed := 0
	for _, r := range references(t, "mgh") {
		spec := r.spec()
		spec.Central = true
		switch _, result := run(t, spec, "", model.Strategy{Method: model.Newton}); {
		case result.Status != solver.Converged:
			missed++
		case !r.reached(result.F):
			t.Errorf("%s: converged at f = %v, want one of %v", r.Name, result.F, r.Minima)
		}
	}
	if missed > 2 {
		t.Errorf("%d problems missed, want at most 2", missed)
	}
}

var numberedName = regexp.MustCompile(`\bx\d+\b`)

// inOtherUnits gives each of x1, x2… a unit of its own, and returns the units in that order.
func inOtherUnits(r reference, random *rand.Rand) (model.Spec, []float64) {
	spec, byName := r.spec(), map[string]float64{}
	if !strings.HasPrefix(r.Start[0], "x1=") {
		return spec, nil
	}
	var units []float64
	var values []string
	for item := range strings.SplitSeq(r.Start[0], ",") {
		name, text, _ := strings.Cut(item, "=")
		value, _ := strconv.ParseFloat(text, 64)
		byName[name] = math.Pow(10, 12*random.Float64()-6)
		units, values = append(units, byName[name]), append(values, fmt.Sprintf("%s=%v", name, value*byName[name]))
	}
	convert := func(text string) string {
		return numberedName.ReplaceAllStringFunc(text, func(name string) string { return fmt.Sprintf("(%s/%v)", name, byName[name]) })
	}
	spec.Formula, spec.Start, spec.SubjectTo = convert(spec.Formula), starts(strings.Join(values, ",")), nil
	for _, text := range r.SubjectTo {
		spec.SubjectTo = append(spec.SubjectTo, convert(text))
	}
	return spec, units
}

// However f is scaled or shifted, and whatever the unknowns' units, converged must mean a minimum of
// the original problem: a known one, or one from which the original is solved without going lower.
func TestVerdictDoesNotDependOnUnits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	runs, converged := 0, 0
	for _, r := range references(t, "mgh", "hs", "more") {
		original, err := bind(r.spec(), "")
		if err != nil {
			t.Fatal(err)
		}
		for _, form := range []string{"1e-12*(%s)", "1e12*(%s)", "1e12 + (%s)", "%s"} {
			spec, units := r.spec(), []float64(nil)
			if form == "%s" || random.IntN(2) == 0 {
				spec, units = inOtherUnits(r, random)
			}
			spec.Formula = fmt.Sprintf(form, spec.Formula)
			_, result := run(t, spec, "", solve)
			if runs++; result.Status != solver.Converged {
				continue
			}
			converged++
			x := slices.Clone(result.X)
			for i, unit := range units {
				x[i] /= unit
			}
			f := original.Value(original.Problem.Constraints.Clipped(x))
			if r.reached(f) && violation(original, &solver.Result{Point: solver.Point{X: x}}) < 1e-5 {
				continue
			}
			for i := range x {
				x[i] *= 1 + 1e-4*random.NormFloat64()
			}
			if again, err := original.Run(t.Context(), solve, x, nil); err != nil || !near(again.F, f, 1e-6, 1e-9) {
				t.Errorf("%s as %s: converged where f = %v, but from there it goes to %v", r.Name, form, f, again.F)
			}
		}
	}
	if converged < runs*99/100 {
		t.Errorf("only %d of %d runs converged", converged, runs)
	}
}
