package ir

import (
	"slices"
	"strconv"
	"strings"
)

// AppendMLIR appends m in the LLVM dialect of MLIR 22, with the NVVM and ROCDL dialects'
// operations for a GPU's intrinsics. The same module always gives the same bytes.
//
// String attributes become passthrough on a function and target_specific_attrs
// on a global, which mlir-translate keeps. Metadata that the dialect has no place
// for goes in the dictionary attribute spirv2ll.metadata, which it drops.
func (m *Module) AppendMLIR(dst []byte) []byte {
	p := &mlirPrinter{m: m, text: m.textAfter(dst, mlirBytesPerValue), types: map[*Type]string{}, constants: map[*Value]int{}, edges: map[[2]*Block]int{}}
	p.debug = newDebugWriter(m, true, newNumbering())
	p.module()
	if p.debug == nil {
		return p.out
	}
	var aliases text // which must come before their uses
	for i, node := range p.debug.nodes.texts {
		aliases.put(p.debug.reference(i), " = ", node, "\n")
	}
	return slices.Insert(p.out, len(dst), aliases.out...)
}

type mlirPrinter struct {
	text
	m     *Module
	types map[*Type]string
	edges map[[2]*Block]int // into the blocks that have many
	debug *debugWriter      // nil without debug information
	scope *DebugScope       // of the function being printed

	// The dialect has no constant operands. The operations that make those of the
	// region being printed gather in preamble, and go at its start.
	preamble    text
	constants   map[*Value]int
	temporaries int
}

func (p *mlirPrinter) module() {
	m := p.m
	aliases := nameSet{}
	for _, t := range m.structs {
		// A dot would make it a dialect's type.
		alias := "!" + strings.ReplaceAll(aliases.claim(string(appendIdentifier(nil, strings.ReplaceAll(t.Name, ".", "_")))), ".", "$")
		p.put(alias, " = ", p.spell(t), "\n")
		p.types[t] = alias
	}
	p.put("module")
	d := p.dictionary(" attributes {")
	for _, entry := range [...][2]string{{"llvm.data_layout", m.DataLayout}, {"llvm.target_triple", m.Triple}} {
		if entry[1] != "" {
			d.key(entry[0], " = ")
			p.quoted(entry[1])
		}
	}
	p.metadata(&d, m.Metadata)
	d.close()
	p.put(" {\n")
	p.moduleFlags()
	for _, g := range m.Globals {
		p.global(g)
	}
	for _, f := range m.Funcs {
		if _, isOperation := m.gpuOperationOf(f); !isOperation {
			p.function(f)
		}
	}
	p.put("}\n")
}

// dictionary prints a list of attributes that opens at its first entry.
type dictionary struct {
	*text
	opening string
	isOpen  bool
}

func (p *mlirPrinter) dictionary(opening string) dictionary {
	return dictionary{text: &p.text, opening: opening}
}

func (d *dictionary) key(texts ...string) {
	if d.isOpen {
		d.put(", ")
	} else {
		d.put(d.opening)
	}
	d.isOpen = true
	d.put(texts...)
}

func (d *dictionary) close() {
	if d.isOpen {
		d.put("}")
	}
}

func (p *mlirPrinter) spell(t *Type) string {
	spelling, ok := p.types[t]
	if !ok {
		spelling = p.newSpelling(t)
		p.types[t] = spelling
	}
	return spelling
}

func (p *mlirPrinter) newSpelling(t *Type) string {
	var s text
	switch t.Kind {
	case KindVoid:
		return "!llvm.void"
	case KindInt, KindFloat:
		return string(appendMangled(nil, t))
	case KindPointer:
		if t.Space == 0 {
			return "!llvm.ptr"
		}
		return "!llvm.ptr<" + strconv.Itoa(t.Space) + ">"
	case KindVector:
		return "vector<" + strconv.Itoa(t.Len) + "x" + p.spell(t.Elem) + ">"
	case KindArray:
		return "!llvm.array<" + strconv.Itoa(t.Len) + " x " + p.spell(t.Elem) + ">"
	case KindStruct:
		s.put("!llvm.struct<")
		if t.Name != "" {
			s.quoted(t.Name)
			s.put(", ")
		}
		if t.Packed {
			s.put("packed ")
		}
		s.put("(")
		for i, field := range t.Fields {
			s.comma(i)
			s.put(p.spell(field))
		}
		s.put(")")
	case KindOpaque:
		s.put("!llvm.target<")
		s.quoted(t.Name)
		for _, field := range t.Fields {
			s.put(", ", p.spell(field))
		}
		for _, param := range t.Params {
			s.put(", ", strconv.FormatUint(uint64(param), 10))
		}
	}
	return string(s.out) + ">"
}

