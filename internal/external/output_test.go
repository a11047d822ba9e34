package external

import (
	"strings"
	"testing"
)

func TestLastLineWhereverWritesAreSplit(t *testing.T) {
	for output, want := range map[string]string{
		"":                     "",
		"1":                    "1",
		"log\n  2.5 \n\n \t\n": "2.5",
		"10%\r99%\r3\r\n":      "3",
		"1 2\n":                "1 2",
	} {
		for split := range len(output) + 1 {
			var l lastLine
			l.Write([]byte(output[:split]))
			l.Write([]byte(output[split:]))
			if got := l.String(); got != want {
				t.Errorf("%q split at %d: got %q, want %q", output, split, got, want)
			}
		}
	}
}

func TestEndlessLineIsBoundedAndNoNumber(t *testing.T) {
	var (
		line lastLine
		end  tail
	)
	chunk := []byte(strings.Repeat("0", 1<<15))
	for range 100 {
		line.Write(chunk)
		end.Write(chunk)
	}
	if kept := cap(line.text) + cap(end.text); kept > 1<<17 {
		t.Errorf("%d bytes kept", kept)
	}
	if v, err := parseNumber(line.String()); err == nil {
		t.Errorf("a cut line was read as %v", v)
	}
}
