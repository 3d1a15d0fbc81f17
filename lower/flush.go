package lower

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/internal/family"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// flushedInHardware returns the widths that the machine's one control can flush, without harm
// to another type that the module has, or to the error terms of rounding towards zero.
func (l *lowerer) flushedInHardware(modes floatModes) widths {
	if !l.options.HasFlushControl || !modes.flushed.has(ir.F32) || modes.towardZero != 0 {
		return 0
	}
	for i := range l.Source.Instructions {
		if in := &l.Source.Instructions[i]; in.Op == spirv.OpTypeFloat {
			if t := l.typeOf(in.Result).value; t != ir.F16 && !modes.flushed.has(t) {
				return 0
			}
		}
	}
	return modes.flushed & (32 | 64)
}

// isFlushedByHardware reports whether the current instruction is only sums, products, quotients and comparisons.
func (l *lowerer) isFlushedByHardware() bool {
	switch op := l.in.Op; op {
	case spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul, spirv.OpFDiv, spirv.OpDot, spirv.OpFmaKHR:
		return true
	case spirv.OpExtInst:
		return l.isGLSL(spirv.GLSLFma) || l.isGLSL(spirv.GLSLFMix)
	default:
		return family.Of(op) == family.Matrix || op.Class() == "Relational_and_Logical"
	}
}

func (l *lowerer) isGLSL(op spirv.GLSLOp) bool {
	return l.in.Op == spirv.OpExtInst && l.ids[l.in.Operands[0]].name == "GLSL.std.450" && spirv.GLSLOp(l.in.Operands[1]) == op
}

// computesFloats reports whether DenormFlushToZero applies to the current instruction.
// It does not to one that only moves or classifies bits.
func (l *lowerer) computesFloats() bool {
	switch op := l.in.Op; op {
	case spirv.OpBitcast, spirv.OpSelect, spirv.OpIsNan, spirv.OpIsInf, spirv.OpIsFinite, spirv.OpIsNormal, spirv.OpSignBitSet:
		return false
	case spirv.OpGroupNonUniformFAdd, spirv.OpGroupNonUniformFMul, spirv.OpGroupNonUniformFMin, spirv.OpGroupNonUniformFMax,
		spirv.OpGroupFAdd, spirv.OpGroupFMulKHR, spirv.OpGroupFMin, spirv.OpGroupFMax,
		spirv.OpFDot2MixAcc32VALVE, spirv.OpFDot2MixAcc16VALVE, spirv.OpFDot4MixAcc32VALVE:
		return true
	case spirv.OpExtInst:
		switch l.ids[l.in.Operands[0]].name {
		case "GLSL.std.450":
			return !l.isGLSL(spirv.GLSLPackDouble2x32) && !l.isGLSL(spirv.GLSLUnpackDouble2x32)
		case "OpenCL.std":
			name := spirv.OpenCLOp(l.in.Operands[1]).String()
			return !slices.ContainsFunc([]string{"vload", "vstore", "shuffle", "select", "bitselect", "printf"},
				func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		}
		return l.ids[l.in.Operands[0]].name == "SPV_AMD_shader_trinary_minmax"
	default:
		class := op.Class()
		return class == "Arithmetic" || class == "Conversion" || class == "Relational_and_Logical" || class == "Derivative"
	}
}

// flushing lowers the current instruction with its operands and its result flushed.
func (l *lowerer) flushing(lower func() *ir.Value) *ir.Value {
	if l.b.Block == nil {
		return lower()
	}
	// All are read before any is replaced, since one may be recomputed from another.
	var ids []uint32
	for _, operand := range l.Source.Operands(l.in) {
		if id := operand.Words[0]; operand.Kind.IsID() && (l.ids[id].value != nil || l.ids[id].isRecomputed) && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	isNative := l.isFlushedByHardware()
	for i, x := range l.values(ids) {
		info := &l.ids[ids[i]]
		value, isRecomputed := info.value, info.isRecomputed
		defer func() { info.value, info.isRecomputed = value, isRecomputed }()
		// A library function may have a faster body for a constant, as for an exponent or a bound.
		hides := isNative || i == 0 || !x.IsConstant()
		info.isRecomputed = false
		info.value = l.mapFloats(x, func(x *ir.Value) *ir.Value {
			x = l.flush(l.flushPackedHalves(x, spirv.GLSLPackHalf2x16), isNative)
			if hides && l.floats.inHardware.has(x.Type) {
				return l.hide(x)
			}
			return x
		})
	}
	result := lower()
	if result == nil {
		return nil
	}
	return l.mapFloats(result, func(x *ir.Value) *ir.Value {
		return l.flush(l.flushPackedHalves(x, spirv.GLSLUnpackHalf2x16), isNative)
	})
}

// mapFloats applies f to each float or vector of floats in x.
func (l *lowerer) mapFloats(x *ir.Value, f func(*ir.Value) *ir.Value) *ir.Value {
	switch {
	case x.Type.IsFloat():
		return f(x)
	case !x.Type.IsAggregate():
		return x
	}
	members := l.b.Members(x)
	for i, member := range members {
		members[i] = l.mapFloats(member, f)
	}
	return l.b.Compose(x.Type, members...)
}

// hide keeps x from every constant folder, which would not flush, even where x is 1 in a product.
func (l *lowerer) hide(x *ir.Value) *ir.Value {
	fence := l.b.IntrinsicOf(x.Type, ir.ArithmeticFence, x)
	fence.Flags = ir.Contract
	return fence
}

// flushPackedHalves treats floats as halves, if the current instruction is the one given.
func (l *lowerer) flushPackedHalves(x *ir.Value, op spirv.GLSLOp) *ir.Value {
	if !l.isGLSL(op) || !l.floats.modes.flushed.has(ir.F16) {
		return x
	}
	return fmath.FlushBelow(expr.Of(l.b, x), ir.F16).V
}

// flush turns denormals into zeros, unless the instruction is native and the machine does.
func (l *lowerer) flush(x *ir.Value, isNative bool) *ir.Value {
	switch {
	case l.floats.flushed[x] || !l.floats.modes.flushed.has(x.Type) || isNative && l.floats.inHardware.has(x.Type):
		return x
	case l.options.Concrete && !x.IsConstant(): // a target drops many of these, once it has promoted variables
		x = builtin.FlushDenormals(l.b, x)
	default:
		x = fmath.FlushBelow(expr.Of(l.b, x), x.Type).V
	}
	l.floats.flushed[x] = true
	return x
}
