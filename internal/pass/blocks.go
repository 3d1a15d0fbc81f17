package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// tidyBlocks is JoinBlocks, and may also turn cheap arms into selects. It reports whether anything changed.
func tidyBlocks(f *ir.Func, selects bool) (changed bool) {
	for _, b := range f.Blocks {
		changed = foldBranch(b) || changed
	}
	if changed || !selects {
		f.SortBlocks()
	}
	// From the end, so that inner diamonds go before the outer ones.
	for _, b := range slices.Backward(f.Blocks) {
		if selects && len(b.Values) > 0 && b.Terminator().Op == ir.OpCondBr {
			changed = flattenArms(b) || changed
		}
		for len(b.Succs) == 1 && len(b.Preds) != 1 && absorbNext(b) {
			changed = true
		}
	}
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && absorbNext(b) {
			changed = true
		}
	}
	if changed {
		f.SortBlocks()
		f.Resolve()
	}
	return changed
}

func foldBranch(b *ir.Block) bool {
	last := b.Terminator()
	if len(b.Succs) == 0 || last.Op == ir.OpBr || !last.Args[0].IsConstant() || last.Args[0].Op > ir.OpUndef {
		return false
	}
	taken := 0
	if last.Op == ir.OpCondBr && !last.Args[0].Is(1) {
		taken = 1
	} else if last.Op == ir.OpSwitch {
		taken = slices.Index(last.Args[1:], last.Args[0]) + 1
	}
	KeepEdge(b, taken)
	return true
}

// KeepEdge turns b's branch into a jump along one of its edges.
func KeepEdge(b *ir.Block, taken int) {
	for i, s := range b.Succs {
		if i != taken {
			s.RemovePred(slices.Index(s.Preds, b))
		}
	}
	last := b.Terminator()
	last.Op, last.Args, b.Succs = ir.OpBr, nil, []*ir.Block{b.Succs[taken]}
}

// absorbNext moves b's only successor into b, if nothing else leads there.
func absorbNext(b *ir.Block) bool {
	next := b.Succs[0]
	if len(next.Preds) != 1 || next == b {
		return false
	}
	b.Values = b.Values[:len(b.Values)-1]
	for _, v := range next.Values {
		if v.Op == ir.OpPhi {
			v.ReplaceWith(v.Args[0])
		} else if v.Op != ir.OpCopy {
			b.Append(v)
		}
	}
	next.Values, next.Preds = nil, nil
	next.MoveSuccs(b)
	return true
}

// maxFlattened is the most work that an arm may do where it was not asked to.
const maxFlattened = 8

func isCheapArm(arm *ir.Block) bool {
	if len(arm.Preds) != 1 || arm.Terminator().Op != ir.OpBr || len(arm.Values) > maxFlattened+1 {
		return false
	}
	return !slices.ContainsFunc(arm.Values[:len(arm.Values)-1], func(v *ir.Value) bool {
		return v.Op == ir.OpPhi || v.Op == ir.OpCopy || v.Effects() != 0 || v.Op == ir.OpFDiv || v.IsIntrinsic(ir.Sqrt)
	})
}

// flattenArms runs both sides of a small diamond or triangle, and selects.
func flattenArms(b *ir.Block) bool {
	var ends, joins [2]*ir.Block
	for i, s := range b.Succs {
		ends[i], joins[i] = b, s
		if isCheapArm(s) {
			ends[i], joins[i] = s, s.Succs[0]
		}
	}
	join := joins[0]
	if join != joins[1] {
		return false
	}
	if ends[0] == ends[1] {
		KeepEdge(b, 0)
		return true
	}
	from := [2]int{slices.Index(join.Preds, ends[0]), slices.Index(join.Preds, ends[1])}
	last := b.Terminator()
	BeforeEnd(b, func(builder *ir.Builder) {
		for _, arm := range ends {
			for i := 0; arm != b && i < len(arm.Values)-1; i++ {
				b.Append(arm.Values[i])
			}
			if arm != b {
				arm.Values, arm.Succs, arm.Preds = nil, nil, nil
			}
		}
		for _, phi := range join.Phis() {
			phi.Args[from[0]] = builder.Select(last.Args[0], phi.Args[from[0]], phi.Args[from[1]])
		}
	})
	join.Preds[from[0]] = b
	join.RemovePred(from[1])
	last.Op, last.Args, b.Succs = ir.OpBr, nil, []*ir.Block{join}
	return true
}

