// Package run runs a plan in this process, with independent steps side by side.
package run

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/emit"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/pool"
)

var errClosed = errors.New("the program is closed")

// Program is a plan whose kernels are loaded. It is safe for concurrent use.
type Program struct {
	*plan.Plan
	threads int
	steps   []step

	running sync.RWMutex // held for reading while code runs
	code    *llvm.Code
	mu      sync.Mutex // guards idle
	idle    []*workspace
}

type step struct {
	function   cfunc.Func // 0 clears the one slot
	slots      []*kernel.Buffer
	dispatch   abi.Dispatch
	groups     uint64
	arenaBytes int
	next       []int // the steps that wait for it
}

// Load compiles a plan whose targets are all the CPU. Zero threads is one for each core.
func Load(ctx context.Context, p *plan.Plan, threads int) (*Program, error) {
	split, err := emit.ByTarget(ctx, p, "graph", "")
	if err != nil {
		return nil, err
	}
	object, err := split.Object(ctx)
	if err != nil {
		return nil, err
	}
	library, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	program := &Program{Plan: p, threads: threads, steps: make([]step, len(p.Steps))}
	if threads == 0 {
		program.threads = runtime.GOMAXPROCS(0)
	}
	if program.code, err = library.LoadObject(object); err != nil {
		return nil, err
	}
	for i, code := range split.Codes {
		if err := program.prepare(i, code); err != nil {
			program.Close()
			return nil, err
		}
	}
	return program, nil
}

func (p *Program) prepare(i int, code *kernel.Code) (err error) {
	s, planned := &p.steps[i], p.Steps[i]
	for _, earlier := range planned.After {
		p.steps[earlier].next = append(p.steps[earlier].next, i)
	}
	if code == nil {
		s.slots = []*kernel.Buffer{planned.Uses[0].Buffer}
		return nil
	}
	grid := planned.Kernel.Grid
	s.slots, s.groups, s.arenaBytes = code.Slots, grid.Count(), int(code.ArenaBytes)
	s.dispatch = abi.Dispatch{Version: abi.Version, Dimensions: uint32(grid.Dimensions), Groups: grid.Groups, Local: grid.Local}
	if planned.Kernel.Prints() {
		libc, err := cfunc.Open(cfunc.RuntimeName())
		if err != nil || libc.Lookup("dprintf") == 0 {
			return planned.Errorf("cannot print: the C library has no dprintf")
		}
		const standardOutput = 1
		s.dispatch.Print, s.dispatch.PrintContext = uintptr(libc.Lookup("dprintf")), standardOutput
	}
	s.function, err = p.code.Lookup(code.Symbol)
	return err
}

// Close waits for runs to end, then frees the code and the scratch memory.
func (p *Program) Close() {
	p.running.Lock()
	defer p.running.Unlock()
	if p.code != nil {
		p.code.Close()
	}
	for _, w := range p.idle {
		w.free()
	}
	p.code, p.idle = nil, nil
}

// Run takes the memory of each of Ports, of the right size and alignment.
func (p *Program) Run(ctx context.Context, ports [][]byte) error {
	if err := p.checkOverlap(ports); err != nil {
		return err
	}
	p.running.RLock()
	defer p.running.RUnlock()
	if p.code == nil {
		return errClosed
	}
	w, err := p.workspace()
	if err != nil {
		return err
	}
	w.run(ctx, ports)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	return ctx.Err()
}

// PortAlign is what a kernel may take for granted of a buffer that is large enough.
const PortAlign = 16

func (p *Program) checkOverlap(ports [][]byte) error {
	for i, port := range p.Ports {
		start := hostmem.Address(ports[i])
		for j, other := range p.Ports[:i] {
			if from := hostmem.Address(ports[j]); start < from+uintptr(other.Bytes) && from < start+uintptr(port.Bytes) && (p.Writes(port) || p.Writes(other)) {
				return fmt.Errorf("the buffers %q and %q overlap", other.Name, port.Name)
			}
		}
	}
	return nil
}

// workspace is the state of one run at a time. It is on the heap, which does not move.
type workspace struct {
	*Program
	scratch  []byte
	free     func()
	ports    [][]byte
	launches []launch
	// turns limits how many steps run at once.
	turns chan struct{}
	done  sync.WaitGroup
}

type launch struct {
	*step
	slots   []abi.Slot
	seats   []seat
	waiting atomic.Int32
	job     pool.Job
}

// seat is what one thread has to itself. It fills a cache line.
type seat struct {
	arena []byte
	args  [5]uintptr
}

func (p *Program) workspace() (w *workspace, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
		return w, nil
	}
	w = &workspace{Program: p, launches: make([]launch, len(p.steps)), turns: make(chan struct{}, p.threads)}
	for i := range w.launches {
		l := &w.launches[i]
		l.step, l.slots, l.seats = &p.steps[i], make([]abi.Slot, len(p.steps[i].slots)), make([]seat, p.threads)
	}
	w.scratch, w.free, err = hostmem.Map(int(p.ScratchBytes))
	return w, err
}

func (w *workspace) memory(b *kernel.Buffer) []byte {
	if i := slices.Index(w.Ports, b); i >= 0 {
		return w.ports[i]
	}
	return w.scratch[w.Offsets[b]:][:b.Bytes]
}

func (w *workspace) run(ctx context.Context, ports [][]byte) {
	w.ports = ports
	var ready []int
	for i, s := range w.Steps {
		if w.launches[i].waiting.Store(int32(len(s.After))); len(s.After) == 0 {
			ready = append(ready, i)
		}
	}
	w.advance(ctx, ready)
	w.done.Wait()
	w.ports = nil
}

// advance runs one of the steps that are ready, and then what that frees, and leaves the others to new goroutines.
func (w *workspace) advance(ctx context.Context, ready []int) {
	for len(ready) > 0 && ctx.Err() == nil {
		for _, other := range ready[1:] {
			w.done.Go(func() { w.advance(ctx, []int{other}) })
		}
		l := &w.launches[ready[0]]
		w.turns <- struct{}{}
		w.launch(ctx, l)
		<-w.turns
		ready = ready[:0]
		for _, next := range l.next {
			if w.launches[next].waiting.Add(-1) == 0 {
				ready = append(ready, next)
			}
		}
	}
}

func (w *workspace) launch(ctx context.Context, l *launch) {
	if l.function == 0 {
		clear(w.memory(l.step.slots[0]))
		return
	}
	for i, b := range l.step.slots {
		l.slots[i] = abi.Slot{Address: hostmem.Address(w.memory(b)), Size: uint64(b.Bytes)}
	}
	l.job.Do(l, l.groups, w.threads, ctx.Done())
}

// Run implements pool.Runner.
func (l *launch) Run(index int, first, count uint64) {
	s := &l.seats[index]
	if s.arena == nil {
		s.arena = hostmem.Aligned(l.arenaBytes, abi.ArenaAlign)
	}
	s.args = [...]uintptr{
		uintptr(unsafe.Pointer(unsafe.SliceData(l.slots))), uintptr(unsafe.Pointer(&l.dispatch)), hostmem.Address(s.arena), uintptr(first), uintptr(count),
	}
	l.function.Call(s.args[:]...)
}