func (p *mlirPrinter) global(g *Global) {
	linkage := g.Linkage
	if g.Init == nil {
		linkage = External
	}
	p.put("  llvm.mlir.global ", linkage.String(), " ")
	if g.Constant {
		p.put("constant ")
	}
	p.symbol(g.Name)
	p.put("(")
	needsRegion := g.Init != nil && !hasAttribute(g.Init)
	if g.Init != nil && !needsRegion {
		p.attribute(&p.text, g.Init)
	}
	p.put(")")
	d := p.dictionary(" {")
	d.key("addr_space = ", strconv.Itoa(g.Address.Type.Space), " : i32")
	if g.Align > 0 {
		d.key("alignment = ", strconv.FormatInt(g.Align, 10), " : i64")
	}
	if g.Section != "" {
		d.key("section = ")
		p.quoted(g.Section)
	}
	if g.Debug != nil && p.debug != nil {
		d.key("dbg_exprs = [", p.debug.global(g), "]")
	}
	p.passthrough(&d, "target_specific_attrs", g.Attrs)
	p.metadata(&d, g.Metadata)
	d.close()
	p.put(" : ", p.spell(g.Type))
	if needsRegion {
		p.region(func() {
			p.put("    llvm.return ")
			p.typed(g.Init)
			p.put("\n")
		})
	}
	p.put("\n")
}

func (p *mlirPrinter) symbol(name string) {
	if name[0] == '.' || name[0] == '$' {
		p.put("@")
		p.quoted(name)
	} else {
		p.out = appendName(p.out, '@', name)
	}
}

// region prints a body, with the constants that it turns out to use before it.
func (p *mlirPrinter) region(body func()) {
	p.put(" {\n")
	if len(p.constants) > pageSize {
		p.constants = map[*Value]int{}
	}
	clear(p.constants)
	p.preamble.out, p.temporaries = p.preamble.out[:0], 0
	start := len(p.out)
	body()
	p.out = slices.Insert(p.out, start, p.preamble.out...)
	p.put("  }")
}

func (p *mlirPrinter) callConv(name string) {
	if name != "" {
		p.put(strings.TrimSuffix(name, "cc"), "cc ")
	}
}

func (p *mlirPrinter) function(f *Func) {
	p.put("  llvm.func ")
	if f.Linkage != External && !f.IsDeclaration() {
		p.put(f.Linkage.String(), " ")
	}
	p.callConv(f.CallConv)
	p.symbol(f.Name)
	p.put("(")
	for i, param := range f.Params {
		p.comma(i)
		if !f.IsDeclaration() {
			p.operand(param)
			p.put(": ")
		}
		p.put(p.spell(param.Type))
		p.paramAttrs(f.ParamAttrs[i])
	}
	if f.Variadic {
		p.comma(len(f.Params))
		p.put("...")
	}
	p.put(")")
	p.result(f.Result, f.ResultAttrs)
	p.funcAttrs(f)
	p.scope = f.debugScope()
	if !f.IsDeclaration() {
		p.region(func() {
			for i, b := range f.Blocks {
				p.block(b, i == 0)
			}
		})
	}
	if p.scope != nil {
		p.put(" loc(", p.debug.location(&Location{Scope: p.scope, Line: p.scope.Line}), ")")
	}
	p.put("\n")
}

func (p *mlirPrinter) result(t *Type, attrs []Attr) {
	switch {
	case t == Void:
	case len(attrs) == 0:
		p.put(" -> ", p.spell(t))
	default:
		p.put(" -> (", p.spell(t))
		p.paramAttrs(attrs)
		p.put(")")
	}
}

func (p *mlirPrinter) block(b *Block, isEntry bool) {
	phis := b.Phis()
	if !isEntry {
		p.put("  ")
		p.local('^', b.Name, b.ID)
		if len(phis) > 0 {
			p.put("(")
			for i, phi := range phis {
				p.comma(i)
				p.operand(phi)
				p.put(": ", p.spell(phi.Type))
			}
			p.put(")")
		}
		p.put(":\n")
	}
	for _, v := range b.Values[len(phis):] {
		p.instruction(v)
	}
}