// ExpandSwitches turns each switch into two-way branches, one for each target.
func ExpandSwitches(f *ir.Func) {
	for _, block := range f.Blocks {
		last := block.Terminator()
		if last.Op != ir.OpSwitch {
			continue
		}
		succs := block.Succs
		incoming := map[*ir.Block][]*ir.Value{}
		for _, s := range succs {
			incoming[s] = analysis.Incoming(s, block)
		}
		block.Unterminate()
		b := At(block)
		b.Pos = last.Pos
		var targets []*ir.Block
		matches := map[*ir.Block]*ir.Value{}
		for i := 1; i < len(succs); i++ {
			switch s, equal := succs[i], b.Compare(ir.EQ, last.Args[0], last.Args[i]); {
			case s == succs[0]:
			case matches[s] == nil:
				matches[s], targets = equal, append(targets, s)
			default:
				matches[s] = b.Or(matches[s], equal)
			}
		}
		for _, s := range targets {
			next := f.NewBlock("case")
			b.CondBr(matches[s], s, next)
			AddIncoming(s, incoming[s])
			b.Block = next
		}
		b.Br(succs[0])
		AddIncoming(succs[0], incoming[succs[0]])
	}
}

// AddIncoming gives b's phis their values for the edge that was just added.
func AddIncoming(b *ir.Block, values []*ir.Value) {
	for i, v := range values {
		b.Values[i].Args = append(b.Values[i].Args, v)
	}
}

// UnifyExits makes one block the only one that leaves a function without a result.
// A path that was declared unreachable leaves too.
func UnifyExits(f *ir.Func) *ir.Block {
	blocks := f.Blocks
	exit := f.NewBlock("exit")
	for _, b := range blocks {
		if len(b.Succs) == 0 {
			b.Unterminate()
			At(b).Br(exit)
		}
	}
	At(exit).Ret()
	return exit
}

// MergePreds routes the edges from the chosen predecessors of b through one new block.
func MergePreds(b *ir.Block, name string, chosen func(pred *ir.Block) bool) *ir.Block {
	merged, phis := b.Func.NewBlock(name), b.Phis()
	values := make([]*ir.Value, len(phis))
	for i, phi := range phis {
		values[i] = merged.NewPhi(phi.Type)
		values[i].Name, values[i].Pos = phi.Name, phi.Pos
	}
	for i := 0; i < len(b.Preds); {
		pred := b.Preds[i]
		if !chosen(pred) {
			i++
			continue
		}
		pred.Succs[slices.Index(pred.Succs, b)] = merged
		merged.Preds = append(merged.Preds, pred)
		for j, phi := range phis {
			values[j].Args = append(values[j].Args, phi.Args[i])
		}
		b.RemovePred(i)
	}
	for i, phi := range values {
		if !slices.ContainsFunc(phi.Args, func(arg *ir.Value) bool { return arg != phi.Args[0] }) {
			values[i] = phi.Args[0]
		}
	}
	merged.Values = slices.DeleteFunc(merged.Values, func(phi *ir.Value) bool { return !slices.Contains(values, phi) })
	At(merged).Br(b)
	AddIncoming(b, values)
	return merged
}

// JoinBlocks folds constant branches and joins straight runs of blocks.
func JoinBlocks(f *ir.Func) { tidyBlocks(f, false) }

// SplitBefore moves a block's instructions from a position on to a new block, which it jumps to.
func SplitBefore(block *ir.Block, at int, name string) *ir.Block {
	rest := block.SplitAt(at, name)
	At(block).Br(rest)
	return rest
}
