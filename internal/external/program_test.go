//go:build unix

package external

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func program(t *testing.T, command string, timeout time.Duration) *Program {
	t.Helper()
	p, err := New(command, timeout)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		command string
		x       []float64
		want    float64
	}{
		{"echo $((({b})*({b}) + 1-({a})))", []float64{-3, -1}, 11},
		{"echo {a}", []float64{math.Nextafter(-0.3, 0)}, math.Nextafter(-0.3, 0)},
		{"echo {a}", []float64{5e-324}, 5e-324},
		{"cat; echo warning >&2; echo log; echo {a}; echo", []float64{2}, 2},
		{"yes chatter | head -n 200000; yes | head -n 200000 >&2; printf {a}", []float64{7}, 7},
		{"echo inf # {a}", []float64{0}, math.Inf(1)},
	} {
		if got, err := program(t, c.command, 0).Eval(t.Context(), c.x); got != c.want || err != nil {
			t.Errorf("%s: got %v, %v; want %v", c.command, got, err, c.want)
		}
	}
}

// newLog names a fresh file in $LOG, and returns a function that counts its lines.
func newLog(t *testing.T) (runs func() int) {
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("LOG", log)
	return func() int {
		text, _ := os.ReadFile(log)
		return strings.Count(string(text), "\n")
	}
}

func TestFailuresSayWhichAndAreRemembered(t *testing.T) {
	for command, want := range map[string]string{
		"echo 1; exit 3":                 "exited with status 3",
		"kill -KILL $$":                  "crashed (killed)",
		"sh -c 'kill -KILL $$'; exit $?": "crashed (status 137: killed)",
		"echo 1; sleep 30":               "timed out after 400ms",
		"echo -nan":                      "printed NaN",
		"echo loss=1":                    `not a number: "loss=1"`,
		"true":                           "printed nothing",
	} {
		runs := newLog(t)
		p := program(t, `echo >> "${LOG}"; `+"yes early | head -n 50 >&2; echo trouble at {a} >&2; "+command, 400*time.Millisecond)
		for range 2 {
			v, err := p.Eval(t.Context(), []float64{4})
			if err == nil || !math.IsNaN(v) {
				t.Fatalf("%s: got %v, %v", command, v, err)
			}
			text := err.Error()
			if !strings.Contains(text, want) || !strings.Contains(text, "trouble at 4") || strings.Count(text, "\n") > maxTailLines {
				t.Errorf("%s: got %q, want %q and the tail of stderr", command, text, want)
			}
		}
		if runs() != 1 {
			t.Errorf("%s: %d runs", command, runs())
		}
	}
}

func TestOnlyFinitePointsAreRun(t *testing.T) {
	runs := newLog(t)
	p := program(t, `echo {a} | tee -a "${LOG}"`, 0)
	for _, x := range [][]float64{{math.NaN()}, {math.Inf(-1)}, {}, {1, 2}} {
		if _, err := p.Eval(t.Context(), x); err == nil || runs() != 0 {
			t.Errorf("%v: error %v after %d runs", x, err, runs())
		}
	}
}

func TestNoPointIsRunTwice(t *testing.T) {
	runs := newLog(t)
	p := program(t, `echo {a} | tee -a "${LOG}"`, 0)
	var wg sync.WaitGroup
	for _, a := range []float64{1, 0, 1, math.Copysign(0, -1), 1} {
		wg.Go(func() {
			if got, err := p.Eval(t.Context(), []float64{a}); got != a || err != nil {
				t.Errorf("at %v: got %v, %v", a, got, err)
			}
		})
	}
	wg.Wait()
	if runs() != 2 {
		t.Errorf("%d runs for two points", runs())
	}
}

func TestCancelledRunIsNotRemembered(t *testing.T) {
	p := program(t, "sleep 0.2; echo {a}", 0)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := p.Eval(ctx, []float64{1}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if got, err := p.Eval(t.Context(), []float64{1}); got != 1 || err != nil {
		t.Errorf("afterwards: got %v, %v", got, err)
	}
}

// A grandchild holds a FIFO open, so the end of the FIFO proves that it has died.
func TestNothingIsLeftBehind(t *testing.T) {
	for name, c := range map[string]struct {
		then           string
		timeout        time.Duration
		cancel, failed bool
	}{
		"exit":    {then: "echo {a}"},
		"timeout": {then: "sleep 30 # {a}", timeout: 300 * time.Millisecond, failed: true},
		"cancel":  {then: "sleep 30 # {a}", cancel: true, failed: true},
	} {
		t.Run(name, func(t *testing.T) {
			fifo := filepath.Join(t.TempDir(), "fifo")
			if err := syscall.Mkfifo(fifo, 0o600); err != nil {
				t.Fatal(err)
			}
			t.Setenv("FIFO", fifo)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			died := make(chan struct{})
			go func() {
				f, err := os.Open(fifo)
				if err != nil {
					return
				}
				defer f.Close()
				if c.cancel {
					cancel()
				}
				f.Read(make([]byte, 1))
				close(died)
			}()
			p := program(t, `exec 3>"$FIFO"; (trap '' TERM HUP; sleep 30 &); `+c.then, c.timeout)
			deadline := time.Now().Add(10 * time.Second)
			if _, err := p.Eval(ctx, []float64{1}); (err != nil) != c.failed || time.Now().After(deadline) {
				t.Fatalf("got %v with %v to spare", err, time.Until(deadline))
			}
			select {
			case <-died:
			case <-time.After(time.Until(deadline)):
				t.Error("the grandchild is still running")
			}
		})
	}
}

func TestDrainGivesUpOnAPipeHeldOpen(t *testing.T) {
	var line lastLine
	p, err := newPipe(&line)
	if err != nil {
		t.Fatal(err)
	}
	held, err := syscall.Dup(int(p.w.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(held)
	p.w.WriteString("5\n")
	p.drain()
	if line.String() != "5" {
		t.Errorf("got %q", line.String())
	}
}
