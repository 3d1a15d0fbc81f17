// Package builtin describes the operations that LLVM cannot say, and holds the
// bodies that all targets share.
package builtin

import (
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin/mangle"
	"github.com/spirv2ll/spirv2ll/internal/builtin/texel"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Set says which family a builtin belongs to, and so what its Code means.
type Set uint8

// The families.
const (
	// Core is an instruction of the core grammar. Code is its spirv.Op.
	Core Set = iota
	// GLSL is an instruction of GLSL.std.450. Code is its spirv.GLSLOp.
	GLSL
	// OpenCL is an instruction of OpenCL.std. Code is its spirv.OpenCLOp.
	OpenCL
	// DebugPrintf takes the values to print; its format is in the Call.
	DebugPrintf
	// Query reads a built-in variable. Code is its spirv.BuiltIn. If the
	// variable is a vector of ids or sizes, the argument picks a component.
	Query
	// Internal is an operation of our own. Code is an InternalOp.
	Internal
)

// InternalOp is an operation that passes and targets use among themselves.
type InternalOp uint32

// The internal operations.
const (
	// Anchor gives true. A branch on it, with its other edge to a loop's header,
	// keeps a block that leaves the loop inside it, so that the subgroup
	// operations there meet only the invocations of the same iteration.
	Anchor InternalOp = iota
	// Print formats its arguments by the C format that is the first of them, and
	// gives an i32. Integers are i32 or i64 and floats are double, as in C.
	Print
	// BytesLeft gives, as an i32, the bytes from a pointer to the end of its buffer.
	BytesLeft
	// Room gives, as an i64, the bytes from a pointer on that bounds allow to be accessed.
	Room
	// Flush gives a scalar float, or for a denormal, a zero of its sign.
	Flush
	// NonUniform gives its argument, which has that decoration.
	NonUniform
	// Address32 gives a pointer's address as an i32, in a module with 32-bit addressing.
	Address32
	// PointerAt32 is its inverse.
	PointerAt32
	// FirstTargetOp and those after it mean what a target says.
	FirstTargetOp
)

// Call is the static part of a use of a builtin. The IR value's arguments are
// the instruction's operands in order, with each literal word as an i32 constant.
type Call struct {
	Set  Set
	Code uint32
	// Symbol is the name of the function in SPIR-V friendly LLVM IR.
	Symbol string
	// Params has the arguments' types as the module declares them, if it is lowered for OpenCL C's names.
	Params []mangle.Param
	// Shader says that Vulkan's rules hold, for precision too, and not OpenCL's.
	Shader bool
	// Rounding counts if IsRounded. It and Saturate are a conversion's decorations.
	Rounding  spirv.FPRoundingMode
	IsRounded bool
	Saturate  bool
	// OrdersZeros says that a shader's minimum or maximum takes -0 to be less than +0.
	OrdersZeros bool
	// Image describes the image that the first operand is, holds or points to.
	Image *Image
	// Hints is what the target knows of that image.
	Hints texel.Hints
	// SignedTexel says that the texel that is read or written has a signed type.
	SignedTexel bool
	// Format is the text of a DebugPrintf.
	Format string
	// Pointee is what the first pointer operand points to, where its type says.
	Pointee *ir.Type
	// WritesWorkgroup says that this pointer is to workgroup memory.
	WritesWorkgroup bool

	effects    ir.Effects
	isVolatile bool
}

// Image is an OpTypeImage.
type Image struct {
	Dim                          spirv.Dim
	Depth, Arrayed, Multisampled bool
	Format                       spirv.ImageFormat
	// IsOfKernel says that OpenCL's rules hold.
	IsOfKernel bool
	// IsView says that its descriptor is an abi.ImageView.
	IsView bool
}

// OpenCLName returns the name of the image's type in OpenCL C, without its _t.
func (image *Image) OpenCLName() string {
	name := "image" + strings.ToLower(image.Dim.String())
	if image.Dim == spirv.DimBuffer {
		name = "image1d_buffer"
	}
	if image.Arrayed {
		name += "_array"
	}
	if image.Multisampled {
		name += "_msaa"
	}
	if image.Depth {
		name += "_depth"
	}
	return name
}

// New returns the Call for an operation, with the effects that its row gives.
func New(set Set, code uint32) *Call {
	return &Call{Set: set, Code: code, effects: effectsOf(set, code)}
}

// NewCore returns the Call for a core instruction.
func NewCore(op spirv.Op) *Call { return New(Core, uint32(op)) }

// NewInternal returns the Call for an operation of our own.
func NewInternal(op InternalOp, name string, effects ir.Effects) *Call {
	return &Call{Set: Internal, Code: uint32(op), Symbol: name, effects: effects}
}

// Of returns the builtin that v uses, or nil.
func Of(v *ir.Value) *Call {
	if v.Op != ir.OpBuiltin {
		return nil
	}
	call, _ := v.Ref.(*Call)
	return call
}

// Effects returns what the builtin does besides giving a value.
func (c *Call) Effects() ir.Effects { return c.effects }

// MakeVolatile keeps a read or write of an image from being moved, merged or dropped.
func (c *Call) MakeVolatile() { c.isVolatile, c.effects = true, anything }

// IsGroupOperation reports whether the result depends on which invocations of a subgroup or workgroup take part.
func (c *Call) IsGroupOperation() bool {
	if c.Set != Core || c.effects&ir.Convergent == 0 {
		return false
	}
	class := c.Op().Class()
	return class == "Non-Uniform" || class == "Group" || c.Op() == spirv.OpExtInst
}

// SymbolName returns Symbol, or if there is none, the operation's name.
func (c *Call) SymbolName() string {
	if c.Symbol != "" {
		return c.Symbol
	}
	return c.String()
}

// Op returns the core instruction, or OpNop if c is nil or of another family.
func (c *Call) Op() spirv.Op {
	if c == nil || c.Set != Core {
		return spirv.OpNop
	}
	return spirv.Op(c.Code)
}

// Is reports whether c is this internal operation. A nil c is none.
func (c *Call) Is(op InternalOp) bool { return c != nil && c.Set == Internal && c.Code == uint32(op) }

// String names the operation as a user knows it.
func (c *Call) String() string {
	switch c.Set {
	case Core:
		return c.Op().String()
	case GLSL:
		return "GLSL.std.450 " + spirv.GLSLOp(c.Code).String()
	case OpenCL:
		return "OpenCL.std " + spirv.OpenCLOp(c.Code).String()
	case DebugPrintf:
		return "DebugPrintf"
	case Query:
		return "BuiltIn " + spirv.BuiltIn(c.Code).String()
	}
	return c.Symbol
}

// IsVariadic reports whether the builtin takes a format and any further arguments.
func (c *Call) IsVariadic() bool {
	return c.Set == DebugPrintf || c.Set == OpenCL && spirv.OpenCLOp(c.Code) == spirv.OpenCLPrintf
}

// FixedArgs returns how many of a use's arguments are declared parameters.
func (c *Call) FixedArgs(all int) int {
	if c.IsVariadic() {
		return 1
	}
	return all
}
