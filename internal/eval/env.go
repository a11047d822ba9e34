// Package eval runs a graph: values, derivatives and their sparsity.
//
// A formula is laid out as stages, one for each sum. A stage's terms are grouped
// into blocks, and one compiled program runs on every block, a term to a lane.
// What one stage adds up, the next reads as an input, like an unknown.
package eval

import (
	"fmt"

	"optimize/internal/graph"
)

// Limits on the size of a problem.
const (
	MaxUnknowns = 20_000_000
	MaxTerms    = 200_000_000
	MaxNodes    = 5_000_000 // operations in a formula, as written out
)

// LabelBase is where the subscripts that stand for texts begin: Data.Texts[k] is LabelBase + k.
const LabelBase = 1 << 40

// Data is the table and the texts that a formula can refer to.
type Data struct {
	Rows      int
	Numbers   [][]float64 // by column
	Labels    [][]float64 // by column: the subscript that stands for each cell
	Constants []float64   // the subscript that stands for each of the graph's Labels
	Texts     []string
}

// An Env binds a graph to data and parameter values, and keeps the programs
// compiled from it. It serves one goroutine at a time.
type Env struct {
	Graph   *graph.Graph
	Data    Data
	Params  []float64 // may be changed in place between runs, unless Model.ShapedByParams
	Threads int

	forks  map[*graph.Node]fork
	shapes map[shapeKey]*shape
	arenas [][]float64 // each worker's vector registers, shared by all programs
}

// NewEnv returns an Env that runs large sums on the given number of threads.
func NewEnv(g *graph.Graph, threads int) *Env {
	return &Env{
		Graph: g, Threads: threads, arenas: make([][]float64, threads),
		forks: map[*graph.Node]fork{}, shapes: map[shapeKey]*shape{},
	}
}

// A Family is a formula repeated over indices, such as the members of all(…).
type Family struct {
	Indices []*graph.Node
	Guard   *graph.Node // only members for which this holds; nil for all
	Body    *graph.Node
}

// An Error is a fault in a formula that shows only when its loops are laid out.
type Error struct {
	Node *graph.Node
	Msg  string
}

func (e *Error) Error() string { return e.Msg }

func errorAt(n *graph.Node, format string, args ...any) *Error {
	return &Error{n, fmt.Sprintf(format, args...)}
}
