package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// hoistInvariants moves the scalars that depend on the workgroup alone to a new
// first block, which it returns. Unless loads still have all their guards, one may
// be safe only because of a branch before it, and stays there.
func hoistInvariants(f *ir.Func, hasGuards bool) *ir.Block {
	f.SortBlocks()
	blocks := f.Blocks
	prologue := f.NewBlock("prologue")
	isInvariant := func(v *ir.Value) bool {
		return v.IsConstant() || v.Block == prologue || v.Op == ir.OpParam && v.Imm != subgroupParam
	}
	for _, b := range blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			harmless := v.Effects() == 0 || v.Op == ir.OpLoad && v.Flags&(ir.Invariant|flagSafe) == ir.Invariant|flagSafe && v.Effects() == ir.Traps &&
				(hasGuards || b == blocks[0] || pass.Decompose(f.Module, v.Args[0]).Root == f.Params[dispatchParam])
			if !harmless || v.Op == ir.OpPhi || v.Op == ir.OpBuiltin || v.Type.IsVector() ||
				slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !isInvariant(arg) }) {
				return false
			}
			prologue.Append(v)
			return true
		})
	}
	pass.At(prologue).Br(blocks[0])
	f.Blocks = append([]*ir.Block{prologue}, blocks...)
	return prologue
}
