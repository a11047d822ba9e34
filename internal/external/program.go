// Package external turns an outside program into an objective: it puts numbers
// into a command line, runs it in the shell and reads the number it prints last.
package external

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Program is a shell command with placeholders. It is safe for concurrent use.
type Program struct {
	command template
	timeout time.Duration

	mu      sync.Mutex
	results map[string]*result // by the point's numbers, as text
}

// A result is the outcome at one point. Its lock is held during the run, so that
// a second caller with the same point waits instead of running it again.
type result struct {
	sync.Mutex
	known bool
	value float64
	err   error
}

// New prepares a command for sh -c (cmd /C on Windows). A run that outlasts
// timeout fails; 0 means no limit.
//
// A placeholder is {name} or {name[3]}, with no spaces. The shell's ${name} and a
// lone awk statement such as {print} are not placeholders; to keep any other
// braces as they are, put a space inside them.
//
// A placeholder becomes a bare number such as -1.5 or 1e-07, as an argument must
// be. A formula should therefore bracket it: at a = -1, {a}^2 reads -1^2 and
// 1-{a} reads 1--1, whereas ({a})^2 and 1-({a}) mean what they say.
func New(command string, timeout time.Duration) (*Program, error) {
	t := parseTemplate(command)
	if len(t.names) == 0 {
		return nil, errors.New("the command has no placeholder: write each unknown as {name}, as in './model --rate {k}' (${name} belongs to the shell)")
	}
	return &Program{command: t, timeout: timeout, results: map[string]*result{}}, nil
}

// Names lists the distinct placeholders in order of first appearance.
func (p *Program) Names() []string { return slices.Clone(p.command.names) }

// Eval returns the number on the last non-empty line that the command prints at x,
// which is in the order of Names. The number may be infinite, but never NaN.
//
// A failure says what went wrong and ends with the tail of the program's stderr.
// Values and failures are remembered, so no point is run twice. If ctx ends
// first, Eval returns ctx.Err() and remembers nothing.
//
// Whatever the command started is killed before Eval returns, unless it left the
// process group. That group is out of the terminal's reach, so the caller must
// cancel ctx on an interrupt.
func (p *Program) Eval(ctx context.Context, x []float64) (float64, error) {
	numbers, err := p.spell(x)
	if err != nil {
		return math.NaN(), err
	}
	r := p.resultFor(numbers)
	r.Lock()
	defer r.Unlock()
	if !r.known && ctx.Err() == nil {
		r.value, r.err = measure(ctx, p.command.fill(numbers), p.timeout)
		r.known = r.err == nil || ctx.Err() == nil
	}
	if !r.known {
		return math.NaN(), ctx.Err()
	}
	return r.value, r.err
}

// spell writes each coordinate with the fewest digits that read back exactly.
func (p *Program) spell(x []float64) ([]string, error) {
	names := p.command.names
	if len(x) != len(names) {
		return nil, fmt.Errorf("got %d values for %d placeholders", len(x), len(names))
	}
	numbers := make([]string, len(x))
	for i, v := range x {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("the command cannot be run with %s = %v", names[i], v)
		}
		if v == 0 {
			v = 0 // -0 is the same point as 0
		}
		numbers[i] = strconv.FormatFloat(v, 'g', -1, 64)
	}
	return numbers, nil
}

func (p *Program) resultFor(numbers []string) *result {
	key := strings.Join(numbers, " ")
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.results[key] == nil {
		p.results[key] = new(result)
	}
	return p.results[key]
}

// measure runs a complete command line and reads its number.
func measure(ctx context.Context, command string, timeout time.Duration) (float64, error) {
	var (
		stdout lastLine
		stderr tail
		value  float64
	)
	err := run(ctx, command, timeout, &stdout, &stderr)
	if err == nil {
		value, err = parseNumber(stdout.String())
	}
	if err == nil {
		return value, nil
	}
	if said := stderr.String(); said != "" {
		err = fmt.Errorf("%w; its stderr ends:\n    %s", err, strings.ReplaceAll(said, "\n", "\n    "))
	}
	return math.NaN(), err
}

func parseNumber(line string) (float64, error) {
	if line == "" {
		return 0, errors.New("the command printed nothing: its last line must be the value")
	}
	if strings.EqualFold(strings.TrimLeft(line, "+-"), "nan") { // C prints -nan
		return 0, errors.New("the command printed NaN")
	}
	value, err := strconv.ParseFloat(line, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("the command's last line is not a number: %.80q", line)
	}
	return value, nil // too large a number is an infinity
}
