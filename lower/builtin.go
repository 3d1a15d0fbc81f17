package lower

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/family"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// argument is an operand of a builtin. Its type is nil for a literal.
type argument struct {
	value *ir.Value
	t     *typ
}

// generic lowers l.in to a builtin, going by the grammar alone.
func (l *lowerer) generic() *ir.Value {
	op := l.in.Op
	if family.Of(op) == family.Refused || family.Of(op) == family.Declaration {
		l.fail(spirv.Unsupported, "%v has no form in LLVM IR here", op)
	}
	return l.callWithOperands(builtin.NewCore(op), strings.TrimPrefix(op.String(), "Op"), l.Source.Operands(l.in))
}

func (l *lowerer) extendedInstruction() *ir.Value {
	set, code := l.ids[l.in.Operands[0]].name, l.in.Operands[1]
	const debugPrintf = 1
	switch {
	case set == "GLSL.std.450":
		return l.callWithOperands(builtin.New(builtin.GLSL, code), "glsl_"+spirv.GLSLOp(code).String(), l.Source.Operands(l.in)[2:])
	case set == "OpenCL.std":
		return l.callWithOperands(builtin.New(builtin.OpenCL, code), "ocl_"+spirv.OpenCLOp(code).String(), l.Source.Operands(l.in)[2:])
	case set == "NonSemantic.DebugPrintf" && code == debugPrintf && len(l.in.Operands) > 2:
		call := builtin.New(builtin.DebugPrintf, code)
		call.Format = l.text(l.in.Operands[2])
		operands := l.Source.Operands(l.in)[2:]
		if l.options.Concrete {
			operands = operands[1:]
		}
		return l.callWithOperands(call, "DebugPrintf", operands)
	case describesOnly(set):
		return nil
	}
	name := l.Source.ExtInstName(l.in)
	if l.options.Concrete {
		if v := l.amdInstruction(set, name); v != nil {
			return v
		}
	}
	if name == "" || l.options.Concrete {
		l.fail(spirv.Unsupported, "the instruction %s of the extended set %q", cmp.Or(name, strconv.Itoa(int(code))), set)
	}
	return l.callWithOperands(builtin.NewCore(spirv.OpExtInst), name, l.Source.Operands(l.in)[2:])
}

// describesOnly reports whether a module means the same without an extended set's instructions.
func describesOnly(set string) bool {
	return strings.HasPrefix(set, "NonSemantic.") || set == "DebugInfo" || set == "OpenCL.DebugInfo.100" || set == "SPIRV.debug"
}

func (l *lowerer) callWithOperands(call *builtin.Call, name string, operands []spirv.Operand) *ir.Value {
	args := l.arguments(operands)
	result := ir.Void
	if l.in.Type != 0 {
		result = l.resultType().value
	}
	l.describeCall(call, args)
	l.widenAtomicScope(args)
	if l.hasVolatileTexels() {
		call.MakeVolatile()
	}
	l.needsAnchors = l.needsAnchors || call.IsGroupOperation()
	v := l.call(call, name, result, args)
	isInline := (l.Shader || call.IsInlineInKernels()) && call.IsPlain() || l.floats.modes.towardZero.has(result) && call.RoundsOnce()
	if isInline && l.b.Block != nil && !l.needsFriendlyCall(args) {
		return l.expand(v)
	}
	return v
}

// needsFriendlyCall reports whether a type is involved that the shared bodies do not know.
func (l *lowerer) needsFriendlyCall(args []argument) bool {
	unknown := func(t *typ) bool {
		return t != nil && (t.value.Kind == ir.KindOpaque || t.isFloat8())
	}
	return l.in.Type != 0 && unknown(l.resultType()) || len(args) > 0 && unknown(args[0].t)
}

// expand replaces the builtin that was just appended with its shared body.
func (l *lowerer) expand(v *ir.Value) *ir.Value {
	block := l.b.Block
	block.Values = block.Values[:len(block.Values)-1]
	body, err := builtin.Expand(l.b, v)
	if err != nil {
		l.fail(spirv.Unsupported, "%v", err)
	}
	if body == v {
		l.b.Block.Append(v)
	}
	return body
}

