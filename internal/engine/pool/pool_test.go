package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

type runnerFunc func(seat int, first, count uint64) bool

func (f runnerFunc) Run(seat int, first, count uint64) bool { return f(seat, first, count) }

func TestEveryIndexRunsOnce(t *testing.T) {
	var wg sync.WaitGroup
	for threads := 1; threads <= 5; threads++ {
		wg.Go(func() {
			var job Job
			for total := range uint64(300) {
				visits, busy := make([]int, total), make([]atomic.Bool, threads)
				job.Do(runnerFunc(func(seat int, first, count uint64) bool {
					if busy[seat].Swap(true) {
						t.Errorf("seat %d is shared", seat)
					}
					for i := range count {
						visits[first+i]++
					}
					busy[seat].Store(false)
					return true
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
	meeting.Add(20)
	new(Job).Do(runnerFunc(func(int, uint64, uint64) bool {
		meeting.Done()
		meeting.Wait()
		met.Add(1)
		return true
	}), 20, 20)
	if met.Load() != 20 {
		t.Errorf("%d of 20 met", met.Load())
	}
}

func TestARunnerEndsTheJob(t *testing.T) {
	var chunks atomic.Int32
	new(Job).Do(runnerFunc(func(int, uint64, uint64) bool { return chunks.Add(1) < 0 }), 1<<40, 2)
	if chunks.Load() > 2 {
		t.Errorf("%d chunks ran on 2 threads, though each said stop", chunks.Load())
	}
}

// chain is a job in which each index waits for the one before.
func chain(t *testing.T, total uint64, threads int) {
	t.Helper()
	var done atomic.Uint64
	new(Job).Do(runnerFunc(func(_ int, first, count uint64) bool {
		for done.Load() != first {
			runtime.Gosched()
		}
		done.Store(first + count)
		return true
	}), total, threads)
	if done.Load() != total {
		t.Errorf("%d of %d were done", done.Load(), total)
	}
}

func TestAnIndexMayWaitForAnEarlierOne(t *testing.T) {
	for threads := 2; threads <= 9; threads++ {
		var wg sync.WaitGroup
		for total := range uint64(6) {
			wg.Go(func() { chain(t, 1+total*total*40, threads) })
		}
		wg.Wait()
	}
}

func TestAJobEndsWhileItsWorkersAreBusyElsewhere(t *testing.T) {
	var seated, release, other sync.WaitGroup
	seated.Add(3)
	release.Add(1)
	other.Go(func() {
		new(Job).Do(runnerFunc(func(int, uint64, uint64) bool {
			seated.Done()
			release.Wait()
			return true
		}), 3, 3)
	})
	seated.Wait()
	chain(t, 500, 3)
	chain(t, 500, 20) // some come, and others do not
	release.Done()
	other.Wait()
}

func TestOthersTakeTheChunksOfASlowSeat(t *testing.T) {
	const total = 1000
	var done atomic.Uint64
	var isHeld atomic.Bool
	new(Job).Do(runnerFunc(func(_ int, _, count uint64) bool {
		for isFirst := !isHeld.Swap(true); isFirst && done.Load() != total-count; {
			runtime.Gosched()
		}
		done.Add(count)
		return true
	}), total, 4)
	if done.Load() != total {
		t.Errorf("%d of %d were done", done.Load(), total)
	}
}
