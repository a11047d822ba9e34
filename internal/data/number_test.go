package data

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func agreesWithStrconv(t *testing.T, text string) {
	t.Helper()
	want, err := strconv.ParseFloat(text, 64)
	for _, spelling := range []string{text, strings.Replace(text, ".0", ",0", 1)} {
		got, _, ok := parseNumber([]byte(spelling))
		if ok != (err == nil) || ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s: got %v, %v; want %v, %v", spelling, got, ok, want, err)
		}
	}
}

func TestEdgeNumbers(t *testing.T) {
	for _, text := range strings.Fields(`0 -0 +1 .5 5. -.5e1 15.00E0 007 0e999 0.0e-5 1e22 1e23 1e-22 1e-23 1e309 1e-400
		4.9e-324 1.7976931348623157e308 1.7976931348623159e308 9007199254740993 9007199254740992.5
		18446744073709551615 18446744073709551616 0.00000000000000000000000000012 1e99999999999999999999
		- + . e5 1e 1e+ --1 +-1 1.2.3 1-2`) {
		agreesWithStrconv(t, text)
	}
	for _, text := range []string{"", "Inf", "NaN", "0x10", "1_000", "1D3", ",", "1 000", "1,234.5"} {
		if v, _, ok := parseNumber([]byte(text)); ok {
			t.Errorf("%q was read as %v", text, v)
		}
	}
}

// Whichever path reads a cell, the result is that of parseNumber.
func TestRowsAgreeWithCells(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, mark := range []string{".", ","} {
		cells := []string{"0" + mark + "5"}
		for range 30_000 {
			var cell strings.Builder
			cell.WriteString([]string{"", "-", " ", "  -"}[rng.IntN(4)])
			for range rng.IntN(19) {
				if rng.IntN(8) == 0 {
					cell.WriteString([]string{mark, mark, mark, mark, mark, "-", "e", "/", ":", " ", "é"}[rng.IntN(11)])
				} else {
					cell.WriteByte(byte('0' + rng.IntN(10)))
				}
			}
			cells = append(cells, cell.String())
		}
		var text strings.Builder
		text.WriteString("sep=;\nid;x;note;y\n")
		for i, cell := range cells {
			fmt.Fprintf(&text, "%d;%s;%s;%[2]s\n", i, cell, strings.Repeat("z", i%40))
		}
		table := mustRead(t, text.String(), []int{1, 3}, nil)
		for i, cell := range cells {
			want, _, ok := parseNumber([]byte(strings.TrimSpace(cell)))
			for _, got := range []float64{table.Numbers[1][i], table.Numbers[3][i]} {
				if ok == math.IsNaN(got) || ok && math.Float64bits(got) != math.Float64bits(want) {
					t.Fatalf("%q: got %v, want %v, %v", cell, got, want, ok)
				}
			}
		}
	}
}

func TestRandomNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		v := rng.NormFloat64() * math.Pow(10, float64(rng.IntN(50)-25))
		agreesWithStrconv(t, strconv.FormatFloat(v, "efg"[rng.IntN(3)], rng.IntN(23)-1, 64))
		agreesWithStrconv(t, fmt.Sprintf("%de%d", rng.Uint64()>>rng.IntN(16), rng.IntN(60)-30))

		// Rounding is hardest at, and next to, the point halfway between two floats.
		low := math.Ldexp(1+rng.Float64(), rng.IntN(70)-10)
		half := new(big.Float).SetPrec(60).Add(big.NewFloat(low), big.NewFloat(math.Nextafter(low, math.Inf(1))))
		agreesWithStrconv(t, half.SetMantExp(half, -1).Text('e', 18))
	}
}
