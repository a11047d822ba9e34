package batch

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"optimize/internal/parse"
)

// MaxCases is the most cases that sweeps may make, and the most starts.
const MaxCases = 1_000_000_000

// A Sweep is every combination of some constants' evenly spaced values. The last changes fastest.
type Sweep struct {
	Names []string
	axes  []axis
	Cases int
}

type axis struct {
	from, to float64
	count    int
}

// ParseSweep reads each NAME=FROM:TO:COUNT.
func ParseSweep(texts []string) (*Sweep, error) {
	s, cases := &Sweep{}, 1.0
	for _, text := range texts {
		for _, a := range parse.Assignments(text) {
			var numbers []float64
			for part := range strings.SplitSeq(a.Value, ":") {
				v, err := parse.Number(part)
				if err != nil {
					numbers = nil
					break
				}
				numbers = append(numbers, v)
			}
			if !parse.IsName(a.Target) || len(numbers) != 3 {
				return nil, a.Fault("--sweep needs NAME=FROM:TO:COUNT", "for instance V=1:20:100")
			}
			if count := numbers[2]; count < 1 || count != math.Floor(count) {
				return nil, a.Fault(fmt.Sprintf("--sweep: the count of values is %g, not a whole number from 1", count), "the third number is a count, not a step")
			}
			if cases *= numbers[2]; cases > MaxCases {
				return nil, a.Fault(fmt.Sprintf("--sweep makes more than %d cases, which is the limit", MaxCases), "")
			}
			s.Names, s.axes = append(s.Names, a.Target), append(s.axes, axis{numbers[0], numbers[1], int(numbers[2])})
		}
	}
	s.Cases = int(cases)
	return s, nil
}

// Values returns the constants of one case.
func (s *Sweep) Values(at int) []float64 {
	values := make([]float64, len(s.axes))
	for i := len(s.axes) - 1; i >= 0; i-- {
		a := s.axes[i]
		values[i], at = a.value(at%a.count), at/a.count
	}
	return values
}

func (a axis) value(k int) float64 {
	switch k {
	case 0:
		return a.from
	case a.count - 1:
		return a.to
	}
	steps := float64(a.count - 1)
	v := (a.from*(steps-float64(k)) + a.to*float64(k)) / steps
	// Steps of 0.1 should give 0.3, not 0.30000000000000004.
	var buffer [32]byte
	short, _ := strconv.ParseFloat(string(strconv.AppendFloat(buffer[:0], v, 'e', 11, 64)), 64)
	if math.Abs(short-v) <= 4e-16*math.Abs(v) {
		return short
	}
	return v
}
