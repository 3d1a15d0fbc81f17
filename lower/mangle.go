package lower

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// mangle returns the Itanium symbol of a function with this name and these arguments.
func (l *lowerer) mangle(call *builtin.Call, name string, args []argument) string {
	m := mangler{arraysDecay: call.IsVariadic() || call.Op() == spirv.OpBuildNDRange}
	var room [128]byte
	out := append(strconv.AppendInt(append(room[:0], "_Z"...), int64(len(name)), 10), name...)
	isVariadic := call.IsVariadic() && l.Shader // a kernel's printf has a symbol for each list of types
	if isVariadic {
		args = args[:call.FixedArgs(len(args))]
	}
	for i, arg := range args {
		t, unsigned := arg.value.Type, unsignedArgument(call, args, i)
		switch {
		case arg.t != nil && arg.t.pointee != 0:
			out = append(out, m.pointer(t.Space, call.Op() == spirv.OpSubgroupBlockReadINTEL, m.llvmType(l.typeOf(arg.t.pointee).stored, unsigned)).text...)
		case call.HasByteBools() && t.IsVector() && t.Elem == llvmgen.I1:
			out = append(out, m.llvmType(t.WithScalar(llvmgen.I8), false).text...)
		default:
			out = append(out, m.llvmType(t, unsigned).text...)
		}
	}
	if isVariadic {
		out = append(out, "z"...)
	} else if len(args) == 0 {
		out = append(out, "v"...)
	}
	return string(out)
}

// mangler remembers the compound types so far, which later ones abbreviate.
type mangler struct {
	seen        []string
	arraysDecay bool // to pointers, as in C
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

func (m *mangler) pointer(space int, isConst bool, pointee mangled) mangled {
	qualifiers := ""
	if space != 0 {
		name := "AS" + strconv.Itoa(space)
		qualifiers = "U" + strconv.Itoa(len(name)) + name
	}
	if isConst {
		qualifiers += "K"
	}
	if qualifiers != "" {
		pointee = m.compound(qualifiers, pointee)
	}
	return m.compound("P", pointee)
}

// scalarSpellings holds each scalar's name in OpenCL C, and its codes as signed and unsigned.
var scalarSpellings = map[*llvmgen.Type]struct{ name, signed, unsigned string }{
	llvmgen.Void: {"void", "v", "v"}, llvmgen.I1: {"bool", "b", "b"},
	llvmgen.I8: {"char", "c", "h"}, llvmgen.I16: {"short", "s", "t"}, llvmgen.I32: {"int", "i", "j"}, llvmgen.I64: {"long", "l", "m"},
	llvmgen.F16: {"half", "Dh", "Dh"}, llvmgen.BF16: {"bfloat", "DF16b", "DF16b"}, llvmgen.F32: {"float", "f", "f"}, llvmgen.F64: {"double", "d", "d"},
}

func (m *mangler) llvmType(t *llvmgen.Type, unsigned bool) mangled {
	switch t.Kind {
	case llvmgen.KindPointer:
		return m.pointer(t.Space, false, mangled{"c", "c"})
	case llvmgen.KindVector:
		return m.compound("Dv"+strconv.Itoa(t.Len)+"_", m.llvmType(t.Elem, unsigned))
	case llvmgen.KindArray:
		if m.arraysDecay {
			return m.pointer(0, false, m.llvmType(t.Elem, unsigned))
		}
		return m.compound("A"+strconv.Itoa(t.Len)+"_", m.llvmType(t.Elem, unsigned))
	case llvmgen.KindStruct:
		return m.named(t.Name)
	case llvmgen.KindOpaque:
		return m.pointer(t.Space, false, m.named(opaqueName(t)))
	}
	spelling, ok := scalarSpellings[t]
	switch {
	case !ok:
		return m.named(t.String())
	case unsigned:
		return mangled{spelling.unsigned, spelling.unsigned}
	}
	return mangled{spelling.signed, spelling.signed}
}

// opaqueName spells a handle as the struct that older SPIR pointed to.
func opaqueName(t *llvmgen.Type) string {
	name := "__spirv_" + strings.TrimPrefix(t.Name, "spirv.")
	var parts []string
	for _, field := range t.Fields {
		parts = append(parts, scalarName(field, field == llvmgen.I32))
	}
	for _, param := range t.Params {
		parts = append(parts, strconv.FormatUint(uint64(param), 10))
	}
	if len(parts) == 0 {
		return name
	}
	return name + "__" + strings.Join(parts, "_")
}

func scalarName(t *llvmgen.Type, unsigned bool) string {
	spelling, ok := scalarSpellings[t]
	switch {
	case !ok:
		return t.String()
	case unsigned && spelling.signed != spelling.unsigned:
		return "u" + spelling.name
	}
	return spelling.name
}

// openCLName spells a type as OpenCL C does.
func (l *lowerer) openCLName(t *typ, unsigned bool) string {
	switch {
	case t.op == spirv.OpTypeVector, t.op == spirv.OpTypeMatrix:
		return l.openCLName(t.elem, unsigned) + strconv.Itoa(t.count)
	case t.op == spirv.OpTypeStruct:
		name := cmp.Or(l.ids[t.id].name, "structtype")
		if tag, rest, _ := strings.Cut(name, "."); tag == "struct" || tag == "union" {
			return tag + " " + rest
		}
		return name
	case t.op == spirv.OpTypeOpaque:
		return t.value.Name
	case t.op == spirv.OpTypePipe:
		return "pipe"
	case t.isArray():
		return "array"
	case t.isPointer():
		depth := 0
		for ; t.pointee != 0 && depth < maxChainDepth; depth++ {
			t = l.typeOf(t.pointee)
		}
		if t.isPointer() {
			return "void" + strings.Repeat("*", depth+1)
		}
		return l.openCLName(t, unsigned) + strings.Repeat("*", depth)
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
