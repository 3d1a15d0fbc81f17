package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Simplify folds, rewrites and merges values, and tidies the control flow,
// until little changes. Every rewrite is exact.
func Simplify(f *ir.Func) {
	const maxRounds = 8
	for range maxRounds {
		f.SortBlocks()
		DeadCode(f)
		changed := numberValues(f, true)
		if !tidyBlocks(f, true) && !changed {
			break
		}
	}
	DeadCode(f)
}

// MergeValues folds values and merges equal ones, and leaves the blocks alone.
func MergeValues(f *ir.Func) {
	f.SortBlocks()
	DeadCode(f)
	numberValues(f, false)
	DeadCode(f)
}

// valueKey is what two equal values share.
type valueKey struct {
	op     ir.Op
	flags  ir.Flags
	memory int32 // the state of memory that a load reads
	t      *ir.Type
	elem   *ir.Type
	imm    uint64
	ref    ir.Symbol
	args   [4]*ir.Value
}

type numberer struct {
	dom     *ir.Dominators
	known   map[valueKey][]*ir.Value
	memory  int32
	states  int32
	endings []int32 // by block ID: the state of memory at its end
}

// numberValues reports whether another round might find more.
func numberValues(f *ir.Func, rewriting bool) (again bool) {
	n := &numberer{dom: f.Dominators(), known: make(map[valueKey][]*ir.Value, analysis.Size(f.Blocks)), endings: make([]int32, f.NumBlocks())}
	var block *ir.Block
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if b.Block != block {
			block = b.Block
			if len(block.Preds) == 1 {
				n.memory = n.endings[block.Preds[0].ID]
			} else {
				n.clobber()
			}
		}
		n.endings[block.ID] = n.memory
		if v.Op == ir.OpPhi {
			return v
		}
		if folded := b.Fold(v); folded != nil {
			return folded
		}
		if rewriting {
			if w := rewrite(b, v); w != v {
				again = again || !w.IsConstant() && int(w.ID) > int(v.ID)
				return w
			}
		}
		return n.merge(v, block)
	})
	return removeTrivialPhis(f, n.dom) || again
}

func (n *numberer) clobber() {
	n.states++
	n.memory = n.states
}

func (n *numberer) merge(v *ir.Value, block *ir.Block) *ir.Value {
	effects := v.Effects()
	if effects&ir.Writes != 0 && !v.Op.IsTerminator() {
		n.clobber()
	}
	key := valueKey{op: v.Op, flags: v.Flags, t: v.Type, elem: v.Elem, imm: v.Imm, ref: v.Ref}
	if effects&(ir.Writes|ir.Convergent) != 0 || v.Op == ir.OpAlloca || len(v.Args) > len(key.args) {
		return v
	}
	copy(key.args[:], v.Args)
	if v.Op.IsCommutative() && key.args[0].ID < key.args[1].ID {
		key.args[0], key.args[1] = key.args[1], key.args[0]
	}
	if effects&ir.Reads != 0 {
		key.memory = n.memory
	}
	candidates := n.known[key]
	const recent = 4
	for _, w := range slices.Backward(candidates[max(0, len(candidates)-recent):]) {
		if n.dom.Dominates(w.Block, block) {
			return w
		}
	}
	n.known[key] = append(candidates, v)
	return v
}

// removeTrivialPhis replaces each phi that has one value apart from itself and undef.
func removeTrivialPhis(f *ir.Func, dom *ir.Dominators) (changed bool) {
	for again := true; again; {
		again = false
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == ir.OpCopy {
					continue
				}
				if v.Op != ir.OpPhi {
					break
				}
				v.ResolveArgs()
				if only := analysis.OnlyIncoming(v); only != nil && (only.Block == nil || only.Block != b && dom.Dominates(only.Block, b)) {
					v.ReplaceWith(only)
					again, changed = true, true
				}
			}
		}
	}
	if changed {
		f.Resolve()
	}
	return changed
}
