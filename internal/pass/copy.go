package pass

import (
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// maxUnrolledCopy is the most bytes that are copied without a loop.
const maxUnrolledCopy = 256

// CopyBytes copies by loads and stores, which later steps see through.
func CopyBytes(b *ir.Builder, to, from, bytes *ir.Value) {
	unit := ir.I8
	if bytes.Op == ir.OpConst {
		if t := wholeObject(b, to, from, int64(bytes.Imm)); t != nil {
			b.Store(to, b.Load(t, from, 1), 1)
			return
		}
		unit = ir.Int(8 << min(2, analysis.TrailingZeros(bytes)))
	}
	move := func(i *ir.Value) {
		b.Store(b.GEP(unit, to, i), b.Load(unit, b.GEP(unit, from, i), 1), 1)
	}
	count := b.Binary(ir.OpUDiv, b.Resize(bytes, ir.I64, false), b.Int(ir.I64, b.SizeOf(unit)))
	if bytes.Op != ir.OpConst || bytes.Imm > maxUnrolledCopy {
		b.For(count, move)
		return
	}
	for i := range count.Signed() {
		move(b.Int(ir.I64, i))
	}
}

// wholeObject returns the type of a variable that a copy covers exactly, if it has no padding.
func wholeObject(b *ir.Builder, to, from *ir.Value, bytes int64) *ir.Type {
	for _, end := range [...]*ir.Value{to, from} {
		if t := end.Elem; end.Op == ir.OpAlloca && b.SizeOf(t) == bytes && bytes <= maxUnrolledCopy && dataBytes(b.Module, t) == bytes {
			return t
		}
	}
	return nil
}

func dataBytes(m *ir.Module, t *ir.Type) int64 {
	if t.Elem != nil {
		return int64(t.Len) * dataBytes(m, t.Elem)
	}
	if t.Kind != ir.KindStruct {
		return m.SizeOf(t)
	}
	var sum int64
	for _, field := range t.Fields {
		sum += dataBytes(m, field)
	}
	return sum
}
