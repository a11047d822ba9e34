// Package batch runs many independent problems on all cores: cases, groups and starts.
package batch

import (
	"context"
	"sync"
)

// window is how many results may wait for an earlier one, for each worker. It bounds the memory.
const window = 256

// Ordered has each worker take items from next until there are no more or ctx ends,
// and hands the results to emit in the items' order, each as soon as it can.
// Next and emit are never called twice at once, and next may wait for input.
func Ordered[Item, Result any](ctx context.Context, workers int, next func() (Item, bool), newWorker func() func(Item) Result, emit func(Result)) {
	var (
		input, output  sync.Mutex
		room           = sync.NewCond(&output)
		taken, emitted int
		finished       = map[int]Result{}
		busy           sync.RWMutex // held, shared, while an item is worked on
		running        sync.WaitGroup
	)
	take := func() (item Item, at int, ok bool) {
		input.Lock()
		defer input.Unlock()
		if item, ok = next(); ok {
			busy.RLock()
			if ok = ctx.Err() == nil; !ok {
				busy.RUnlock()
			}
		}
		taken++
		return item, taken - 1, ok
	}
	deliver := func(at int, result Result) {
		output.Lock()
		defer output.Unlock()
		finished[at] = result
		for result, ok := finished[emitted]; ok; result, ok = finished[emitted] {
			delete(finished, emitted)
			emit(result)
			emitted++
		}
		room.Broadcast()
		for at-emitted >= window*workers {
			room.Wait()
		}
	}
	for range workers {
		running.Go(func() {
			var work func(Item) Result
			for item, at, ok := take(); ok; item, at, ok = take() {
				if work == nil {
					work = newWorker()
				}
				deliver(at, work(item))
				busy.RUnlock()
			}
		})
	}
	done := make(chan struct{})
	go func() { running.Wait(); close(done) }()
	select {
	case <-done:
	case <-ctx.Done(): // wait for the items in hand, but not for input that may never come
		busy.Lock()
		defer busy.Unlock()
	}
}
