package opencl

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

func TestCommandsFollowTheirEventsAndBarriers(t *testing.T) {
	for _, flags := range []uint64{0, cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE} {
		f, random := newFixture(t, flags), rand.New(rand.NewPCG(1, flags))
		const count = 3 * maxUnfinished
		var isDone [count]atomic.Bool
		var events []*Event
		barrier := 0
		for i := range count {
			needed, o := []int{random.IntN(i + 1)}, Order{Event: new(Handle)}
			if needed[0] < i {
				o.After = []*Event{events[needed[0]]}
			}
			if random.IntN(100) == 0 {
				f.ok(EnqueueBarrier(f.queue))
				barrier = i
			}
			needed = append(needed, random.IntN(barrier+1)-1)
			f.ok(f.queue.enqueue(cl.COMMAND_TASK, false, o, func() error {
				if slices.ContainsFunc(needed, func(j int) bool { return j >= 0 && j < i && !isDone[j].Load() }) {
					t.Errorf("command %d ran before one of %v", i, needed)
				}
				isDone[i].Store(true)
				return nil
			}))
			events = append(events, must(find[*Event](*o.Event)))
			f.equal(f.queue.unfinished.Load() <= maxUnfinished+1, true)
		}
		f.ok(Finish(f.queue))
		f.equal(f.queue.unfinished.Load(), int32(0))
	}
}

func TestAFailedEventStopsOnlyWhatWaitsForIt(t *testing.T) {
	f := newFixture(t, 0)
	m, gate := f.buffer(1), must(CreateUserEvent(f.context))
	for range 2 * maxUnfinished { // none may wait for room
		f.ok(EnqueueFillBuffer(f.queue, m, at(f, int32(2)), 4, 0, 4, Order{After: []*Event{gate}}))
	}
	f.ok(SetUserEventStatus(gate, -1))
	f.is(SetUserEventStatus(gate, cl.COMPLETE), cl.INVALID_OPERATION)
	f.is(EnqueueReadBuffer(f.queue, m, true, 0, 4, at(f, int32(0)), Order{After: []*Event{gate}}), cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
	f.equal(f.read(m), []int32{1})
}

func TestPollingAndOtherQueuesStartACommand(t *testing.T) {
	f := newFixture(t, cl.QUEUE_PROFILING_ENABLE)
	var first, second Handle
	f.ok(EnqueueMarker(must(CreateCommandQueue(f.context, theDevice(), 0)), &first))
	f.ok(EnqueueMarkerWithWaitList(f.queue, Order{After: must(findAll[*Event]([]Handle{first})), Event: &second}))
	e := must(find[*Event](second))
	for must(GetEventInfo(e, cl.EVENT_COMMAND_EXECUTION_STATUS)) != cl.COMPLETE {
		runtime.Gosched()
	}
	f.equal(0 < e.queued && e.queued <= e.started && e.started <= e.ended, true)
}

func TestNullArgumentsAreErrors(t *testing.T) {
	f := newFixture(t, 0)
	for number, e := range entries {
		words := [MaxWords]uintptr{}
		var code cl.Status
		if e.returns == returnsWithCode {
			words[e.words-1] = addressOf(&code)
			f.Cleanup(func() { runtime.KeepAlive(&code) })
		}
		result := Call(number, &words)
		if e.returns == returnsStatus && e.words > 0 && result == 0 || e.returns == returnsWithCode && (result != 0 || code == cl.SUCCESS) {
			t.Errorf("entry %d took arguments that have no meaning", number)
		}
	}
}
