package spirv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// describeInterface writes the facts as string attributes, which MLIR keeps.
func describeInterface(p *lower.Program) {
	for _, e := range p.Entries {
		e.Func.Attrs = append(e.Func.Attrs, entryAttrs(e)...)
	}
	if p.Shader {
		for _, v := range p.Variables {
			v.Global.Attrs = variableAttrs(v)
			if v.IsOverlaid && !v.IsInitialised {
				v.Global.Init = nil // all such blocks start at one address, which only the consumer can arrange
			}
		}
	}
	for _, spec := range p.Specs {
		spec.Global.Attrs = []ir.Attr{ir.StringAttr("spirv.SpecId", numbers([]uint32{spec.ID}))}
	}
}

func numbers(words []uint32) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = strconv.FormatUint(uint64(word), 10)
	}
	return strings.Join(texts, ",")
}

// addAttr joins the values of a key that comes twice.
func addAttr(attrs []ir.Attr, key, value string) []ir.Attr {
	if i := slices.IndexFunc(attrs, func(a ir.Attr) bool { return a.Key == key }); i >= 0 {
		attrs[i].Value += ";" + value
		return attrs
	}
	return append(attrs, ir.StringAttr(key, value))
}

func entryAttrs(e *lower.Entry) []ir.Attr {
	attrs := []ir.Attr{ir.StringAttr("spirv.EntryPoint", e.Name), ir.StringAttr("spirv.ExecutionModel", e.Model.String())}
	if e.LocalSize != [3]uint32{} {
		attrs = addAttr(attrs, "spirv.LocalSize", numbers(e.LocalSize[:]))
	}
	for _, mode := range e.Modes {
		if mode.Mode != spirv.ExecutionModeLocalSize && mode.Mode != spirv.ExecutionModeLocalSizeId {
			attrs = addAttr(attrs, "spirv."+mode.Mode.String(), numbers(mode.Operands))
		}
	}
	if len(e.Interface) > 0 {
		names := make([]string, len(e.Interface))
		for i, v := range e.Interface {
			names[i] = v.Global.Name
		}
		attrs = addAttr(attrs, "spirv.Interface", strings.Join(names, ","))
	}
	return attrs
}

func variableAttrs(v *lower.Variable) []ir.Attr {
	attrs := []ir.Attr{ir.StringAttr("spirv.StorageClass", v.Class.String())}
	for _, d := range v.Decorations {
		key, value := "spirv."+d.Kind.String(), numbers(d.Operands)
		switch d.Kind {
		case spirv.DecorationBuiltIn:
			value = spirv.BuiltIn(d.Operands[0]).String()
		case spirv.DecorationUserSemantic, spirv.DecorationUserTypeGOOGLE:
			value, _ = spirv.DecodeString(d.Operands)
		case spirv.DecorationLinkageAttributes, spirv.DecorationColMajor, spirv.DecorationRowMajor, spirv.DecorationMatrixStride:
			continue // the IR says these
		}
		if d.Member >= 0 {
			key = fmt.Sprintf("spirv.member%d.%v", d.Member, d.Kind)
		}
		attrs = addAttr(attrs, key, value)
	}
	return attrs
}
