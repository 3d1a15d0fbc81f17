package opencl

import (
	"context"
	"slices"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Event is the state of a command, or one that the program sets.
type Event struct {
	object
	context *Context
	queue   *Queue // nil for a user event
	kind    uint32
	done    *engine.Event
	// The times are written before the status says that they are there.
	queued, started, ended uint64

	mu sync.Mutex // guards what follows
	// status falls from submitted to complete, or to an error.
	status    cl.Status
	listeners []listener
}

type listener struct {
	Callback
	status cl.Status
}

func (*Event) invalid() cl.Status { return cl.INVALID_EVENT }

func (e *Event) destroy() {
	if e.queue != nil {
		drop(e.queue)
	} else {
		drop(e.context)
	}
}

func RetainEvent(e *Event) error  { return retain(e) }
func ReleaseEvent(e *Event) error { return release(e) }

func (e *Event) currentStatus() cl.Status {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.status
}

// setStatus calls the listeners, and reports whether the event had yet to end.
func (e *Event) setStatus(status cl.Status) bool {
	e.mu.Lock()
	wasOpen := e.status > cl.COMPLETE
	var due []listener
	if wasOpen {
		e.status = status
		isDue := func(l listener) bool { return status <= l.status }
		due = slices.DeleteFunc(slices.Clone(e.listeners), func(l listener) bool { return !isDue(l) })
		e.listeners = slices.DeleteFunc(e.listeners, isDue)
	}
	e.mu.Unlock()
	for _, l := range due {
		e.tell(l, status)
	}
	return wasOpen
}

func (e *Event) tell(l listener, status cl.Status) {
	if status >= cl.COMPLETE {
		status = l.status
	}
	l.call(uintptr(e.handle), uintptr(status))
}

func (e *Event) flush() {
	if e.queue != nil && e.currentStatus() > cl.COMPLETE {
		e.queue.runner.Flush()
	}
}

// wait returns the event's last status.
func (e *Event) wait() cl.Status {
	switch {
	case e.currentStatus() <= cl.COMPLETE:
	case e.queue != nil && e.queue.isInOrder():
		e.done.Reach()
	default:
		_ = e.done.Wait(context.Background()) // the status has the error
	}
	return e.currentStatus()
}

func findEvents(list List[Handle]) ([]*Event, error) {
	if len(list.items()) == 0 {
		return nil, cl.INVALID_VALUE
	}
	return findAll[*Event](list.items())
}

func WaitForEvents(list List[Handle]) error {
	events, err := findEvents(list)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(events, func(e *Event) bool { return e.context != events[0].context }) {
		return cl.INVALID_CONTEXT
	}
	for _, e := range events {
		if e.queue != events[0].queue { // waiting starts that one
			e.flush()
		}
	}
	for _, e := range events {
		if e.wait() < cl.COMPLETE {
			err = cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
		}
	}
	return err
}

func CreateUserEvent(c *Context) (*Event, error) {
	c.userEvents.Add(1)
	return publish(&Event{context: hold(c), kind: cl.COMMAND_USER, status: cl.SUBMITTED, done: new(engine.Event)})
}

func SetUserEventStatus(e *Event, status cl.Status) error {
	switch {
	case e.queue != nil:
		return cl.INVALID_EVENT
	case status > cl.COMPLETE:
		return cl.INVALID_VALUE
	}
	defer drop(hold(e)) // a listener may release it
	if !e.setStatus(status) {
		return cl.INVALID_OPERATION
	}
	e.context.userEvents.Add(-1)
	e.done.Complete(nil)
	return nil
}

func SetEventCallback(e *Event, status cl.Status, c Callback) error {
	if c.Function == 0 || status < cl.COMPLETE || status > cl.SUBMITTED {
		return cl.INVALID_VALUE
	}
	l := listener{c, status}
	e.mu.Lock()
	current := e.status
	if current > status {
		e.listeners = append(e.listeners, l)
	}
	e.mu.Unlock()
	if current <= status {
		e.tell(l, current)
	}
	e.flush()
	return nil
}

func GetEventInfo(e *Event, name uint32) (Info, error) {
	if name == cl.EVENT_COMMAND_EXECUTION_STATUS {
		e.flush() // programs poll without flushing
		return e.currentStatus(), nil
	}
	return answers{
		cl.EVENT_COMMAND_QUEUE:   e.queue,
		cl.EVENT_CONTEXT:         e.context,
		cl.EVENT_COMMAND_TYPE:    e.kind,
		cl.EVENT_REFERENCE_COUNT: e.references.Load(),
	}.to(name)
}

func GetEventProfilingInfo(e *Event, name uint32) (Info, error) {
	if e.queue == nil || !e.queue.isProfiled() || e.currentStatus() != cl.COMPLETE {
		e.flush()
		return nil, cl.PROFILING_INFO_NOT_AVAILABLE
	}
	return answers{
		cl.PROFILING_COMMAND_QUEUED:   e.queued,
		cl.PROFILING_COMMAND_SUBMIT:   e.queued,
		cl.PROFILING_COMMAND_START:    e.started,
		cl.PROFILING_COMMAND_END:      e.ended,
		cl.PROFILING_COMMAND_COMPLETE: e.ended,
	}.to(name)
}
