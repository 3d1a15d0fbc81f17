package pipeline

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spirv2ll/spirv2ll/internal/backend/amdgpu"
	"github.com/spirv2ll/spirv2ll/internal/backend/gpu"
	"github.com/spirv2ll/spirv2ll/internal/backend/nvptx"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Target is what the IR is for.
type Target uint8

// The targets.
const (
	SPIRV Target = iota
	CPU
	NVPTX
	AMDGPU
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

// Remark tells of a place where the code is slower than it might be.
type Remark struct {
	File    string // of the source, if the module has line information
	Line    int
	Offset  uint32 // of the instruction, in words
	Message string
}

// Options says what to make of a module.
type Options struct {
	Target      Target
	CPU, Triple string
	// VectorBits is the width of the CPU's registers. Zero goes by CPU, or by this machine.
	VectorBits  int
	LLVMVersion int
	Entry       string // NAME or NAME:MODEL; empty is all
	Specs       []spirv.SpecValue
	OpenSpecs   bool
	Barrier     Barrier
	Lanes       int
	Local       [3]uint32
	Bounds      Bounds
	// NoGlobalOffset promises that abi.Dispatch.Offset is zero.
	NoGlobalOffset bool
	// SmallBuffers promises that no buffer has more than abi.MaxBufferBytes.
	SmallBuffers bool
	SymbolPrefix string
	Debug        bool
	OptLevel     int
	// Verify checks the IR after every pass, not only the last. So does EnvVerify.
	Verify    bool
	Remarks   func(Remark)
	AfterPass func(pass string, m *llvmgen.Module)

	// only, if set, has the entry points that are wanted of a larger module.
	only *spirv.Module
}

// EnvVerify is the environment variable that has the IR verified after every pass.
const EnvVerify = "SPIRV2LL_VERIFY"

func (o *Options) verifies() bool { return o.Verify || os.Getenv(EnvVerify) != "" }

// defaultPasses is LLVM's own pipeline for the level of optimisation.
func (o *Options) defaultPasses() string { return fmt.Sprintf("default<O%d>", o.OptLevel) }

// showsVariables reports whether a debugger is to see the variables of a CPU kernel, which slows it down.
func (o *Options) showsVariables() bool {
	return o.Debug && o.Target == CPU && o.Lanes == 1 && o.OptLevel == 0
}

func (o *Options) after(pass string, m *llvmgen.Module) {
	if o.AfterPass != nil {
		o.AfterPass(pass, m)
	}
}

func (o *Options) vendor() (gpu.Vendor, error) {
	version := cmp.Or(o.LLVMVersion, llvmgen.DefaultLLVM)
	if o.Target == AMDGPU {
		return amdgpu.New(o.CPU, o.Triple, version)
	}
	return nvptx.New(o.CPU, o.Triple, version)
}
