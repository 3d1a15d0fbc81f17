package opencl

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
)

// Queue starts its commands when it is flushed, or when something waits for one or asks after it.
// Mostly the thread that waits runs them.
type Queue struct {
	object
	context    *Context
	flags      uint64
	properties []Property
	runner     *engine.Queue
	// unfinished counts commands, and failure is the first of theirs that no call has returned yet.
	unfinished, failure atomic.Int32

	mu sync.Mutex // guards what follows
	// barrier is what every later command follows: in order, the last one.
	barrier *engine.Event
	// loose has the commands since then, less some that have ended.
	loose []*engine.Event
}

func (*Queue) invalid() cl.Status { return cl.INVALID_COMMAND_QUEUE }
func (q *Queue) destroy()         { drop(q.context) }

func (q *Queue) isInOrder() bool  { return q.flags&cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 }
func (q *Queue) isProfiled() bool { return q.flags&cl.QUEUE_PROFILING_ENABLE != 0 }

func CreateCommandQueue(c *Context, _ *Device, flags uint64) (*Queue, error) {
	return newQueue(c, flags, nil)
}

func CreateCommandQueueWithProperties(c *Context, _ *Device, properties *Property) (*Queue, error) {
	values, whole, err := readProperties(properties, cl.INVALID_VALUE, cl.QUEUE_PROPERTIES, cl.QUEUE_SIZE)
	if _, hasSize := values[cl.QUEUE_SIZE]; err != nil || hasSize && values[cl.QUEUE_PROPERTIES]&cl.QUEUE_ON_DEVICE == 0 {
		return nil, cl.INVALID_VALUE
	}
	return newQueue(c, values[cl.QUEUE_PROPERTIES], whole)
}

func newQueue(c *Context, flags uint64, properties []Property) (*Queue, error) {
	const onDevice = cl.QUEUE_ON_DEVICE | cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	switch {
	case flags&onDevice == onDevice && flags&^(queueProperties|onDevice|cl.QUEUE_ON_DEVICE_DEFAULT) == 0:
		return nil, cl.INVALID_QUEUE_PROPERTIES
	case flags&^queueProperties != 0:
		return nil, cl.INVALID_VALUE
	}
	q := &Queue{context: hold(c), flags: flags, properties: properties, runner: engine.NewQueue(1)}
	if !q.isInOrder() {
		q.runner = engine.NewQueue(runtime.GOMAXPROCS(0))
	}
	return publish(q)
}

func RetainCommandQueue(q *Queue) error { return retain(q) }

func ReleaseCommandQueue(q *Queue) error {
	q.runner.Flush()
	return release(q)
}

func GetCommandQueueInfo(q *Queue, name uint32) (Info, error) {
	if name == cl.QUEUE_SIZE {
		return nil, cl.INVALID_COMMAND_QUEUE
	}
	return answers{
		cl.QUEUE_CONTEXT:          q.context,
		cl.QUEUE_DEVICE:           theDevice(),
		cl.QUEUE_REFERENCE_COUNT:  q.references.Load(),
		cl.QUEUE_PROPERTIES:       q.flags,
		cl.QUEUE_PROPERTIES_ARRAY: q.properties,
		cl.QUEUE_DEVICE_DEFAULT:   Handle(0),
	}.to(name)
}

func Flush(q *Queue) error {
	q.runner.Flush()
	return nil
}

func Finish(q *Queue) error {
	q.drain()
	return q.takeFailure()
}

// drain waits for the commands that are there now.
func (q *Queue) drain() {
	q.mu.Lock()
	last := q.barrier
	if len(q.loose) > 0 {
		last = q.runner.Submit(func() error { return nil }, q.loose...)
	}
	q.mu.Unlock()
	if last != nil {
		last.Reach()
	}
}

// takeFailure keeps a failed command from passing unseen by a program that asks for no events.
func (q *Queue) takeFailure() error {
	if status := cl.Status(q.failure.Swap(0)); status != cl.SUCCESS {
		return status
	}
	return nil
}

// submit hands the engine a command that follows its events, and what the queue's order asks for.
func (q *Queue) submit(c *command) {
	var room [4]*engine.Event
	after := room[:0]
	for _, e := range c.after {
		after = append(after, e.done)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.barrier != nil {
		after = append(after, q.barrier)
	}
	isBarrier := c.kind == cl.COMMAND_BARRIER
	if len(c.after) == 0 && (isBarrier || c.kind == cl.COMMAND_MARKER) {
		after = append(after, q.loose...)
	}
	c.done = q.runner.Submit(c.execute, after...)
	if isBarrier || q.isInOrder() {
		q.barrier = c.done
	}
	if q.isInOrder() {
		return
	}
	if len(q.loose) == cap(q.loose) {
		q.loose = slices.DeleteFunc(q.loose, (*engine.Event).IsComplete)
		q.loose = slices.Grow(q.loose, len(q.loose))
	}
	q.loose = append(q.loose, c.done)
}
