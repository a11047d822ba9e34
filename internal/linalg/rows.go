package linalg

// Rows is a sparse matrix by rows: row i has the columns Col[Begin[i]:End[i]], ascending.
type Rows struct {
	Begin, End, Col []int32
	Val             []float64
}

// Row returns the columns and values of row i.
func (a *Rows) Row(i int) ([]int32, []float64) {
	return a.Col[a.Begin[i]:a.End[i]], a.Val[a.Begin[i]:a.End[i]]
}
