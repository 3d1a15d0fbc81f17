package pool

import (
	"sync"
	"sync/atomic"
)

// worker takes the seat of its own number in every job, so it meets the same indices again, and their data may still be in its cache.
type worker struct {
	start            sync.Once
	invitation       atomic.Pointer[seat]
	isBusy, isAsleep atomic.Bool
	wake             chan struct{}
	_                cacheLine
}

var workers [MaxThreads]worker

// invite asks a seat's worker to take it, unless another job has asked first.
func invite(s *seat) {
	w := &workers[s.index]
	w.start.Do(func() {
		w.wake = make(chan struct{}, 1)
		go w.serve()
	})
	if last := w.invitation.Load(); last == nil || !last.isVacant() {
		w.invitation.Store(s)
	}
	if w.isAsleep.Load() && w.isAsleep.Swap(false) {
		w.wake <- struct{}{}
	}
}

func (w *worker) serve() {
	isInvited := func() bool { return w.invitation.Load() != nil }
	for {
		if SpinUntil(isInvited) {
			w.isBusy.Store(true)
			w.invitation.Swap(nil).take()
			w.isBusy.Store(false)
			continue
		}
		w.isAsleep.Store(true)
		if !isInvited() || !w.isAsleep.Swap(false) { // whoever clears the flag for it sends
			<-w.wake
		}
	}
}
