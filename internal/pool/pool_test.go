package pool

import (
	"sync"
	"sync/atomic"
	"testing"
)

type runnerFunc func(seat int, first, count uint64)

func (f runnerFunc) Run(seat int, first, count uint64) { f(seat, first, count) }

func TestEveryIndexRunsOnce(t *testing.T) {
	var wg sync.WaitGroup
	for threads := 1; threads <= 5; threads++ {
		wg.Go(func() {
			var job Job
			for total := range uint64(300) {
				visits, busy := make([]int, total), make([]atomic.Bool, threads)
				var cancel chan struct{}
				if total%2 == 1 {
					cancel = make(chan struct{})
				}
				finished := job.Do(runnerFunc(func(seat int, first, count uint64) {
					if busy[seat].Swap(true) {
						t.Errorf("seat %d is shared", seat)
					}
					for i := range count {
						visits[first+i]++
					}
					busy[seat].Store(false)
				}), total, threads, cancel)
				for i, n := range visits {
					if n != 1 || !finished {
						t.Errorf("%d threads: index %d of %d ran %d times; finished: %v", threads, i, total, n, finished)
					}
				}
			}
		})
	}
	wg.Wait()
}

func TestWorkersJoin(t *testing.T) {
	var meeting sync.WaitGroup
	meeting.Add(3)
	if !new(Job).Do(runnerFunc(func(int, uint64, uint64) { meeting.Done(); meeting.Wait() }), 3, 3, nil) {
		t.Error("the job did not finish")
	}
}

func TestCancelStopsBetweenChunks(t *testing.T) {
	cancel := make(chan struct{})
	var ran uint64
	finished := new(Job).Do(runnerFunc(func(_ int, _, count uint64) { ran += count; close(cancel) }), 1<<40, 1, cancel)
	if finished || ran != 1 {
		t.Errorf("ran %d indices; finished: %v", ran, finished)
	}
}
