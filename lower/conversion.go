package lower

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin/mangle"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// conversion lowers the plain conversions. It returns nil for any other
// instruction, and for one with a rounding mode or saturation, which is a builtin.
func (l *lowerer) conversion() *ir.Value {
	op := l.in.Op
	if op < spirv.OpConvertFToU || op > spirv.OpBitcast || l.needsConversionBuiltin() {
		return nil
	}
	l.checkConvertedReferences()
	b, x, t := l.b, l.arg(0), l.resultType().value
	switch op {
	case spirv.OpConvertFToU:
		return b.IntrinsicOf(t, ir.FPToUISat, x) // undefined out of range, where GPUs saturate
	case spirv.OpConvertFToS:
		return b.IntrinsicOf(t, ir.FPToSISat, x)
	case spirv.OpConvertSToF:
		return b.Cast(ir.OpSIToFP, x, t)
	case spirv.OpConvertUToF:
		return b.Cast(ir.OpUIToFP, x, t)
	case spirv.OpUConvert, spirv.OpSConvert:
		return b.Resize(x, t, op == spirv.OpSConvert)
	case spirv.OpFConvert:
		return b.FResize(x, t)
	case spirv.OpConvertPtrToU:
		return l.toInteger(x, t)
	case spirv.OpConvertUToPtr:
		return l.toPointer(x, t)
	case spirv.OpPtrCastToGeneric, spirv.OpGenericCastToPtr:
		return l.castPointer(x, t)
	case spirv.OpBitcast:
		return l.bitcast(x, t)
	}
	return nil
}

func (l *lowerer) needsConversionBuiltin() bool {
	if l.in.Op > spirv.OpFConvert {
		return false
	}
	if t := l.resultType().value; l.hasOpenCLForm() && t.IsVector() && mangle.IsOpenCLNumber(t) && mangle.IsOpenCLNumber(l.argType(0).value) {
		return true
	}
	ds := l.ids[l.in.Result].decorations
	return ds.has(spirv.DecorationFPRoundingMode) || ds.has(spirv.DecorationSaturatedConversion) ||
		l.resultType().isFloat8() || l.argType(0).isFloat8()
}

func (l *lowerer) bitcast(x *ir.Value, t *ir.Type) *ir.Value {
	b, address := l.b, l.addressType()
	switch {
	case x.Type == t:
		return x
	case x.Type.IsPointer() && t.IsPointer():
		return l.castPointer(x, t)
	case x.Type.Kind == ir.KindOpaque || t.Kind == ir.KindOpaque:
		return nil
	case x.Type.IsPointer():
		return b.Bitcast(l.toInteger(x, x.Type.WithScalar(address)), t)
	case t.IsPointer():
		return l.toPointer(b.Bitcast(x, t.WithScalar(address)), t)
	}
	return b.Bitcast(x, t)
}

// convert rebuilds an aggregate as another type that has the same members.
func (l *lowerer) convert(x *ir.Value, t *ir.Type) *ir.Value {
	if x.Type == t {
		return x
	}
	if !t.IsAggregate() || x.Type.Kind != t.Kind || x.Type.Count() != t.Count() {
		l.fail(spirv.Malformed, "a %v is copied as a %v", x.Type, t)
	}
	if t.Count() > maxLeaves {
		l.fail(spirv.OverLimit, "an object of more than %d scalars is copied whole", maxLeaves)
	}
	members := l.b.Members(x)
	for i, member := range members {
		members[i] = l.convert(member, t.Member(i))
	}
	return l.b.Compose(t, members...)
}
