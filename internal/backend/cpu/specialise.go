package cpu

import (
	"encoding/binary"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// specialise replaces the loads of what the variant knows by constants. It follows the
// passes that decide how floats are rounded, so that every version computes the same.
func (k *kernel) specialise() {
	if len(k.variant.Known) == 0 || k.abi.Role != abi.Dispatched {
		return
	}
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpLoad || v.Type.Kind != ir.KindInt && v.Type.Kind != ir.KindFloat || v.Type.Bits > 64 {
			return v
		}
		a := k.unmarked(v.Args[0])
		if a.Root.Op != ir.OpLoad || len(a.Terms) > 0 {
			return v
		}
		word := k.unmarked(a.Root.Args[0])
		for _, known := range k.variant.Known {
			if at := a.Offset - known.Offset; word.Root == k.F.Params[slotsParam] && len(word.Terms) == 0 && word.Offset == int64(known.Word)*8 &&
				at >= 0 && at+b.SizeOf(v.Type) <= int64(len(known.Bytes)) {
				var bits [8]byte
				copy(bits[:], known.Bytes[at:])
				k.Applied(v.Pos, "a load is a constant of the launch")
				return b.Select(pass.GuardOf(b.Module, v), b.Const(v.Type, binary.LittleEndian.Uint64(bits[:])), b.Zero(v.Type))
			}
		}
		return v
	})
	pass.Simplify(k.F)
	_ = k.Run(k.UnrollPasses()...) // the error is k.Err
}

// unmarked decomposes a pointer past the mark of its object.
func (k *kernel) unmarked(pointer *ir.Value) analysis.Address {
	a := analysis.Decompose(k.Module, pointer)
	if !pass.IsMark(a.Root) {
		return a
	}
	base := k.unmarked(a.Root.Args[0])
	return analysis.Address{Root: base.Root, Offset: base.Offset + a.Offset, Terms: slices.Concat(base.Terms, a.Terms)}
}
