// Package abi is the C interface of a CPU kernel. The code generator, the
// header writer and package compute all read it from here.
//
// A kernel is one function, the same for the JIT and for object files:
//
//	void kernel(const Slot *slots, const Dispatch *dispatch, void *arena,
//	            uint64_t first, uint64_t count);
//
// It runs the workgroups first to first+count-1, numbered with x fastest, on
// the calling thread. Threads share slots and dispatch; each has its own arena.
package abi

// Version numbers the layout of everything in this package.
const Version = 1

const (
	// ArenaAlign is the alignment of the arena, of the instance block and of
	// each piece of workgroup memory that is sized at dispatch.
	ArenaAlign = 128
	// MaxInvocations is the size of the largest workgroup.
	MaxInvocations = 1024
	// MaxBufferBytes is the largest buffer that a shader can bind. It keeps every
	// index of a vector of lanes within 31 bits. Kernel pointers have no limit.
	MaxBufferBytes = 1<<31 - 1<<20
)

// Slot passes one parameter. ParamKind says what its two words hold.
type Slot struct {
	Address uintptr
	Size    uint64
}

// Dispatch describes one launch.
type Dispatch struct {
	Version    uint32
	Dimensions uint32
	Groups     [3]uint32
	Local      [3]uint32
	Offset     [3]uint64 // added to the global id
	// Instance is the block that holds program-scope variables.
	Instance uintptr
	// Print is null or an int (*)(void *context, const char *format, ...), such
	// as fprintf. Each printf of an invocation is one call.
	Print        uintptr
	PrintContext uintptr
	// Findings is null, or where a kernel that Reports leaves what it finds.
	Findings uintptr
}

// ParamKind says what a parameter is, and so what its Slot holds.
type ParamKind uint8

// The kinds of parameter.
const (
	// Buffer is the address and size of a storage or uniform buffer, or of what
	// a kernel's global or constant pointer points to.
	Buffer ParamKind = iota
	// PushConstants is the address and size of the push constants.
	PushConstants
	// Value is the address and size of an argument that is passed by value.
	Value
	// Local is workgroup memory sized at dispatch: an offset into the arena, at
	// or past Kernel.ArenaBytes, and a size.
	Local
	// ImageHandle is the address of an Image. Texel buffers are images too.
	ImageHandle
	// SamplerHandle is the address of a Sampler.
	SamplerHandle
	// SampledImageHandle is the address of an Image, with that of a Sampler in
	// place of the size.
	SampledImageHandle
	// SpecConstant is the bits of a spec constant left open, in place of the size.
	SpecConstant
)

// Param describes one Slot of a kernel.
type Param struct {
	Kind ParamKind
	Name string // of the variable or argument; may be empty
	// Block is the name of a buffer's block type, and Member that of its only member; either may be empty.
	Block, Member string
	// Arg is the position of a kernel's argument, or -1.
	Arg int
	// Set and Binding place a shader's resource. Variables that alias one
	// binding share a Param. Binding is the SpecId of a SpecConstant.
	Set, Binding uint32
	// IsArray marks a descriptor array. Its Slot holds the address and number of
	// further Slots, one an element.
	IsArray bool
	// Count is the declared length of a descriptor array, or 0 if it has none.
	Count uint32
	// Bytes is the size of a Value, or the size of a block without its
	// run-time array.
	Bytes uint64
	// Default is the bits of a SpecConstant that the caller does not set.
	Default uint64
	// Scalar is the component type of a Value that is a scalar or a vector, as
	// "i32" or "f16", and Components is their number. Otherwise both are zero.
	Scalar     string
	Components int
	// ReadOnly says that the kernel is declared not to write through it.
	ReadOnly bool
	// Has32BitAddress says that a kernel's Buffer needs its true size, of at most MaxBufferBytes.
	Has32BitAddress bool
}

// IsDescriptor reports whether Set and Binding place it.
func (p *Param) IsDescriptor() bool {
	return p.Arg < 0 && p.Kind != PushConstants && p.Kind != Local && p.Kind != SpecConstant
}

// Role says when a kernel runs.
type Role uint8

// The roles. Initializers and finalizers, the structors, have no parameters, and run as one workgroup.
const (
	// Dispatched is for a kernel that runs when the caller asks.
	Dispatched Role = iota
	// Initializer is for one that runs once for an instance block, after InitSymbol.
	Initializer
	// Finalizer is for one that runs once, after the last dispatch on an instance block.
	Finalizer
)

// SplitStructors separates a module's structors, in the order in which they run, from its other kernels.
func SplitStructors(kernels []Kernel) (dispatched, structors []Kernel) {
	for _, k := range kernels {
		if k.Role == Dispatched {
			dispatched = append(dispatched, k)
		} else {
			structors = append(structors, k)
		}
	}
	return dispatched, structors
}

// Kernel describes one compiled entry point.
type Kernel struct {
	Role   Role
	Entry  string // the entry point's name in the module
	Symbol string // the C function
	// InfoSymbol is the constant Info.
	InfoSymbol string
	Shader     bool // not Kernel
	// Params has one entry for each Slot: all of a kernel's arguments in order,
	// or the resources that a shader uses, by set and binding.
	Params []Param
	// Local is the workgroup size, or all zeros if Dispatch.Local gives it.
	Local [3]uint32
	// Required is the size that the entry point declares, or all zeros.
	Required [3]uint32
	// Lanes is the SIMD width and the subgroup size.
	Lanes int
	// The arena starts with WorkgroupBytes, then SubgroupBytes for each subgroup.
	// When Local is fixed, the first includes the second, which is then zero.
	WorkgroupBytes, SubgroupBytes uint64
	// InstanceBytes is the size of the block of program-scope variables. All
	// kernels of a module share one block.
	InstanceBytes uint64
	// InitSymbol is a void (*)(void *instance) that gives those variables the
	// first values that are constants, or empty if there are none.
	InitSymbol string
	// Prints says that the kernel may call Dispatch.Print.
	Prints bool
	// Reports says that it may write to Dispatch.Findings.
	Reports bool
	// Stage is nil but for a vertex or a fragment shader.
	Stage *Interface
}

// ArenaBytes is the size of one thread's arena for a workgroup of this size,
// not counting Local parameters. It is a multiple of ArenaAlign.
func (k *Kernel) ArenaBytes(local [3]uint32) uint64 {
	// Each row may be padded to whole subgroups.
	lanes := uint64(k.Lanes)
	subgroups := (uint64(local[0]) + lanes - 1) / lanes * uint64(local[1]) * uint64(local[2])
	return k.WorkgroupBytes + k.SubgroupBytes*subgroups
}
