package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// structuredLoop is what an OpLoopMerge declares.
type structuredLoop struct {
	header, merge *ir.Block // merge is nil if it is unreachable
}

// anchorLoops makes each loop of the control-flow graph as large as its
// construct, wherever a subgroup operation could tell the difference.
//
// In `if (c) { ballot(); break; }` the ballot belongs to the loop's construct,
// and meets only the invocations that leave in the same iteration. But it cannot
// reach the header, so the graph alone puts it after the loop. An edge back to
// the header that is never taken puts it inside, for every later pass.
func (l *lowerer) anchorLoops() {
	type anchor struct{ block, header *ir.Block }
	var anchors []anchor
	var dom *ir.Dominators
	for _, loop := range l.loops {
		header := loop.header
		if header.Func.Effects&ir.Convergent == 0 || len(header.Preds) < 2 {
			continue
		}
		if dom == nil || dom.Order[0].Func != header.Func {
			dom = header.Func.Dominators()
		}
		for _, b := range strayBlocks(dom, header, loop.merge) {
			if meetsOthers(b) {
				anchors = append(anchors, anchor{b, header})
			}
		}
	}
	call := builtin.NewInternal(builtin.Anchor, "anchor", ir.Writes)
	if !l.options.Concrete {
		l.separateLoops(call)
	}
	for _, a := range anchors {
		b := ir.NewBuilder(a.block.Func)
		b.Pos = a.block.Terminator().Pos
		rest := a.block.SplitAt(len(a.block.Values)-1, "anchored")
		b.Block = a.block
		b.CondBr(b.Builtin(call, ir.I1), rest, a.header)
		for _, phi := range a.header.Phis() {
			phi.Args = append(phi.Args, b.Undef(phi.Type))
		}
	}
}

// separateLoops gives the header of a loop round another an anchor that nothing uses. LLVM makes
// one loop of two if the outer header is empty, and iterations of the one then meet those of the other.
func (l *lowerer) separateLoops(anchor *builtin.Call) {
	isHeader := map[*ir.Block]bool{}
	for _, loop := range l.loops {
		isHeader[loop.header] = true
	}
	var dom *ir.Dominators
	for _, loop := range l.loops {
		header := loop.header
		if header.Func.Effects&ir.Convergent == 0 {
			continue
		}
		if dom == nil || dom.Order[0].Func != header.Func {
			dom = header.Func.Dominators()
		}
		blocks := constructBlocks(dom, header, loop.merge)
		// A function that is called may be inlined, with a loop of its own.
		mayLoop := func(b *ir.Block) bool {
			return b != header && isHeader[b] || slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Callee() != nil })
		}
		if slices.ContainsFunc(blocks, mayLoop) && slices.ContainsFunc(blocks, meetsOthers) {
			v := header.Func.NewValue(ir.OpBuiltin, ir.I1)
			v.Ref, v.Pos = anchor, header.Terminator().Pos
			header.Insert(len(header.Phis()), v)
		}
	}
}

// constructBlocks returns the blocks that a header dominates and its merge block does not.
func constructBlocks(dom *ir.Dominators, header, merge *ir.Block) (blocks []*ir.Block) {
	for work := []*ir.Block{header}; len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if b != merge {
			blocks, work = append(blocks, b), append(work, dom.Children(b)...)
		}
	}
	return blocks
}

// strayBlocks returns the blocks of a loop's construct that cannot reach its header.
func strayBlocks(dom *ir.Dominators, header, merge *ir.Block) []*ir.Block {
	cycle := map[*ir.Block]bool{header: true}
	var work []*ir.Block
	for _, p := range header.Preds {
		if dom.Dominates(header, p) {
			work = append(work, p)
		}
	}
	if len(work) == 0 {
		return nil
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if !cycle[b] {
			cycle[b] = true
			work = append(work, b.Preds...)
		}
	}
	return slices.DeleteFunc(constructBlocks(dom, header, merge), func(b *ir.Block) bool { return cycle[b] })
}

// meetsOthers reports whether b has an operation whose result depends on who runs it.
func meetsOthers(b *ir.Block) bool {
	for _, v := range b.Values {
		call := builtin.Of(v)
		if v.Effects()&ir.Convergent != 0 && call.Op() != spirv.OpControlBarrier && !call.EndsInvocation() {
			return true
		}
	}
	return false
}
