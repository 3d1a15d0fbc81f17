package engine

import (
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
)

func TestCommandsRunAfterWhatTheyWaitFor(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		queues, gate := []*Queue{NewQueue(1 + r.IntN(3)), NewQueue(1)}, new(Event)
		events, ran := []*Event{gate}, make([]atomic.Int32, 40)
		var inSecond atomic.Int32
		for i := 1; i < len(ran); i++ {
			which, first, second := r.IntN(2), r.IntN(i), r.IntN(i)
			events = append(events, queues[which].Submit(func() error {
				if ran[first].Load() != 1 || ran[second].Load() != 1 || inSecond.Add(int32(which)) > 1 {
					t.Errorf("seed %d: command %d ran too soon", seed, i)
				}
				inSecond.Add(-int32(which))
				ran[i].Add(1)
				return nil
			}, events[first], events[second]))
		}
		queues[1].Flush()
		ran[0].Store(1)
		go gate.Complete(nil)
		equal(t, "the error", errors.Join(queues[0].Finish(), queues[1].Finish(), events[len(events)-1].Wait(t.Context())), nil)
		for i := range ran {
			equal(t, "the runs of a command", ran[i].Load(), 1)
		}
	}
}

func TestIndependentCommandsRunSideBySide(t *testing.T) {
	var meeting sync.WaitGroup
	meeting.Add(3)
	q := NewQueue(3)
	first := q.Submit(func() error { return nil })
	var last *Event
	for range 3 {
		last = q.Submit(func() error { meeting.Done(); meeting.Wait(); return nil }, first)
	}
	equal(t, "the error", last.Wait(t.Context()), nil)
}

func TestAFailureReachesOnlyWhatWaitsForIt(t *testing.T) {
	q, ran := NewQueue(1), ""
	failed := q.Submit(func() error { return ErrTrap })
	dependent := q.Submit(func() error { ran += "dependent"; return nil }, failed)
	q.Submit(func() error { ran += "other"; return nil })
	if !errors.Is(q.Finish(), ErrTrap) || !errors.Is(dependent.Wait(t.Context()), ErrTrap) || ran != "other" || q.Finish() != nil {
		t.Errorf("ran %q", ran)
	}
}
