package report

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestNumbersAreWrittenAsStrconvWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	check := func(v float64) {
		if got, want := string(appendExact(nil, v)), strconv.FormatFloat(v+0, plainOrExponent(math.Abs(v)), -1, 64); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for range 300_000 {
		scale := math.Pow10(random.IntN(30) - 13)
		short, _ := strconv.ParseFloat(strconv.FormatFloat(random.NormFloat64()*scale, 'e', random.IntN(17), 64), 64)
		check(math.Float64frombits(random.Uint64()))
		check(random.NormFloat64() * scale)
		check(short)
		check(math.Nextafter(short, 0))
		check(math.Ldexp(float64(random.Uint64()>>(11+random.IntN(53))), -random.IntN(60))) // these have ties
	}
	for _, v := range []float64{0, math.Copysign(0, -1), 1e-4, 1e-10, 1e15, 0.5, math.Inf(-1), math.NaN(), 999999999999999.9} {
		check(v)
	}
}

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{"=1+1": "'=1+1", "-2+3": "'-2+3", "-2.5": "-2.5", "@a": "'@a", "+inf": "'+inf", `a,"b"`: `"a,""b"""`, "plain": "plain"} {
		if got := string(appendCSVText(nil, text)); got != want {
			t.Errorf("%q in CSV is %q, want %q", text, got, want)
		}
	}
	const awkward = "a\"b\\c\n\x1b[2Jé€"
	var back string
	if err := json.Unmarshal(appendJSONText(nil, awkward), &back); err != nil || back != awkward {
		t.Errorf("JSON gave back %q, %v", back, err)
	}
	if got := word(awkward); got != `a"b\c_?[2Jé€` {
		t.Errorf("in a table it is %q", got)
	}
}

func BenchmarkNumbers(b *testing.B) {
	random, values, text := rand.New(rand.NewPCG(1, 2)), make([]float64, 4096), make([]byte, 0, 64)
	for i := range values {
		values[i] = 3 * random.NormFloat64()
	}
	for name, write := range map[string]func([]byte, float64) []byte{
		"ours":    appendExact,
		"strconv": func(b []byte, v float64) []byte { return strconv.AppendFloat(b, v, 'f', -1, 64) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				text = write(text[:0], values[i%len(values)])
			}
		})
	}
}
