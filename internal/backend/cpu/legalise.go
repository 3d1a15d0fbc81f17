package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// legalise removes what LLVM would turn into calls of a run-time library, or
// cannot keep in vectors: 16-bit floats become their bits, with arithmetic in
// float, a remainder is computed, and a bool in memory is a byte. Minima, maxima
// and saturating conversions become selects.
func (k *kernel) legalise() {
	limiter := builtin.Limiter{Saturates: k.machine.isAArch64, Flushes: k.entry.FlushesInHardware}
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.OpFRem && isSmallFloat(v.Type):
			return b.FResize(builtin.Remainder(b, b.FResize(v.Args[0], ir.F32), b.FResize(v.Args[1], ir.F32)), v.Type)
		case v.Op == ir.OpFRem:
			return builtin.Remainder(b, v.Args[0], v.Args[1])
		case v.Op == ir.OpLoad && v.Type == ir.I1:
			return b.Cast(ir.OpTrunc, b.Like(v, ir.I8, v.Args...), ir.I1)
		case v.Op == ir.OpStore && v.Args[1].Type == ir.I1:
			v.Args[1] = b.Cast(ir.OpZExt, v.Args[1], ir.I8)
		}
		return limiter.Rewrite(b, v)
	})
	k.F.SortBlocks()
	k.removeSmallFloats()
	pass.Simplify(k.F)
}

func isSmallFloat(t *ir.Type) bool { return t == ir.F16 || t == ir.BF16 }

type smallFloats struct {
	*kernel
	b *ir.Builder
}

func (k *kernel) removeSmallFloats() {
	s := &smallFloats{kernel: k}
	// Operand types are noted first, since replacing a value forgets its type.
	formats := map[*ir.Value]*ir.Type{}
	for _, b := range k.F.Blocks {
		for _, v := range b.Values {
			if i := slices.IndexFunc(v.Args, func(arg *ir.Value) bool { return isSmallFloat(arg.Type) }); i >= 0 {
				formats[v] = v.Args[i].Type
			} else if isSmallFloat(v.Type) {
				formats[v] = v.Type
			}
		}
	}
	if len(formats) == 0 {
		return
	}
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		format := formats[v]
		if format == nil {
			return v
		}
		for i, arg := range v.Args {
			if arg.IsConstant() && isSmallFloat(arg.Type) {
				v.Args[i] = b.Const(ir.I16, arg.Imm)
			}
		}
		s.b = b
		return s.instruction(v, format)
	})
}

// instruction rebuilds v, whose operands in the given format are bits by now.
func (s *smallFloats) instruction(v *ir.Value, format *ir.Type) *ir.Value {
	b, result := s.b, v.Type
	if isSmallFloat(result) {
		result = ir.I16
	}
	sign := b.Const(ir.I16, 1<<15)
	switch op := v.Op; {
	case op == ir.OpBitcast:
		return v.Args[0]
	case op == ir.OpFNeg:
		return b.Xor(v.Args[0], sign)
	case v.IsIntrinsic(ir.FAbs):
		return b.And(v.Args[0], b.Not(sign))
	case v.IsIntrinsic(ir.CopySign):
		return b.Or(b.And(v.Args[0], b.Not(sign)), b.And(v.Args[1], sign))
	case op == ir.OpFPTrunc:
		return s.truncate(b, v.Args[0], format)
	case op == ir.OpFPExt:
		return b.FResize(s.extend(b, v.Args[0], format), result)
	case op == ir.OpSIToFP || op == ir.OpUIToFP:
		if format == ir.BF16 {
			return s.truncate(b, b.Cast(op, v.Args[0], ir.F64), format)
		}
		return s.truncate(b, b.Cast(op, v.Args[0], ir.F32), format) // exact wherever a half is finite
	case !op.IsBinary() && !op.IsCast() && op != ir.OpFCmp && op != ir.OpIntrinsic: // it only moves bits
		v.Type = result
		return v
	}
	wide := ir.F32
	if v.IsIntrinsic(ir.FMA) {
		wide = ir.F64 // so that it is rounded once
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = b.FResize(s.extend(b, arg, format), wide)
	}
	if !isSmallFloat(v.Type) {
		return b.Like(v, result, args...)
	}
	return s.truncate(b, b.Like(v, wide, args...), format)
}

// extend gives the floats that the bits of halves or bfloats stand for.
func (k *kernel) extend(b *ir.Builder, bits *ir.Value, format *ir.Type) *ir.Value {
	switch floats := bits.Type.WithScalar(ir.F32); {
	case bits.Op == ir.OpConst:
		return b.Float(floats, b.Const(format, bits.Imm).Float())
	case format == ir.F16 && k.machine.convertsHalves:
		return b.Cast(ir.OpFPExt, b.Bitcast(bits, bits.Type.WithScalar(ir.F16)), floats)
	}
	return builtin.ExtendSmallFloat(b, bits, format)
}

// truncate gives the bits of the nearest halves or bfloats.
func (k *kernel) truncate(b *ir.Builder, x *ir.Value, format *ir.Type) *ir.Value {
	if format == ir.F16 && x.Type.Scalar() == ir.F32 && k.machine.convertsHalves {
		return b.Bitcast(b.Cast(ir.OpFPTrunc, x, x.Type.WithScalar(ir.F16)), x.Type.WithScalar(ir.I16))
	}
	return builtin.TruncateToSmallFloat(b, x, format)
}
