package spirv2ll

import (
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/translation"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Options says what to make of a module. The zero value asks for every entry
// point as target-neutral IR. Name the fields in a literal: more may come.
type Options struct {
	Target Target
	// CPU is a processor as LLVM names it, such as x86-64-v3, sm_90 or gfx942,
	// and Triple a target triple. For TargetCPU both default to this machine.
	CPU, Triple string
	// LLVMVersion is the oldest LLVM that is to read the text, or 0 for
	// [llvmgen.DefaultLLVM].
	LLVMVersion int
	// Entry keeps only one entry point, given as NAME or NAME:MODEL.
	Entry string
	// Specs replaces the defaults of specialization constants.
	Specs []spirv.SpecValue
	// OpenSpecs leaves specialization constants to be given later, apart from
	// those that size a type or the workgroup.
	OpenSpecs bool
	Barrier   Barrier
	// Lanes is the SIMD width and subgroup size on TargetCPU: 1, 4, 8, 16, 32
	// or 64, or 0 to let the translator choose.
	Lanes int
	// Local fixes an OpenCL kernel's workgroup size. Dimensions left out are 1.
	Local [3]uint32
	// NoGlobalOffset promises that no dispatch has a global offset.
	NoGlobalOffset bool
	// SmallBuffers promises that no OpenCL buffer is larger than a shader's may
	// be, just under 2 GiB. TargetCPU then computes addresses in 32 bits.
	SmallBuffers bool
	// Bounds is for TargetCPU. The GPU targets also have BoundsRobust.
	Bounds Bounds
	// SymbolPrefix starts the C names of kernels on TargetCPU, so that several
	// shaders called main can be linked into one program.
	SymbolPrefix string
	// EmbedProperties adds the JSON form of [spirv.Properties] to the module, as
	// the string in the metadata !spirv2ll.properties.
	EmbedProperties bool
	// Debug carries source lines into the output, and variables too on
	// TargetSPIRV, and on TargetCPU with one lane at O0.
	Debug        bool
	Optimization Optimization
	// Remarks, if set, is told where the code is slower than it might be.
	Remarks func(Remark)
	// AfterPass, if set, is shown the IR after each pass. It must not change it.
	AfterPass func(pass string, m *llvmgen.Module)
}

// ErrOptions is wrapped by the error for options that have no meaning.
var ErrOptions = translation.ErrOptions

// Target is what the IR is for.
type Target = pipeline.Target

// The targets.
const (
	TargetSPIRV  Target = pipeline.SPIRV  // target-neutral, SPIR-V friendly IR
	TargetCPU    Target = pipeline.CPU    // SIMD code that runs whole workgroups
	TargetNVPTX  Target = pipeline.NVPTX  // NVIDIA GPUs
	TargetAMDGPU Target = pipeline.AMDGPU // AMD GPUs
)

// Barrier is what OpControlBarrier becomes.
type Barrier = pipeline.Barrier

// The barrier modes.
const (
	BarrierDefault    Barrier = pipeline.BarrierDefault // split on TargetCPU, else convergent
	BarrierConvergent Barrier = pipeline.Convergent     // a convergent call
	BarrierSplit      Barrier = pipeline.Split          // the end of a loop over subgroups
	BarrierYield      Barrier = pipeline.Yield          // a point where a subgroup is suspended
)

// Bounds is what a shader's access outside its buffer or array does.
type Bounds = pipeline.Bounds

// The bounds policies.
const (
	BoundsDefault Bounds = pipeline.BoundsDefault // robust on TargetCPU, else off
	BoundsRobust  Bounds = pipeline.Robust        // a load gives zero and a store is dropped
	BoundsReport  Bounds = pipeline.Report        // the access is reported
	BoundsOff     Bounds = pipeline.Off           // nothing is checked
	// BoundsChecked is BoundsReport, and also reports a barrier that not all invocations
	// reach, a read of unwritten workgroup memory, and a race on workgroup memory.
	BoundsChecked Bounds = pipeline.Checked
)

// Optimization is how hard LLVM is to work.
type Optimization = translation.Optimization

// The levels of optimisation. The default is O2.
const (
	O0 Optimization = translation.O0
	O1 Optimization = translation.O1
	O2 Optimization = translation.O2
	O3 Optimization = translation.O3
)

// Remark tells of a place where the code is slower than it might be. It has the
// source's File and Line if the module does, the instruction's Offset in words,
// and a Message.
type Remark = pipeline.Remark
