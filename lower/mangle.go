package lower

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// declaredBuiltin is the result type that a symbol was first used with.
type declaredBuiltin struct{ result *llvmgen.Type }

// symbol returns a builtin's name in SPIR-V friendly IR: __spirv_, the
// instruction's name and its suffixes, mangled as C++ is on Itanium.
func (l *lowerer) symbol(call *builtin.Call, name string, result *llvmgen.Type, args []argument) string {
	withResult := l.in.Type != 0 && namesResult(call)
	for {
		full := "__spirv_" + name
		if withResult {
			full += "_R" + l.openCLName(l.resultType(), unsignedResult(call))
		}
		if call.Saturate {
			full += "_sat"
		}
		if call.IsRounded {
			full += "_" + strings.ToLower(call.Rounding.String())
		}
		symbol := l.mangle(call, full, args)
		if l.calls[symbol] == nil {
			l.calls[symbol] = &declaredBuiltin{result}
		}
		if l.calls[symbol].result == result || withResult || l.in.Type == 0 {
			return symbol
		}
		withResult = true
	}
}

// namesResult reports whether the operands leave the result's type open.
func namesResult(call *builtin.Call) bool {
	if call.Set == builtin.OpenCL {
		return strings.HasPrefix(spirv.OpenCLOp(call.Code).String(), "vload")
	}
	switch op := call.Op(); op {
	case spirv.OpImageRead, spirv.OpImageSampleExplicitLod, spirv.OpImageQuerySize, spirv.OpImageQuerySizeLod,
		spirv.OpReadClockKHR, spirv.OpSDot, spirv.OpUDot, spirv.OpSUDot, spirv.OpSDotAccSat, spirv.OpUDotAccSat, spirv.OpSUDotAccSat,
		spirv.OpSatConvertSToU, spirv.OpSatConvertUToS:
		return true
	default:
		return op >= spirv.OpConvertFToU && op <= spirv.OpFConvert
	}
}

func unsignedResult(call *builtin.Call) bool {
	switch call.Op() {
	case spirv.OpConvertFToU, spirv.OpUConvert, spirv.OpSatConvertSToU, spirv.OpUDot, spirv.OpUDotAccSat, spirv.OpReadClockKHR:
		return true
	}
	return false
}

// unsignedArgument reports whether the instruction reads operand i as unsigned.
func unsignedArgument(call *builtin.Call, i int) bool {
	if call.Set == builtin.OpenCL {
		return strings.HasPrefix(spirv.OpenCLOp(call.Code).String(), "u_")
	}
	switch call.Op() {
	case spirv.OpConvertUToF, spirv.OpUConvert, spirv.OpSatConvertUToS:
		return true
	case spirv.OpAtomicUMin, spirv.OpAtomicUMax:
		return i == 0 || i == 3
	case spirv.OpGroupUMin, spirv.OpGroupUMax, spirv.OpGroupNonUniformUMin, spirv.OpGroupNonUniformUMax,
		spirv.OpGroupNonUniformShuffle, spirv.OpGroupNonUniformShuffleXor, spirv.OpGroupNonUniformShuffleUp,
		spirv.OpGroupNonUniformShuffleDown, spirv.OpGroupNonUniformBroadcast:
		return i >= 2
	}
	return false
}

func (l *lowerer) mangle(call *builtin.Call, name string, args []argument) string {
	m := mangler{l: l, out: "_Z" + strconv.Itoa(len(name)) + name}
	fixed := call.FixedArgs(len(args))
	for i, arg := range args[:fixed] {
		m.out += m.argument(arg, unsignedArgument(call, i)).text
	}
	if call.IsVariadic() {
		m.out += "z"
	} else if len(args) == 0 {
		m.out += "v"
	}
	return m.out
}

// mangler remembers the compound types so far, which later ones abbreviate.
type mangler struct {
	l    *lowerer
	out  string
	seen []string
}

// mangled is a type written in full, and as it goes in the name.
type mangled struct{ full, text string }

func (m *mangler) compound(prefix string, inner mangled) mangled {
	full := prefix + inner.full
	switch i := slices.Index(m.seen, full); {
	case i == 0:
		return mangled{full, "S_"}
	case i > 0:
		return mangled{full, "S" + strings.ToUpper(strconv.FormatInt(int64(i-1), 36)) + "_"}
	}
	m.seen = append(m.seen, full)
	return mangled{full, prefix + inner.text}
}

