package kernel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Propagate folds what the host knows into the kernel: its constants and the size of its grid.
func (k *Kernel) Propagate() {
	f, known := k.Func, &knownGrid{Grid: k.Grid}
	for i, constant := range k.Constants {
		f.Params[len(k.Buffers)+i].ReplaceWith(constant)
	}
	k.setParams(f.Params[:len(k.Buffers)])
	k.Constants = nil
	f.Resolve()
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if call := builtin.Of(v); call != nil && slices.ContainsFunc(derived, call.IsQuery) {
			return simt.Expand(known, b, v)
		}
		return v
	})
	shareIDs(f)
	pass.Settle(f)
	if k.relaxes {
		k.relaxes = false
		relax(f)
	}
	k.prune()
}

// prune folds the comparisons that come out the same for every invocation that gets to them.
func (k *Kernel) prune() {
	r, decided := newReach(k.Func, k.Grid, k.Grid.everyone()), map[*ir.Value]bool{}
	for _, b := range k.Func.Blocks {
		for _, v := range b.Values {
			if who := r.blocks[b.ID]; v.Op == ir.OpICmp && v.Type == ir.I1 && !who.isEmpty() {
				for _, truth := range [...]bool{false, true} {
					r.steps = maxAssumptions
					if r.assume(v, !truth, who).isEmpty() {
						decided[v] = truth
					}
				}
			}
		}
	}
	if len(decided) > 0 {
		k.replace(slices.Collect(maps.Keys(decided)), func(b *ir.Builder, v *ir.Value) *ir.Value { return b.Bool(decided[v]) })
		pass.Simplify(k.Func)
	}
}

// ids are the built-ins that tell invocations apart, and derived those that follow from them and the grid.
var (
	ids     = []spirv.BuiltIn{spirv.BuiltInGlobalInvocationId, spirv.BuiltInLocalInvocationId, spirv.BuiltInWorkgroupId}
	derived = []spirv.BuiltIn{
		spirv.BuiltInNumWorkgroups, spirv.BuiltInWorkgroupSize, spirv.BuiltInEnqueuedWorkgroupSize, spirv.BuiltInGlobalSize,
		spirv.BuiltInGlobalOffset, spirv.BuiltInWorkDim, spirv.BuiltInGlobalLinearId, spirv.BuiltInLocalInvocationIndex,
		builtin.ImplicitArguments, builtin.DispatchPacket,
	}
)

// knownGrid is as much of a simt.Target as the derived built-ins need.
type knownGrid struct {
	simt.Target
	Grid Grid
}

func readID(b *ir.Builder, which spirv.BuiltIn, d int) *ir.Value {
	return b.Builtin(builtin.New(builtin.Query, uint32(which)), ir.I32, b.Int(ir.I32, int64(d)))
}

// shareIDs lets equal reads of an id merge.
func shareIDs(f *ir.Func) {
	first := map[uint32]*builtin.Call{}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if call := builtin.Of(v); call != nil && slices.ContainsFunc(ids, call.IsQuery) {
				first[call.Code] = cmp.Or(first[call.Code], call)
				v.Ref = first[call.Code]
			}
		}
	}
}

// linearID numbers the workgroups, or the invocations of one, with x fastest.
func linearID(b *ir.Builder, which spirv.BuiltIn, sizes [3]uint32) *ir.Value {
	index := b.Zero(ir.I32)
	for d, size := range slices.Backward(sizes[:]) {
		if size > 1 {
			index = b.Add(b.Mul(index, b.Int(ir.I32, int64(size))), readID(b, which, d))
		}
	}
	return index
}

func (g *knownGrid) LocalID(b *ir.Builder, d int) *ir.Value {
	if d == simt.LinearIndex {
		return linearID(b, spirv.BuiltInLocalInvocationId, g.Grid.Local)
	}
	return readID(b, spirv.BuiltInLocalInvocationId, d)
}

func (*knownGrid) GroupID(b *ir.Builder, d int) *ir.Value {
	return readID(b, spirv.BuiltInWorkgroupId, d)
}

func (g *knownGrid) LocalSize(b *ir.Builder, d int) *ir.Value {
	return b.Int(ir.I32, int64(g.Grid.Local[d]))
}

func (g *knownGrid) Groups(b *ir.Builder, d int) *ir.Value {
	return b.Int(ir.I32, int64(g.Grid.Groups[d]))
}

func (*knownGrid) GlobalOffset(b *ir.Builder, _ int) *ir.Value { return b.Zero(ir.I64) }

func (g *knownGrid) Dimensions(b *ir.Builder) *ir.Value {
	return b.Int(ir.I32, int64(g.Grid.Dimensions))
}
