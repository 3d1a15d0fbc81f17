// Package engine compiles kernels for this machine and launches them. Nothing else does: the
// packages that users call, and the drivers, only check and convert what they are given.
//
// A [Program] is a module, a [Kernel] an entry point's code, and a [Call] a kernel with what is bound
// to it. A [Queue] orders commands. All but a Call that is being bound are safe for concurrent use.
package engine

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Errors that are wrapped.
var (
	ErrClosed = errors.New("the program is closed")
	ErrLaunch = errors.New("cannot dispatch")
	ErrTrap   = errors.New("the kernel trapped")
)

// Config applies to all the kernels of a program.
type Config struct {
	// Options need no target. An Entry sets those that differ between kernels.
	options.Options
	// Output receives what kernels print: an *os.File at once, and any other writer when a dispatch ends.
	Output  io.Writer
	NoCache bool
	// Compiled, if set, is told of each kernel once it has been compiled, and where its code is slow.
	Compiled func(entry Entry, start time.Time, remarks []options.Remark)
	// Module, if set, is the input already decoded.
	Module *spirv.Module
	// Prebuilt, if set, stands in for compiling. Its code may have the C ABI, which a launch starts with.
	Prebuilt func(Entry) (*Compiled, Code, error)
	// Translator stands in for the CPU target.
	Translator pipeline.Translator
	// Stage, if it has a Kind, makes the kernels vertex or fragment shaders.
	Stage abi.Stage
}

// Entry picks an entry point, and says what its code must allow for.
type Entry struct {
	Name string
	// Local fixes the workgroup size. If neither it nor the module does, each launch gives one.
	Local                      [3]uint32
	GlobalOffset, LargeBuffers bool
	// Regions allows a base workgroup and uneven ones, and Views has images bound as abi.ImageView.
	Regions, Views bool
}

// Program is a module, its kernels, and the program-scope variables that they share.
type Program struct {
	config Config
	input  []byte
	module func() (*spirv.Module, error) // not needed when the cache has the kernel
	// watched lets one compile at a time call the options' functions.
	watched chan struct{}

	mu       sync.Mutex // guards what follows
	builds   map[Entry]*build
	kernels  map[*Kernel]bool
	instance instance

	running  sync.RWMutex // held for reading while code is loaded or runs
	closed   bool
	printing sync.Mutex
}

// build is a kernel that is being compiled, or has been.
type build struct {
	// accepted is closed if it comes to LLVM, since our passes have refused nothing.
	accepted, done chan struct{}
	kernel         *Kernel // nil if it failed
	err            error
}

// NewProgram keeps a SPIR-V binary or assembly text, which the caller leaves alone.
func NewProgram(input []byte, config Config) *Program {
	config.Target = options.CPU
	if config.Translator == nil {
		config.Translator = defaultTranslator()
	}
	return &Program{
		config: config, input: input, module: sync.OnceValues(func() (*spirv.Module, error) {
			if config.Module != nil {
				return config.Module, nil
			}
			return spirv.Parse(input)
		}),
		watched: make(chan struct{}, 1), builds: map[Entry]*build{}, kernels: map[*Kernel]bool{},
	}
}

// Vet takes an entry point through the first of our passes, which is enough to
// refuse it or to list its parameters, at a small fraction of the cost of compiling.
func (p *Program) Vet(ctx context.Context, entry Entry) (abi.Kernel, error) {
	o, variant := p.optionsFor(entry, nil)
	variant.OnlyVets = true
	_, described, err := p.translate(ctx, o, variant)
	return described.Kernel, err
}

// Prepare compiles an entry point in the background. Kernel reports what went wrong.
func (p *Program) Prepare(ctx context.Context, entry Entry) {
	go func() { _, _ = p.Kernel(ctx, entry) }()
}

// begun has a place for each compile that Begin has left running. Go would give each a thread, and more than the processors only take memory.
var begun = sync.OnceValue(func() chan struct{} { return make(chan struct{}, runtime.GOMAXPROCS(0)+1) })

// Begin is Prepare for a caller that wants to know of a refusal. It waits for our passes, which are a fifth of the work.
func (p *Program) Begin(entry Entry) error {
	b, isNew := p.buildOf(entry)
	if isNew {
		begun() <- struct{}{}
		go func() {
			p.finish(context.Background(), entry, b)
			<-begun()
		}()
	}
	select {
	case <-b.accepted:
		return nil
	case <-b.done:
		return b.err
	}
}

// Kernel returns an entry point's kernel, and compiles it the first time. Different ones compile
// side by side. The program's first kernel has the module's initializers run.
func (p *Program) Kernel(ctx context.Context, entry Entry) (*Kernel, error) {
	for {
		b, isNew := p.buildOf(entry)
		if isNew {
			p.finish(ctx, entry, b)
			return b.kernel, b.err
		}
		select {
		case <-b.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if b.kernel != nil { // a failure may have been the other caller's own, such as its deadline
			return b.kernel, nil
		}
	}
}

func (p *Program) buildOf(entry Entry) (b *build, isNew bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if b := p.builds[entry]; b != nil {
		return b, false
	}
	b = &build{accepted: make(chan struct{}), done: make(chan struct{})}
	p.builds[entry] = b
	return b, true
}

func (p *Program) finish(ctx context.Context, entry Entry, b *build) {
	defer close(b.done)
	k, err := p.newKernel(ctx, entry, nil, func() { close(b.accepted) })
	p.mu.Lock()
	defer p.mu.Unlock()
	b.kernel, b.err = k, err
	if err != nil {
		delete(p.builds, entry)
	}
}

// newKernel compiles and loads a version of an entry point. It calls beforeLLVM unless the code is at hand.
func (p *Program) newKernel(ctx context.Context, entry Entry, known []abi.Known, beforeLLVM func()) (_ *Kernel, err error) {
	defer pipeline.Recover(&err) // this may be a goroutine of its own, in another's process
	if p.isClosed() {
		return nil, ErrClosed
	}
	if p.config.Prebuilt != nil {
		compiled, code, err := p.config.Prebuilt(entry)
		if err != nil {
			return nil, err
		}
		return p.add(entry, compiled, code)
	}
	start := time.Now()
	compiled, err := p.compile(ctx, entry, known, beforeLLVM)
	if err != nil {
		return nil, err
	}
	if p.config.Compiled != nil {
		p.config.Compiled(entry, start, compiled.Remarks)
	}
	k, err := p.Load(entry, compiled)
	if err == nil {
		k.compileTime = compiled.Took
	}
	return k, err
}

func (p *Program) isClosed() bool {
	p.running.RLock()
	defer p.running.RUnlock()
	return p.closed
}

// Close waits for dispatches to end, runs the module's finalizers, and frees all the code. It may be called again.
func (p *Program) Close() error {
	p.running.Lock()
	defer p.running.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.instance.finalize()
	for k := range p.kernels {
		k.code.Close()
	}
	clear(p.kernels)
	clear(p.builds)
	p.closed, p.instance = true, instance{}
	return err
}
