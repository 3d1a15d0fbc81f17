// Package pool spreads a range of indices over persistent worker goroutines.
//
// The caller works too, and never waits for a worker to wake. Each participant
// claims a share of what is left (guided self-scheduling: Polychronopoulos and
// Kuck, 1987), so that chunks shrink and uneven work still ends together.
package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// spinTime is how long a participant polls before it sleeps. Waking a thread
	// costs about as much, and dispatches tend to come in runs.
	spinTime = 200 * time.Microsecond
	// A chunk is at most the remainder divided by this and by the participants.
	chunkDivisor = 4
)

// MaxThreads is the most that a user may ask for.
const MaxThreads = 1024

// Runner does the work of a job.
type Runner interface {
	// Run handles count indices from first. A seat, which is below the job's
	// thread count, belongs to one goroutine for the whole job. A result of false ends the job early.
	Run(seat int, first, count uint64) (goesOn bool)
}

// Job holds the state of one Do at a time. The zero value is ready, and reusing
// one makes Do free of allocation.
type Job struct {
	runner  Runner
	total   uint64
	threads int
	seated  int // under workers.mu
	helpers sync.WaitGroup

	_      [64]byte // keeps the contended counters off the line above
	next   atomic.Uint64
	active atomic.Int32 // mirrors helpers, which cannot be polled
}

var workers struct {
	mu      sync.Mutex
	wake    sync.Cond
	started int
	jobs    []*Job       // that have a free seat
	open    atomic.Int32 // len(jobs), for polling
}

// Do runs indices 0 to total-1 on up to threads goroutines. They are claimed in
// order, so the least that is not done is always running.
func (j *Job) Do(runner Runner, total uint64, threads int) {
	j.runner, j.total = runner, total
	j.threads = int(min(uint64(max(threads, 1)), total))
	j.next.Store(0)
	if j.threads > 1 {
		j.post()
	}
	j.work(0)
	if j.threads > 1 {
		workers.mu.Lock()
		j.withdraw()
		workers.mu.Unlock()
		SpinUntil(func() bool { return j.active.Load() == 0 })
		j.helpers.Wait()
	}
}

func (j *Job) post() {
	workers.mu.Lock()
	if workers.started == 0 {
		workers.wake.L = &workers.mu
	}
	for ; workers.started < j.threads-1; workers.started++ {
		go serve()
	}
	j.seated = 1
	workers.jobs = append(workers.jobs, j)
	workers.mu.Unlock()
	workers.open.Add(1)
	for range j.threads - 1 {
		workers.wake.Signal()
	}
}

// withdraw takes the job off the list if it is there. The lock is held.
func (j *Job) withdraw() {
	for i, other := range workers.jobs {
		if other == j {
			last := len(workers.jobs) - 1
			workers.jobs[i], workers.jobs[last] = workers.jobs[last], nil
			workers.jobs = workers.jobs[:last]
			workers.open.Add(-1)
			return
		}
	}
}

func serve() {
	for {
		posted := SpinUntil(func() bool { return workers.open.Load() > 0 })
		workers.mu.Lock()
		if !posted && len(workers.jobs) == 0 {
			workers.wake.Wait()
		}
		if len(workers.jobs) == 0 {
			workers.mu.Unlock()
			continue
		}
		j := workers.jobs[0]
		seat := j.seated
		j.seated++
		if j.seated == j.threads {
			j.withdraw()
		}
		j.active.Add(1)
		j.helpers.Add(1)
		workers.mu.Unlock()

		j.work(seat)
		j.helpers.Done()
		j.active.Add(-1)
	}
}

func (j *Job) work(seat int) {
	for first := j.next.Load(); first < j.total; first = j.next.Load() {
		count := j.total - first
		if j.threads > 1 {
			count = max(count/uint64(chunkDivisor*j.threads), 1)
		}
		isClaimed := j.next.CompareAndSwap(first, first+count)
		if isClaimed && !j.runner.Run(seat, first, count) {
			j.next.Store(j.total)
		}
	}
}

// SpinUntil polls done for a short while, and reports whether it came true.
func SpinUntil(done func() bool) bool {
	if done() {
		return true
	}
	for start := time.Now(); time.Since(start) < spinTime; {
		for range 8192 {
			if done() {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}
