// Package analysis answers questions about a function and never changes it. Each
// analysis states its invariant, and a test holds it to that by running programs:
// bounds tests are deleted on its word.
//
// A result describes the function as it was when the analysis was made.
package analysis

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Size returns the number of instructions in the blocks.
func Size(blocks []*ir.Block) int {
	n := 0
	for _, b := range blocks {
		n += len(b.Values)
	}
	return n
}

// Contains reports whether match holds for an instruction in the blocks.
func Contains(blocks []*ir.Block, match func(*ir.Value) bool) bool {
	return slices.ContainsFunc(blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, match) })
}

// Find returns the instructions in the blocks for which match holds.
func Find(blocks []*ir.Block, match func(*ir.Value) bool) (found []*ir.Value) {
	for _, b := range blocks {
		for _, v := range b.Values {
			if match(v) {
				found = append(found, v)
			}
		}
	}
	return found
}

// CountUses returns how often each value of f is used, by ID.
func CountUses(f *ir.Func) []int32 {
	uses := make([]int32, f.NumValues())
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			for _, arg := range v.Args {
				uses[arg.ID]++
			}
		}
	}
	return uses
}

// Incoming returns what b's phis take from a predecessor.
func Incoming(b, pred *ir.Block) []*ir.Value {
	from := slices.Index(b.Preds, pred)
	values := make([]*ir.Value, len(b.Phis()))
	for i := range values {
		values[i] = b.Values[i].Args[from]
	}
	return values
}

// OnlyIncoming returns the one value that a phi has apart from itself and undef, or nil.
func OnlyIncoming(phi *ir.Value) *ir.Value {
	var only *ir.Value
	for _, arg := range phi.Args {
		switch {
		case arg == phi, arg == only, arg.Op == ir.OpUndef:
		case only != nil:
			return nil
		default:
			only = arg
		}
	}
	if only == nil {
		return phi.Block.Func.Module.Undef(phi.Type)
	}
	return only
}

// UserOf returns the block in which an argument counts as used, which for a phi is a predecessor.
func UserOf(v *ir.Value, arg int) *ir.Block {
	if v.Op == ir.OpPhi {
		return v.Block.Preds[arg]
	}
	return v.Block
}

// Flood returns the blocks in starts, and all that next leads to from them.
func Flood(starts []*ir.Block, next func(*ir.Block) []*ir.Block) (blocks []*ir.Block) {
	seen := map[*ir.Block]bool{}
	for work := slices.Clone(starts); len(work) > 0; work = work[1:] {
		if b := work[0]; !seen[b] {
			seen[b], blocks, work = true, append(blocks, b), append(work, next(b)...)
		}
	}
	return blocks
}

// DependsOn reports whether match holds for v, or for a value that v is computed from
// through instructions for which through holds.
func DependsOn(v *ir.Value, through, match func(*ir.Value) bool) bool {
	seen := map[*ir.Value]bool{}
	var visit func(v *ir.Value) bool
	visit = func(v *ir.Value) bool {
		if seen[v] {
			return false
		}
		seen[v] = true
		return match(v) || v.Block != nil && through(v) && slices.ContainsFunc(v.Args, visit)
	}
	return visit(v)
}

// IsPure reports whether v is an instruction whose arguments alone decide its value, and that can run anywhere.
func IsPure(v *ir.Value) bool {
	return v.Block != nil && v.Effects() == 0 && v.Op != ir.OpPhi && v.Op != ir.OpAlloca && v.Op != ir.OpBuiltin
}

// IsDivision reports whether v gives an integer quotient or remainder.
func IsDivision(v *ir.Value) bool { return v.Op >= ir.OpUDiv && v.Op <= ir.OpSRem }

// IsRemainder reports whether v, which divides or masks, gives what is left over.
func IsRemainder(v *ir.Value) bool { return v.Op == ir.OpURem || v.Op == ir.OpSRem || v.Op == ir.OpAnd }

// Extremum reports whether v is an integer minimum or maximum, and which.
func Extremum(v *ir.Value) (isMin, signed, ok bool) {
	return v.IsIntrinsic(ir.SMin) || v.IsIntrinsic(ir.UMin), v.IsIntrinsic(ir.SMin) || v.IsIntrinsic(ir.SMax), IsExtremum(v)
}

// IsExtremum reports whether v is an integer minimum or maximum.
func IsExtremum(v *ir.Value) bool {
	return v.Op == ir.OpIntrinsic && ir.Intrinsic(v.Imm) >= ir.SMin && ir.Intrinsic(v.Imm) <= ir.UMax
}
