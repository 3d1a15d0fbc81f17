package builtin

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Where SPIR-V friendly IR calls a kernel's builtin otherwise than with its
// operands and result as they are.

// ReturnsByPointer reports whether the result goes to a first argument that is marked sret.
func (c *Call) ReturnsByPointer() bool {
	switch c.Op() {
	case spirv.OpIAddCarry, spirv.OpISubBorrow, spirv.OpUMulExtended, spirv.OpSMulExtended, spirv.OpBuildNDRange:
		return !c.Shader
	}
	return false
}

// HasByteBools reports whether a vector of truths is passed and returned as bytes.
func (c *Call) HasByteBools() bool {
	op := c.Op()
	return op >= spirv.OpAny && op <= spirv.OpSignBitSet && !c.Shader
}

// EndsInvocation reports whether the builtin never returns.
func (c *Call) EndsInvocation() bool {
	switch c.Op() {
	case spirv.OpKill, spirv.OpTerminateInvocation, spirv.OpIgnoreIntersectionKHR, spirv.OpTerminateRayKHR,
		spirv.OpEmitMeshTasksEXT, spirv.OpAbortKHR:
		return true
	}
	return false
}

// IsInlineInKernels reports whether a plain builtin is instructions in a kernel too.
func (c *Call) IsInlineInKernels() bool {
	op := c.Op()
	return op == spirv.OpBitReverse || op == spirv.OpExpectKHR || op == spirv.OpAssumeTrueKHR
}

// CallFlags returns the flags of the call that stands for v. In a kernel they are the freedoms that its decoration grants.
func (c *Call) CallFlags(v *ir.Value) ir.Flags {
	if c.Shader || !v.Type.IsFloat() {
		return 0
	}
	return v.Flags & ir.FastMath
}
