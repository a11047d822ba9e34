package data

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func BenchmarkRead(b *testing.B) {
	for _, c := range []struct {
		name          string
		rows, columns int
		format, sep   string
	}{
		{"tiny", 20, 2, "%.8g", ","},
		{"long", 1_000_000, 2, "%.8g", ","},
		{"wide", 100_000, 21, "%.8g", ","},
		{"17 digits", 100_000, 10, "%.17g", ","},
		{"exponents", 100_000, 10, "%.18e", " "},
		{"aligned", 100_000, 10, "%12.5f", " "},
		{"quoted", 100_000, 10, `"%.8g"`, ","},
	} {
		b.Run(c.name, func(b *testing.B) {
			rng := rand.New(rand.NewPCG(5, 6))
			var text strings.Builder
			for i := range c.rows * c.columns {
				fmt.Fprintf(&text, c.format, rng.NormFloat64()*math.Pow(10, float64(i%c.columns%3-1)))
				if (i+1)%c.columns == 0 {
					text.WriteString("\n")
				} else {
					text.WriteString(c.sep)
				}
			}
			file := tempFile(b, text.String())
			all := make([]int, c.columns)
			for i := range all {
				all[i] = i
			}
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				if _, err := file.Seek(0, io.SeekStart); err != nil {
					b.Fatal(err)
				}
				s, err := Open(file, "f")
				if err != nil {
					b.Fatal(err)
				}
				if _, err := s.Read(all, nil); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.rows*c.columns), "ns/number")
		})
	}
}
