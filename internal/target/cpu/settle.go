package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// Scalarise leaves a function that calls nothing in scalar SSA form, with reducible flow.
func Scalarise(f *ir.Func) { (&kernel{m: f.Module, f: f}).scalarise() }

// Settle takes the steps that decide how a function's floats are rounded, as
// Compile would. No later step changes a result, whatever is joined to f.
func Settle(f *ir.Func) {
	k := &kernel{m: f.Module, f: f}
	k.scalarise()
	k.unroll()
	pass.FuseMultiplyAdds(f)
}
