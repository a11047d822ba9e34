package model_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"optimize/internal/data"
	"optimize/internal/model"
	"optimize/internal/solver"
)

var solve = model.Strategy{Method: model.Solve, Choice: solver.Auto}

func starts(texts ...string) (list []model.Start) {
	for _, text := range texts {
		if text != "" {
			list = append(list, model.Start{Text: text})
		}
	}
	return list
}

// load compiles a spec, with a table unless that is empty.
func load(spec model.Spec, table string) (*model.Compiled, *model.Dataset, error) {
	var source *data.Source
	var columns []string
	if table != "" {
		var err error
		if source, err = data.Open(strings.NewReader(table), "table"); err != nil {
			return nil, nil, err
		}
		columns = source.Names()
	}
	spec.StartFlag = "--start"
	compiled, err := model.Compile(&spec, columns, 1)
	if err != nil {
		return nil, nil, err
	}
	set, err := compiled.Load(source)
	return compiled, set, err
}

func bind(spec model.Spec, table string) (*model.Instance, error) {
	compiled, set, err := load(spec, table)
	if err != nil {
		return nil, err
	}
	return compiled.Bind(set.All, nil)
}

func run(t testing.TB, spec model.Spec, table string, strategy model.Strategy) (*model.Instance, solver.Result) {
	t.Helper()
	in, err := bind(spec, table)
	if err != nil {
		t.Fatalf("%s: %v", spec.Formula, err)
	}
	result, err := in.Run(context.Background(), strategy, nil, nil)
	if err != nil {
		t.Fatalf("%s: %v", spec.Formula, err)
	}
	return in, result
}

func near(got, want, relative, absolute float64) bool {
	return math.Abs(got-want) <= absolute+relative*math.Abs(want)
}

// A reference is a published problem, with the values of its known local minima.
type reference struct {
	Name, Expr string
	Set        map[string]float64
	Start      []string
	SubjectTo  []string  `json:"subject_to"`
	Minima     []float64 `json:"f_min"`
}

func references(t *testing.T, sets ...string) (list []reference) {
	for _, set := range sets {
		f, err := os.Open("../../testdata/problems/" + set + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		for decoder := json.NewDecoder(bufio.NewReader(f)); decoder.More(); {
			var r reference
			if err := decoder.Decode(&r); err != nil {
				t.Fatal(err)
			}
			list = append(list, r)
		}
	}
	return list
}

func (r reference) spec() model.Spec {
	spec := model.Spec{Formula: r.Expr, Start: starts(r.Start...), SubjectTo: r.SubjectTo}
	for name, value := range r.Set {
		spec.Set = append(spec.Set, fmt.Sprintf("%s=%v", name, value))
	}
	return spec
}

func (r reference) reached(f float64) bool {
	for _, want := range r.Minima {
		if near(f, want, 1e-6, 1e-10) || r.SubjectTo != nil && near(f, want, 0, 1e-6) {
			return true
		}
	}
	return false
}

func violation(in *model.Instance, r *solver.Result) (worst float64) {
	in.Standings(r, func(s model.Standing) { worst = max(worst, s.Violation) })
	return worst
}
