package lower

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/family"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func (l *lowerer) declareFunction(in *spirv.Instruction) {
	signature := l.ids[in.Operands[1]].def
	params := make([]*ir.Type, len(signature.Operands)-1)
	for i, id := range signature.Operands[1:] {
		params[i] = l.typeOf(spirv.ID(id)).value
		if params[i] == ir.Void {
			l.fail(spirv.Malformed, "parameter %d has no size", i)
		}
	}
	name, linkage, _ := l.linkage(in.Result)
	if l.Shader && linkage == ir.Internal {
		name, _, _ = strings.Cut(name, "(") // glslang appends the signature
	}
	result, params := l.stridedSignature(in.Result, l.resultType().value, params)
	f := l.Module.NewFunc(name, result, params...)
	f.Linkage, f.Pos = linkage, in.Offset
	switch control := spirv.FunctionControl(in.Operands[0]); {
	case control&spirv.FunctionControlOptNoneEXT != 0 && l.isNeutralKernel():
		f.Attrs = append(f.Attrs, ir.Keyword("noinline"), ir.Keyword("optnone"))
	case control&spirv.FunctionControlDontInline != 0:
		f.Attrs = append(f.Attrs, ir.Keyword("noinline"))
	case control&spirv.FunctionControlInline != 0:
		f.Attrs = append(f.Attrs, ir.Keyword("alwaysinline"))
	}
	if ds := l.ids[in.Result].decorations; l.isNeutralKernel() && len(ds) > 0 {
		l.Decorated = append(l.Decorated, DecoratedValue{f.Address, ds})
		if ds.has(spirv.DecorationReferencedIndirectlyINTEL) {
			f.Attrs = append(f.Attrs, ir.StringAttr("referenced-indirectly", ""))
		}
	}
	l.refuseOwnFloatModes(in.Result)
	f.ResultAttrs = l.parameterAttrs(in.Result, l.resultType())
	l.ids[in.Result].value = f.Address
}

func (l *lowerer) funcOf(id uint32) *ir.Func {
	if v := l.ids[id].value; v != nil {
		if f, ok := v.Ref.(*ir.Func); ok {
			return f
		}
	}
	l.fail(spirv.Malformed, "%%%d is not a function", id)
	return nil
}

// contraries pairs the ways of passing a value that exclude each other.
var contraries = map[string]string{"byval": "sret", "sret": "byval", "zeroext": "signext", "signext": "zeroext"}

// isRepeated reports whether attrs have attr, or another limit on access, of which LLVM allows one.
func isRepeated(attrs []ir.Attr, attr ir.Attr) bool {
	limits := func(a ir.Attr) bool { return a.Key == "readonly" || a.Key == "readnone" }
	return slices.Contains(attrs, attr) || limits(attr) && slices.ContainsFunc(attrs, limits)
}

func (l *lowerer) parameterAttrs(id spirv.ID, t *typ) []ir.Attr {
	var attrs []ir.Attr
	isParameter := l.ids[id].def.Op == spirv.OpFunctionParameter
	if isParameter && t.isPointer() && !l.options.Concrete {
		attrs = l.pointerPromises(id)
	}
	for _, d := range l.ids[id].decorations {
		if d.Kind != spirv.DecorationFuncParamAttr {
			continue
		}
		var attr ir.Attr
		switch which := spirv.FunctionParameterAttribute(d.Operands[0]); {
		case t.op == spirv.OpTypeInt || t.op == spirv.OpTypeBool:
			attr.Key = map[spirv.FunctionParameterAttribute]string{
				spirv.FunctionParameterAttributeZext: "zeroext", spirv.FunctionParameterAttributeSext: "signext",
			}[which]
		case !t.isPointer() || !isParameter:
		case which == spirv.FunctionParameterAttributeByVal:
			attr = (ir.Attr{Key: "byval", Type: l.pointee(uint32(id)).stored})
			if l.Module.SizeOf(attr.Type) > math.MaxInt32 {
				l.fail(spirv.OverLimit, "a parameter of more than %d bytes", math.MaxInt32)
			}
		case which == spirv.FunctionParameterAttributeSret && t.pointee != 0:
			attr = ir.Attr{Key: "sret", Type: l.pointee(uint32(id)).stored}
		case which == spirv.FunctionParameterAttributeNoAlias:
			attr.Key = "noalias"
		case which == spirv.FunctionParameterAttributeNoCapture:
			attr.Key = "nocapture"
		case which == spirv.FunctionParameterAttributeNoWrite:
			attr.Key = "readonly"
		case which == spirv.FunctionParameterAttributeNoReadWrite:
			attr.Key = "readnone"
		}
		if contrary := contraries[attr.Key]; slices.ContainsFunc(attrs, func(a ir.Attr) bool { return a.Key == contrary }) {
			l.fail(spirv.Malformed, "%%%d is passed both as %s and as %s", id, contrary, attr.Key)
		}
		if attr.Key != "" && attr.Type != ir.Void && !isRepeated(attrs, attr) {
			attrs = append(attrs, attr)
		}
	}
	return attrs
}

