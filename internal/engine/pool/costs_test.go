package pool

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var nothing = runnerFunc(func(int, uint64, uint64) {})

// meeting is a job of two indices, which ends once a worker has come. It notes when each participant began.
type meeting struct {
	start   time.Time
	began   [2]time.Duration
	arrived atomic.Int32
}

func (m *meeting) Run(seat int, _, _ uint64) bool {
	m.began[seat] = time.Since(m.start)
	m.arrived.Add(1)
	for m.arrived.Load() < 2 {
		SpinUntil(func() bool { return m.arrived.Load() == 2 })
	}
	return true
}

// BenchmarkMeeting gives medians: of posting, until the caller works; of the arrival of a worker that was
// spinning or asleep; and of joining, from the end of the work until Do returns.
func BenchmarkMeeting(b *testing.B) {
	if runtime.GOMAXPROCS(0) < 2 {
		b.Skip("a meeting takes two processors")
	}
	for name, pause := range map[string]time.Duration{"spinning": spinTime / 20, "asleep": 5 * spinTime} {
		b.Run(name, func(b *testing.B) {
			var job Job
			times := map[string][]time.Duration{}
			for b.Loop() {
				m := &meeting{start: time.Now()}
				for time.Since(m.start) < pause { // as a caller that computes between dispatches
					continue
				}
				m.start = time.Now()
				job.Do(m, 2, 2)
				end := time.Since(m.start)
				times["post-ns"] = append(times["post-ns"], m.began[0])
				times["arrive-ns"] = append(times["arrive-ns"], m.began[1])
				times["join-ns"] = append(times["join-ns"], end-max(m.began[0], m.began[1]))
			}
			for unit, all := range times {
				slices.Sort(all)
				b.ReportMetric(float64(all[len(all)/2]), unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkClaim takes one index at a time. Between claims a contender waits for another's, so that the counter changes cores every time.
func BenchmarkClaim(b *testing.B) {
	const singly = math.MaxInt32 / chunkDivisor // so many threads that a chunk is one index
	b.Run("alone", func(b *testing.B) {
		job := Job{runner: nothing, total: uint64(b.N), threads: singly}
		job.work(0)
	})
	b.Run("contended", func(b *testing.B) {
		job := Job{total: uint64(b.N), threads: singly}
		job.runner = runnerFunc(func(_ int, first, count uint64) {
			for first+count < job.total && job.next.Load() == first+count {
				continue
			}
		})
		var other sync.WaitGroup
		other.Go(func() { job.work(1) })
		job.work(0)
		other.Wait()
	})
}