func (m *mangler) named(name string) mangled {
	return m.compound(strconv.Itoa(len(name))+name, mangled{})
}

func (m *mangler) pointer(space int, pointee mangled) mangled {
	if space != 0 {
		qualifier := "AS" + strconv.Itoa(space)
		pointee = m.compound("U"+strconv.Itoa(len(qualifier))+qualifier, pointee)
	}
	return m.compound("P", pointee)
}

func (m *mangler) argument(arg argument, unsigned bool) mangled {
	if arg.t != nil && arg.t.pointee != 0 {
		return m.pointer(arg.value.Type.Space, m.llvmType(m.l.typeOf(arg.t.pointee).stored, unsigned))
	}
	return m.llvmType(arg.value.Type, unsigned)
}

func (m *mangler) llvmType(t *llvmgen.Type, unsigned bool) mangled {
	code := "v"
	switch t.Kind {
	case llvmgen.KindInt:
		codes := map[int]string{1: "bb", 8: "ch", 16: "st", 32: "ij", 64: "lm"}[t.Bits]
		if codes == "" {
			return m.named(t.String())
		}
		if code = codes[:1]; unsigned {
			code = codes[1:]
		}
	case llvmgen.KindFloat:
		code = map[*llvmgen.Type]string{llvmgen.F16: "Dh", llvmgen.BF16: "DF16b", llvmgen.F32: "f", llvmgen.F64: "d"}[t]
	case llvmgen.KindPointer:
		return m.pointer(t.Space, mangled{"c", "c"})
	case llvmgen.KindVector:
		return m.compound("Dv"+strconv.Itoa(t.Len)+"_", m.llvmType(t.Elem, unsigned))
	case llvmgen.KindArray:
		return m.compound("A"+strconv.Itoa(t.Len)+"_", m.llvmType(t.Elem, unsigned))
	case llvmgen.KindStruct:
		return m.named(t.Name)
	case llvmgen.KindOpaque:
		return m.pointer(t.Space, m.named(opaqueName(t)))
	}
	return mangled{code, code}
}

// opaqueName spells a handle as the struct that older SPIR pointed to.
func opaqueName(t *llvmgen.Type) string {
	name := "__spirv_" + strings.TrimPrefix(t.Name, "spirv.")
	if len(t.Fields)+len(t.Params) > 0 {
		name += "_"
	}
	for _, field := range t.Fields {
		name += "_" + scalarName(field, false)
	}
	for _, param := range t.Params {
		name += "_" + strconv.FormatUint(uint64(param), 10)
	}
	return name
}

func scalarName(t *llvmgen.Type, unsigned bool) string {
	name, ok := map[*llvmgen.Type]string{llvmgen.I8: "char", llvmgen.I16: "short", llvmgen.I32: "int", llvmgen.I64: "long"}[t]
	switch {
	case t == llvmgen.I1:
		return "bool"
	case !ok:
		return t.String()
	case unsigned:
		return "u" + name
	}
	return name
}

// openCLName spells a type as OpenCL C does.
func (l *lowerer) openCLName(t *typ, unsigned bool) string {
	switch {
	case t.op == spirv.OpTypeVector:
		return l.openCLName(t.elem, unsigned) + strconv.Itoa(t.count)
	case t.op == spirv.OpTypeStruct:
		return "struct " + strings.TrimPrefix(l.ids[t.id].name, "struct.")
	case t.isArray(), t.op == spirv.OpTypeMatrix:
		return "array"
	case t.pointee != 0 && !l.typeOf(t.pointee).isPointer():
		return l.openCLName(l.typeOf(t.pointee), unsigned) + "*"
	case t.isPointer():
		return "void*"
	case t.op == spirv.OpTypeImage:
		return imageTypeName(t.image)
	case t.op == spirv.OpTypeSampler:
		return "sampler_t"
	case t.value.Kind == llvmgen.KindOpaque:
		return opaqueName(t.value)
	}
	return scalarName(t.value, unsigned)
}

func imageTypeName(image *builtin.Image) string {
	name := "image" + strings.ToLower(image.Dim.String())
	if image.Dim == spirv.DimBuffer {
		name = "image1d_buffer"
	}
	if image.Arrayed {
		name += "_array"
	}
	if image.Multisampled {
		name += "_msaa"
	}
	if image.Depth {
		name += "_depth"
	}
	return name + "_t"
}
