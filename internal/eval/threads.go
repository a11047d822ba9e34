package eval

import (
	"sync"
	"sync/atomic"
)

// threadWork is the operations on lanes from which waking another thread pays.
const threadWork = 1_200_000

// inChunks computes chunks of blocks on several threads and commits them one at a
// time, in order. Sums therefore round the same way for any number of threads.
func (m *machine) inChunks(j *job, compute, commit func(f *frame, worker, from, to int)) {
	blocks := len(j.kernel.blocks)
	chunks := (blocks + j.chunk - 1) / j.chunk
	workers := min(m.env.Threads, chunks, 1+j.kernel.terms*(len(j.vectorCode)+len(j.outputs))/threadWork)
	if workers == 1 {
		f := j.frame(m.env, 0)
		chunk := j.chunk
		if !j.sumsChunks { // the size then changes no result, and one block stays in the nearest cache
			chunk = 1
		}
		for from := 0; from < blocks; from += chunk {
			compute(f, 0, from, min(from+chunk, blocks))
			commit(f, 0, from, min(from+chunk, blocks))
		}
		return
	}
	var taken atomic.Int64
	var committed turn
	committed.passed.L = &committed.mutex
	work := func(worker int) {
		for c := int(taken.Add(1) - 1); c < chunks; c = int(taken.Add(1) - 1) {
			f, from := j.frame(m.env, worker), c*j.chunk
			compute(f, worker, from, min(from+j.chunk, blocks))
			committed.await(c)
			commit(f, worker, from, min(from+j.chunk, blocks))
			committed.pass()
		}
	}
	for worker := 1; worker < workers; worker++ {
		go work(worker)
	}
	work(0)
	committed.await(chunks)
}

// A turn counts the chunks that have been committed.
type turn struct {
	count, sleepers atomic.Int64
	mutex           sync.Mutex
	passed          sync.Cond
}

// await spins for about as long as a chunk takes, and then sleeps: the thread ahead may be waiting for this very core.
func (t *turn) await(count int) {
	for range 30_000 {
		if t.count.Load() == int64(count) {
			return
		}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for t.sleepers.Add(1); t.count.Load() != int64(count); {
		t.passed.Wait()
	}
	t.sleepers.Add(-1)
}

func (t *turn) pass() {
	if t.count.Add(1); t.sleepers.Load() > 0 {
		t.mutex.Lock()
		t.passed.Broadcast()
		t.mutex.Unlock()
	}
}
