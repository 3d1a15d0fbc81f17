package gpu

import (
	"math"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// recipe is after × function(before × x).
type recipe struct {
	function      Function
	before, after float64
}

// Vulkan's bounds on these are written for such hardware, and OpenCL's native functions have none.
var (
	glslRecipes = map[spirv.GLSLOp]recipe{
		spirv.GLSLExp2: {Exp2, 1, 1}, spirv.GLSLExp: {Exp2, math.Log2E, 1},
		spirv.GLSLLog2: {Log2, 1, 1}, spirv.GLSLLog: {Log2, 1, math.Ln2},
		spirv.GLSLSin: {Sin, 1, 1}, spirv.GLSLCos: {Cos, 1, 1}, spirv.GLSLInverseSqrt: {Rsqrt, 1, 1},
	}
	openCLRecipes = map[spirv.OpenCLOp]recipe{
		spirv.OpenCLNativeExp2: {Exp2, 1, 1}, spirv.OpenCLNativeExp: {Exp2, math.Log2E, 1}, spirv.OpenCLNativeExp10: {Exp2, math.Ln10 / math.Ln2, 1},
		spirv.OpenCLNativeLog2: {Log2, 1, 1}, spirv.OpenCLNativeLog: {Log2, 1, math.Ln2}, spirv.OpenCLNativeLog10: {Log2, 1, math.Ln2 / math.Ln10},
		spirv.OpenCLNativeSin: {Sin, 1, 1}, spirv.OpenCLNativeCos: {Cos, 1, 1}, spirv.OpenCLNativeRsqrt: {Rsqrt, 1, 1},
	}
)

// approximate uses the hardware's instructions where the precision rules allow.
// They may flush denormals. It returns v for any other builtin.
func (k *function) approximate(b *ir.Builder, v *ir.Value) *ir.Value {
	var r recipe
	switch call := builtin.Of(v); call.Set {
	case builtin.GLSL:
		r = glslRecipes[spirv.GLSLOp(call.Code)]
	case builtin.OpenCL:
		r = openCLRecipes[spirv.OpenCLOp(call.Code)]
	}
	if r == (recipe{}) || v.Type.Scalar() != ir.F32 || len(v.Args) != 1 || v.Args[0].Type != v.Type ||
		k.hasFloatMode(spirv.ExecutionModeDenormPreserve, 32) {
		return v
	}
	scaled := func(x *ir.Value, by float64) *ir.Value {
		if by == 1 {
			return x
		}
		return b.FMul(x, b.Float(ir.F32, by))
	}
	members := b.Members(v.Args[0])
	for i, x := range members {
		members[i] = scaled(k.Vendor.Approximate(b, r.function, scaled(x, r.before)), r.after)
	}
	return b.Compose(v.Type, members...)
}
