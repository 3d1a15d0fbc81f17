// Package run runs a plan on the engine, with independent steps side by side.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
)

// Program is a plan whose kernels are loaded. It is safe for concurrent use.
type Program struct {
	*plan.Plan
	threads  int
	engine   *engine.Program
	programs []*compute.Program // of the whole steps
	steps    []step
	// Kernels counts those that were compiled.
	Kernels int

	running  sync.RWMutex // held for reading while code runs
	isClosed bool
	mu       sync.Mutex // guards idle
	idle     []*workspace
}

type step struct {
	*code  // nil clears the one slot
	slots  []*kernel.Buffer
	launch engine.Launch
}

// code is one of two kinds of kernel, which steps that are alike share.
type code struct {
	kernel *engine.Kernel
	slots  []int // for each, its place among the planned kernel's Buffers
	whole  *compute.Kernel
}

type loader struct {
	*Program
	options  options.Options
	compiles *engine.Queue
	codes    map[string]*code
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
	if p.Options.Check { // so that the same findings come first every time
		program.threads = 1
	}
	// The steps may share IR, so only LLVM works on several at once.
	l := &loader{program, o, engine.NewQueue(runtime.GOMAXPROCS(0)), map[string]*code{}}
	for i := 0; i < len(p.Steps) && err == nil; i++ {
		err = cmp.Or(ctx.Err(), l.prepare(ctx, i))
	}
	if err := cmp.Or(err, l.compiles.Finish()); err != nil {
		program.Close()
		return nil, err
	}
	program.Kernels = len(l.codes)
	return program, nil
}

func (l *loader) prepare(ctx context.Context, i int) (err error) {
	defer pipeline.Recover(&err)
	s, planned := &l.steps[i], l.Steps[i]
	switch {
	case planned.Whole != nil:
		s.code = l.prepareWhole(ctx, planned)
		return nil
	case planned.Kernel == nil:
		s.slots = []*kernel.Buffer{planned.Uses[0].Buffer}
		return nil
	}
	s.code, err = l.prepareKernel(ctx, planned)
	if err != nil {
		return planned.Errorf("%w", err)
	}
	for _, n := range s.code.slots {
		s.slots = append(s.slots, planned.Kernel.Buffers[n])
	}
	grid := planned.Kernel.Grid
	s.launch = engine.Launch{Dimensions: grid.Dimensions, Groups: grid.Groups, Threads: l.threads}
	return nil
}

func (l *loader) prepareKernel(ctx context.Context, planned *plan.Step) (*code, error) {
	key := []byte(planned.Kernel.Identity())
	for _, n := range planned.Nodes { // the text does not have all that a builtin knows
		key = fmt.Appendf(key, "%p %q %q", n.Module, n.Entry, n.Specs)
	}
	if known := l.codes[string(key)]; known != nil {
		return known, nil
	}
	finished, err := planned.Kernel.Finish("graph_", "node", l.options, engine.Managed)
	if err != nil {
		return nil, err
	}
	c := new(code)
	for _, b := range finished.Slots {
		c.slots = append(c.slots, slices.Index(planned.Kernel.Buffers, b))
	}
	l.codes[string(key)] = c
	l.compiles.Submit(func() (err error) {
		c.kernel, err = l.engine.Adopt(ctx, finished.Result)
		return err
	})
	l.compiles.Flush()
	return c, nil
}

// Close waits for runs to end, then frees the code and the scratch memory.
func (p *Program) Close() {
	p.running.Lock()
	defer p.running.Unlock()
	_ = p.engine.Close() // there are no finalizers to fail
	for _, program := range p.programs {
		_ = program.Close()
	}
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
	// findings has the first of each node of the file. Checked steps run one at a time.
	findings []error
	isFaulty map[strictjson.Path]bool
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
	w.findings, w.isFaulty = nil, nil
	events := make([]*engine.Event, len(w.Steps))
	var after []*engine.Event
	for i, planned := range w.Steps {
		after = after[:0]
		for _, earlier := range planned.After {
			after = append(after, events[earlier])
		}
		events[i] = w.queue.Submit(func() error { return w.runStep(ctx, i, ports) }, after...)
	}
	return cmp.Or(w.queue.Finish(), ctx.Err(), errors.Join(w.findings...))
}

func (w *workspace) runStep(ctx context.Context, i int, ports [][]byte) error {
	memory := func(b *kernel.Buffer) []byte {
		if port := slices.Index(w.Ports, b); port >= 0 {
			return ports[port]
		}
		return w.scratch[w.Offsets[b]:][:b.Bytes]
	}
	var err error
	switch s, call := &w.steps[i], &w.calls[i]; {
	case s.code == nil:
		clear(memory(s.slots[0]))
	case s.whole != nil:
		err = w.dispatchWhole(ctx, w.Steps[i], s.whole, memory)
	default:
		call.Reset(s.kernel)
		for n, b := range s.slots {
			call.Set(n, abi.Slot{Address: hostmem.Address(memory(b)), Size: uint64(b.Bytes)})
		}
		err = call.Dispatch(ctx, &s.launch)
	}
	if err == nil || ctx.Err() != nil {
		return err
	}
	if _, isFinding := errors.AsType[*compute.CheckError](err); isFinding {
		w.addFinding(w.Steps[i], err)
		return nil
	}
	return w.Steps[i].Errorf("%w", err)
}

func (w *workspace) addFinding(s *plan.Step, err error) {
	if w.isFaulty == nil {
		w.isFaulty = map[strictjson.Path]bool{}
	}
	if at := s.Nodes[0].Path; !w.isFaulty[at] {
		w.isFaulty[at], w.findings = true, append(w.findings, s.Errorf("%w", err))
	}
}
