package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
)

// The textbook's claims that relate several rows. The rest are in testdata/script/textbook.txtar.

const valley = "100*(y-x^2)^2 + (1-x)^2"

func valleyAt(x, y float64) (f, gx, gy float64) {
	return 100*(y-x*x)*(y-x*x) + (1-x)*(1-x), -400*x*(y-x*x) - 2*(1-x), 200 * (y - x*x)
}

func iterates(t *testing.T, least int, args ...string) []map[string]float64 {
	t.Helper()
	stdout, stderr, _ := optimize("", append(args, "--format", "csv")...)
	rows := readRows(stdout)
	if len(rows) < least {
		t.Fatalf("%d rows, want %d or more: %s", len(rows), least, stderr)
	}
	return rows
}

func TestEachStepIsTheBestOfTheList(t *testing.T) {
	rows, used := iterates(t, 201, "gd", valley, "--start", "-1.2,1", "--step", "0.0001,0.001,0.01", "--max-iter", "200"), map[float64]bool{}
	for k, row := range rows[1:] {
		x, y := rows[k]["x"], rows[k]["y"]
		_, gx, gy := valleyAt(x, y)
		for _, step := range []float64{0.0001, 0.001, 0.01} {
			if f, _, _ := valleyAt(x-step*gx, y-step*gy); f < row["f"]-1e-7 {
				t.Errorf("row %d took step %v, but %v is better", k+1, row["step"], step)
			}
		}
		used[row["step"]] = true
	}
	if len(used) < 2 {
		t.Errorf("only the steps %v were ever taken", used)
	}
}

func TestSteepestDescentTurnsAtRightAngles(t *testing.T) {
	rows := iterates(t, 31, "steepest", valley, "--start", "-1.2,1", "--max-iter", "30")
	for k, row := range rows[1:] {
		_, ax, ay := valleyAt(rows[k]["x"], rows[k]["y"])
		_, bx, by := valleyAt(row["x"], row["y"])
		if cosine := (ax*bx + ay*by) / math.Hypot(ax, ay) / math.Hypot(bx, by); math.Abs(cosine) > 1e-5 {
			t.Errorf("gradients %d and %d have a cosine of %v", k, k+1, cosine)
		}
	}
}

func TestLinearSolversGiveTheSameIterates(t *testing.T) {
	const convex = "exp(x+y) + (x-1)^2 + 3*y^2 + cosh(z-x)"
	direct := iterates(t, 5, "newton", convex, "--start", "2,1,-1", "--pure", "--diff", "exact", "--linear-solver", "direct")
	cg := iterates(t, 5, "newton", convex, "--start", "2,1,-1", "--pure", "--diff", "exact", "--linear-solver", "cg")
	for k := range min(len(direct), len(cg)) {
		for _, name := range []string{"x", "y", "z"} {
			if math.Abs(direct[k][name]-cg[k][name]) > 1e-10 {
				t.Errorf("row %d: %s is %v directly and %v by conjugate gradients", k, name, direct[k][name], cg[k][name])
			}
		}
	}
}

func TestTaylorErrorFallsAsTheCube(t *testing.T) {
	const formula = "exp(x)*sin(y) + x*y^3"
	var model struct{ Taylor string }
	stdout, _, _ := optimize("", "inspect", formula, "--at", "x=0.3,y=-0.7", "--format", "json")
	if err := json.Unmarshal([]byte(stdout), &model); err != nil {
		t.Fatal(err)
	}
	errorAt := func(distance float64) float64 {
		at := fmt.Sprintf("x=%v,y=%v", 0.3+distance, -0.7+2*distance)
		stdout, _, _ := optimize("", "inspect", formula+" - ("+model.Taylor+")", "--at", at, "--format", "json")
		return readRows(stdout)[0]["f"]
	}
	if ratio := errorAt(1e-2) / errorAt(1e-3); !(ratio > 950 && ratio < 1050) {
		t.Errorf("a tenth of the distance divides the error by %v, want 1000", ratio)
	}
}

func TestNewtonNeedsFewerDearerSteps(t *testing.T) {
	stdout, _, code := optimize("", "compare", valley, "--start", "-1.2,1", "--format", "csv")
	iterations := map[string]int{}
	for line := range strings.Lines(stdout) {
		if cells := strings.Split(line, ","); cells[1] == "converged" {
			iterations[cells[0]], _ = strconv.Atoi(cells[2])
		}
	}
	if code != 0 || len(iterations) != 5 {
		t.Fatalf("not every method converged:\n%s", stdout)
	}
	for _, method := range []string{"gd", "steepest", "cd"} {
		if iterations[method] < 3*iterations["newton"] {
			t.Errorf("%s took %d iterations and newton %d", method, iterations[method], iterations["newton"])
		}
	}
}
