package kernel

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// avoiders returns, by ID, the blocks from which the end can be reached without passing one.
func avoiders(f *ir.Func, avoided *ir.Block) []bool {
	found := make([]bool, f.NumBlocks())
	work := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return len(b.Succs) > 0 })
	for ; len(work) > 0; work = work[1:] {
		if b := work[0]; b != avoided && !found[b.ID] {
			found[b.ID], work = true, append(work, b.Preds...)
		}
	}
	return found
}

// barriersAreUniform proves that each branch that decides whether a barrier is
// met goes the same way in a whole workgroup. An invocation that has returned
// holds no barrier up, but one that went on to another kernel's work would.
func barriersAreUniform(f *ir.Func) bool {
	loops, seen := pass.FindLoops(f), map[*ir.Block]bool{}
	work := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return !slices.ContainsFunc(b.Values, isBarrier) })
	for ; len(work) > 0; work = work[1:] {
		free := avoiders(f, work[0])
		for _, b := range f.Blocks {
			if len(b.Succs) < 2 || seen[b] || !slices.ContainsFunc(b.Succs, func(s *ir.Block) bool { return free[s.ID] != free[b.Succs[0].ID] }) {
				continue
			}
			if !isUniform(b.Terminator().Args[0], b, loops, map[*ir.Value]bool{}) {
				return false
			}
			seen[b], work = true, append(work, b)
		}
	}
	return true
}

// isUniform reports whether a value is the same for all of a workgroup that is at a block, in step.
func isUniform(v *ir.Value, at *ir.Block, loops *pass.Loops, assumed map[*ir.Value]bool) bool {
	switch {
	case v.IsConstant(), assumed[v], builtin.Of(v).IsQuery(spirv.BuiltInWorkgroupId):
		return true
	case v.Op == ir.OpPhi:
		if loop := loops.Of(v.Block); loop == nil || loop.Header != v.Block || len(v.Args) != 2 || !loops.Holds(loop, at) {
			return false
		}
	case v.Op == ir.OpParam, v.Op == ir.OpAlloca, v.Op == ir.OpBuiltin, v.Effects()&^ir.Traps != 0:
		return false
	}
	assumed[v] = true
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !isUniform(arg, at, loops, assumed) })
}
