package lower

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/builtin/fmath"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// computesFloats reports whether DenormFlushToZero applies to the current instruction.
// It does not to one that only moves or classifies bits.
func (l *lowerer) computesFloats() bool {
	switch op := l.in.Op; op {
	case spirv.OpBitcast, spirv.OpSelect, spirv.OpIsNan, spirv.OpIsInf, spirv.OpIsFinite, spirv.OpIsNormal, spirv.OpSignBitSet:
		return false
	case spirv.OpGroupNonUniformFAdd, spirv.OpGroupNonUniformFMul, spirv.OpGroupNonUniformFMin, spirv.OpGroupNonUniformFMax,
		spirv.OpGroupFAdd, spirv.OpGroupFMulKHR, spirv.OpGroupFMin, spirv.OpGroupFMax:
		return true
	case spirv.OpExtInst:
		switch l.ids[l.in.Operands[0]].name {
		case "GLSL.std.450":
			op := spirv.GLSLOp(l.in.Operands[1])
			return op != spirv.GLSLPackDouble2x32 && op != spirv.GLSLUnpackDouble2x32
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
func (l *lowerer) flushing(lower func() *llvmgen.Value) *llvmgen.Value {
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
	for i, x := range l.values(ids) {
		info := &l.ids[ids[i]]
		value, isRecomputed := info.value, info.isRecomputed
		defer func() { info.value, info.isRecomputed = value, isRecomputed }()
		info.value, info.isRecomputed = l.flush(l.flushPackedHalves(x, spirv.GLSLPackHalf2x16)), false
	}
	result := lower()
	if result == nil {
		return nil
	}
	return l.flush(l.flushPackedHalves(result, spirv.GLSLUnpackHalf2x16))
}

// flushPackedHalves treats floats as halves, if the current instruction is the one given.
func (l *lowerer) flushPackedHalves(x *llvmgen.Value, op spirv.GLSLOp) *llvmgen.Value {
	if l.in.Op != spirv.OpExtInst || l.ids[l.in.Operands[0]].name != "GLSL.std.450" || spirv.GLSLOp(l.in.Operands[1]) != op ||
		!l.floats.modes.flushed.has(llvmgen.F16) || !x.Type.IsFloat() {
		return x
	}
	return fmath.FlushBelow(expr.Of(l.b, x), llvmgen.F16).V
}

// flush turns the denormals of a number, a vector or an aggregate into zeros.
func (l *lowerer) flush(x *llvmgen.Value) *llvmgen.Value {
	switch {
	case l.floats.flushed[x]:
		return x
	case x.Type.IsAggregate(), l.options.Concrete && x.Type.IsVector() && l.floats.modes.flushed.has(x.Type):
		members := l.b.Members(x)
		for i, member := range members {
			members[i] = l.flush(member)
		}
		x = l.b.Compose(x.Type, members...)
	case !l.floats.modes.flushed.has(x.Type):
		return x
	case l.options.Concrete && !x.IsConstant(): // a target drops most of these, once it has promoted variables
		x = builtin.FlushDenormal(l.b, x)
	default:
		x = fmath.FlushBelow(expr.Of(l.b, x), x.Type).V
	}
	l.floats.flushed[x] = true
	return x
}
