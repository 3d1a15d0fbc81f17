package ir

import "strconv"

// funcKeywords gives the dialect's own attribute for one of LLVM's. The others pass through.
var funcKeywords = map[string]string{
	"convergent": "convergent", "nounwind": "no_unwind", "willreturn": "will_return", "noinline": "no_inline",
	"alwaysinline": "always_inline", "optnone": "optimize_none",
	"readnone": "memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, " +
		"errnoMem = none, targetMem0 = none, targetMem1 = none>",
	"readonly": "memory_effects = #llvm.memory_effects<other = read, argMem = read, inaccessibleMem = read, " +
		"errnoMem = read, targetMem0 = read, targetMem1 = read>",
}

func (p *mlirPrinter) funcAttrs(f *Func) {
	d := p.dictionary(" attributes {")
	var others []Attr
	for _, attr := range append(f.effectAttrs(), f.Attrs...) {
		if own, ok := funcKeywords[attr.Key]; ok && !attr.IsString {
			d.key(own)
		} else if own := gpuAttr(attr); own != "" && kernelMarks[f.CallConv] != "" {
			d.key(own)
		} else {
			others = append(others, attr)
		}
	}
	if mark := kernelMarks[f.CallConv]; mark != "" {
		d.key(mark)
	}
	p.passthrough(&d, "passthrough", others)
	for _, named := range f.Metadata {
		switch items := named.Node.Items; named.Name {
		case "reqd_work_group_size", "work_group_size_hint":
			d.key(named.Name, " = array<i32: ")
			for i, item := range items {
				p.comma(i)
				p.scalar(I32, item.Value.Imm)
			}
			p.put(">")
		case "intel_reqd_sub_group_size":
			d.key(named.Name, " = ")
			p.node(items[0])
		}
	}
	p.metadata(&d, f.Metadata)
	d.close()
}

func (p *mlirPrinter) passthrough(d *dictionary, key string, attrs []Attr) {
	if len(attrs) == 0 {
		return
	}
	d.key(key, " = [")
	for i, attr := range attrs {
		p.comma(i)
		if attr.Value == "" {
			p.quoted(attr.Key)
			continue
		}
		p.put("[")
		p.quoted(attr.Key)
		p.put(", ")
		p.quoted(attr.Value)
		p.put("]")
	}
	p.put("]")
}

func (p *mlirPrinter) paramAttrs(attrs []Attr) {
	d := p.dictionary(" {")
	for _, attr := range attrs {
		switch {
		case attr.IsString:
			d.key()
			p.quoted("spirv2ll." + attr.Key)
			p.put(" = ")
			p.quoted(attr.Value)
		case attr.Type != nil:
			d.key("llvm.", attr.Key, " = ", p.spell(attr.Type))
		case attr.Value != "":
			d.key("llvm.", attr.Key, " = ", attr.Value, " : i64")
		default:
			d.key("llvm.", attr.Key)
		}
	}
	d.close()
}

const moduleFlags = "llvm.module.flags"

func (p *mlirPrinter) metadata(outer *dictionary, attached []NamedNode) {
	d := p.dictionary("{")
	for _, named := range attached {
		if named.Name == moduleFlags {
			continue
		}
		if !d.isOpen {
			outer.key("spirv2ll.metadata = ")
		}
		d.key()
		p.quoted(named.Name)
		p.put(" = ")
		p.node(named.Node)
	}
	d.close()
}

func (p *mlirPrinter) node(n Node) {
	switch {
	case n.IsString:
		p.quoted(n.String)
	case n.Value == nil:
		p.put("[")
		for i, item := range n.Items {
			p.comma(i)
			p.node(item)
		}
		p.put("]")
	case n.Value.Op == OpAddress:
		p.symbol(n.Value.Ref.SymbolName())
	case hasAttribute(n.Value):
		p.attribute(&p.text, n.Value)
	default:
		p.put(p.spell(n.Value.Type)) // as in vec_type_hint, only its type counts
	}
}

func (p *mlirPrinter) moduleFlags() {
	behaviours := [...]string{1: "error", "warning", "require", "override", "append", "append_unique", "max", "min"}
	for _, named := range p.m.Metadata {
		if named.Name != moduleFlags {
			continue
		}
		p.put("  llvm.module_flags [")
		for i, flag := range named.Node.Items {
			p.comma(i)
			p.put("#llvm.mlir.module_flag<", behaviours[flag.Items[0].Value.Imm], ", ")
			p.node(flag.Items[1])
			p.put(", ")
			p.node(flag.Items[2])
			p.put(">")
		}
		p.put("]\n")
	}
}

// hasAttribute reports whether a constant is a number, or a flat list of them.
func hasAttribute(v *Value) bool {
	if v.Op != OpAggregate {
		return v.Op == OpConst && isNumeric(v.Type)
	}
	for _, member := range v.Args {
		if member.Op != OpConst || !isNumeric(member.Type) || member.Type.IsVector() {
			return false
		}
	}
	return v.Type.Kind != KindStruct
}

// attribute writes a constant for which hasAttribute holds.
func (p *mlirPrinter) attribute(to *text, v *Value) {
	t := v.Type
	switch {
	case t == I1:
		to.scalar(t, v.Imm)
		return
	case v.Op == OpAggregate:
		to.put("dense<[")
		for i, member := range v.Args {
			to.comma(i)
			to.scalar(t.Elem, member.Imm)
		}
		to.put("]>")
	case t.IsVector():
		to.put("dense<")
		to.scalar(t.Elem, v.Imm)
		to.put(">")
	default:
		to.scalar(t, v.Imm)
	}
	if t.Kind == KindArray {
		to.put(" : tensor<", strconv.Itoa(t.Len), "x", p.spell(t.Elem), ">")
	} else {
		to.put(" : ", p.spell(t))
	}
}

// scalar writes a number as MLIR does: a float as a short exact decimal, or else by its own bits.
func (t *text) scalar(of *Type, bits uint64) {
	if of.Kind == KindInt {
		t.out = appendInt(t.out, of, bits)
	} else if decimal, ok := appendDecimal(t.out, floatValue(of, bits)); ok {
		t.out = decimal
	} else {
		t.out = appendHex(append(t.out, "0x"...), bits, of.Bits/4)
	}
}
