package graph

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"optimize/internal/vec"
)

// An Op is a kind of node.
type Op uint8

const (
	Const       Op = iota
	Param          // a constant that may change between runs
	Index          // a loop's index, from Args[0] to Args[1]; Tag is its level
	List           // element Args[0] of list Tag
	Label          // the subscript that stands for the text Labels[Tag]
	Column         // the number in column Tag at row Args[0]
	LabelColumn    // the subscript that stands for that cell's text
	RowCount
	Unknown // array Tag at the subscripts Args
	Exists  // 1 where the unknown Args[0] occurs in the problem
	Lowest  // the least subscript of array Tag in dimension Args[0]
	Highest

	Sum // of Args[1] over the index Args[0]
	Prod
	Greatest
	Least
	Cut // Args[0], computed by itself so that its users see one input

	Weight      // the derivative of the objective with respect to a term
	WeightError // the rounding error of Weight, in units of ε
	ErrorOf     // the rounding error of the input Args[0], in units of ε
	StepOf      // the difference step of the input Args[0]

	Add
	Sub
	Mul
	Div
	Neg
	Square
	Chain  // a product in which 0 beats Inf and NaN, so that an unused branch adds no slope
	Freeze // the identity, with no derivative
	Less
	LessEq
	Equal
	Select
	Mod
	Pow
	Sqrt
	Cbrt
	Exp
	Expm1
	Log
	Log1p
	Log2
	Log10
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Atan2
	Sinh
	Cosh
	Tanh
	Hypot
	Abs
	SoftAbs  // √(a² + b²), with b held constant
	SoftSign // its first derivative
	Sign
	Min
	Max
	Floor
	Ceil
	Erf
	Erfc
	Gamma
	Lgamma
	Polygamma // of order Args[0]
	Sigmoid
	Softplus

	firstFunction = Add
)

// A Function computes an Op on one value or on many. Derivatives are in partial.
type Function struct {
	Name   string // as users spell it; empty for operators
	Unary  func(a float64) float64
	Binary func(a, b float64) float64

	unaryVector  func(dst, a []float64)
	binaryVector func(dst, a, b []float64)
}

var functions = [...]Function{
	Add:       {Binary: func(a, b float64) float64 { return a + b }, binaryVector: vec.Add},
	Sub:       {Binary: func(a, b float64) float64 { return a - b }, binaryVector: vec.Sub},
	Mul:       {Binary: func(a, b float64) float64 { return a * b }, binaryVector: vec.Mul},
	Div:       {Binary: func(a, b float64) float64 { return a / b }, binaryVector: vec.Div},
	Neg:       {Unary: func(a float64) float64 { return -a }, unaryVector: vec.Neg},
	Square:    {Unary: func(a float64) float64 { return a * a }, unaryVector: func(dst, a []float64) { vec.Mul(dst, a, a) }},
	Chain:     {Binary: vec.ChainOf, binaryVector: vec.Chain},
	Freeze:    {Unary: func(a float64) float64 { return a }},
	Less:      {Binary: func(a, b float64) float64 { return truth(a < b) }, binaryVector: vec.Less},
	LessEq:    {Binary: func(a, b float64) float64 { return truth(a <= b) }, binaryVector: vec.LessEq},
	Equal:     {Binary: func(a, b float64) float64 { return truth(a == b) }, binaryVector: vec.Equal},
	Mod:       {Binary: mod},
	Pow:       {Name: "pow", Binary: math.Pow, binaryVector: vec.Pow},
	Sqrt:      {Name: "sqrt", Unary: math.Sqrt, unaryVector: vec.Sqrt},
	Cbrt:      {Name: "cbrt", Unary: math.Cbrt},
	Exp:       {Name: "exp", Unary: math.Exp, unaryVector: vec.Exp},
	Expm1:     {Name: "expm1", Unary: math.Expm1, unaryVector: vec.Expm1},
	Log:       {Name: "log", Unary: math.Log, unaryVector: vec.Log},
	Log1p:     {Name: "log1p", Unary: math.Log1p, unaryVector: vec.Log1p},
	Log2:      {Name: "log2", Unary: math.Log2},
	Log10:     {Name: "log10", Unary: log10},
	Sin:       {Name: "sin", Unary: math.Sin, unaryVector: vec.Sin},
	Cos:       {Name: "cos", Unary: math.Cos, unaryVector: vec.Cos},
	Tan:       {Name: "tan", Unary: math.Tan},
	Asin:      {Name: "asin", Unary: math.Asin},
	Acos:      {Name: "acos", Unary: math.Acos},
	Atan:      {Name: "atan", Unary: math.Atan, unaryVector: vec.Atan},
	Atan2:     {Name: "atan2", Binary: math.Atan2},
	Sinh:      {Name: "sinh", Unary: math.Sinh},
	Cosh:      {Name: "cosh", Unary: math.Cosh},
	Tanh:      {Name: "tanh", Unary: math.Tanh, unaryVector: vec.Tanh},
	Hypot:     {Name: "hypot", Binary: math.Hypot},
	Abs:       {Name: "abs", Unary: math.Abs, unaryVector: vec.Abs},
	SoftAbs:   {Binary: softAbs},
	SoftSign:  {Binary: func(a, b float64) float64 { return vec.ChainOf(a, 1/softAbs(a, b)) }},
	Sign:      {Name: "sign", Unary: vec.SignOf, unaryVector: vec.Sign},
	Min:       {Name: "min", Binary: func(a, b float64) float64 { return min(a, b) }, binaryVector: vec.Min},
	Max:       {Name: "max", Binary: func(a, b float64) float64 { return max(a, b) }, binaryVector: vec.Max},
	Floor:     {Name: "floor", Unary: math.Floor, unaryVector: vec.Floor},
	Ceil:      {Name: "ceil", Unary: math.Ceil, unaryVector: vec.Ceil},
	Erf:       {Name: "erf", Unary: math.Erf, unaryVector: vec.Erf},
	Erfc:      {Name: "erfc", Unary: math.Erfc, unaryVector: vec.Erfc},
	Gamma:     {Name: "gamma", Unary: math.Gamma},
	Lgamma:    {Name: "lgamma", Unary: func(a float64) float64 { v, _ := math.Lgamma(a); return v }},
	Polygamma: {Binary: polygamma},
	Sigmoid:   {Name: "sigmoid", Unary: vec.SigmoidOf, unaryVector: vec.Sigmoid},
	Softplus:  {Name: "softplus", Unary: vec.SoftplusOf, unaryVector: vec.Softplus},
}

