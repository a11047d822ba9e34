package guess_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"optimize/internal/data"
	"optimize/internal/model"
	"optimize/internal/solver"
)

type columns map[string][]float64

func (c columns) csv() string {
	names := slices.Sorted(maps.Keys(c))
	text := []byte(strings.Join(names, ","))
	for row := range c[names[0]] {
		separator := byte('\n')
		for _, name := range names {
			text, separator = strconv.AppendFloat(append(text, separator), c[name][row], 'g', -1, 64), ','
		}
	}
	return string(text) + "\n"
}

func bind(t testing.TB, spec model.Spec, table columns) *model.Instance {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	source, err := data.Open(strings.NewReader(table.csv()), "test")
	check(err)
	spec.Fit = true
	compiled, err := model.Compile(&spec, source.Names(), 1)
	check(err)
	set, err := compiled.Load(source)
	check(err)
	in, err := compiled.Bind(set.All, nil)
	check(err)
	return in
}

// simulate adds a column y: the model at the true values, plus noise that is a
// share of its range. It also returns the sum of squares at those values.
func simulate(t testing.TB, spec model.Spec, truth string, noise float64, random *rand.Rand, table columns) (columns, float64) {
	t.Helper()
	table["y"], spec.Start = table["x"], []model.Start{{Text: truth}}
	in := bind(t, spec, table)
	y, rss := slices.Clone(in.Fitted(in.Start)), 0.0
	sigma := noise * (slices.Max(y) - slices.Min(y))
	for i := range y {
		r := sigma * random.NormFloat64()
		y[i], rss = y[i]+r, rss+r*r
	}
	table["y"] = y
	return table, rss
}

// fit returns the estimates by name, and the whole result.
func fit(t testing.TB, spec model.Spec, table columns) (map[string]float64, solver.Result) {
	t.Helper()
	in := bind(t, spec, table)
	result, err := in.Run(t.Context(), model.Strategy{Method: model.Fit}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	estimates := map[string]float64{}
	for i, v := range result.X {
		estimates[in.Unknowns.Name(i)] = v
	}
	return estimates, result
}
