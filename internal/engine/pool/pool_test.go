package pool

import (
	"sync"
	"sync/atomic"
	"testing"
)

type runnerFunc func(seat int, first, count uint64)

func (f runnerFunc) Run(seat int, first, count uint64) bool {
	f(seat, first, count)
	return count < 1<<30
}

func TestEveryIndexRunsOnce(t *testing.T) {
	var wg sync.WaitGroup
	for threads := 1; threads <= 5; threads++ {
		wg.Go(func() {
			var job Job
			for total := range uint64(300) {
				visits, busy := make([]int, total), make([]atomic.Bool, threads)
				job.Do(runnerFunc(func(seat int, first, count uint64) {
					if busy[seat].Swap(true) {
						t.Errorf("seat %d is shared", seat)
					}
					for i := range count {
						visits[first+i]++
					}
					busy[seat].Store(false)
				}), total, threads)
				for i, n := range visits {
					if n != 1 {
						t.Errorf("%d threads: index %d of %d ran %d times", threads, i, total, n)
					}
				}
			}
		})
	}
	wg.Wait()
}

func TestWorkersJoin(t *testing.T) {
	var meeting sync.WaitGroup
	var met atomic.Int32
	meeting.Add(3)
	new(Job).Do(runnerFunc(func(int, uint64, uint64) { meeting.Done(); meeting.Wait(); met.Add(1) }), 3, 3)
	if met.Load() != 3 {
		t.Errorf("%d of 3 met", met.Load())
	}
}

func TestARunnerEndsTheJob(t *testing.T) {
	var chunks atomic.Int32
	new(Job).Do(runnerFunc(func(int, uint64, uint64) { chunks.Add(1) }), 1<<40, 2)
	if chunks.Load() > 2 {
		t.Errorf("%d chunks ran on 2 threads, though each said stop", chunks.Load())
	}
}