// pointerPromises returns what is known of the memory behind a parameter.
func (l *lowerer) pointerPromises(id spirv.ID) (attrs []ir.Attr) {
	if align := l.amount(id, spirv.DecorationAlignment, spirv.DecorationAlignmentId); align != 0 {
		attrs = append(attrs, ir.Attr{Key: "align", Value: strconv.FormatUint(uint64(align&-align), 10)})
	}
	if bytes := l.amount(id, spirv.DecorationMaxByteOffset, spirv.DecorationMaxByteOffsetId); bytes != 0 {
		attrs = append(attrs, ir.Attr{Key: "dereferenceable", Value: strconv.FormatUint(uint64(bytes), 10)})
	}
	return attrs
}

// dropResultPointer takes sret off a parameter, where LLVM allows none. It only says how a pointer is passed.
func dropResultPointer(f *ir.Func, param int) {
	f.ParamAttrs[param] = slices.DeleteFunc(slices.Clone(f.ParamAttrs[param]), func(a ir.Attr) bool { return a.Key == "sret" })
}

// function lowers the instructions from an OpFunction up to its OpFunctionEnd.
func (l *lowerer) function(body []spirv.Instruction) {
	l.at(&body[0])
	f := l.funcOf(uint32(body[0].Result))
	params := 0
	var blocks []*block
	for i := range body {
		switch in := &body[i]; in.Op {
		case spirv.OpFunctionParameter:
			l.at(in)
			if params == len(f.Params) || f.Params[params].Type != l.resultType().value {
				l.fail(spirv.Malformed, "the parameter does not match the function's type")
			}
			f.Params[params].Name, l.ids[in.Result].value = l.ids[in.Result].name, f.Params[params]
			f.ParamAttrs[params] = l.parameterAttrs(in.Result, l.resultType())
			if params > 0 || f.Result != ir.Void {
				dropResultPointer(f, params)
			}
			if ds := l.ids[in.Result].decorations; len(ds) > 0 && l.isNeutralKernel() {
				l.Decorated = append(l.Decorated, DecoratedValue{f.Params[params], ds})
			}
			params++
		case spirv.OpLabel:
			blocks = append(blocks, &block{label: in.Result, code: body[i+1:]})
			l.ids[in.Result].block = blocks[len(blocks)-1]
			if n := len(blocks); n > 1 {
				previous := blocks[n-2]
				previous.code = previous.code[:len(previous.code)-len(body[i:])]
			}
		}
	}
	if len(blocks) == 0 && l.defineMissingVirtual(f) {
		return
	}
	if len(blocks) == 0 {
		f.Linkage = ir.External
		f.Attrs = nil
		return
	}
	if l.hasMatrixLayouts {
		l.receiveStrides(uint32(body[0].Result))
		l.at(&body[0])
	}
	l.beginBody(f)
	if l.debug != nil {
		l.describeFunction(f, body)
	}
	first := l.blocks(body[0].Result, blocks)
	if l.options.Debug == DebugVariables {
		l.describeByName(body)
	}
	l.endBody(first)
	if l.options.Debug == DebugVariables {
		forgetStrayValues(f)
	}
}

