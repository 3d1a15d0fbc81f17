package pool

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// meeting is a job of two indices, which ends once a worker has come. Its times are from the start.
type meeting struct {
	start   time.Time
	began   [2]time.Duration // by seat
	ended   time.Duration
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

// quick returns the sample at the first decile. The slow ones are those in which a thread had no core of its own.
func quick[T any](samples []T, took func(T) time.Duration) T {
	slices.SortFunc(samples, func(a, b T) int { return cmp.Compare(took(a), took(b)) })
	return samples[len(samples)/10]
}

func needTwoProcessors(b *testing.B) {
	if runtime.GOMAXPROCS(0) < 2 {
		b.Skip("this takes two processors")
	}
}

// BenchmarkMeeting times posting, until the caller works; the arrival of a worker that was
// spinning or asleep; and joining, from the end of the work until Do returns.
func BenchmarkMeeting(b *testing.B) {
	needTwoProcessors(b)
	for name, pause := range map[string]func(){
		"spinning": func() {
			for start := time.Now(); time.Since(start) < spinTime/20; {
				continue
			}
		},
		"asleep": func() { time.Sleep(5 * spinTime) },
	} {
		b.Run(name, func(b *testing.B) {
			var job Job
			var meetings []*meeting
			for b.Loop() {
				pause()
				m := &meeting{start: time.Now()}
				job.Do(m, 2, 2)
				m.ended = time.Since(m.start)
				meetings = append(meetings, m)
			}
			m := quick(meetings, func(m *meeting) time.Duration { return m.ended })
			b.ReportMetric(float64(m.began[0]), "post-ns")
			b.ReportMetric(float64(m.began[1]), "arrive-ns")
			b.ReportMetric(float64(m.ended-max(m.began[0], m.began[1])), "join-ns")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkClaim takes one index at a time. Contenders take turns, so that the counter changes cores at every claim.
func BenchmarkClaim(b *testing.B) {
	const singly = math.MaxInt32 / chunkDivisor // so many threads that a chunk is one index
	b.Run("alone", func(b *testing.B) {
		job := Job{runner: runnerFunc(func(int, uint64, uint64) {}), total: uint64(b.N), threads: singly}
		job.work(0)
	})
	b.Run("contended", func(b *testing.B) {
		needTwoProcessors(b)
		const claims = 256
		var times []time.Duration
		for b.Loop() {
			var start atomic.Int64
			epoch := time.Now()
			job := Job{total: 2 + claims, threads: singly}
			job.runner = runnerFunc(func(_ int, first, _ uint64) {
				switch first {
				case 1: // both have come
					start.Store(int64(time.Since(epoch)))
				case 1 + claims:
					times = append(times, time.Since(epoch)-time.Duration(start.Load()))
				}
				for hasMoved := first == 1+claims; !hasMoved; {
					hasMoved = SpinUntil(func() bool { return job.next.Load() != first+1 })
				}
			})
			var other sync.WaitGroup
			other.Go(func() { job.work(1) })
			job.work(0)
			other.Wait()
		}
		b.ReportMetric(float64(quick(times, time.Duration.Abs))/claims, "ns/op")
	})
}
