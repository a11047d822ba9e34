package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const testdata = "../../testdata"

// TestMain puts this test binary on the PATH as optimize.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"optimize": main}) }

func copySamples(to string) error {
	samples, _ := filepath.Glob(testdata + "/*.csv")
	for _, path := range samples {
		text, err := os.ReadFile(path)
		if err := errors.Join(err, os.WriteFile(filepath.Join(to, filepath.Base(path)), text, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: testdata + "/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROSENBROCK", "100*(y-x^2)^2 + (1-x)^2")
			return copySamples(env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "near": near},
	})
}

func exitCodeOf(err error) int {
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// exits CODE COMMAND… wants that exit code. With 2, stdout must be empty.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if code := exitCodeOf(ts.Exec(args[1], args[2:]...)); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if args[0] == "2" && (ts.ReadFile("stdout") != "" || strings.Contains(ts.ReadFile("stderr"), "goroutine")) {
		ts.Fatalf("bad input must give a message and nothing else")
	}
}

// near [ROW] FIELD=VALUE… wants those numbers on a line of stdout, JSON or CSV: the last, or
// one counted from 0. A JSON field is a path such as x.a. VALUE~TOLERANCE overrides 1e-7.
func near(ts *testscript.TestScript, _ bool, args []string) {
	rows := readRows(ts.ReadFile("stdout"))
	row := len(rows) - 1
	if k, err := strconv.Atoi(args[0]); err == nil {
		row, args = k, args[1:]
	}
	for _, arg := range args {
		field, wanted, _ := strings.Cut(arg, "=")
		wanted, within, _ := strings.Cut(wanted+"~1e-7", "~")
		within, _, _ = strings.Cut(within, "~")
		want, err := strconv.ParseFloat(wanted, 64)
		tolerance, otherErr := strconv.ParseFloat(within, 64)
		ts.Check(errors.Join(err, otherErr))
		if got, ok := rows[row][field]; !ok || !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
			ts.Fatalf("%s is %v (present: %v), want %v", field, got, ok, want)
		}
	}
}

// readRows returns the numbers on each line of JSON or CSV, by field.
func readRows(text string) (rows []map[string]float64) {
	if strings.HasPrefix(text, "{") {
		for line := range strings.Lines(text) {
			rows = append(rows, map[string]float64{})
			flatten(rows[len(rows)-1], "", []byte(line))
		}
		return rows
	}
	records, _ := csv.NewReader(strings.NewReader(text)).ReadAll()
	for _, record := range records[min(1, len(records)):] {
		rows = append(rows, map[string]float64{})
		for i, cell := range record {
			if v, err := strconv.ParseFloat(cell, 64); err == nil {
				rows[len(rows)-1][records[0][i]] = v
			}
		}
	}
	return rows
}

func flatten(into map[string]float64, prefix string, value json.RawMessage) {
	var members map[string]json.RawMessage
	var elements []json.RawMessage
	if number, err := strconv.ParseFloat(string(value), 64); err == nil {
		into[strings.TrimSuffix(prefix, ".")] = number
	} else if json.Unmarshal(value, &members) == nil {
		for name, member := range members {
			flatten(into, prefix+name+".", member)
		}
	} else if json.Unmarshal(value, &elements) == nil {
		for i, element := range elements {
			flatten(into, prefix+strconv.Itoa(i)+".", element)
		}
	}
}

// optimize runs the command, and returns its streams and exit code.
func optimize(stdin string, args ...string) (stdout, stderr string, code int) {
	var out, errs strings.Builder
	cmd := exec.Command("optimize", args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	code = exitCodeOf(cmd.Run())
	return out.String(), errs.String(), code
}
