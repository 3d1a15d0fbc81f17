// Package cpu turns what one invocation does into a function that runs whole
// workgroups, with a subgroup's invocations on the lanes of SIMD vectors.
// docs/architecture.md explains the steps.
package cpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// DefaultSubgroupSize is the width of a kernel that can observe its subgroup.
const DefaultSubgroupSize = 16

// Options says how to compile.
type Options struct {
	Machine Machine
	Lanes   int       // 0 leaves the choice open
	Local   [3]uint32 // for kernels that do not fix it; zeros leave it to the dispatch
	Robust  bool
	// Reports has accesses out of range recorded in the dispatch's findings. Checks
	// adds what goes wrong with barriers and workgroup memory.
	Reports, Checks bool
	Yield           bool
	// NoGlobalOffset promises that abi.Dispatch.Offset is zero.
	NoGlobalOffset bool
	// SmallBuffers promises that no buffer has more than abi.MaxBufferBytes.
	SmallBuffers bool
	SymbolPrefix string
	// Verify checks the IR after each step.
	Verify bool
	// AfterStep and Remark may be nil.
	AfterStep func(name string)
	Remark    func(pos uint32, message string)
}

// LowerOptions returns the lowering's choices for this target.
func LowerOptions(options Options) lower.Options {
	size := options.Lanes
	if size == 0 {
		size = DefaultSubgroupSize
	}
	return lower.Options{
		Concrete: true, AddressSpace: func(spirv.StorageClass) int { return 0 }, SubgroupSize: size,
		HasFlushControl: options.Machine.IsX86 || options.Machine.IsAArch64(),
	}
}

// Compile replaces p's module by one that has a function of the C ABI for each
// compute entry point.
func Compile(p *lower.Program, options Options) (kernels []abi.Kernel, err error) {
	err = p.Bounded(func() error {
		kernels, err = compileKernels(p, options)
		return err
	})
	return kernels, err
}

func compileKernels(p *lower.Program, options Options) ([]abi.Kernel, error) {
	m := p.Module
	if m.PointerBytes != 8 {
		return nil, p.Source.Errorf(spirv.Unsupported, nil, "32-bit addressing on the cpu target; compile the kernel for spirv64")
	}
	m.Triple = options.Machine.Triple
	clear(m.ScopeNames[:ir.ScopeThread])
	shared := newProgram(p, options)
	entries := slices.DeleteFunc(slices.Clone(p.Entries), func(e *lower.Entry) bool {
		return e.Model != spirv.ExecutionModelGLCompute && e.Model != spirv.ExecutionModelKernel
	})
	if len(entries) == 0 {
		return nil, p.Source.Errorf(spirv.Unsupported, nil,
			"the cpu target needs a GLCompute or Kernel entry point that is no Initializer or Finalizer, and has none")
	}
	// In the order in which they run, so that each knows the functions whose addresses the earlier ones stored.
	if err := shared.compileStructors(p.Initializers, abi.Initializer); err != nil {
		return nil, err
	}
	for _, e := range entries {
		if err := shared.compileEntry(e, abi.Dispatched); err != nil {
			return nil, err
		}
	}
	if err := shared.compileStructors(p.Finalizers, abi.Finalizer); err != nil {
		return nil, err
	}
	kernels, exported := shared.kernels, shared.exported
	if initialiser := shared.buildInitialiser(); initialiser != nil {
		exported = append(exported, initialiser)
		for i := range kernels {
			kernels[i].InstanceBytes, kernels[i].InitSymbol = uint64(max(shared.instanceBytes, 1)), initialiser.Name
		}
	}
	pass.DeadSymbols(m, exported...)
	shared.hideConstants()
	return kernels, nil
}

// The parameters of a kernel's function until the loop over workgroups is put round it.
const (
	slotsParam = iota
	dispatchParam
	arenaParam
	groupParam    // x, y and z
	subgroupParam = groupParam + 3
)

// kernel is the state of compiling one entry point.
type kernel struct {
	*program
	entry *lower.Entry
	m     *ir.Module
	f     *ir.Func
	abi   abi.Kernel
	grid  grid
	arena arena
	// isOrdered says that barriers are left, so that subgroups keep state between turns.
	isOrdered bool
	// isResumable says that f runs one subgroup up to its next barrier.
	isResumable bool
	// rival, if there is one, is the same kernel at one lane.
	rival   *kernel
	isRival bool
	// taken holds the functions whose addresses f may see.
	taken []*ir.Func
	err   error
}

