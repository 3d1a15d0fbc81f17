// Package mangle spells the symbols of builtins as the Itanium C++ ABI does.
package mangle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Param is a parameter's type, with what C knows of it and LLVM does not.
// All but Type describe the pointee, if there is one.
type Param struct {
	// Type is a handle's opaque type even where the IR has a pointer.
	Type, Pointee *ir.Type
	// Name stands for the type, as that of an enumeration does.
	Name                              string
	Unsigned, Const, Volatile, Atomic bool
	// ArraysDecay makes each array a pointer, as in C.
	ArraysDecay bool
}

// Symbol returns the symbol of a free function.
func Symbol(name string, params []Param, isVariadic bool) string {
	var m mangler
	var room [128]byte
	out := append(strconv.AppendInt(append(room[:0], "_Z"...), int64(len(name)), 10), name...)
	for i := range params {
		out = append(out, m.param(&params[i]).text...)
	}
	if isVariadic {
		out = append(out, "z"...)
	} else if len(params) == 0 {
		out = append(out, "v"...)
	}
	return string(out)
}

// Type returns the spelling of one type alone.
func Type(t *ir.Type) string { return new(mangler).llvmType(t, new(Param)).text }

// mangler remembers the compound types so far, which later ones abbreviate.
type mangler struct{ seen []string }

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

func (m *mangler) param(p *Param) mangled {
	var inner mangled
	switch {
	case p.Name != "":
		inner = m.named(p.Name)
	case p.Pointee != nil:
		inner = m.llvmType(p.Pointee, p)
	default:
		inner = m.llvmType(p.Type, p)
	}
	if p.Pointee == nil {
		return inner
	}
	if p.Atomic {
		inner = m.compound("U7_Atomic", inner)
	}
	qualifiers := ""
	if p.Volatile {
		qualifiers += "V"
	}
	if p.Const {
		qualifiers += "K"
	}
	return m.pointer(p.Type.Space, qualifiers, inner)
}

func (m *mangler) pointer(space int, qualifiers string, pointee mangled) mangled {
	if space != 0 {
		name := "AS" + strconv.Itoa(space)
		qualifiers = "U" + strconv.Itoa(len(name)) + name + qualifiers
	}
	if qualifiers != "" {
		pointee = m.compound(qualifiers, pointee)
	}
	return m.compound("P", pointee)
}

// scalarSpellings holds each scalar's name in OpenCL C, and its codes as signed and unsigned.
var scalarSpellings = map[*ir.Type]struct{ name, signed, unsigned string }{
	ir.Void: {"void", "v", "v"}, ir.I1: {"bool", "b", "b"},
	ir.I8: {"char", "c", "h"}, ir.I16: {"short", "s", "t"}, ir.I32: {"int", "i", "j"}, ir.I64: {"long", "l", "m"},
	ir.F16: {"half", "Dh", "Dh"}, ir.BF16: {"bfloat", "DF16b", "DF16b"}, ir.F32: {"float", "f", "f"}, ir.F64: {"double", "d", "d"},
}

// llvmType spells t, which is p's type or a part of it.
func (m *mangler) llvmType(t *ir.Type, p *Param) mangled {
	switch t.Kind {
	case ir.KindPointer:
		return m.pointer(t.Space, "", mangled{"c", "c"})
	case ir.KindVector:
		return m.compound("Dv"+strconv.Itoa(t.Len)+"_", m.llvmType(t.Elem, p))
	case ir.KindArray:
		if p.ArraysDecay {
			return m.pointer(0, "", m.llvmType(t.Elem, p))
		}
		return m.compound("A"+strconv.Itoa(t.Len)+"_", m.llvmType(t.Elem, p))
	case ir.KindStruct:
		return m.named(t.Name)
	case ir.KindOpaque:
		return m.pointer(t.Space, "", m.named(OpaqueName(t)))
	}
	spelling, ok := scalarSpellings[t]
	switch {
	case !ok:
		return m.named(t.String())
	case p.Unsigned:
		return mangled{spelling.unsigned, spelling.unsigned}
	}
	return mangled{spelling.signed, spelling.signed}
}

// OpaqueName spells a handle as the struct that older SPIR pointed to.
func OpaqueName(t *ir.Type) string {
	name := "__spirv_" + strings.TrimPrefix(t.Name, "spirv.")
	var parts []string
	for _, field := range t.Fields {
		parts = append(parts, ScalarName(field, field == ir.I32))
	}
	for _, param := range t.Params {
		parts = append(parts, strconv.FormatUint(uint64(param), 10))
	}
	if len(parts) == 0 {
		return name
	}
	return name + "__" + strings.Join(parts, "_")
}

// ScalarName spells a scalar as OpenCL C does, or if that has no such type, as LLVM does.
func ScalarName(t *ir.Type, unsigned bool) string {
	spelling, ok := scalarSpellings[t]
	switch {
	case !ok:
		return t.String()
	case unsigned && spelling.signed != spelling.unsigned:
		return "u" + spelling.name
	}
	return spelling.name
}

// IsOpenCLNumber reports whether OpenCL C has a number or a vector of this type.
func IsOpenCLNumber(t *ir.Type) bool {
	scalar := t.Scalar()
	_, isNamed := scalarSpellings[scalar]
	return isNamed && scalar != ir.Void && scalar != ir.I1 && scalar != ir.BF16 &&
		(!t.IsVector() || slices.Contains([]int{2, 3, 4, 8, 16}, t.Len))
}
