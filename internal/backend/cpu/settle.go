package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// Scalarise leaves a function that calls nothing in scalar SSA form, with reducible flow.
func Scalarise(f *ir.Func) { alone(f).scalarise() }

// alone is a kernel with the default options and no entry point.
func alone(f *ir.Func) *kernel { return &kernel{program: &program{}, m: f.Module, f: f} }

// Settle takes the steps that decide how a function's floats are rounded, as
// Compile would. No later step changes a result, whatever is joined to f.
func Settle(f *ir.Func) {
	k := alone(f)
	k.scalarise()
	k.unroll()
	pass.FuseMultiplyAdds(f)
}
