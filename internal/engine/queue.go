package engine

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/spirv2ll/spirv2ll/internal/engine/pool"
)

// Queue runs commands, each after the events that it waits for, and independent ones side by side.
// As in OpenCL, none need start before Flush or Finish.
type Queue struct {
	width int

	mu    sync.Mutex // guards what follows
	ready []*Event
	// runners counts the goroutines that take commands, and busy those that are in one.
	runners, busy int
	unfinished    int
	isFlushed     bool
	failure       error // the first since the last Finish
	finishers     sync.Cond

	// changes counts the times that a command became ready or the last one ended, for polling.
	changes atomic.Uint32
}

// NewQueue returns a queue that runs up to width commands at once.
func NewQueue(width int) *Queue {
	q := &Queue{width: width}
	q.finishers.L = &q.mu
	return q
}

// Event is the end of a command. The zero value is one that the user ends, by Complete.
type Event struct {
	queue *Queue
	run   func() error
	waits atomic.Int32

	mu         sync.Mutex // guards what follows
	isComplete bool
	err        error
	dependents []*Event
	done       chan struct{} // made when someone waits
}

// Submit adds a command. If one of the events fails, so does the command, without running.
func (q *Queue) Submit(run func() error, after ...*Event) *Event {
	e := &Event{queue: q, run: run}
	e.waits.Store(int32(len(after)) + 1)
	q.mu.Lock()
	q.unfinished++
	q.mu.Unlock()
	for _, earlier := range after {
		earlier.notify(e)
	}
	e.release(nil)
	return e
}

func (e *Event) notify(dependent *Event) {
	e.mu.Lock()
	isComplete, err := e.isComplete, e.err
	if !isComplete {
		e.dependents = append(e.dependents, dependent)
	}
	e.mu.Unlock()
	if isComplete {
		dependent.release(err)
	}
}

// release ends one of a command's waits.
func (e *Event) release(err error) {
	e.mu.Lock()
	e.err = cmp.Or(e.err, err)
	e.mu.Unlock()
	if e.waits.Add(-1) > 0 {
		return
	}
	q := e.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ready = append(q.ready, e)
	q.changed()
}

// Complete ends the event, once.
func (e *Event) Complete(err error) {
	e.mu.Lock()
	dependents := e.dependents
	e.isComplete, e.err, e.dependents = true, err, nil
	if e.done != nil {
		close(e.done)
	}
	e.mu.Unlock()
	for _, dependent := range dependents {
		dependent.release(err)
	}
}

// Wait flushes the event's queue, and returns the event's error once it is complete.
func (e *Event) Wait(ctx context.Context) error {
	if e.queue != nil {
		e.queue.Flush()
	}
	e.mu.Lock()
	if e.done == nil {
		e.done = make(chan struct{})
		if e.isComplete {
			close(e.done)
		}
	}
	e.mu.Unlock()
	select {
	case <-e.done:
		return e.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Flush has the commands run in the background.
func (q *Queue) Flush() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.isFlushed = q.unfinished > 0
	q.changed()
}

// changed finds a runner for each command that is ready. The lock is held.
func (q *Queue) changed() {
	q.changes.Add(1)
	q.finishers.Broadcast()
	for ; q.isFlushed && q.runners < min(q.width, q.busy+len(q.ready)); q.runners++ {
		go func() {
			q.mu.Lock()
			defer q.mu.Unlock()
			q.serve(nil)
		}()
	}
}

// Finish has the caller run commands until all have ended. It returns the first error since it was last called.
func (q *Queue) Finish() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.join(func() bool { return q.unfinished == 0 })
	err := q.failure
	q.failure = nil
	return err
}

// Reach has the caller run the commands of the event's queue until the event is complete. That saves
// waking a thread, but on a queue of several runners it may take up a command that the event does not need.
func (e *Event) Reach() {
	e.queue.mu.Lock()
	defer e.queue.mu.Unlock()
	e.queue.join(e.IsComplete)
}

// IsComplete reports whether the event has ended.
func (e *Event) IsComplete() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.isComplete
}

// join flushes the queue, with the caller as a runner for a while. The lock is held.
func (q *Queue) join(until func() bool) {
	q.runners++
	q.isFlushed = q.unfinished > 0
	q.changed()
	q.serve(until)
	q.changed() // what is left needs another runner
}

// serve runs commands until a condition holds or, without one, until none comes. It polls
// between them, so that a run of small ones never sleeps. The lock is held.
func (q *Queue) serve(until func() bool) {
	defer func() { q.runners-- }()
	for until == nil || !until() {
		if len(q.ready) > 0 && q.busy < q.width {
			q.runNext()
			continue
		}
		seen := q.changes.Load()
		q.mu.Unlock()
		pool.SpinUntil(func() bool { return q.changes.Load() != seen })
		q.mu.Lock()
		switch {
		case q.changes.Load() != seen:
		case until != nil:
			q.finishers.Wait()
		default:
			return
		}
	}
}

func (q *Queue) runNext() {
	e := q.ready[0]
	q.ready[0], q.ready = nil, q.ready[1:]
	q.busy++
	q.mu.Unlock()
	err := e.err // nothing else writes to it now
	if err == nil {
		err = e.run()
	}
	e.run = nil // or an event that is kept would keep all that came before
	q.mu.Lock()
	q.busy-- // first, so that this runner is counted on for what follows
	q.failure = cmp.Or(q.failure, err)
	q.mu.Unlock()
	e.Complete(err)
	q.mu.Lock()
	q.unfinished--
	q.isFlushed = q.isFlushed && q.unfinished > 0
	q.changed()
}
