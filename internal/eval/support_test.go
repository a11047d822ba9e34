package eval_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"optimize/internal/eval"
	"optimize/internal/parse"
)

func compile(t testing.TB, text string, threads int) (*eval.Model, *eval.Unknowns) {
	t.Helper()
	scope := parse.NewScope()
	root, err := scope.Formula(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	env := eval.NewEnv(scope.Graph, threads)
	unknowns, err := env.Discover([]eval.Family{{Body: root}})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	model, err := env.NewModel(unknowns, root, nil)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return model, unknowns
}

func randomPoint(random *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = 0.3 + random.Float64()
	}
	return x
}

// near compares to a tolerance relative to scale plus the values' own size.
func near(a, b, tolerance, scale float64) bool {
	return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= tolerance*(scale+math.Abs(b))
}