type step struct {
	name string
	run  func(*kernel)
}

func each(transform func(*ir.Func)) func(*kernel) {
	return func(k *kernel) { transform(k.f) }
}

// steps is the pipeline.
var steps = []step{
	{"inline", (*kernel).inline},
	{"bind", (*kernel).bind},
	{"expand", (*kernel).expand},
	{"outline", (*kernel).compileOutlined},
	{"scalarise", (*kernel).scalarise},
	{"unroll", (*kernel).unroll},
	{"fuse", each(pass.FuseMultiplyAdds)},
	{"legalise", (*kernel).legalise},
	{"check", (*kernel).addChecks},
	{"shapes", (*kernel).chooseWidth},
	{"widen", (*kernel).widen},
	{"barriers", (*kernel).splitAtBarriers},
	{"masks", (*kernel).spreadMasks},
	{"launch", (*kernel).launch},
}

// StepNames returns the names that AfterStep is called with.
func StepNames() []string {
	names := make([]string, len(steps))
	for i, s := range steps {
		names[i] = s.name
	}
	return names
}

func (k *kernel) compile() error {
	for i, s := range steps {
		if s.run(k); k.err != nil {
			return k.err
		}
		if k.options.AfterStep != nil {
			k.options.AfterStep(s.name)
		}
		if k.options.Verify || i == len(steps)-1 {
			if err := k.f.Verify(); err != nil {
				return fmt.Errorf("internal error after the step %q: %w", s.name, err)
			}
		}
	}
	return nil
}

// refuse records the first error. The step goes on with any well-typed value.
func (k *kernel) refuse(kind spirv.ErrorKind, pos uint32, format string, args ...any) {
	if k.err == nil {
		k.err = k.Errorf(kind, pos, format, args...)
	}
}

func (k *kernel) remark(pos uint32, message string) {
	if k.options.Remark != nil && !k.isRival {
		k.options.Remark(pos, message)
	}
}

func (k *kernel) newFunc(name string, result *ir.Type) *ir.Func {
	f := k.m.NewFunc(name, result, ir.Ptr, ir.Ptr, ir.Ptr, ir.I32, ir.I32, ir.I32, ir.I32)
	for i, name := range [...]string{"slots", "dispatch", "arena", "group.x", "group.y", "group.z", "subgroup"} {
		f.Params[i].Name = name
	}
	f.Linkage, f.Pos = ir.Internal, k.entry.Func.Pos
	return f
}

func (k *kernel) inline() {
	k.f = k.newFunc(k.entry.Name+".subgroup", ir.Void)
	k.abi = abi.Kernel{Entry: k.entry.Name, Shader: k.entry.Model == spirv.ExecutionModelGLCompute}
	k.arena = k.pinned.arena
	k.readLocalSize()
	b := pass.At(k.f.NewBlock("entry"))
	b.Pos = k.f.Pos
	b.Call(k.entry.Func, k.loadArguments(b)...)
	b.Ret()
	k.inlineCalls()
}

func (k *kernel) inlineCalls() {
	if err := pass.Inline(k.f); errors.Is(err, pass.ErrTooLarge) {
		k.refuse(spirv.OverLimit, k.f.Pos, "more than %d instructions after inlining", pass.MaxInlined)
	}
	builtin.BranchOnFormats(k.f)
}

func (k *kernel) scalarise() {
	pass.ShareConstants(k.f, 0)
	pass.LoopLargeCopies(k.f, 0)
	accessPackedAsWords(k.f)
	pass.Scalarise(k.f)
	pass.MakeReducible(k.f)
	pass.ExpandSwitches(k.f)
	k.promote()
}

// promote repeats, because a variable that held a pointer may have hidden another.
func (k *kernel) promote() {
	for before := -1; ; {
		if k.options.Reports {
			keepStrayAccesses(k.f)
		}
		pass.SplitAllocas(k.f)
		pass.Promote(k.f)
		pass.Simplify(k.f)
		left := len(pass.Allocas(k.f))
		if left == 0 || left == before {
			return
		}
		before = left
	}
}
