package external

import (
	"bytes"
	"strings"
)

const (
	maxLineBytes = 4096 // far more than any number needs
	maxTailBytes = 1000
	maxTailLines = 10
)

// lastLine is a writer that keeps only the last line that is not blank.
// A carriage return also ends a line, as it does after a progress bar.
type lastLine struct {
	text  []byte // without leading blanks
	ended bool   // the next visible byte begins a new line
	cut   bool   // visible bytes did not fit in text
}

func (l *lastLine) Write(p []byte) (int, error) {
	for _, b := range p {
		blank := b == ' ' || b == '\t'
		switch {
		case b == '\n' || b == '\r':
			l.ended = true
		case l.ended || len(l.text) == 0:
			if !blank {
				*l = lastLine{text: append(l.text[:0], b)}
			}
		case len(l.text) < maxLineBytes:
			l.text = append(l.text, b)
		case !blank:
			l.cut = true
		}
	}
	return len(p), nil
}

// String marks a line that was cut, so that its beginning cannot pass for a number.
func (l *lastLine) String() string {
	if l.cut {
		return string(l.text) + "…"
	}
	return string(bytes.TrimSpace(l.text))
}

// tail is a writer that keeps only the end of what it is given.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p...)
	if excess := len(t.text) - maxTailBytes; excess > 0 {
		t.text = append(t.text[:0], t.text[excess:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(t.text), "")), "\n")
	return strings.Join(lines[max(0, len(lines)-maxTailLines):], "\n")
}
