package supervise

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

// holds is locked for reading by work that must clear up before the process ends.
var holds sync.RWMutex

// Hold keeps a signal from ending the process until release is called. The work in
// between must be brief, or end with the context of [OnSignal]. Holds do not nest.
func Hold() (release func()) {
	holds.RLock()
	return holds.RUnlock
}

// OnSignal returns a context that ends when the process is asked to. Once nothing
// has a [Hold], exit is called on another goroutine, and must not return.
func OnSignal(exit func(cause error)) context.Context {
	// One that is ignored, as under nohup, stays so.
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored)
	ctx, _ := signal.NotifyContext(context.Background(), append(signals, syscall.SIGTERM)...)
	context.AfterFunc(ctx, func() {
		holds.Lock()
		exit(context.Cause(ctx))
	})
	return ctx
}
