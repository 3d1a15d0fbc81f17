package pass

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// CanonicalLoops gives each loop one preheader and one latch, both of which
// jump to the header and nowhere else, and a block of its own on each edge
// that leaves it.
func CanonicalLoops(f *ir.Func) *analysis.Loops {
	ls := FindLoops(f)
	if len(ls.All) == 0 {
		return ls
	}
	for _, loop := range ls.All {
		header := loop.Header
		inside := map[*ir.Block]bool{}
		for _, p := range header.Preds {
			inside[p] = ls.Dom.Dominates(header, p)
		}
		simple := len(header.Preds) == 2
		if !simple || len(loop.Latch.Succs) > 1 || ls.LoopOf(loop.Latch) != loop {
			inside[MergePreds(header, "latch", func(p *ir.Block) bool { return inside[p] })] = true
		}
		if !simple || len(loop.Preheader.Succs) > 1 {
			MergePreds(header, "preheader", func(p *ir.Block) bool { return !inside[p] })
		}
	}
	ls = FindLoops(f)
	for _, b := range f.Blocks {
		for i, s := range b.Succs {
			if !ls.LoopOf(b).Holds(s) && len(s.Preds) > 1 {
				b.SplitEdge(i).Name = "exit"
			}
		}
	}
	return FindLoops(f)
}

// CloseLoops makes each value that outlives its loop pass through a phi in the
// blocks that leave it. The loops are canonical, and stay valid.
func CloseLoops(f *ir.Func, ls *analysis.Loops) {
	if len(ls.All) == 0 {
		return
	}
	for depth := closeAtOnlyExits(f, ls); depth > 0; depth = closeAtOnlyExits(f, ls) {
		closeLoopsAt(f, ls, depth)
	}
}

// closeAtOnlyExits closes the loops that have one exit, which dominates every use
// outside. It returns the depth of the deepest loop that is still open, or 0.
func closeAtOnlyExits(f *ir.Func, ls *analysis.Loops) (open int) {
	exits, closed := map[*analysis.Loop][]*ir.Block{}, map[*ir.Value]*ir.Value{}
	var phis []*ir.Value
	closeFor := func(v *ir.Value, user *ir.Block) *ir.Value {
		for v.Block != nil && !ls.LoopOf(v.Block).Holds(user) {
			if closed[v] == nil {
				loop := ls.LoopOf(v.Block)
				if exits[loop] == nil {
					exits[loop] = loop.Exits()
				}
				if len(exits[loop]) != 1 {
					open = max(open, loop.Depth)
					break
				}
				phi := f.NewValue(ir.OpPhi, v.Type, v)
				phi.Block, phi.Name, phi.Pos = exits[loop][0], v.Name, v.Pos
				closed[v], phis = phi, append(phis, phi)
			}
			v = closed[v]
		}
		return v
	}
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for i, arg := range v.Args {
				v.Args[i] = closeFor(arg, analysis.UserOf(v, i))
			}
		}
	}
	for _, phi := range phis {
		phi.Block.Insert(len(phi.Block.Phis()), phi)
	}
	return open
}

func closeLoopsAt(f *ir.Func, ls *analysis.Loops, depth int) {
	escaping, variables := readThroughNew(f, func(v *ir.Value, user *ir.Block) bool {
		loop := ls.LoopOf(v.Block)
		return loop != nil && loop.Depth == depth && !loop.Holds(user)
	})
	for _, v := range escaping {
		for _, exit := range ls.LoopOf(v.Block).Exits() {
			if ls.Dom.Dominates(v.Block, exit) {
				phi := exit.NewPhi(v.Type, v)
				phi.Name, phi.Pos = v.Name, v.Pos
				exit.Insert(len(exit.Phis()), f.NewValue(ir.OpStore, ir.Void, variables[v], phi))
			}
		}
	}
	PromoteTemporaries(f)
	DeadCode(f)
}

// FindLoops sorts f's blocks, which drops those that are unreachable, and finds its loops.
func FindLoops(f *ir.Func) *analysis.Loops {
	f.SortBlocks()
	return analysis.FindLoops(f)
}
