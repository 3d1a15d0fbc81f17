package lower

import (
	"sort"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Options holds the few choices that a target makes for the lowering.
// The zero value gives SPIR-V friendly IR.
type Options struct {
	// Concrete is for targets that run the code. Built-in inputs become queries,
	// an image or a sampler is a pointer, a sampled image is a pair of them, and
	// loops are anchored (see docs/architecture.md).
	Concrete bool
	// AddressSpace places each storage class. Nil is the SPIR-V friendly numbering.
	AddressSpace func(spirv.StorageClass) int
	// SubgroupSize, if not zero, is how many invocations run in step, unless an entry
	// point requires another number. Cooperative matrices need it.
	SubgroupSize int
	// HasFlushControl says that the target can have the machine flush floats and doubles together.
	HasFlushControl bool
	// WholeMatrices leaves the loads, stores and products of a shader's cooperative matrices to the target, where it can.
	WholeMatrices bool
	// OpenCLForm prepares a kernel module for OpenCL C's names: its handles are
	// pointers, and its conversions of vectors are builtins.
	OpenCLForm bool
	// BuiltinGlobals keeps a kernel's built-in variables as globals, as a shader's are.
	BuiltinGlobals bool
	// AuxData restores the attributes and metadata in NonSemantic.AuxData.
	AuxData bool
	// LLVMSymbols takes a kernel module's imports and lists whose names start with llvm. for LLVM's own.
	LLVMSymbols bool
	// Debug gives instructions their [ir.Location].
	Debug DebugLevel
}

// DebugLevel says how much of a module's debug information to keep.
type DebugLevel uint8

// The levels of debug information.
const (
	DebugNone DebugLevel = iota
	DebugLines
	// DebugVariables adds the instructions that describe variables, which a target must expect.
	DebugVariables
)

// Program is what one invocation does, with the facts that IR does not hold.
// In its IR, the Origin of a Pos is the word offset of a SPIR-V instruction.
type Program struct {
	Source *spirv.Module
	Module *ir.Module
	// Shader is true under Vulkan's rules and false under OpenCL's.
	Shader bool
	// Has32BitAddresses is true under Physical32. If the program is concrete, its pointers are still the target's.
	Has32BitAddresses bool
	Entries           []*Entry
	// Initializers run before any of Entries and Finalizers after all, each once and in this order.
	Initializers, Finalizers []*Entry
	Variables                []*Variable
	Specs                    []*Spec // those left open
	Lines                    []Line  // in order of offset
	// Decorated has a kernel module's decorated functions, parameters and instructions, unless it is lowered to run.
	Decorated []DecoratedValue
}

// DecoratedValue is a value with the decorations of its id.
type DecoratedValue struct {
	Value       *ir.Value
	Decorations []Decoration
}

// Entry is an entry point. Nothing calls its function.
type Entry struct {
	Name  string
	Model spirv.ExecutionModel
	Func  *ir.Func
	Modes []Mode
	// LocalSize is all zeros if the module does not fix it.
	LocalSize [3]uint32
	Interface []*Variable
	Args      []Arg
	// FlushesInHardware says that the code relies on [Options.HasFlushControl].
	FlushesInHardware bool
	// IsImplicit marks the initializer that stores the first values which must be computed.
	IsImplicit bool
}

// Mode is an execution mode. Operands that are ids of constants hold their values.
type Mode struct {
	Mode     spirv.ExecutionMode
	Operands []uint32
}

// Arg is a kernel's argument.
type Arg struct {
	Name     string
	TypeName string // as in OpenCL C
	Resource Resource
	// Class is where a pointer points.
	Class     spirv.StorageClass
	IsPointer bool
	// ByValue is the type of the struct that a pointer stands for, or nil.
	ByValue     *ir.Type
	Access      spirv.AccessQualifier // of an image or a pipe
	Decorations []Decoration
}

// Resource says what kind of handle a variable or an argument holds.
type Resource uint8

// The kinds of handle.
const (
	NoHandle Resource = iota
	ImageHandle
	SamplerHandle
	SampledImageHandle
	OtherHandle
)

// Variable is a module-scope OpVariable.
type Variable struct {
	Global   *ir.Global
	Name     string
	Block    string // the name of its struct type
	Class    spirv.StorageClass
	Resource Resource
	// IsBlock marks an interface block, or an array of them.
	IsBlock bool
	// IsOverlaid marks a Workgroup block that starts at the same address as all others that are.
	IsOverlaid bool
	// IsBufferBlock marks a storage buffer of the old kind, in the Uniform class.
	IsBufferBlock bool
	// PerSubgroup marks workgroup memory that each subgroup needs a copy of, if they run side by side.
	PerSubgroup bool
	// IsInitialised says that the module gives it a first value.
	IsInitialised bool
	// IsArray marks an array of descriptors; Count is 0 if its length is open.
	IsArray bool
	Count   uint32
	// Bytes is the size of the variable, or of one descriptor's block.
	Bytes    int64
	ReadOnly bool
	// Decorations are its own, then those of its block's members.
	Decorations []Decoration
	// Ports are the parts of a shader's input or output, if the program is concrete.
	Ports []Port
	Pos   uint32
}

// Decoration is one decoration of an id or, if Member is not -1, of a member.
type Decoration struct {
	Kind     spirv.Decoration
	Member   int
	Operands []uint32
}

// Spec is a specialisation constant that is read from a global.
type Spec struct {
	ID     uint32
	Name   string
	Global *ir.Global
}

// Line says where the instructions from a word offset on came from.
// A Line of 0 is nowhere.
type Line struct {
	Offset       uint32
	File         string
	Line, Column uint32
}

// Literal returns the first operand of the variable's own decoration of a kind.
func (v *Variable) Literal(kind spirv.Decoration) (value uint32, found bool) {
	return decorations(v.Decorations).literal(kind, whole)
}

// Mode returns the operands of the first execution mode of a kind.
func (e *Entry) Mode(mode spirv.ExecutionMode) (operands []uint32, found bool) {
	for _, m := range e.Modes {
		if m.Mode == mode {
			return m.Operands, true
		}
	}
	return nil, false
}

// RequiredSubgroupSize returns the size that e must run at, if there is one.
func (e *Entry) RequiredSubgroupSize() (size int, isRequired bool) {
	if operands, found := e.Mode(spirv.ExecutionModeSubgroupSize); found && operands[0] != anySubgroupSize {
		return int(operands[0]), true
	}
	return 0, false
}

// anySubgroupSize is how SYCL's compiler asks for the device's usual size.
const anySubgroupSize = 1<<32 - 1

// Errorf returns an error about the instruction at a Pos.
func (p *Program) Errorf(kind spirv.ErrorKind, pos uint32, format string, args ...any) *spirv.Error {
	for i := range p.Source.Instructions {
		if in := &p.Source.Instructions[i]; in.Offset == p.Module.Origin(pos) {
			return p.Source.Errorf(kind, in, format, args...)
		}
	}
	return p.Source.Errorf(kind, nil, format, args...)
}

// LineAt returns the source line of the instruction at a Pos.
func (p *Program) LineAt(pos uint32) Line {
	pos = p.Module.Origin(pos)
	after := sort.Search(len(p.Lines), func(i int) bool { return p.Lines[i].Offset > pos })
	if after == 0 {
		return Line{}
	}
	return p.Lines[after-1]
}
