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
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/llvm"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Errors that are wrapped, for [errors.Is]. A fault in a module is a
// [*spirv.Error], and one in its bindings a [*BindingError].
var (
	// ErrNoLLVM is for a machine with no usable libLLVM.
	ErrNoLLVM = llvm.ErrNotFound
	// ErrClosed is for a use of a program, or of its kernels, after [Program.Close].
	ErrClosed = engine.ErrClosed
	// ErrLaunch is for an entry point, workgroup size, count or offset that cannot be run.
	ErrLaunch = engine.ErrLaunch
	// ErrTrap is for a dispatch that an invocation ended, as a failed assertion does.
	ErrTrap = engine.ErrTrap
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

// Program is a module, its compiled kernels, and the program-scope variables that they share.
type Program struct {
	engine  *engine.Program
	kernels sync.Map // *engine.Kernel to *Kernel
}

// NewProgram copies a SPIR-V binary or assembly text. Faults in it are
// reported by Compile. For a decoded module, pass its Encode.
func NewProgram(input []byte, o Options) *Program {
	return &Program{engine: engine.NewProgram(slices.Clone(input), engine.Config{
		Output: o.Output, NoCache: o.NoCache, Translator: o.Translator,
		Options: spirv2ll.Options{
			Specs: slices.Clone(o.Specs), CPU: o.CPU, Tune: o.Tune, Lanes: o.Lanes, Barrier: o.Barrier, Bounds: o.Bounds, Optimization: o.Optimization,
			DisablePasses: slices.Clone(o.DisablePasses), Remarks: o.Remarks, PassRemarks: o.PassRemarks, PassTimes: o.PassTimes,
		},
	})}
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
}

// Compile returns the kernel for an entry point, compiling it the first time.
// The program's first kernel has the module's Initializer entry points run.
func (p *Program) Compile(ctx context.Context, entry Entry) (*Kernel, error) {
	return p.compile(ctx, engine.Entry{Name: entry.Name, Local: entry.Local, GlobalOffset: entry.GlobalOffset})
}

func (p *Program) compile(ctx context.Context, entry engine.Entry) (*Kernel, error) {
	k, err := p.engine.Kernel(ctx, entry)
	switch none := [3]uint32{}; {
	case err != nil:
		return nil, err
	case k.Local == none:
		return nil, fmt.Errorf("%w: %s declares no workgroup size, so it needs a local size", ErrLaunch, k.Entry)
	case entry.Local != none && options.FullSize(entry.Local) != k.Local:
		return nil, fmt.Errorf("%w: %s declares the workgroup size %v, not %v", ErrLaunch, k.Entry, k.Local, options.FullSize(entry.Local))
	}
	kernel, _ := p.kernels.LoadOrStore(k, &Kernel{p, k})
	return kernel.(*Kernel), nil
}

// Reset waits for dispatches to end, then gives the program-scope variables the
// values that they had before the first. No initializer or finalizer runs.
func (p *Program) Reset() { p.engine.Reset() }

// Close waits for dispatches to end, runs the module's Finalizer entry points, and
// frees the code of all the program's kernels. It may be called again. Only a finalizer can make it fail.
func (p *Program) Close() error { return p.engine.Close() }
