package data

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func mustRead(t *testing.T, text string, numbers, labels []int) *Table {
	t.Helper()
	s, err := Open(strings.NewReader(text), "f")
	if err != nil {
		t.Fatal(err)
	}
	table, err := s.Read(numbers, labels)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func expectPrinted(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestKeepAndCheck(t *testing.T) {
	const text = "id,x,y\nblank,oops,1\n\n b ,2,NA\n,3,3\na,4,4\nb,,\nb,6,?!\n"
	for _, c := range []struct {
		keep            string
		numbers, labels []int
		dropMissing     bool
		want            string
	}{
		{"111111", []int{2, 1}, nil, true, `f: line 2, column "x": "oops" is not a number`},
		{"011111", []int{1, 2}, nil, false, `f: line 4, column "y": "NA" is a missing value`},
		{"001111", []int{1}, []int{0}, false, `f: line 5, column "id": the cell is empty`},
		{"011111", []int{1, 2}, nil, true, `f: line 8, column "y": "?!" is not a number`},
		{"011110", []int{1, 2}, []int{0}, true, "dropped 3, left 1: [4] {[0] [a]}"},
		{"011111", []int{1}, nil, true, "dropped 1, left 4: [2 3 4 6] {[0 NaN 1 0] [b a]}"},
		{"000000", []int{1}, nil, false, "dropped 0, left 0: [] {[] []}"},
	} {
		table := mustRead(t, text, []int{1, 2}, []int{0})
		var keep []bool
		for _, digit := range c.keep {
			keep = append(keep, digit == '1')
		}
		table.Keep(keep)
		dropped, err := table.Check(c.numbers, c.labels, c.dropMissing)
		got := fmt.Sprintf("dropped %d, left %d: %v %v", dropped, table.Rows, table.Numbers[1], *table.Labels[0])
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), ";")
		}
		expectPrinted(t, got, c.want)
	}
}

func TestDroppedFooterIsNoError(t *testing.T) {
	table := mustRead(t, "id,y\na,2\nb,4\nTotal,6\n", []int{1}, nil)
	table.Keep([]bool{true, true, false})
	if _, err := table.Check([]int{1}, nil, false); err != nil {
		t.Error(err)
	}
}

func TestGroups(t *testing.T) {
	for text, want := range map[string]string{
		"g,x\n7,1\n7,2\n5,3\n":          `"7" 2 [1 2] [7 7] [0 0];"5" 1 [3] [5] [1];`,
		"g,x\n7,1\n5,2\n,3\n7,4\n5,5\n": `"7" 2 [1 4] [7 7] [0 0];"5" 2 [2 5] [5 5] [1 1];"" 1 [3] [NaN] [NaN];`,
	} {
		got := ""
		for _, g := range mustRead(t, text, []int{0, 1, 1}, []int{0}).Groups(0) {
			got += fmt.Sprintf("%q %d %v %v %v;", g.Name, g.Table.Rows, g.Table.Numbers[1], g.Table.Numbers[0], g.Table.Labels[0].Codes)
		}
		expectPrinted(t, got, want)
	}
}

// Values, labels and line numbers must not depend on the chunks, the cores or the estimate of rows.
func TestChunksDoNotMatter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 40 {
		var want Labels
		var values []float64
		var lines []int
		var text strings.Builder
		text.WriteString("id,x\n")
		for line := 2; line < 1500; line++ {
			eol := []string{"\n", "\r\n", " \r"}[rng.IntN(3)]
			if rng.IntN(20) == 0 {
				text.WriteString([]string{" ", ",", `# a,"b`}[rng.IntN(3)] + eol)
				continue
			}
			name, v := fmt.Sprint("g", rng.IntN(30)), rng.NormFloat64()
			cell := name
			if line > 500 && trial%4 == 0 {
				v = 1 // short rows defeat the estimate
			}
			values, lines = append(values, v), append(lines, line)
			if rng.IntN(10) == 0 {
				cell, name = `"`+name+`,""`+eol+`#1"`, name+`,"`+strings.TrimRight(eol, "\r\n")+"\n#1"
				line++
			}
			if !slices.Contains(want.Names, name) {
				want.Names = append(want.Names, name)
			}
			want.Codes = append(want.Codes, float64(slices.Index(want.Names, name)))
			fmt.Fprint(&text, cell, ",", v, eol)
		}

		runtime.GOMAXPROCS(1 + trial%3)
		s, err := Open(strings.NewReader(text.String()), "f")
		if trial%2 == 0 {
			s, err = Open(tempFile(t, text.String()), "f")
		}
		if err != nil {
			t.Fatal(err)
		}
		table, err := newLoader(s, []int{1}, []int{0}, 1+rng.IntN(10_000)).load()
		if err != nil {
			t.Fatal(err)
		}
		var gotLines []int
		for line := range table.origin.rowLines() {
			gotLines = append(gotLines, line)
		}
		if got := table.Labels[0]; !slices.Equal(table.Numbers[1], values) || !slices.Equal(gotLines, lines) ||
			!slices.Equal(got.Codes, want.Codes) || !slices.Equal(got.Names, want.Names) {
			t.Fatalf("trial %d: the table is not what was written", trial)
		}
	}
}

func tempFile(t testing.TB, text string) *os.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}
