package lower

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// The instructions of NonSemantic.AuxData, in which llvm-spirv keeps what SPIR-V has no place for.
// Each names a function or a variable and a key, and then has the values.
const (
	auxFunctionMetadata = iota
	auxFunctionAttribute
	auxVariableMetadata
	auxVariableAttribute
)

// functionKeywords are LLVM's own attributes of a function. Any other name is a string.
var functionKeywords = strings.Fields(`alwaysinline cold convergent hot inlinehint minsize mustprogress nobuiltin nocallback noduplicate
	nofree noinline nomerge norecurse noreturn nosync nounwind optnone optsize speculatable strictfp willreturn`)

func (l *lowerer) restoreAuxData() {
	for i := range l.Source.Instructions {
		in := &l.Source.Instructions[i]
		if in.Op != spirv.OpExtInst || l.ids[in.Operands[0]].name != "NonSemantic.AuxData" {
			continue
		}
		l.at(in)
		kind, operands := in.Operands[1], in.Operands[2:]
		if len(operands) < 2 || kind > auxVariableAttribute {
			l.fail(spirv.Unsupported, "auxiliary data of the kind %d, with %d operands", kind, len(operands))
		}
		attrs, metadata := l.auxiliaryOwner(operands[0])
		key, values := l.text(operands[1]), operands[2:]
		switch {
		case kind == auxFunctionMetadata || kind == auxVariableMetadata:
			*metadata = append(*metadata, l.auxiliaryNode(key, values))
		case slices.ContainsFunc(*attrs, func(a ir.Attr) bool { return a.Key == key }):
		case len(values) > 0:
			*attrs = append(*attrs, ir.StringAttr(key, l.text(values[0])))
		case kind == auxFunctionAttribute && slices.Contains(functionKeywords, key):
			*attrs = append(*attrs, ir.Keyword(key))
		default:
			*attrs = append(*attrs, ir.StringAttr(key, ""))
		}
	}
}

func (l *lowerer) auxiliaryOwner(id uint32) (*[]ir.Attr, *[]ir.NamedNode) {
	if v := l.ids[id].variable; v != nil && v.Global != nil {
		return &v.Global.Attrs, &v.Global.Metadata
	} else if v != nil { // a built-in variable, which is calls
		return new([]ir.Attr), new([]ir.NamedNode)
	}
	f := l.funcOf(id)
	return &f.Attrs, &f.Metadata
}

func (l *lowerer) auxiliaryNode(key string, values []uint32) ir.NamedNode {
	if !ir.IsPlainName(strings.ReplaceAll(key, "-", "_")) {
		l.fail(spirv.Unsupported, "metadata with the name %q", key)
	}
	items := make([]ir.Node, len(values))
	for i, id := range values {
		if l.ids[id].def.Op == spirv.OpString {
			items[i] = ir.StringNode(l.text(id))
		} else if v := l.ids[id].value; v != nil && v.IsConstant() {
			items[i].Value = v
		} else {
			l.fail(spirv.Malformed, "%%%d is neither a string nor a constant", id)
		}
	}
	return ir.NamedNode{Name: key, Node: ir.Tuple(items...)}
}
