// Package compute compiles SPIR-V compute shaders and OpenCL kernels for this
// machine, and runs them on its SIMD lanes and threads.
//
// A [Program] is a module. [Program.Compile] makes a [Kernel] of one of its
// entry points, [Kernel.Bind] attaches memory to make a [Call], and
// [Call.Dispatch] runs that, as often as wanted. All are safe for concurrent use.
//
// Kernel code runs in this process. Under the default bounds policy a shader
// with logical pointers stays inside its bindings; an OpenCL kernel, or a shader
// that uses buffer addresses, can corrupt or kill the process as C can.
package compute

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Errors that are wrapped, for [errors.Is]. A fault in a module is a
// [*spirv.Error], and one in its bindings a [*BindingError].
var (
	// ErrNoLLVM is for a machine with no usable libLLVM.
	ErrNoLLVM = llvm.ErrNotFound
	// ErrClosed is for a use of a program, or of its kernels, after [Program.Close].
	ErrClosed = errors.New("the program is closed")
	// ErrLaunch is for an entry point, workgroup size, count or offset that cannot be run.
	ErrLaunch = errors.New("cannot dispatch")
)

// Options applies to all the kernels of a program. The zero value is a good
// choice. Fields without a comment are as in [spirv2ll.Options].
type Options struct {
	Specs []spirv.SpecValue
	// CPU narrows the instruction set, as x86-64-v3 does. This machine must have it.
	CPU                  string
	Lanes                int
	Barrier              spirv2ll.Barrier
	Bounds               spirv2ll.Bounds
	Optimization         spirv2ll.Optimization
	Tune                 string
	DisablePasses        []string
	Remarks, PassRemarks func(spirv2ll.Remark)
	PassTimes            func(pass string, took time.Duration)
	// Output receives what kernels print: an [*os.File] at once, so that a fault loses
	// nothing, and any other writer in one Write when a dispatch ends. If it is nil, they print nothing.
	Output io.Writer
	// NoCache neither reads nor writes the cache of compiled kernels on disk.
	NoCache bool
	// Translator stands in for the CPU target. Only this module can make one: its GPU emulator does.
	Translator pipeline.Translator
}

// Program is a module, its compiled kernels, and the program-scope variables
// that they share.
type Program struct {
	opts   Options
	input  []byte
	module func() (*spirv.Module, error) // not needed when the cache has the kernel

	compiling sync.Mutex // guards what follows
	kernels   map[Entry]*Kernel
	code      []*llvm.Code
	instance  instance

	running  sync.RWMutex // held for reading while code is loaded or runs
	closed   bool
	printing sync.Mutex
}

// NewProgram copies a SPIR-V binary or assembly text. Faults in it are
// reported by Compile. For a decoded module, pass its Encode.
func NewProgram(input []byte, opts Options) *Program {
	input, opts.Specs = slices.Clone(input), slices.Clone(opts.Specs)
	if opts.Translator == nil {
		opts.Translator = defaultTranslator()
	}
	return &Program{
		opts: opts, input: input, kernels: map[Entry]*Kernel{},
		module: sync.OnceValues(func() (*spirv.Module, error) { return spirv.Parse(input) }),
	}
}

// Entry picks an entry point, and says what its code may take for granted.
type Entry struct {
	// Name may be empty when the module has one entry point.
	Name string
	// Local is the workgroup size of a kernel that does not declare one.
	// Dimensions left out are 1.
	Local [3]uint32
	// GlobalOffset allows dispatches to have a [Launch.Offset].
	GlobalOffset bool

	largeBuffers bool
}

// Compile returns the kernel for an entry point, compiling it the first time.
// The program's first kernel has the module's Initializer entry points run.
func (p *Program) Compile(ctx context.Context, entry Entry) (*Kernel, error) {
	p.running.RLock()
	defer p.running.RUnlock()
	if p.closed {
		return nil, ErrClosed
	}
	p.compiling.Lock()
	defer p.compiling.Unlock()
	if k := p.kernels[entry]; k != nil {
		return k, nil
	}
	library, err := llvm.Load()
	if err != nil {
		return nil, err
	}
	compiled, err := p.compile(ctx, library, entry)
	if err != nil {
		return nil, err
	}
	return p.load(library, entry, compiled)
}

// load maps a kernel's code, and sets up the program's variables if it is the first.
func (p *Program) load(library *llvm.Library, entry Entry, c *compiled) (*Kernel, error) {
	code, err := library.LoadObject(c.object)
	if err != nil {
		return nil, err
	}
	k := &Kernel{program: p, abi: c.Kernel, entry: entry}
	if k.function, err = code.Lookup(c.Kernel.Symbol); err == nil {
		err = p.instantiate(code, c)
	}
	if err != nil {
		code.Close()
		return nil, err
	}
	if c.Kernel.InstanceBytes > 0 {
		k.instance = hostmem.Address(p.instance.memory)
	}
	p.code, p.kernels[entry] = append(p.code, code), k
	return k, nil
}

// Close waits for dispatches to end, runs the module's Finalizer entry points, and
// frees the code of all the program's kernels. It may be called again. Only a finalizer can make it fail.
func (p *Program) Close() error {
	p.running.Lock()
	defer p.running.Unlock()
	err := p.instance.finalize()
	for _, code := range p.code {
		code.Close()
	}
	p.closed, p.code, p.kernels, p.instance = true, nil, nil, instance{}
	return err
}
