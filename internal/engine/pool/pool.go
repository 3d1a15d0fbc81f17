// Package pool spreads a range of indices over persistent worker goroutines.
//
// The range is cut into rounds of shrinking chunks, a chunk for each seat (factoring: Hummel, Schonberg and Flynn, 1992),
// so that uneven work still ends together. Each seat counts its own rounds, and no lock or counter is common to all.
// The caller works too, and never waits for a worker to wake.
package pool

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// spinTime is how long a participant polls before it sleeps. Waking a thread
	// costs about as much, and dispatches tend to come in runs.
	spinTime = 200 * time.Microsecond
	// A round has the remainder divided by this.
	roundDivisor = 4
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
	runner    Runner
	total     uint64
	rounds    []round
	seats     []*seat
	spare     []*seat // all that were ever made
	isStopped atomic.Bool
}

// round is a chunk of size indices for each seat, from first.
type round struct{ first, size uint64 }

// Do runs indices 0 to total-1 on up to threads goroutines. The least that is not done is always running, or about to.
func (j *Job) Do(runner Runner, total uint64, threads int) {
	threads = int(min(uint64(max(threads, 1)), total, MaxThreads))
	if threads <= 1 {
		if total > 0 {
			runner.Run(0, 0, total)
		}
		return
	}
	j.runner, j.total = runner, total
	j.plan(threads)
	for _, s := range slices.Backward(j.seats[1:]) { // a worker with an old invitation may come at once, and invite those after it
		s.open()
	}
	j.seats[0].work()
	for _, s := range j.seats[1:] {
		s.close()
	}
}

func (j *Job) plan(threads int) {
	for len(j.spare) < threads {
		j.spare = append(j.spare, &seat{job: j, index: len(j.spare), left: make(chan struct{}, 1)})
	}
	j.seats, j.rounds = j.spare[:threads], j.rounds[:0]
	for _, s := range j.seats {
		s.round.Store(0)
	}
	for rest := j.total; rest > 0; {
		size := max(rest/uint64(roundDivisor*threads), 1)
		j.rounds = append(j.rounds, round{j.total - rest, size})
		rest -= min(size*uint64(threads), rest)
	}
	j.isStopped.Store(false)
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
