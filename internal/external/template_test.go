package external

import (
	"strings"
	"testing"
)

func TestPlaceholders(t *testing.T) {
	for _, c := range []struct{ command, names, filled string }{
		{"m {b} {a} {b}", "b a", "m 1 2 1"},
		{"m {x[3]},{u[1][2]}{θ_1}", "x[3] u[1][2] θ_1", "m 1,23"},
		{"awk 'BEGIN{print ({a}-1)^2}'", "a", "awk 'BEGIN{print (1-1)^2}'"},
		{"m {a} | awk '{print}' | awk 'NR<2{next} { print $1 } {exit}'", "a", "m 1 | awk '{print}' | awk 'NR<2{next} { print $1 } {exit}'"},
		{"${HOME}/m ${x} {x} ${y:-{z}}", "x z", "${HOME}/m ${x} 1 ${y:-2}"},
		{"m {} {1} {a,b} { a } {x[i]} {length}", "length", "m {} {1} {a,b} { a } {x[i]} 1"},
	} {
		template := parseTemplate(c.command)
		if got := strings.Join(template.names, " "); got != c.names {
			t.Errorf("%s: names %q, want %q", c.command, got, c.names)
		}
		if got := template.fill([]string{"1", "2", "3"}); got != c.filled {
			t.Errorf("%s: filled as %q, want %q", c.command, got, c.filled)
		}
	}
}

func TestNoPlaceholderGetsAHint(t *testing.T) {
	if _, err := New("echo ${x} | awk '{print}'", 0); err == nil || !strings.Contains(err.Error(), "{name}") {
		t.Errorf("got %v", err)
	}
}
