// Package options has the one type that says what to make of a module. The root
// package publishes it by alias, so it has no methods that users are not meant to call.
package options

import (
	"time"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Options says what to make of a module.
type Options struct {
	Target Target
	// CPU is a processor as LLVM names it, such as x86-64-v3, sm_90 or gfx942,
	// and Triple a target triple. For the CPU both default to this machine.
	CPU, Triple string
	// Tune shapes CPU code for avx512, avx2, sse or neon, whatever instructions it may use. Empty goes by CPU.
	Tune string
	// LLVMVersion is the oldest LLVM that is to read the text, or 0 for [ir.DefaultLLVM].
	LLVMVersion int
	// Entry keeps only one entry point, given as NAME or NAME:MODEL.
	Entry string
	// Specs replaces the defaults of specialization constants.
	Specs []spirv.SpecValue
	// OpenSpecs leaves specialization constants to be given later, apart from
	// those that size a type or the workgroup.
	OpenSpecs bool
	Barrier   Barrier
	// Lanes is the SIMD width and subgroup size on the CPU: 1, 4, 8, 16, 32
	// or 64, or 0 to let the translator choose.
	Lanes int
	// Local fixes an OpenCL kernel's workgroup size. Dimensions left out are 1.
	Local [3]uint32
	// NoGlobalOffset promises that no dispatch has a global offset.
	NoGlobalOffset bool
	// SmallBuffers promises that no OpenCL buffer is larger than a shader's may
	// be, just under 2 GiB. The CPU then computes addresses in 32 bits.
	SmallBuffers bool
	// Bounds is for the CPU. The GPU targets also have Robust.
	Bounds Bounds
	// SymbolPrefix starts the C names of kernels on the CPU, so that several
	// shaders called main can be linked into one program.
	SymbolPrefix string
	// Builtins says how the neutral target names a kernel's builtins.
	Builtins Builtins
	// BuiltinGlobals makes a kernel's built-in variables globals instead of calls. It needs SPIR-V's names.
	BuiltinGlobals bool
	// NoArgNames leaves out kernel_arg_name. NoRecordedArgTypes has kernel_arg_type and its qualifiers
	// follow from the module's types, even where the producer has recorded the source's.
	NoArgNames, NoRecordedArgTypes bool
	// AuxData restores the attributes and metadata that llvm-spirv has kept in NonSemantic.AuxData, on the neutral target.
	AuxData bool
	// LLVMSymbols takes a kernel module's imports whose names start with llvm. for LLVM's intrinsics, and
	// its llvm.global_ctors and the like for LLVM's lists, on the neutral target. Only LLVM can tell if they are valid.
	LLVMSymbols bool
	// EmbedProperties adds the JSON form of [spirv.Properties] to the module, as
	// the string in the metadata !spirv2ll.properties.
	EmbedProperties bool
	// Debug carries source lines into the output, and variables too on the
	// neutral target, and on the CPU with one lane at O0.
	Debug        bool
	Optimization Optimization
	// DisablePasses names optional passes to leave out.
	DisablePasses []string
	// Remarks, if set, is told where the code is slower than it might be, and
	// PassRemarks what the passes did to make it faster.
	Remarks, PassRemarks func(Remark)
	// AfterPass, if set, is shown the IR after each pass. It must not change it.
	AfterPass func(pass string, m *ir.Module)
	// PassTimes, if set, is told how long each pass took.
	PassTimes func(pass string, took time.Duration)
}

// Target is what the IR is for.
type Target uint8

// The targets.
const (
	SPIRV Target = iota
	CPU
	NVPTX
	AMDGPU
)

// Builtins is a way to name a kernel's builtins.
type Builtins uint8

// The ways.
const (
	SPIRVNames Builtins = iota
	OpenCL12Names
	OpenCL20Names
)

// Barrier is what OpControlBarrier becomes.
type Barrier uint8

// The barrier modes. The default is Split on the CPU, and Convergent elsewhere.
const (
	BarrierDefault Barrier = iota
	Convergent
	Split
	Yield
)

// Bounds is what a shader's access outside its object does.
type Bounds uint8

// The bounds policies. The default is Robust on the CPU, and Off elsewhere.
const (
	BoundsDefault Bounds = iota
	Robust
	Report
	Off
	// Checked is Report, with barriers and workgroup memory watched too.
	Checked
)

// Reports tells whether accesses out of range are recorded.
func Reports(b Bounds) bool { return b == Report || b == Checked }

// Optimization is a level of optimisation whose zero value is the default.
type Optimization uint8

// The levels.
const (
	optimizeDefault Optimization = iota
	O0
	O1
	O2
	O3
)

// Level returns the number after -O.
func Level(o Optimization) int {
	if o == optimizeDefault {
		o = O2
	}
	return int(o - O0)
}

// Remark is what a pass has to say of an instruction.
type Remark struct {
	File    string // of the source, if the module has line information
	Line    int
	Offset  uint32 // of the instruction, in words
	Message string
	Pass    string
}

// FullSize fills in the dimensions that a workgroup size leaves out.
func FullSize(local [3]uint32) [3]uint32 {
	if local == [3]uint32{} {
		return local
	}
	return [3]uint32{max(local[0], 1), max(local[1], 1), max(local[2], 1)}
}

// IsWatched reports whether a caller wants to hear from the passes, so that no cache can stand in for them.
func IsWatched(o *Options) bool {
	return o.Remarks != nil || o.PassRemarks != nil || o.AfterPass != nil || o.PassTimes != nil
}
