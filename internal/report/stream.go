package report

import (
	"io"
	"runtime"
	"sync"
	"time"

	"optimize/internal/analysis"
	"optimize/internal/model"
	"optimize/internal/solver"
)

// tick is how often waiting output is sent on. A row waits at most two.
const tick = 30 * time.Millisecond

// batchNumbers is how many numbers are worth formatting on another core.
const batchNumbers = 16384

// A Stream writes iterates as they come, in constant memory. The solver only
// copies numbers into it; other goroutines turn them into text.
type Stream struct {
	*iterates
	out       io.Writer
	every     int
	screenful int // if not 0, rows thin out after this many

	mutex   sync.Mutex
	rows    []float64
	fresh   bool // the last of rows came since the last tick
	last    int  // the iteration last taken, or −1
	timer   *time.Timer
	started bool // the header is written

	queue   chan *chunk // in order, as they are being formatted
	spare   chan *chunk
	drained chan struct{}
}

type chunk struct {
	rows  []float64
	text  []byte
	ready chan struct{}
}

// NewStream returns a stream of every so many iterates. Out keeps any error to itself.
func NewStream(out io.Writer, format Format, in *model.Instance, every, screenful int) *Stream {
	return &Stream{iterates: newIterates(format, in, true), out: out, every: max(1, every), screenful: screenful, last: -1}
}

// Observe takes an iterate.
func (s *Stream) Observe(p *solver.Point) {
	if s.screenful > 0 && p.Iter >= s.screenful && p.Iter >= 10*s.every {
		s.every *= 10
	}
	if s.every > 1 && p.Iter%s.every != 0 {
		return
	}
	s.mutex.Lock()
	if len(s.rows) >= batchNumbers {
		s.send(len(s.rows))
	}
	s.rows, s.fresh, s.last = s.numbers(s.rows, p), true, p.Iter
	if s.timer == nil {
		s.timer = time.AfterFunc(tick, s.flush)
	}
	s.mutex.Unlock()
}

// flush holds the newest row back for one tick, since it may be the last, which JSON adds the verdict to.
func (s *Stream) flush() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	n := len(s.rows)
	if s.fresh {
		n -= s.width
	}
	if s.fresh = false; n > 0 {
		s.send(n)
	}
	if s.timer != nil {
		s.timer.Reset(tick)
	}
}

// send passes on the first n numbers. It waits if the writer is behind.
func (s *Stream) send(n int) {
	if s.queue == nil {
		depth := min(runtime.GOMAXPROCS(0), 1+(1<<20)/s.width)
		s.queue, s.spare, s.drained = make(chan *chunk, depth), make(chan *chunk, depth+3), make(chan struct{})
		go s.drain()
	}
	c := &chunk{ready: make(chan struct{}, 1)}
	select {
	case c = <-s.spare:
	default:
	}
	c.rows, s.rows = s.rows[:n], append(c.rows[:0], s.rows[n:]...)
	c.text = s.begin(c.text[:0])
	go func() {
		c.text = s.appendRows(c.text, c.rows)
		c.ready <- struct{}{}
	}()
	s.queue <- c
}

func (s *Stream) drain() {
	for c := range s.queue {
		<-c.ready
		s.out.Write(c.text)
		s.spare <- c
	}
	close(s.drained)
}

func (s *Stream) begin(b []byte) []byte {
	if !s.started && s.format != JSON {
		b = append(s.appendHeader(b), '\n')
	}
	s.started = true
	return b
}

// Close writes what is left, and the answer as the last row unless that is nil.
func (s *Stream) Close(a *analysis.Answer) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.timer != nil {
		s.timer.Stop()
	}
	rows := s.rows
	if s.timer, s.rows, s.fresh = nil, nil, false; s.queue != nil {
		close(s.queue)
		<-s.drained
	}
	if a == nil {
		return
	}
	written := s.last == a.Iter && len(rows) == 0
	if s.last == a.Iter && !written {
		rows = rows[:len(rows)-s.width]
	}
	b := s.appendRows(s.begin(nil), rows)
	if s.format == JSON {
		b = object(append(b, '{')).answer(s.out, a).line()
	} else if !written {
		b = s.appendRows(b, s.numbers(nil, &a.Point))
	}
	s.out.Write(b)
}

// A Buffer gathers small writes, and holds none for longer than a tick.
type Buffer struct {
	Out     io.Writer
	mutex   sync.Mutex
	pending []byte
	timer   *time.Timer
}

// Add queues text.
func (b *Buffer) Add(text []byte) {
	b.mutex.Lock()
	b.pending = append(b.pending, text...)
	full := len(b.pending) >= 1<<16
	if b.timer == nil {
		b.timer = time.AfterFunc(tick, b.Flush)
	}
	if b.mutex.Unlock(); full {
		b.Flush()
	}
}

// Flush writes what is queued.
func (b *Buffer) Flush() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.timer != nil {
		b.timer.Stop()
		b.Out.Write(b.pending)
	}
	b.pending, b.timer = b.pending[:0], nil
}
