package main

import (
	"encoding/json"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A trap is a command line of a kind that misleads optimizers, and how it should end.
type trap struct {
	Name, Why, Stdin string
	Args             []string
	Expect           struct {
		Exit       int
		Status     []string
		Stderr     string
		F          *float64
		X          map[string]float64
		Rtol, Atol float64
	}
}

func TestTraps(t *testing.T) {
	text, err := os.ReadFile(testdata + "/problems/traps.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		var c trap
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		want := c.Expect
		stdout, stderr, code := optimize(c.Stdin, append(c.Args, "--final", "--format", "json")...)
		var got struct {
			Status string
			F      float64
			X      map[string]float64
		}
		right := code == want.Exit && regexp.MustCompile(want.Stderr).MatchString(stderr) && (code == 2 || json.Unmarshal([]byte(stdout), &got) == nil)
		close := func(got, wanted float64) bool { return math.Abs(got-wanted) <= want.Atol+want.Rtol*math.Abs(wanted) }
		right = right && (want.Status == nil || slices.Contains(want.Status, got.Status)) && (want.F == nil || close(got.F, *want.F))
		for name, value := range want.X {
			right = right && close(got.X[name], value)
		}
		if !right {
			t.Errorf("%s: %s\nexit %d: %s%s", c.Name, c.Why, code, stdout, stderr)
		}
	}
}
