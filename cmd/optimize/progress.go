package main

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"optimize/internal/solver"
)

// A progress is a line on the terminal that a long run keeps up to date.
type progress struct {
	iteration, value atomic.Uint64
	cases            atomic.Int64
	quit, done       chan struct{}
}

// showProgress returns nil unless it is wanted and stderr is a terminal.
func (j *job) showProgress(wanted bool) *progress {
	if !wanted || j.quiet || !isTerminal(j.stderr) {
		return nil
	}
	p := &progress{quit: make(chan struct{}), done: make(chan struct{})}
	p.value.Store(math.Float64bits(math.NaN()))
	go func() {
		defer close(p.done)
		const erase = "\r\x1b[K"
		began, shown := time.Now(), false
		for wait := time.Second; ; wait, shown = 200*time.Millisecond, true {
			select {
			case <-time.After(wait):
				fmt.Fprintf(j.stderr, "%s%.0f s%s", erase, time.Since(began).Seconds(), p.state())
			case <-p.quit:
				if shown {
					fmt.Fprint(j.stderr, erase)
				}
				return
			}
		}
	}()
	return p
}

func (p *progress) state() string {
	if cases := p.cases.Load(); cases > 0 {
		return fmt.Sprintf("  %d cases", cases)
	}
	if f := math.Float64frombits(p.value.Load()); !math.IsNaN(f) {
		return fmt.Sprintf("  iteration %d  f = %.10g", p.iteration.Load(), f)
	}
	return ""
}

func (p *progress) observe(at *solver.Point) {
	p.iteration.Store(uint64(at.Iter))
	p.value.Store(math.Float64bits(at.F))
}

func (p *progress) countCase() {
	if p != nil {
		p.cases.Add(1)
	}
}

func (p *progress) stop() {
	if p != nil {
		close(p.quit)
		<-p.done
	}
}
