package engine

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine/pool"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Dispatch runs the workgroups and returns when they are done. If ctx ends first, it returns ctx's error once
// those in progress are done. What a kernel that reports finds is a [*CheckError].
func (c *Call) Dispatch(ctx context.Context, l *Launch) error {
	k := c.Kernel
	k.program.running.RLock()
	defer k.program.running.RUnlock()
	k.running.RLock()
	defer k.running.RUnlock()
	if k.program.closed || k.function == 0 {
		return ErrClosed
	}
	return c.dispatch(ctx, l)
}

func (c *Call) dispatch(ctx context.Context, l *Launch) (err error) {
	k := c.Kernel
	whole, err := k.describe(l)
	if err != nil {
		return err
	}
	state := k.newLaunch()
	defer k.launches.Put(state)
	state.arenaBytes, err = c.place(whole.Local, &state.slots)
	if err != nil {
		return err
	}
	state.dispatch = whole
	if output := k.program.config.Output; k.Prints && output != nil && !l.Quiet {
		printed, failure := openStream(output)
		if failure != nil {
			return failure
		}
		defer func() { err = cmp.Or(err, printed.close(&k.program.printing)) }()
		state.dispatch.Print, state.dispatch.PrintContext = uintptr(printed.print), printed.file
	}
	if k.Reports {
		state.findings, state.dispatch.Findings = abi.Findings{}, uintptr(unsafe.Pointer(&state.findings))
	}
	if k.program.config.Bounds == options.Checked {
		state.dispatch.Shadows, err = shadowsFor(whole.Groups, l.Unordered)
		if err != nil {
			return err
		}
	}
	state.dispatch.Stop = state.watch.start(ctx)
	for region := 0; region < regions && state.watch.reasons.Load() == 0 && (region == 0 || k.Made.Regions); region++ {
		state.run(narrow(&state.dispatch, &whole, region), l.Threads)
	}
	switch reasons := state.watch.reasons.Load(); {
	case reasons&abi.Trapped != 0:
		return ErrTrap
	case reasons != 0:
		return ctx.Err()
	}
	return checkError(&state.findings, &whole)
}

// launch is the state of a dispatch in progress. It is reused, and lives on the heap, which does not move.
type launch struct {
	kernel     *Kernel
	slots      []abi.Slot
	dispatch   abi.ManagedDispatch
	arenaBytes int
	threads    []*thread
	watch      *watch
	job        pool.Job
	findings   abi.Findings
}

// thread is what one has to itself. It fills a cache line.
type thread struct {
	arena []byte
	args  [5]uintptr // here, because the arguments of a C call escape
}

func (k *Kernel) newLaunch() *launch {
	if l, ok := k.launches.Get().(*launch); ok {
		return l
	}
	l := &launch{kernel: k, watch: new(watch)}
	runtime.AddCleanup(l, (*watch).end, l.watch)
	return l
}

func (l *launch) run(groups uint64, threads int) {
	switch {
	case groups <= 1, threads == 0 && l.kernel.Reports: // so that the same findings come first every time
		threads = 1
	case threads == 0:
		threads = runtime.GOMAXPROCS(0)
	}
	for len(l.threads) < threads {
		l.threads = append(l.threads, new(thread))
	}
	l.job.Do(l, groups, threads)
}

// Run implements pool.Runner.
func (l *launch) Run(seat int, first, count uint64) bool {
	t := l.threads[seat]
	if len(t.arena) < abi.UnwindBytes+l.arenaBytes {
		t.arena = hostmem.Aligned(abi.UnwindBytes+l.arenaBytes, abi.ArenaAlign)
	}
	t.args = [...]uintptr{
		uintptr(unsafe.Pointer(unsafe.SliceData(l.slots))), uintptr(unsafe.Pointer(&l.dispatch)),
		hostmem.Address(t.arena) + abi.UnwindBytes, uintptr(first), uintptr(count),
	}
	l.kernel.function.Call(t.args[:]...)
	return l.watch.reasons.Load() == 0
}

// watch turns the end of a context into the word that kernels poll. It stays
// with a context between dispatches, so that a run of them allocates nothing.
type watch struct {
	done    <-chan struct{}
	reasons *atomic.Uint32
	stop    func() bool
}

// start returns the address of the word, for a dispatch that begins.
func (w *watch) start(ctx context.Context) uintptr {
	if w.reasons == nil || w.done != ctx.Done() {
		w.end()
		reasons := new(atomic.Uint32) // the last context may yet write to its own
		w.done, w.reasons = ctx.Done(), reasons
		w.stop = context.AfterFunc(ctx, func() { reasons.Or(abi.Cancelled) })
	}
	w.reasons.Store(0)
	if ctx.Err() != nil {
		w.reasons.Store(abi.Cancelled)
	}
	return uintptr(unsafe.Pointer(w.reasons))
}

func (w *watch) end() {
	if w.stop != nil {
		w.stop()
	}
}
