package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// rotateBarriers moves a barrier that ends a loop's body to the loop's top. Otherwise
// two regions, the first iteration's and the others', each have a copy of the
// body's start. It needs canonical loops, and barriers that all subgroups reach together.
func (k *kernel) rotateBarriers() {
	const worthwhile = 40 // instructions
	if !k.isOrdered || k.isResumable {
		return
	}
	f, moved := k.F, false
	for _, loop := range pass.FindLoops(f).All {
		block, at, exits := closingBarrier(loop)
		if block == nil || sizeBeforeBarriers(loop) < worthwhile {
			continue
		}
		barrier := block.Values[at]
		k.Applied(barrier.Pos, "a barrier moves to the top of its loop")
		block.Values = slices.Delete(block.Values, at, at+1)
		for _, to := range append(exits, loop.Header) {
			to.Insert(len(to.Phis()), f.CloneValue(barrier))
		}
		moved = true
	}
	for i := 0; moved && i < len(f.Blocks); i++ {
		block := f.Blocks[i]
		for at, v := range slices.Backward(block.Values) {
			if pass.IsBarrier(v) && leadsToBarrier(block, at+1, map[*ir.Block]bool{}) {
				block.Values = slices.Delete(block.Values, at, at+1)
			}
		}
	}
}

func touchesMemory(v *ir.Value) bool { return v.Effects()&(ir.Reads|ir.Writes) != 0 }

// closingBarrier finds a barrier after which a loop only counts and tests, and the exits that it may then take.
func closingBarrier(loop *analysis.Loop) (block *ir.Block, at int, exits []*ir.Block) {
	for block = loop.Latch; ; {
		for at, v := range slices.Backward(block.Values[:len(block.Values)-1]) {
			if pass.IsBarrier(v) {
				return block, at, exits
			} else if touchesMemory(v) {
				return nil, 0, nil
			}
		}
		if block == loop.Header || len(block.Preds) != 1 {
			return nil, 0, nil
		}
		next := block
		block = block.Preds[0]
		for _, other := range block.Succs {
			if other == next {
				continue
			}
			if loop.Holds(other) || len(other.Preds) != 1 {
				return nil, 0, nil
			}
			exits = append(exits, other)
		}
	}
}

// sizeBeforeBarriers counts the instructions in the blocks from a loop's top to the first that has a barrier.
func sizeBeforeBarriers(loop *analysis.Loop) (size int) {
	for _, block := range loop.Blocks {
		if at := slices.IndexFunc(block.Values, pass.IsBarrier); at >= 0 {
			return size + at
		}
		size += len(block.Values)
	}
	return size
}

// leadsToBarrier reports whether every path from an instruction on meets a barrier, or returns, before it touches memory.
func leadsToBarrier(block *ir.Block, from int, seen map[*ir.Block]bool) bool {
	rest := block.Values[from : len(block.Values)-1]
	if at := slices.IndexFunc(rest, touchesMemory); at >= 0 {
		return pass.IsBarrier(rest[at])
	}
	return !slices.ContainsFunc(block.Succs, func(next *ir.Block) bool {
		if seen[next] {
			return false
		}
		seen[next] = true
		return !leadsToBarrier(next, 0, seen)
	})
}
