package simd

import (
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// permute gives each lane the element of x that its source names, which is in range.
func (w *widener) permute(x, sources *ir.Value) *ir.Value {
	b := w.b
	switch bits := int(b.SizeOf(x.Type)) * 8; {
	case x.Type.AsInt() != sources.Type || bits > w.f.PermuteBits:
	case bits == 256:
		return w.x86("avx2.permd", x.Type, x, sources)
	case bits == 512:
		return w.x86("avx512.permvar.si.512", x.Type, x, sources)
	}
	// LLVM's back ends know this form, though they take a while to see it.
	result := b.Members(sources)
	for i, lane := range result {
		result[i] = b.Emit(ir.OpExtractElement, x.Type.Elem, x, lane)
	}
	return b.Compose(x.Type, result...)
}

// x86 calls an intrinsic whose operands are all vectors of words.
func (w *widener) x86(name string, result *ir.Type, operands ...*ir.Value) *ir.Value {
	b, types := w.b, make([]*ir.Type, len(operands))
	for i, operand := range operands {
		operands[i], types[i] = b.Bitcast(operand, result.AsInt()), result.AsInt()
	}
	return b.Bitcast(b.Call(b.Declare("llvm.x86."+name, 0, result.AsInt(), types...), operands...), result)
}

// wordAt gives each lane a word of several registers, by its number. A number that is too large gives any of them.
func (w *widener) wordAt(registers []*ir.Value, numbers *ir.Value) *ir.Value {
	b, t := w.b, numbers.Type
	switch {
	case len(registers) == 1:
		return w.permute(registers[0], b.And(numbers, b.Int(t, int64(t.Len-1))))
	case len(registers) == 2 && w.f.PermuteBits == 512 && t.Len == 16:
		return w.x86("avx512.vpermi2var.d.512", t, registers[0], numbers, registers[1])
	}
	half := CeilPowerOfTwo(len(registers)) / 2
	isLow := b.Compare(ir.EQ, b.And(numbers, b.Int(t, int64(half*t.Len))), b.Zero(t))
	return b.Select(isLow, w.wordAt(registers[:half], numbers), w.wordAt(registers[half:], numbers))
}

// elementAt gives each lane the scalar of up to a word that starts at its offset into the bytes of several registers of words.
// Unless it may straddle, it lies within one word.
func (w *widener) elementAt(registers []*ir.Value, offsets *ir.Value, element *ir.Type, mayStraddle bool) *ir.Value {
	b, t := w.b, ir.Vector(element, offsets.Type.Len)
	constant := func(n int64) *ir.Value { return b.Int(offsets.Type, n) }
	numbers := b.Binary(ir.OpLShr, offsets, constant(2))
	word := w.wordAt(registers, numbers)
	shifts := b.And(b.Binary(ir.OpShl, offsets, constant(3)), constant(24))
	if mayStraddle || b.SizeOf(element) < wordBytes {
		word = b.Binary(ir.OpLShr, word, shifts)
	}
	if mayStraddle { // in two steps, since a shift by 32 is not defined
		next := b.Binary(ir.OpShl, w.wordAt(registers, b.Add(numbers, constant(1))), constant(8))
		word = b.Or(word, b.Binary(ir.OpShl, next, b.Xor(shifts, constant(24))))
	}
	return b.Bitcast(b.Resize(word, t.AsInt(), false), t)
}

// fitsWord reports whether a load is of a number that elementAt can give.
func fitsWord(v *ir.Value) bool {
	return v.Op == ir.OpLoad && (v.Type == ir.I8 || v.Type == ir.I16 || v.Type == ir.I32 || v.Type == ir.F32)
}
