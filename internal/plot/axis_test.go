package plot

import (
	"strings"
	"testing"
)

func TestTickLabels(t *testing.T) {
	linear := func(lo, hi float64) axis { return linearAxis("", extent{lo, hi, true}, 0.01) }
	for want, a := range map[string]axis{
		"−0.1 0 0.1 0.2 0.3":                                         linear(-0.1, 0.3),
		"1e−9 2e−9 3e−9 4e−9":                                        linear(1e-9, 4e-9),
		"1e12 1.000000000001e12 1.000000000002e12 1.000000000003e12": linear(1e12, 1e12+3),
		"−1e300 −5e299 0 5e299 1e300":                                linear(-1e300, 1e300),
		"0 0.01 0.1 1 10":                                            logAxis("", logExtent{extent{0.01, 10, true}, true}),
		"1e−200 1e−100 1 1e100":                                      logAxis("", logExtent{extent{1e-200, 1e100, true}, false}),
	} {
		var labels []string
		for _, tick := range a.ticks(5) {
			labels = append(labels, tick.label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
