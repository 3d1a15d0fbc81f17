package compute

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"runtime"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/pool"
)

// Launch says how many workgroups to run.
type Launch struct {
	// Groups counts workgroups in one, two or three dimensions.
	Groups []uint32
	// Offset is added to the global id. It needs [Entry.GlobalOffset].
	Offset [3]uint64
	// Threads is the most that take part, up to 1,024. Zero is [runtime.GOMAXPROCS],
	// or one for a kernel that was compiled to report.
	Threads int
	// Quiet drops what this dispatch prints.
	Quiet bool
}

// Dispatch runs the workgroups and returns when they are done. If ctx ends
// first, it returns ctx's error once the workgroups in progress are done. What a
// kernel that was compiled to report finds is a [*CheckError].
func (c *Call) Dispatch(ctx context.Context, l Launch) error {
	p := c.kernel.program
	p.running.RLock()
	defer p.running.RUnlock()
	if p.closed {
		return ErrClosed
	}
	return c.dispatch(ctx, l)
}

func (c *Call) dispatch(ctx context.Context, l Launch) error {
	k := c.kernel
	dispatch, total, err := k.describe(&l)
	if err != nil {
		return err
	}
	threads := 1
	if total > 1 {
		if threads = l.Threads; threads == 0 && k.abi.Reports {
			threads = 1 // so that the same findings come first every time
		} else if threads == 0 {
			threads = runtime.GOMAXPROCS(0)
		}
	}
	state, _ := k.launches.Get().(*launch)
	if state == nil {
		state = new(launch)
	}
	state.call, state.dispatch = c, dispatch
	for len(state.seats) < threads {
		state.seats = append(state.seats, new(seat))
	}
	var printed *stream
	if output := k.program.opts.Output; k.abi.Prints && output != nil && !l.Quiet {
		printed, err = openStream(output)
		if err != nil {
			return err
		}
		state.dispatch.Print, state.dispatch.PrintContext = uintptr(printed.print), printed.file
	}
	if k.abi.Reports {
		state.findings, state.dispatch.Findings = abi.Findings{}, uintptr(unsafe.Pointer(&state.findings))
	}
	finished := state.job.Do(state, total, threads, ctx.Done())
	found := k.checkError(&state.findings)
	state.call = nil
	k.launches.Put(state)
	runtime.KeepAlive(c)
	if printed != nil {
		err = printed.close(&k.program.printing)
	}
	if !finished {
		return ctx.Err()
	}
	return cmp.Or(found, err)
}

// describe checks a launch, and counts its workgroups.
func (k *Kernel) describe(l *Launch) (d abi.Dispatch, total uint64, err error) {
	switch {
	case len(l.Groups) < 1 || len(l.Groups) > 3:
		return d, 0, fmt.Errorf("%w: the groups have %d dimensions, not 1 to 3", ErrLaunch, len(l.Groups))
	case l.Threads < 0 || l.Threads > pool.MaxThreads:
		return d, 0, fmt.Errorf("%w: there can be 1 to %d threads, not %d", ErrLaunch, pool.MaxThreads, l.Threads)
	case l.Offset != [3]uint64{} && !k.entry.GlobalOffset:
		return d, 0, fmt.Errorf("%w: the kernel was compiled without GlobalOffset", ErrLaunch)
	}
	d = abi.Dispatch{
		Version: abi.Version, Dimensions: uint32(len(l.Groups)), Groups: [3]uint32{1, 1, 1},
		Local: k.abi.Local, Offset: l.Offset, Instance: k.instance,
	}
	copy(d.Groups[:], l.Groups)
	for i, size := range d.Local {
		if size > 1 {
			d.Dimensions = max(d.Dimensions, uint32(i+1))
		}
		if k.abi.Shader && uint64(size)*uint64(d.Groups[i]) > 1<<32 {
			return d, 0, fmt.Errorf("%w: %d groups of %d overflow a shader's 32-bit ids", ErrLaunch, d.Groups[i], size)
		}
	}
	overflow, total := bits.Mul64(uint64(d.Groups[0])*uint64(d.Groups[1]), uint64(d.Groups[2]))
	if overflow != 0 {
		return d, 0, fmt.Errorf("%w: there are more than 2^64 workgroups", ErrLaunch)
	}
	return d, total, nil
}

// launch is the state of a dispatch in progress. It is reused, and lives on the
// heap, which does not move.
type launch struct {
	call     *Call
	dispatch abi.Dispatch
	seats    []*seat
	job      pool.Job
	findings abi.Findings
}

// seat is what one thread has to itself. It fills a cache line.
type seat struct {
	arena []byte
	args  [5]uintptr // here, because the arguments of a C call escape
}

// Run implements pool.Runner.
func (l *launch) Run(index int, first, count uint64) {
	s := l.seats[index]
	if s.arena == nil || len(s.arena) < l.call.arenaBytes {
		s.arena = hostmem.Aligned(l.call.arenaBytes, abi.ArenaAlign)
	}
	s.args = [...]uintptr{
		l.call.slots, uintptr(unsafe.Pointer(&l.dispatch)), hostmem.Address(s.arena), uintptr(first), uintptr(count),
	}
	l.call.kernel.function.Call(s.args[:]...)
}
