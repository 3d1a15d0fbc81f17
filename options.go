package spirv2ll

import "github.com/spirv2ll/spirv2ll/internal/pipeline/options"

// Options says what to make of a module. The zero value asks for every entry point as target-neutral
// IR. Name the fields in a literal: more may come. Each is a flag of the command, and docs/library.md lists them.
type Options = options.Options

// ErrOptions is wrapped by the error for options that have no meaning.
var ErrOptions = options.ErrOptions

// Target is what the IR is for.
type Target = options.Target

// The targets.
const (
	TargetSPIRV  Target = options.SPIRV  // target-neutral, SPIR-V friendly IR
	TargetCPU    Target = options.CPU    // SIMD code that runs whole workgroups
	TargetNVPTX  Target = options.NVPTX  // NVIDIA GPUs
	TargetAMDGPU Target = options.AMDGPU // AMD GPUs
)

// Builtins is how TargetSPIRV names a kernel's builtins. A shader's keep SPIR-V's names.
type Builtins = options.Builtins

// The ways to name builtins.
const (
	BuiltinsSPIRV    Builtins = options.SPIRVNames    // __spirv_ControlBarrier, __spirv_AtomicIAdd
	BuiltinsOpenCL12 Builtins = options.OpenCL12Names // barrier, atomic_add
	BuiltinsOpenCL20 Builtins = options.OpenCL20Names // work_group_barrier, atomic_fetch_add_explicit
)

// Barrier is what OpControlBarrier becomes.
type Barrier = options.Barrier

// The barrier modes.
const (
	BarrierDefault    Barrier = options.BarrierDefault // split on TargetCPU, else convergent
	BarrierConvergent Barrier = options.Convergent     // a convergent call
	BarrierSplit      Barrier = options.Split          // the end of a loop over subgroups
	BarrierYield      Barrier = options.Yield          // a point where a subgroup is suspended
)

// Bounds is what a shader's access outside its buffer or array does.
type Bounds = options.Bounds

// The bounds policies.
const (
	BoundsDefault Bounds = options.BoundsDefault // robust on TargetCPU, else off
	BoundsRobust  Bounds = options.Robust        // a load gives zero and a store is dropped
	BoundsReport  Bounds = options.Report        // the access is reported
	BoundsOff     Bounds = options.Off           // nothing is checked
	// BoundsChecked is BoundsReport, and also reports a barrier that not all invocations
	// reach, a read of unwritten workgroup memory, and a race on workgroup memory.
	BoundsChecked Bounds = options.Checked
)

// Optimization is how hard LLVM is to work.
type Optimization = options.Optimization

// The levels of optimisation. The default is O2.
const (
	O0 Optimization = options.O0
	O1 Optimization = options.O1
	O2 Optimization = options.O2
	O3 Optimization = options.O3
)

// Remark tells of a place where the code is slower than it might be. It has the
// source's File and Line if the module does, the instruction's Offset in words,
// a Message, and the Pass that made it.
type Remark = options.Remark