func (l *lowerer) arguments(operands []spirv.Operand) []argument {
	var args []argument
	for _, operand := range operands {
		id := operand.Words[0]
		switch {
		case operand.Kind == spirv.OperandLiteralString:
			text, _ := spirv.DecodeString(operand.Words)
			args = append(args, argument{value: l.stringConstant(text)})
		case !operand.Kind.IsID():
			for _, word := range operand.Words {
				args = append(args, argument{value: l.b.Const(ir.I32, uint64(word))})
			}
		case l.ids[id].def.Op == spirv.OpString:
			args = append(args, argument{value: l.stringConstant(l.text(id))})
		case l.ids[id].def.Op == spirv.OpFunction:
			args = append(args, argument{value: l.value(id)})
		case l.ids[id].def.Type != 0:
			args = append(args, argument{l.escaping(id), l.typeOf(l.ids[id].def.Type)})
		case l.ids[id].typ != nil && l.ids[id].typ.value != ir.Void:
			// A type is passed as its zero, which puts it in the mangled name.
			args = append(args, argument{l.b.Zero(l.ids[id].typ.value), l.ids[id].typ})
		default:
			l.fail(spirv.Unsupported, "the operand %%%d is not a plain value", id)
		}
	}
	return args
}

func (l *lowerer) stringConstant(text string) *ir.Value {
	bytes := l.b.Bytes(append([]byte(text), 0))
	g := l.Module.NewGlobal("str", bytes.Type, l.options.AddressSpace(spirv.StorageClassUniformConstant))
	g.Init, g.Constant, g.Linkage, g.Align = bytes, true, ir.Internal, 1
	return g.Address
}

// describeCall records what the operands' types and the decorations say and the IR does not.
func (l *lowerer) describeCall(call *builtin.Call, args []argument) {
	ds := l.ids[l.in.Result].decorations
	rounding, isRounded := ds.literal(spirv.DecorationFPRoundingMode, whole)
	call.Rounding, call.IsRounded = spirv.FPRoundingMode(rounding), isRounded
	call.Saturate = ds.has(spirv.DecorationSaturatedConversion) || ds.has(spirv.DecorationSaturatedToLargestFloat8NormalConversionEXT)
	call.OrdersZeros = call.Set == builtin.GLSL && l.keepsSignedZeros()
	for i, arg := range args {
		t := arg.t
		if t != nil && t.pointee != 0 && call.Pointee == nil {
			call.WritesWorkgroup = t.class == spirv.StorageClassWorkgroup
			t = l.typeOf(t.pointee)
			call.Pointee = t.stored
		}
		if i == 0 && t != nil {
			call.Image = t.image
		}
	}
	switch {
	case call.Image == nil:
	case l.in.Op == spirv.OpImageWrite:
		call.SignedTexel = args[2].t.scalar().signed
	case l.in.Type != 0:
		call.SignedTexel = l.resultType().scalar().signed
	}
}

// callCore appends a core builtin that stands for part of an instruction.
func (l *lowerer) callCore(op spirv.Op, result *ir.Type, values ...*ir.Value) *ir.Value {
	args := make([]argument, len(values))
	for i, v := range values {
		args[i].value = v
	}
	return l.call(builtin.NewCore(op), strings.TrimPrefix(op.String(), "Op"), result, args)
}

// call appends a builtin.
func (l *lowerer) call(call *builtin.Call, name string, result *ir.Type, args []argument) *ir.Value {
	call.Shader = l.Shader
	if !l.options.Concrete {
		call.Symbol = l.symbol(call, name, result, args)
	}
	values := make([]*ir.Value, len(args))
	for i, arg := range args {
		values[i] = arg.value
	}
	v := l.b.Builtin(call, result, values...)
	v.Flags = l.b.FloatFlags
	return v
}

// markNonUniform passes the current instruction's result through a builtin, if it
// is decorated NonUniform and is a descriptor, a pointer to a resource or an index.
func (l *lowerer) markNonUniform(v *ir.Value) *ir.Value {
	if l.options.Concrete || v.IsConstant() || !l.ids[l.in.Result].decorations.has(spirv.DecorationNonUniform) {
		return v
	}
	t := l.resultType()
	isResource := t.isPointer() && t.class != spirv.StorageClassFunction && t.class != spirv.StorageClassPrivate
	if !isResource && t.op != spirv.OpTypeInt && t.resource() == NoHandle {
		return v
	}
	return l.call(builtin.NewInternal(builtin.NonUniform, "", 0), "NonUniform", v.Type, []argument{{v, t}})
}
