package eval

import "optimize/internal/graph"

// A program is straight-line code for one block of terms. What is the same on
// every lane is computed once, in scalar registers; the rest in vector registers.
type program struct {
	outputs []output
	results []result // by output
	spread  []result // of the outputs of the form each
	outers  []outerProduct

	constants   []float64 // the scalar registers at the start
	scalarLoads []load
	vectorLoads []load
	scalarCode  []instruction
	vectorCode  []instruction
	finalCode   []instruction // scalar again: it combines sums over the lanes
	registers   int32         // how many vector ones

	frames []*frame // by worker
}

type load struct {
	register int32
	node     *graph.Node
}

type result struct {
	register int32 // scalar for a total, else vector
	owned    bool  // no other output or load is in the register, so it can be the caller's buffer
}

type outerProduct struct {
	inputs      []*graph.Node
	left, right []int32
}

// An opcode is a vector instruction. A name ending in Scalar takes s from a scalar register.
type opcode uint8

const (
	call           opcode = iota // dst = op(a, b)
	choose                       // dst = a ? b : s, all vectors
	fillScalar                   // dst = s
	addScalar                    // dst = a + s
	subScalar                    // dst = a − s
	fromScalar                   // dst = s − a
	mulScalar                    // dst = a·s
	divScalar                    // dst = a/s
	overScalar                   // dst = s/a
	powScalar                    // dst = a^s
	chainScalar                  // dst = Chain(a, s)
	addTimesScalar               // dst = a + op(s, b), for Mul or Chain
	subTimesScalar               // dst = a − op(s, b)
	sumLanes                     // scalar dst = Σ a
	dotLanes                     // scalar dst = Σ a·b
	chainLanes                   // scalar dst = Σ Chain(a, b)
	countScalar                  // scalar dst = s for each lane
)

type instruction struct {
	code         opcode
	op           graph.Op
	dst, a, b, s int32
}
