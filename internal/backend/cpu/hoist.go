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
				(hasGuards || b == blocks[0] || pass.RootOf(v.Args[0]) == f.Params[dispatchParam])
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

// hoistLoads moves out of loops the guarded loads that read the same in each iteration.
// LLVM cannot, once they are masked. It reports whether it moved any.
func hoistLoads(a *analysis) (moved bool) {
	const depth, most = 12, 64
	for _, loop := range slices.Backward(a.All) {
		if loop.Depth > depth || pass.Contains(loop.Blocks, isBarrier) {
			continue
		}
		h := hoister{analysis: a, loop: loop, movable: map[*ir.Value]bool{}}
		h.noteWrites()
		var loads []*ir.Value
		for _, b := range loop.Blocks {
			for _, v := range b.Values {
				if v.Op == ir.OpLoad && len(loads) < most && !a.isUniform(a.of(v)) && h.canMove(v, depth) {
					loads = append(loads, v)
				}
			}
		}
		for _, v := range loads {
			h.move(v)
			moved = true
		}
		for _, b := range loop.Blocks {
			b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return v.Block != b })
		}
	}
	return moved
}

type hoister struct {
	*analysis
	loop                       *pass.Loop
	movable                    map[*ir.Value]bool
	writesThread, writesOthers bool
}

func (h *hoister) noteWrites() {
	for _, b := range h.loop.Blocks {
		for _, v := range b.Values {
			if !v.Op.IsTerminator() && v.Effects()&ir.Writes != 0 {
				isPlain := v.Op == ir.OpStore && v.Order == ir.NotAtomic && v.Flags&flagThread != 0
				h.writesThread, h.writesOthers = true, h.writesOthers || !isPlain
			}
		}
	}
}

func (h *hoister) isInside(v *ir.Value) bool { return v.Block != nil && h.Holds(h.loop, v.Block) }

func (h *hoister) canMove(v *ir.Value, depth int) bool {
	if can, known := h.movable[v]; known || !h.isInside(v) || depth == 0 {
		return can || !h.isInside(v)
	}
	can := v.Effects() == 0 && v.Op != ir.OpPhi && (v.Op != ir.OpBuiltin || opOf(v).kind == opLane || opOf(v).kind == opSubgroupMemory)
	if v.Op == ir.OpLoad && v.Flags&flagSafe != 0 && v.Effects()&ir.Writes == 0 {
		can = v.Flags&ir.Invariant != 0 || !h.writesOthers && (!h.writesThread || v.Flags&flagThread == 0)
	}
	h.movable[v] = can && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !h.canMove(arg, depth-1) })
	return h.movable[v]
}

func (h *hoister) move(v *ir.Value) {
	if !h.isInside(v) {
		return
	}
	for _, arg := range v.Args {
		h.move(arg)
	}
	h.loop.Preheader.Insert(len(h.loop.Preheader.Values)-1, v)
}
