package linalg

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A team shares the panels among threads. Each takes the next task from one
// list: first whole subtrees, which are independent, then the panels above them
// one by one. Such a panel waits for each of its sources only when it gets to
// it, so even a chain of panels is worked on in parallel. Whoever does a panel
// does the same operations in the same order, so threads never change a result.
type team struct {
	tasks   [][]int32 // runs of panels
	workers []*worker
	helpers []func() // one for each worker but the first, made once so that run does not allocate

	val, shift  []float64
	maxNegative int64

	nextTask, negative atomic.Int64
	failed             atomic.Bool
	done               []atomic.Bool // by panel
	sleepers           atomic.Int32
	progress           sync.Cond
	running            sync.WaitGroup
}

const (
	flopsPerThread = 4e6 // with less to do, a thread is not worth waking
	flopsPerTask   = 1e5 // a smaller panel is not worth passing between threads
)

// flops estimates the work that a panel causes, allowing for the slowness of small products.
func (s *panel) flops() float64 {
	height := float64(s.height() + 20)
	return float64(s.stride()) * height * height
}

func newTeam(p *panels, panelOf []int32) *team {
	parent, work := noneOf(len(p.list)), make([]float64, len(p.list)) // work is by subtree
	var total float64
	for i := range p.list {
		s := &p.list[i]
		work[i] += s.flops()
		total += s.flops()
		if rows := p.rows(s); len(rows) > 0 {
			parent[i] = panelOf[rows[0]]
			work[parent[i]] += work[i]
		}
	}
	threads := int(max(1, min(float64(runtime.GOMAXPROCS(0)), total/flopsPerThread)))
	t := &team{tasks: cutIntoTasks(p.list, parent, work, total/float64(8*threads)), done: make([]atomic.Bool, len(p.list))}
	t.progress.L = new(sync.Mutex)
	for range threads {
		t.workers = append(t.workers, newWorker(p))
	}
	for _, w := range t.workers[1:] {
		t.helpers = append(t.helpers, func() {
			defer t.running.Done()
			t.work(w)
		})
	}
	return t
}

// cutIntoTasks groups the subtrees that have at most grain work into tasks of
// about that size. A task comes after all the tasks that it needs.
func cutIntoTasks(list []panel, parent []int32, work []float64, grain float64) (tasks [][]int32) {
	var upper []int32
	taskOf, load := noneOf(len(parent)), grain
	for i := int32(len(parent)) - 1; i >= 0; i-- {
		switch {
		case work[i] > grain:
			upper = append(upper, i)
		case parent[i] != none && taskOf[parent[i]] != none:
			taskOf[i] = taskOf[parent[i]]
		default:
			if load += work[i]; load > grain {
				tasks, load = append(tasks, nil), work[i]
			}
			taskOf[i] = int32(len(tasks) - 1)
		}
	}
	for i, task := range taskOf {
		if task != none {
			tasks[task] = append(tasks[task], int32(i))
		}
	}
	// Sorting by work keeps children before parents and interleaves the branches.
	slices.SortFunc(upper, func(i, j int32) int { return cmp.Or(cmp.Compare(work[i], work[j]), cmp.Compare(i, j)) })
	from := 0
	for k, i := range upper {
		if list[i].flops() >= flopsPerTask || k == len(upper)-1 {
			tasks, from = append(tasks, upper[from:k+1]), k+1
		}
	}
	return tasks
}

func (t *team) run(val, shift []float64, maxNegative int) (negative int, ok bool) {
	t.val, t.shift, t.maxNegative = val, shift, int64(maxNegative)
	t.nextTask.Store(0)
	t.negative.Store(0)
	t.failed.Store(false)
	clear(t.done)
	t.running.Add(len(t.helpers))
	for _, help := range t.helpers {
		go help()
	}
	t.work(t.workers[0])
	t.running.Wait()
	t.val, t.shift = nil, nil
	if negative := t.negative.Load(); !t.failed.Load() && negative <= t.maxNegative {
		return int(negative), true
	}
	return 0, false
}

func (t *team) work(w *worker) {
	for {
		task := int(t.nextTask.Add(1)) - 1
		if task >= len(t.tasks) {
			return
		}
		for _, i := range t.tasks[task] {
			if t.failed.Load() || !t.factorPanel(w, &w.list[i]) {
				t.announce(&t.failed)
				return
			}
			t.announce(&t.done[i])
		}
	}
}

func (t *team) factorPanel(w *worker, s *panel) bool {
	w.load(s, t.val, t.shift)
	for _, u := range w.updates[s.firstUpdate:s.endUpdate] {
		if done := &t.done[u.source]; !done.Load() && !t.await(done) {
			return false
		}
		w.apply(s, u)
	}
	negative, ok := w.finish(s)
	return ok && (negative == 0 || t.negative.Add(int64(negative)) <= t.maxNegative)
}

// announce sets the flag and wakes whoever is waiting.
func (t *team) announce(flag *atomic.Bool) {
	flag.Store(true)
	if t.sleepers.Load() > 0 {
		t.progress.L.Lock()
		t.progress.Broadcast()
		t.progress.L.Unlock()
	}
}

// await reports whether done was set before the factorization failed. Most
// waits are shorter than falling asleep and waking, so it first polls a while.
func (t *team) await(done *atomic.Bool) bool {
	const polls = 200_000
	for range polls {
		if done.Load() {
			return true
		}
	}
	t.progress.L.Lock()
	defer t.progress.L.Unlock()
	t.sleepers.Add(1)
	defer t.sleepers.Add(-1)
	for !done.Load() && !t.failed.Load() {
		t.progress.Wait()
	}
	return done.Load()
}