// beginBody starts a function with a prologue that stays open until endBody.
func (l *lowerer) beginBody(f *ir.Func) {
	l.b.Func, l.recomputed = f, nil
	l.prologue = f.NewBlock("entry")
}

// endBody joins the prologue to the first block.
func (l *lowerer) endBody(first *ir.Block) {
	f := l.b.Func
	if len(first.Preds) > 0 {
		l.fail(spirv.Malformed, "a branch leads to the function's first block")
	}
	if l.isNeutralKernel() {
		l.prologue.Name = first.Name
	}
	l.prologue.Values = slices.Grow(l.prologue.Values, len(first.Values))
	for _, v := range first.Values {
		l.prologue.Append(v)
	}
	first.MoveSuccs(l.prologue)
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool { return b == first })
	l.readCopiesPrivately(f, l.recomputed)
	l.b.Func, l.b.Block, l.prologue, l.recomputed = nil, nil, nil, nil
	l.settleLifetimes(f)
	l.roundTowardZero(f)
	l.calls.add(f)
}

// instruction lowers l.in, which is no phi or terminator, and returns its value or nil.
func (l *lowerer) instruction() *ir.Value {
	if l.in.Type != 0 {
		l.b.FloatFlags = l.fastMath()
	}
	if l.floats.modes.flushed != 0 && l.computesFloats() {
		return l.flushing(l.operation)
	}
	return l.operation()
}

func (l *lowerer) operation() *ir.Value {
	v := l.float8Op()
	if v == nil {
		v = l.cooperativeOp()
	}
	if v == nil {
		v = l.combineUnderModes()
	}
	if v != nil {
		return v
	}
	if l.options.Concrete && l.in.Op >= spirv.OpSubgroupBlockReadINTEL && l.in.Op <= spirv.OpSubgroupImageBlockWriteINTEL {
		return l.blockAccess()
	}
	if !l.options.Concrete {
		if v, isHint := l.hint(); isHint {
			return v
		}
	}
	switch family.Of(l.in.Op) {
	case family.Hint:
		return nil
	case family.Call:
		return l.callOp()
	case family.Memory:
		return l.memoryOp()
	case family.Arithmetic:
		v = l.arithmetic()
		if v != nil && v.Op == ir.OpFCmp && v.Pos == l.b.Pos && l.isNeutralKernel() {
			v.Flags = l.b.FloatFlags
		}
	case family.Composite:
		v = l.compositeOp()
	case family.Conversion:
		v = l.conversion()
	case family.Matrix:
		v = l.matrixOp()
	}
	if v == nil {
		return l.generic()
	}
	return v
}

func (l *lowerer) callOp() *ir.Value {
	switch l.in.Op {
	case spirv.OpFunctionCall:
		if v := l.hipCall(); v != nil {
			return v
		}
		return l.directCall()
	case spirv.OpFunctionPointerCallINTEL:
		return l.b.Emit(ir.OpCallIndirect, l.resultType().value, l.allEscaping(l.in.Operands)...)
	}
	return l.extendedInstruction()
}

// directCall lowers an OpFunctionCall.
func (l *lowerer) directCall() *ir.Value {
	function, ids := l.in.Operands[0], l.in.Operands[1:]
	f, args := l.funcOf(function), make([]*ir.Value, len(ids))
	for i, param := range l.parametersOf(function) {
		args[i] = l.passed(ids[i], param)
		if args[i].Type.IsPointer() && f.Params[i].Type.IsPointer() {
			args[i] = l.castPointer(args[i], f.Params[i].Type)
		}
		if l.ids[param].isStrided {
			s := l.stridesOf(ids[i])
			args = append(args, s[:]...)
		}
	}
	result := l.b.Call(f, args...)
	if !l.ids[function].isStrided {
		return result
	}
	members := l.b.Members(result)
	l.setStrides(strides(members[1:]))
	return members[0]
}
