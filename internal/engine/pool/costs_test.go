package pool

import (
	"cmp"
	"runtime"
	"slices"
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

// BenchmarkClaim times the claim of a chunk, with the look at another seat, while both seats do nothing else.
func BenchmarkClaim(b *testing.B) {
	needTwoProcessors(b)
	var job Job
	var times []time.Duration
	for b.Loop() {
		var arrived atomic.Int32
		var seats [2]struct {
			start  time.Time
			chunks time.Duration
			_      cacheLine
		}
		job.Do(runnerFunc(func(seat int, _, _ uint64) bool {
			own := &seats[seat]
			if own.chunks == 0 {
				arrived.Add(1)
				for arrived.Load() < 2 {
					SpinUntil(func() bool { return arrived.Load() == 2 })
				}
				own.start = time.Now()
			}
			own.chunks++
			return true
		}), 1<<60, 2)
		if fewer := min(seats[0].chunks, seats[1].chunks); fewer > 50 { // both had a core
			times = append(times, time.Since(seats[0].start)/fewer)
		}
	}
	b.ReportMetric(float64(quick(times, time.Duration.Abs)), "ns/op")
}
