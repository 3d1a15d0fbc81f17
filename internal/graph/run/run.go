// Package run runs a plan on the engine, with independent steps side by side.
package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Program is a plan whose kernels are loaded. It is safe for concurrent use.
type Program struct {
	*plan.Plan
	threads int
	engine  *engine.Program
	steps   []step

	running  sync.RWMutex // held for reading while code runs
	isClosed bool
	mu       sync.Mutex // guards idle
	idle     []*workspace
}

type step struct {
	kernel *engine.Kernel // nil clears the one slot
	slots  []*kernel.Buffer
	launch engine.Launch
}

// Load compiles a plan whose targets are all the CPU. Zero threads is one for each core.
func Load(ctx context.Context, p *plan.Plan, threads int) (*Program, error) {
	library, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	o := options.Options{CPU: p.Options.Processors[options.CPU], LLVMVersion: library.Version}
	program := &Program{
		Plan: p, threads: cmp.Or(threads, runtime.GOMAXPROCS(0)), steps: make([]step, len(p.Steps)),
		engine: engine.NewProgram(nil, engine.Config{Options: o, Output: os.Stdout}),
	}
	// The steps may share IR, so only LLVM works on several at once.
	compiles := engine.NewQueue(runtime.GOMAXPROCS(0))
	for i := 0; i < len(p.Steps) && err == nil; i++ {
		err = cmp.Or(ctx.Err(), program.prepare(ctx, i, o, compiles))
	}
	if err := cmp.Or(err, compiles.Finish()); err != nil {
		program.Close()
		return nil, err
	}
	return program, nil
}

func (p *Program) prepare(ctx context.Context, i int, o options.Options, compiles *engine.Queue) (err error) {
	defer pipeline.Recover(&err)
	s, planned := &p.steps[i], p.Steps[i]
	if planned.Kernel == nil {
		s.slots = []*kernel.Buffer{planned.Uses[0].Buffer}
		return nil
	}
	code, err := planned.Kernel.Finish("graph_", "node", o, engine.Managed)
	if err != nil {
		return planned.Errorf("%w", err)
	}
	grid := planned.Kernel.Grid
	s.slots, s.launch = code.Slots, engine.Launch{Dimensions: grid.Dimensions, Groups: grid.Groups, Threads: p.threads}
	compiles.Submit(func() (err error) {
		s.kernel, err = p.engine.Adopt(ctx, code.Result)
		return err
	})
	compiles.Flush()
	return nil
}

// Close waits for runs to end, then frees the code and the scratch memory.
func (p *Program) Close() {
	p.running.Lock()
	defer p.running.Unlock()
	_ = p.engine.Close() // there are no finalizers to fail
	for _, w := range p.idle {
		w.free()
	}
	p.isClosed, p.idle = true, nil
}

// Run takes the memory of each of Ports, of the right size and alignment.
func (p *Program) Run(ctx context.Context, ports [][]byte) error {
	if err := p.checkOverlap(ports); err != nil {
		return err
	}
	p.running.RLock()
	defer p.running.RUnlock()
	if p.isClosed {
		return engine.ErrClosed
	}
	w, err := p.workspace()
	if err != nil {
		return err
	}
	err = w.run(ctx, ports)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, w)
	return err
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

// workspace is the state of one run at a time.
type workspace struct {
	*Program
	scratch []byte
	free    func()
	calls   []engine.Call
	queue   *engine.Queue
}

func (p *Program) workspace() (w *workspace, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w, p.idle = p.idle[last], p.idle[:last]
		return w, nil
	}
	w = &workspace{Program: p, calls: make([]engine.Call, len(p.steps)), queue: engine.NewQueue(p.threads)}
	w.scratch, w.free, err = hostmem.Map(int(p.ScratchBytes))
	return w, err
}

func (w *workspace) run(ctx context.Context, ports [][]byte) error {
	events := make([]*engine.Event, len(w.Steps))
	var after []*engine.Event
	for i, planned := range w.Steps {
		after = after[:0]
		for _, earlier := range planned.After {
			after = append(after, events[earlier])
		}
		events[i] = w.queue.Submit(func() error { return w.runStep(ctx, i, ports) }, after...)
	}
	return cmp.Or(w.queue.Finish(), ctx.Err())
}

func (w *workspace) runStep(ctx context.Context, i int, ports [][]byte) error {
	memory := func(b *kernel.Buffer) []byte {
		if port := slices.Index(w.Ports, b); port >= 0 {
			return ports[port]
		}
		return w.scratch[w.Offsets[b]:][:b.Bytes]
	}
	s, call := &w.steps[i], &w.calls[i]
	if s.kernel == nil {
		clear(memory(s.slots[0]))
		return nil
	}
	call.Reset(s.kernel)
	for n, b := range s.slots {
		call.Set(n, abi.Slot{Address: hostmem.Address(memory(b)), Size: uint64(b.Bytes)})
	}
	err := call.Dispatch(ctx, &s.launch)
	if err != nil && ctx.Err() == nil {
		return w.Steps[i].Errorf("%w", err)
	}
	return err
}
