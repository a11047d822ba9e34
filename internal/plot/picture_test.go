package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

type picture interface {
	Write(io.Writer, Format) error
}

func render(t *testing.T, p picture, format Format) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := p.Write(&file, format); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// texts checks that an SVG is well formed, with only finite coordinates, and returns its text.
func texts(t *testing.T, svg []byte) []string {
	t.Helper()
	var found []string
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" {
				found = append(found, text)
			}
		case xml.StartElement:
			if !slices.Contains([]string{"svg", "g", "path", "text"}, token.Name.Local) {
				t.Fatalf("unexpected element %s", token.Name.Local)
			}
			for _, a := range token.Attr {
				if strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf") {
					t.Fatalf("%s = %.200s", a.Name.Local, a.Value)
				}
			}
		}
	}
}

func wantTexts(t *testing.T, p picture, wanted ...string) {
	t.Helper()
	all := strings.Join(texts(t, render(t, p, SVG)), "\n")
	for _, want := range wanted {
		if !strings.Contains(all, want) {
			t.Errorf("%q is missing from:\n%s", want, all)
		}
	}
}

func TestFormatOf(t *testing.T) {
	for path, want := range map[string]Format{"a.svg": SVG, "a.svg/B.PNG": PNG} {
		if got, err := FormatOf(path); got != want || err != nil {
			t.Errorf("%s: got %v, %v", path, got, err)
		}
	}
	if _, err := FormatOf("a.pdf"); err == nil || !strings.Contains(err.Error(), ".svg or .png") {
		t.Errorf("got %v", err)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `<script>"&$x$]]>`
	long := "first" + strings.Repeat("W", 1e5) + "last"
	fit := Fit{Title: markup + "\x00\xff\uffff\n变", XLabel: long, Series: []Series{{Label: markup}, {Label: long}}}
	wantTexts(t, fit, markup+"□\ufffd□ 变", "firstW", "…", "Wlast")
	if size := len(render(t, fit, SVG)); size > 20_000 {
		t.Errorf("%d bytes", size)
	}
}

func TestOutputIsRepeatable(t *testing.T) {
	for _, p := range []picture{
		Search{Names: []string{"x", "y"}, Paths: []*Path{descent("gd", 1e-3, 100)}, F: rosenbrock, MaxEvals: 2000},
		Fit{Series: []Series{lineSeries("a", 3000), lineSeries("b", 3000)}},
	} {
		if !bytes.Equal(render(t, p, SVG), render(t, p, SVG)) {
			t.Errorf("%T differs from run to run", p)
		}
		if size, err := png.DecodeConfig(bytes.NewReader(render(t, p, PNG))); err != nil || size.Width != 2*pageWidth {
			t.Errorf("%T: PNG of width %d, %v", p, size.Width, err)
		}
	}
}

// Pictures are made from every mixture of a few awkward numbers.
func TestAwkwardNumbers(t *testing.T) {
	awkward := []float64{
		0, 1, -1, 3, math.Nextafter(1, 2), 1e-9, 1e12, 1e12 + 1e-3, 1e300, -1e300, 1e-300, 5e-324,
		math.MaxFloat64, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		var chosen [3]float64
		for i := range chosen {
			chosen[i] = awkward[random.IntN(len(awkward))]
		}
		pick := func() float64 { return chosen[random.IntN(len(chosen))] }
		search := Search{Names: make([]string, 1+round%3), MaxEvals: 1, F: func([]float64) float64 { return pick() }}
		var fit Fit
		for range random.IntN(3) {
			path, series := new(Path), Series{}
			for i := range random.IntN(5) {
				path.Add(i, pick(), pick(), []float64{pick(), pick(), pick()}[:len(search.Names)])
				series.X, series.Y, series.Residual = append(series.X, pick()), append(series.Y, pick()), append(series.Residual, pick())
			}
			if round%4 > 0 {
				series.Curve = func(float64) (float64, float64) { return pick(), pick() }
			}
			search.Paths, fit.Series = append(search.Paths, path), append(fit.Series, series)
		}
		for _, p := range []picture{search, fit} {
			texts(t, render(t, p, SVG))
			if round%70 == 1 {
				render(t, p, PNG)
			}
		}
	}
}