// Function returns the code for op, which is neither a leaf nor Select.
func (op Op) Function() *Function { return &functions[op] }

// Apply sets dst[i] = f(a[i], b[i]); b is ignored by a function of one argument.
func (f *Function) Apply(dst, a, b []float64) {
	switch {
	case f.unaryVector != nil:
		f.unaryVector(dst, a)
	case f.binaryVector != nil:
		f.binaryVector(dst, a, b)
	case f.Unary != nil:
		for i := range dst {
			dst[i] = f.Unary(a[i])
		}
	default:
		for i := range dst {
			dst[i] = f.Binary(a[i], b[i])
		}
	}
}

// Named returns the function that users call by this name.
func Named(name string) (Op, bool) {
	for op := range functions {
		if name != "" && functions[op].Name == name {
			return Op(op), true
		}
	}
	return 0, false
}

// FunctionNames lists the names that Named knows.
func FunctionNames() []string {
	var names []string
	for _, f := range functions {
		if f.Name != "" {
			names = append(names, f.Name)
		}
	}
	return names
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func softAbs(a, b float64) float64 { return math.Sqrt(a*a + b*b) }

// mod is math.Mod with a short cut for indices.
func mod(a, b float64) float64 {
	if i, j := uint32(a), uint32(b); float64(i) == a && float64(j) == b && j != 0 {
		return float64(i % j)
	}
	return math.Mod(a, b)
}

// log10 is exact at powers of ten, where math.Log10 is not.
func log10(a float64) float64 {
	v := math.Log10(a)
	if r := math.Round(v); math.Abs(v-r) < 1e-12 && math.Pow10(int(r)) == a {
		return r
	}
	return v
}

// polygamma is derivative order+1 of lgamma.
func polygamma(order, x float64) float64 {
	switch {
	case math.IsNaN(x) || x < -1e4 || x <= 0 && x == math.Floor(x):
		return math.NaN()
	case order == 0:
		return digamma(x)
	case math.IsInf(x, 1):
		return 0
	}
	return math.Pow(-1, order+1) * math.Gamma(order+1) * mathext.Zeta(order+1, x)
}

// digamma recurs upward to where the asymptotic series is exact in float64.
func digamma(x float64) float64 {
	sum := 0.0
	for ; x < 12; x++ {
		sum -= 1 / x
	}
	s := 1 / (x * x)
	series := s * (1.0/12 - s*(1.0/120-s*(1.0/252-s*(1.0/240-s*(1.0/132-s*691/32760)))))
	return sum + math.Log(x) - 0.5/x - series
}
