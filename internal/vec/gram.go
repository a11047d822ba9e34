package vec

const (
	// The dot products that gramStrip computes at once.
	tileRows    = 3
	tileColumns = 4

	// panelColumns is how many slices of b stay in cache while all of a goes by.
	panelColumns = 16 * tileColumns
)

// Gram adds the dot product of a[j][:n] and b[k][:n] to c[j*(j+1)/2+k] for every
// k <= j < len(a): c is a lower triangle packed by rows.
func Gram(c []float64, a, b [][]float64, n int) {
	for j := range a {
		_, _ = a[j][:n], b[j][:n] // the assembly checks no bounds
	}
	// Rows that do not fill a strip are left at the top, where they are short.
	top := len(a) % tileRows
	for first := 0; first < len(a); first += panelColumns {
		for j := top; j < len(a); j += tileRows {
			if end := min(first+panelColumns, tiledColumns(j)); first < end {
				row := func(i int) []float64 { return packedRow(c, j+i)[first:end] }
				gramStrip(row(0), row(1), row(2), a[j:j+tileRows], b[first:end], n)
			}
		}
	}
	for j := range a {
		first := 0
		if j >= top {
			first = tiledColumns(j - (j-top)%tileRows)
		}
		row := packedRow(c, j)
		for k := first; k <= j; k++ {
			row[k] += Dot(a[j][:n], b[k])
		}
	}
}

func packedRow(c []float64, j int) []float64 { return c[j*(j+1)/2:][:j+1] }

// tiledColumns is how many columns whole tiles cover in the strip that starts at row j.
func tiledColumns(j int) int { return (j + 1) / tileColumns * tileColumns }

// gramStrip adds the dot product of a[j][:n] and b[k][:n] to cj[k], for j < 3.
func gramStrip(c0, c1, c2 []float64, a, b [][]float64, n int) {
	if useAVX2 {
		gramStripAVX2(c0, c1, c2, a, b, n)
		return
	}
	a0, a1, a2 := a[0][:n], a[1][:n], a[2][:n]
	for k, column := range b {
		var sum0, sum1, sum2 float64
		for i, x := range column[:n] {
			sum0 += a0[i] * x
			sum1 += a1[i] * x
			sum2 += a2[i] * x
		}
		c0[k] += sum0
		c1[k] += sum1
		c2[k] += sum2
	}
}
