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
		known := k.knownAt(v.Args[0], 0, uintptr(b.SizeOf(v.Type)))
		if known == nil {
			return v
		}
		var bits [8]byte
		copy(bits[:], known)
		k.Applied(v.Pos, "a load is a constant of the launch")
		return b.Select(pass.GuardOf(b.Module, v), b.Const(v.Type, binary.LittleEndian.Uint64(bits[:])), b.Zero(v.Type))
	})
	k.isSpecialised = true
	pass.Simplify(k.F)
	_ = k.Run(k.UnrollPasses()...) // the error is k.Err
}

// knownAt returns the bytes at an offset from a pointer, or nil if the variant does not know them.
func (k *kernel) knownAt(pointer *ir.Value, offset, bytes uintptr) []byte {
	a := k.unmarked(pointer)
	if a.Root.Op != ir.OpLoad || len(a.Terms) > 0 {
		return nil
	}
	word := k.unmarked(a.Root.Args[0])
	for _, known := range k.variant.Known {
		if at := a.Offset + int64(offset) - known.Offset; word.Root == k.F.Params[slotsParam] && len(word.Terms) == 0 && word.Offset == int64(known.Word)*8 &&
			at >= 0 && at+int64(bytes) <= int64(len(known.Bytes)) {
			return known.Bytes[at:][:bytes]
		}
	}
	return nil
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
