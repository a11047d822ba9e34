// Command optimize finds the minimum of a formula, and says truthfully how the search ended.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"optimize/internal/data"
	"optimize/internal/model"
	"optimize/internal/parse"
	"optimize/internal/report"
)

// Exit codes.
const (
	exitOK          = 0
	exitNoMinimum   = 1
	exitBadInput    = 2
	exitInterrupted = 130
	exitBrokenPipe  = 141 // as if by SIGPIPE
)

// An app is one invocation: its streams, and how it is to end.
type app struct {
	stdin  io.Reader
	stdout *sink
	stderr io.Writer
	code   int
	named  string // the command being run, if that is known to be a method
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a := &app{stdin: os.Stdin, stdout: &sink{to: os.Stdout, failed: cancel}, stderr: os.Stderr}
	named := ""
	if len(args) > 0 && slices.Contains([]model.Method{model.GD, model.Steepest, model.Newton, model.CD, model.Solve, model.Fit}, model.Method(args[0])) {
		named = args[0]
	}
	root := a.rootCommand(named)
	root.SetArgs(shieldFormulas(root, args))
	err := root.ExecuteContext(ctx)

	switch writeErr := a.stdout.Err(); {
	case errors.Is(writeErr, syscall.EPIPE):
		return exitBrokenPipe
	case writeErr != nil:
		a.showError(writeErr)
		return exitNoMinimum
	case err == nil:
		return a.code
	}
	if a.showError(err); errors.As(err, new(writeError)) {
		return exitNoMinimum
	}
	return exitBadInput
}

// catchSignals returns a context that Ctrl-C ends, so that the best point can still be
// printed; a second one kills. Catching takes as long as a small run, so it can wait a moment.
func catchSignals(ctx context.Context, atOnce bool) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	catch := func() {
		signals := make(chan os.Signal, 1)
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		go func() {
			<-signals
			cancel()
			time.Sleep(300 * time.Millisecond) // timeout(1) sends its one signal twice
			signal.Stop(signals)
		}()
	}
	if atOnce {
		catch()
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	} else {
		time.AfterFunc(3*time.Millisecond, catch)
	}
	return ctx
}

// A sink is a stream that remembers its first error, and takes nothing after it.
type sink struct {
	to     io.Writer
	failed func() // may be nil
	mutex  sync.Mutex
	err    error
}

func (s *sink) Write(text []byte) (n int, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.err == nil && len(text) > 0 {
		if n, s.err = s.to.Write(text); s.err != nil && s.failed != nil {
			s.failed()
		}
	}
	return n, s.err
}

func (s *sink) Err() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.err
}

func usage(hint, format string, args ...any) error {
	return &parse.Error{Msg: fmt.Sprintf(format, args...), Hint: hint}
}

func (a *app) showError(err error) {
	lines := strings.Split(strings.TrimSpace("optimize: "+err.Error()), "\n")
	if e := (*parse.Error)(nil); errors.As(err, &e) && e.Text != "" {
		excerpt, caret := pointAt(e)
		lines = append(lines, "    "+excerpt, strings.TrimRight("    "+caret+" "+e.Hint, " "))
	} else if e != nil && e.Hint != "" {
		lines = append(lines, "    "+e.Hint)
	} else if e := (*data.Error)(nil); errors.As(err, &e) && e.Hint != "" && !strings.Contains(lines[0], e.Hint) {
		lines = append(lines, "    "+e.Hint)
	}
	for _, line := range lines {
		fmt.Fprintln(a.stderr, report.Printable(line))
	}
}

// pointAt returns the line of an error, cut down to what is near it, and a caret to go under that.
func pointAt(e *parse.Error) (excerpt, caret string) {
	const margin = 40
	text := []rune(strings.TrimRight(e.Text, " \t\r\n"))
	at := min(e.From, len(text))
	from, to := at, at
	for from > 0 && text[from-1] != '\n' && at-from < margin {
		from--
	}
	for to < len(text) && text[to] != '\n' && text[to] != '\r' && to-at < margin {
		to++
	}
	prefix, suffix := "", ""
	if line := 1 + strings.Count(string(text[:at]), "\n"); strings.ContainsRune(string(text), '\n') {
		prefix = fmt.Sprintf("line %d: ", line)
	}
	if from > 0 && text[from-1] != '\n' {
		prefix += "…"
	}
	if to-at == margin && to < len(text) {
		suffix = "…"
	}
	indent := len([]rune(prefix)) + at - from
	return prefix + string(text[from:to]) + suffix, strings.Repeat(" ", indent) + strings.Repeat("^", max(1, min(e.To, to)-at))
}
