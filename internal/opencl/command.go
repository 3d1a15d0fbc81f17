package opencl

import (
	"sync/atomic"

	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// command is an event with the work that ends it. It holds all that it uses until then.
type command struct {
	Event
	after []*Event
	uses  []*Memory
	code  *executable
	// It has a launch, other work, or neither.
	launch *launch
	work   func() error
}

// maxUnfinished is how many commands a queue gathers before the thread that adds one more runs them.
const maxUnfinished = 1024

// hostCalls counts the program's functions that we are in. A command may be waiting for one to return.
var hostCalls atomic.Int32

// enqueue adds a command. work may be nil, and is not called if an event that it waits for has failed.
func (q *Queue) enqueue(kind uint32, isBlocking bool, o Order, work func() error, uses ...*Memory) error {
	c, err := q.newCommand(kind, o, uses)
	if err != nil {
		return err
	}
	c.work = work
	q.add(c)
	if !isBlocking {
		return nil
	}
	if c.wait() == cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST {
		return cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
	}
	return q.takeFailure()
}

func (q *Queue) add(c *command) {
	// Only user events and callbacks let a command wait for the program.
	if q.unfinished.Add(1) > maxUnfinished && q.context.userEvents.Load() == 0 && hostCalls.Load() == 0 {
		q.drain()
	}
	q.submit(c)
}

func (q *Queue) newCommand(kind uint32, o Order, uses []*Memory) (*command, error) {
	if err := q.checkContexts(o, uses...); err != nil {
		return nil, err
	}
	c := &command{Event: Event{context: q.context, queue: q, kind: kind, status: cl.SUBMITTED}, after: o.After, uses: uses}
	if q.isProfiled() {
		c.queued = now()
	}
	if o.Event != nil {
		if _, err := publish(&c.Event); err != nil {
			return nil, err
		}
		*o.Event = c.handle
	}
	hold(&c.Event)
	hold(q)
	for _, m := range uses {
		hold(m)
	}
	for _, e := range o.After {
		if e.queue != q {
			e.flush()
		}
	}
	return c, nil
}

func (q *Queue) checkContexts(o Order, uses ...*Memory) error {
	for _, m := range uses {
		if m.context != q.context {
			return cl.INVALID_CONTEXT
		}
	}
	for _, e := range o.After {
		if e.context != q.context {
			return cl.INVALID_CONTEXT
		}
	}
	return nil
}

// execute never fails to the engine, which would then drop all that follows on the queue.
func (c *command) execute() error {
	status := c.run()
	if c.queue.isProfiled() {
		c.ended = now()
	}
	for _, m := range c.uses {
		drop(m)
	}
	c.code.release()
	c.after, c.uses, c.code, c.launch, c.work = nil, nil, nil, nil, nil
	c.queue.unfinished.Add(-1)
	c.setStatus(status)
	drop(&c.Event)
	return nil
}

func (c *command) run() (status cl.Status) {
	for _, e := range c.after {
		if e.currentStatus() < 0 {
			return cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
		}
	}
	defer func() {
		if cause := recover(); cause != nil {
			status = c.context.report(internalError(cause))
		}
		c.queue.failure.CompareAndSwap(0, int32(status))
	}()
	if c.launch != nil {
		if err := c.launch.awaitCode(); err != nil {
			return c.context.report(err)
		}
	}
	c.setStatus(cl.RUNNING)
	if c.queue.isProfiled() {
		c.started = now()
	}
	switch {
	case c.launch != nil:
		return c.context.report(c.launch.run())
	case c.work != nil:
		return c.context.report(c.work())
	}
	return cl.COMPLETE
}

func EnqueueMarkerWithWaitList(q *Queue, o Order) error {
	return q.enqueue(cl.COMMAND_MARKER, false, o, nil)
}

func EnqueueBarrierWithWaitList(q *Queue, o Order) error {
	return q.enqueue(cl.COMMAND_BARRIER, false, o, nil)
}

func EnqueueMarker(q *Queue, event *Handle) error {
	if event == nil {
		return cl.INVALID_VALUE
	}
	return EnqueueMarkerWithWaitList(q, Order{Event: event})
}

func EnqueueBarrier(q *Queue) error { return EnqueueBarrierWithWaitList(q, Order{}) }

func EnqueueWaitForEvents(q *Queue, list List[Handle]) error {
	events, err := findEvents(list)
	if err != nil {
		return err
	}
	return EnqueueBarrierWithWaitList(q, Order{After: events})
}
