package supervise

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

// holds counts the work that must clear up before the process ends. An RWMutex would
// not do: once a signal waited for it, work that has a hold could not take another.
var (
	holds    int
	released = sync.NewCond(new(sync.Mutex))
)

// Hold keeps a signal from ending the process until release is called. The work in
// between must be brief, or end with the context of [OnSignal].
func Hold() (release func()) {
	addHolds(1)
	return func() { addHolds(-1) }
}

func addHolds(n int) {
	released.L.Lock()
	defer released.L.Unlock()
	holds += n
	released.Broadcast()
}

// whenFree calls f once nothing has a hold. None can be taken meanwhile.
func whenFree(f func()) {
	released.L.Lock()
	defer released.L.Unlock()
	for holds > 0 {
		released.Wait()
	}
	f()
}

// OnSignal returns a context that ends when the process is asked to. Once nothing
// has a [Hold], exit is called on another goroutine, and must not return.
func OnSignal(exit func(cause error)) context.Context {
	// One that is ignored, as under nohup, stays so.
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored)
	ctx, _ := signal.NotifyContext(context.Background(), append(signals, syscall.SIGTERM)...)
	context.AfterFunc(ctx, func() {
		whenFree(func() { exit(context.Cause(ctx)) })
	})
	return ctx
}
