package driver

import (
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
	// Verify checks the IR after every pass, not only the last.
	Verify    bool
	Remarks   func(Remark)
	AfterPass func(pass string, m *llvmgen.Module)

	// only, if set, has the entry points that are wanted of a larger module.
	only *spirv.Module
}
