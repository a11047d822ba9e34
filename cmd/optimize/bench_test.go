package main

import (
	"bufio"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var binary = flag.String("binary", "optimize", "the program that the benchmarks time")

// writeTable writes rows of numbers to eight digits, and returns the path.
func writeTable(b *testing.B, header string, rows int, row func(i int) []float64) string {
	f, err := os.Create(filepath.Join(b.TempDir(), "table.csv"))
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	out := bufio.NewWriter(f)
	defer out.Flush()
	out.WriteString(header)
	for i := range rows {
		separator := "\n"
		for _, v := range row(i) {
			out.WriteString(separator + strconv.FormatFloat(v, 'g', 8, 64))
			separator = ","
		}
	}
	return f.Name()
}

// BenchmarkProcess times whole runs, start-up, reading and writing included: the jobs of docs/performance.md.
func BenchmarkProcess(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	noise := random.NormFloat64
	job := func(name string, wantCode int, args func(b *testing.B) []string) {
		b.Run(name, func(b *testing.B) {
			args, path := args(b), filepath.Join(b.TempDir(), "out")
			for b.Loop() {
				out, err := os.Create(path)
				if err != nil {
					b.Fatal(err)
				}
				cmd := exec.Command(*binary, args...)
				cmd.Stdout = out
				if code := exitCodeOf(cmd.Run()); code != wantCode {
					b.Fatalf("exit %d", code)
				}
				out.Close()
			}
		})
	}
	fixed := func(args ...string) func(*testing.B) []string { return func(*testing.B) []string { return args } }
	const json = "--format=json"

	job("newton", 0, fixed("newton", valley, "--start=x=-1.2,y=1"))
	job("tiny", 0, func(b *testing.B) []string {
		path := writeTable(b, "t,y", 20, func(i int) []float64 { t := float64(i) / 3.8; return []float64{t, 3*math.Exp(-0.7*t) + 0.02*noise()} })
		return []string{"fit", "y ~ a*exp(-b*t)", path, "--start=a=1,b=1", json}
	})
	job("stream", 1, fixed("gd", valley, "--start=x=-1.2,y=1", "--step=1e-6", "--max-iter=1e6", "--format=csv"))
	job("sparse", 0, fixed("solve", "sum(i in 1..n-1, (x[i]^2 + x[i+1]^2)^2 - 4*x[i] + 3)", "--set=n=2e5", "--start=2", json))
	job("grid", 0, fixed("solve", `sum(i in 0..n, sum(j in 0..n, let c = i>0 && j>0 ? u[i][j] : 0;
		let a = i<n && j>0 ? u[i+1][j] : 0; let b = i>0 && j<n ? u[i][j+1] : 0; sqrt(1 + (a-c)^2 + (b-c)^2) - 1 - 2/n*c))`, "--set=n=200", json))
	job("pairs", 0, fixed("solve", "sum(i in 1..n, x[i]^2/2) - sum(i in 1..n-1, sum(j in i+1..n, log(x[j]-x[i])))", "--set=n=500", "--start=x[i]=(i-n/2)/10", json))
	job("logistic", 0, func(b *testing.B) []string {
		var header strings.Builder
		weights := make([]float64, 20)
		for j := range weights {
			weights[j] = noise() / 2
			fmt.Fprintf(&header, "c%d,", j)
		}
		path := writeTable(b, header.String()+"y", 200_000, func(int) (row []float64) {
			z := 0.0
			for j, w := range weights {
				v := noise()
				row, z = append(row, v*math.Pow(10, float64(j)/9.5-1)), z+w*v
			}
			return append(row, math.Floor(random.Float64()+1/(1+math.Exp(-z))))
		})
		return []string{"solve", "let z = b + sum(c in X, w[c]*X[c]); sum(softplus(z) - y*z) + sum(c in X, w[c]^2)/2", "--data", path, "--columns=X=*,!y", json}
	})
	job("curve", 0, func(b *testing.B) []string {
		path := writeTable(b, "t,y", 1_000_000, func(i int) []float64 {
			t := float64(i) / 9999.99
			return []float64{t, 5*math.Exp(-0.03*t) + 3*math.Exp(-(t-55)*(t-55)/36) + 0.1*noise()}
		})
		return []string{"fit", "y ~ a*exp(-k*t) + h*exp(-((t-m)/s)^2)", path, "--start=a=4,k=0.02,h=2,m=50,s=8", json}
	})
	job("groups", 0, func(b *testing.B) []string {
		var ec50, h float64
		path := writeTable(b, "well,dose,y", 5000*12, func(i int) []float64 {
			if i%12 == 0 {
				ec50, h = math.Pow(10, 1.4*random.Float64()-0.7), 0.8+0.8*random.Float64()
			}
			dose := math.Pow(10, float64(i%12)*4/11-2)
			return []float64{float64(i / 12), dose, 100/(1+math.Pow(ec50/dose, h)) + 2*noise()}
		})
		return []string{"fit", "y ~ top/(1+(ec50/dose)^h)", path, "--by=well", "--start=top=90,ec50=1,h=1", json}
	})
	job("sweep", 0, fixed("solve", "2*pi*r*(r+h)", "--start=1", "--sweep=V=1:20:2000", "--subject-to=pi*r^2*h == V, 0.1 <= r <= 1.2, 0.1 <= h <= 10", json))
	job("control", 0, fixed("solve", "h*sum(i in 0..n-1, p[i]^2 + v[i]^2 + u[i]^2)", "--set=n=1e4,h=10/n", "--subject-to=p[0] == 1, v[0] == 0, -0.75 <= u[i] <= 0.75",
		"--subject-to=all(i in 0..n-1, p[i+1] == p[i] + h*v[i] && v[i+1] == v[i] + h*((1-p[i]^2)*v[i] - p[i] + u[i]))", json))
}
