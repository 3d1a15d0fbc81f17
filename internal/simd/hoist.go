package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// hoistLoads moves out of loops the guarded loads that read the same in each iteration. LLVM cannot, once they are masked.
func (f *Function) hoistLoads() {
	const maxDepth, mostLoads = 12, 64
	s := f.shapes()
	for _, loop := range slices.Backward(s.All) {
		if loop.Depth > maxDepth || analysis.Contains(loop.Blocks, pass.IsBarrier) {
			continue
		}
		h := hoister{loop: loop, movable: map[*ir.Value]bool{}}
		for _, v := range analysis.Find(loop.Blocks, func(v *ir.Value) bool { return !v.Op.IsTerminator() && v.Effects()&ir.Writes != 0 }) {
			h.writes, h.writesShared = true, h.writesShared || v.Op != ir.OpStore || v.Order != ir.NotAtomic || v.Flags&ir.Private == 0
		}
		loads := analysis.Find(loop.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpLoad && !s.IsUniform(v) && h.canMove(v) })
		for _, v := range loads[:min(len(loads), mostLoads)] {
			f.Applied(v.Pos, "a load moves out of its loop")
			h.move(v)
			f.known = nil
		}
		for _, b := range loop.Blocks {
			b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Block != b })
		}
	}
}

type hoister struct {
	loop                 *analysis.Loop
	movable              map[*ir.Value]bool
	writes, writesShared bool
}

func (h *hoister) canMove(v *ir.Value) bool {
	if can, known := h.movable[v]; known || h.loop.IsInvariant(v) {
		return can || h.loop.IsInvariant(v)
	}
	can := v.Effects() == 0 && v.Op != ir.OpPhi
	if v.Op == ir.OpLoad && v.Flags&ir.Safe != 0 && v.Effects()&ir.Writes == 0 {
		can = v.Flags&ir.Invariant != 0 || !h.writesShared && (!h.writes || v.Flags&ir.Private == 0)
	}
	h.movable[v] = can && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !h.canMove(arg) })
	return h.movable[v]
}

func (h *hoister) move(v *ir.Value) {
	if h.loop.IsInvariant(v) {
		return
	}
	for _, arg := range v.Args {
		h.move(arg)
	}
	h.loop.Preheader.Insert(len(h.loop.Preheader.Values)-1, v)
}
