package ir

import (
	"slices"
	"strconv"
	"strings"
)

// The versions of LLVM that the printer writes for.
const (
	OldestLLVM  = 15
	DefaultLLVM = 19
	// opaqueSince is the first LLVM whose SPIR-V tools use target extension types.
	opaqueSince = 17
)

// AppendLL appends m as LLVM assembly. Every LLVM from the given version on
// reads it; 0 is DefaultLLVM. The same module always gives the same bytes.
func (m *Module) AppendLL(dst []byte, llvmVersion int) []byte {
	return m.appendText(dst, llvmVersion, false)
}

// Dump returns the text that Read takes: LLVM's, with the flags that only our passes know.
func (m *Module) Dump() string { return string(m.appendText(nil, 0, true)) }

func (m *Module) appendText(dst []byte, llvmVersion int, isDump bool) []byte {
	if llvmVersion == 0 {
		llvmVersion = DefaultLLVM
	}
	p := &printer{
		m: m, text: m.textAfter(dst, llBytesPerValue), version: llvmVersion, isDump: isDump, locals: nameSet{},
		intrinsics: newNumbering(), attrGroups: newNumbering(), nodes: newNumbering(), effectGroups: map[Effects]int{},
	}
	p.debug = newDebugWriter(m, false, p.nodes)
	p.module()
	return p.out
}

// String returns m as LLVM assembly.
func (m *Module) String() string { return string(m.AppendLL(nil, 0)) }

// String returns f as LLVM assembly.
func (f *Func) String() string {
	one := *f.Module
	one.structs, one.Globals, one.Metadata, one.Funcs = nil, nil, nil, []*Func{f}
	return one.Dump()
}

type printer struct {
	text
	m       *Module
	version int
	isDump  bool

	intrinsics, attrGroups, nodes *numbering
	effectGroups                  map[Effects]int // those of calls

	loops map[*Loop]int // the numbers of their nodes

	debug *debugWriter // nil without debug information

	// A printer that is ahead of the first numbers nothing, and leaves gaps.
	isAhead bool
	gaps    []gap

	// Of the function being printed.
	scope                  *DebugScope
	locals                 nameSet
	valueNames, blockNames []localName
	scratch                []byte
}

// localName is a name, or if that is empty, a number.
type localName struct {
	name   string
	number int
}

// numbering gives each distinct text a number, in order of first use.
type numbering struct {
	texts   []string
	numbers map[string]int
}

func newNumbering() *numbering { return &numbering{numbers: map[string]int{}} }

func (n *numbering) number(text []byte) int {
	number, ok := n.numbers[string(text)]
	if !ok {
		number = len(n.texts)
		n.texts = append(n.texts, string(text))
		n.numbers[n.texts[number]] = number
	}
	return number
}

// numbered prints the number that n gives to what write prints.
func (p *printer) numbered(n *numbering, write func()) int {
	start := len(p.out)
	write()
	number := n.number(p.out[start:])
	p.out = p.out[:start]
	return number
}

func (p *printer) module() {
	m := p.m
	for _, line := range [...][2]string{{"datalayout", m.DataLayout}, {"triple", m.Triple}} {
		if line[1] != "" {
			p.put("target ", line[0], " = ")
			p.out = append(appendQuoted(p.out, line[1]), '\n')
		}
	}
	p.section(len(m.structs), func(i int) {
		p.put(m.structs[i].text, " = type ")
		p.out = appendStructBody(p.out, m.structs[i], p.spell)
	})
	p.section(len(m.Globals), func(i int) { p.global(m.Globals[i]) })
	p.functions()
	for _, f := range m.Funcs {
		if strings.HasPrefix(f.Name, "llvm.") { // it may be an intrinsic that is also used as such
			p.intrinsics.texts = slices.DeleteFunc(p.intrinsics.texts, func(text string) bool { return strings.Contains(text, "@"+f.Name+"(") })
		}
	}
	p.section(len(p.intrinsics.texts), func(i int) { p.put(p.intrinsics.texts[i]) })
	p.section(len(p.attrGroups.texts), func(i int) {
		p.put("attributes #", strconv.Itoa(i), " = {", p.attrGroups.texts[i], " }")
	})
	named := m.Metadata
	if p.debug != nil {
		named = m.withDebugVersion()
		p.put("\n!llvm.dbg.cu = !{", p.debug.compileUnit(), "}")
	}
	p.section(len(named), func(i int) {
		p.put("!", named[i].Name, " = ")
		p.tuple(named[i].Node)
	})
	p.section(len(p.nodes.texts), func(i int) { p.put("!", strconv.Itoa(i), " = ", p.nodes.texts[i]) })
}

func (p *printer) section(lines int, line func(i int)) {
	if lines > 0 {
		p.put("\n")
	}
	for i := range lines {
		line(i)
		p.put("\n")
	}
}

func (p *printer) spell(t *Type) string {
	if p.version >= opaqueSince {
		return t.text
	}
	return p.spellWithoutOpaque(t)
}

func (p *printer) spellWithoutOpaque(t *Type) string {
	switch {
	case t.Kind == KindOpaque:
		return Pointer(t.Space).text
	case t.Kind == KindArray:
		return "[" + strconv.Itoa(t.Len) + " x " + p.spell(t.Elem) + "]"
	case t.Kind == KindStruct && t.Name == "":
		return string(appendStructBody(nil, t, p.spell))
	}
	return t.text
}

func (p *printer) global(g *Global) {
	p.out = appendName(p.out, '@', g.Name)
	p.put(" = ")
	if g.Init == nil {
		p.put("external ")
	} else if g.Linkage != External {
		p.put(g.Linkage.String(), " ")
	}
	if space := g.Address.Type.Space; space != 0 {
		p.put("addrspace(", strconv.Itoa(space), ") ")
	}
	if g.Constant {
		p.put("constant ")
	} else {
		p.put("global ")
	}
	if g.Init != nil {
		p.typed(g.Init)
	} else {
		p.put(p.spell(g.Type))
	}
	if g.Section != "" {
		p.out = appendQuoted(append(p.out, ", section "...), g.Section)
	}
	if g.Align > 0 {
		p.put(", align ", strconv.FormatInt(g.Align, 10))
	}
	p.attachments(",", g.Metadata)
	if g.Debug != nil && p.debug != nil {
		p.put(", !dbg ", p.debug.global(g))
	}
	if len(g.Attrs) > 0 {
		p.attrGroup(func() { p.attrs(g.Attrs) })
	}
}

func (p *printer) function(f *Func) {
	p.nameLocals(f)
	if f.IsDeclaration() {
		p.put("\ndeclare")
		p.attachments("", f.Metadata)
	} else if f.Linkage == External {
		p.put("\ndefine")
	} else {
		p.put("\ndefine ", f.Linkage.String())
	}
	if f.CallConv != "" {
		p.put(" ", f.CallConv)
	}
	p.attrs(f.ResultAttrs)
	p.put(" ", p.spell(f.Result), " ")
	p.out = append(appendName(p.out, '@', f.Name), '(')
	for i, param := range f.Params {
		p.comma(i)
		p.put(p.spell(param.Type))
		p.attrs(f.ParamAttrs[i])
		if !f.IsDeclaration() {
			p.put(" ")
			p.operand(param)
		}
	}
	if f.Variadic {
		p.comma(len(f.Params))
		p.put("...")
	}
	p.put(")")
	p.functionGroup(f)
	if f.IsDeclaration() {
		p.put("\n")
		return
	}
	p.attachments("", f.Metadata)
	p.scope = f.debugScope()
	if p.scope != nil {
		p.put(" !dbg ", p.debug.scope(p.scope))
	}
	p.put(" {")
	for _, b := range f.Blocks {
		p.put("\n")
		p.local(0, p.blockNames[b.ID])
		p.put(":\n")
		for _, v := range b.Values {
			p.instruction(v)
		}
	}
	p.put("}\n")
}

func (p *printer) functionGroup(f *Func) {
	if p.isAhead {
		p.leaveGap(func(first *printer) { first.functionGroup(f) })
		return
	}
	p.attrGroup(func() {
		p.attrs(f.effectAttrs())
		p.attrs(f.Attrs)
	})
}

// effectAttrs spells a function's Effects in the way that every LLVM reads.
func (f *Func) effectAttrs() []Attr {
	var attrs []Attr
	if f.Effects&Convergent != 0 {
		attrs = append(attrs, Keyword("convergent"))
	}
	attrs = append(attrs, Keyword("nounwind"))
	switch f.Effects & (Reads | Writes) {
	case 0:
		attrs = append(attrs, Keyword("readnone"), Keyword("willreturn"))
	case Reads:
		attrs = append(attrs, Keyword("readonly"), Keyword("willreturn"))
	}
	return attrs
}

// maxLocalName keeps a name within what LLVM reads back unchanged.
const maxLocalName = 200

func (p *printer) nameLocals(f *Func) {
	if len(p.locals) > pageSize {
		p.locals = nameSet{}
	}
	clear(p.locals)
	p.valueNames = append(p.valueNames[:0], make([]localName, f.NumValues())...)
	p.blockNames = append(p.blockNames[:0], make([]localName, f.NumBlocks())...)
	next := 0
	name := func(hint string) localName {
		if hint != "" {
			return localName{name: p.locals.claim(hint[:min(len(hint), maxLocalName)])}
		}
		next++
		return localName{number: next - 1}
	}
	for _, param := range f.Params {
		p.valueNames[param.ID] = name(param.Name)
	}
	for _, b := range f.Blocks {
		p.blockNames[b.ID] = name(b.Name)
		for _, v := range b.Values {
			if v.Op == OpCmpXchg && v.Name == "" {
				p.valueNames[v.ID] = name("old") // it prints as two instructions
			} else if v.Type != Void {
				p.valueNames[v.ID] = name(v.Name)
			}
		}
	}
}

func (p *printer) local(sigil byte, name localName) {
	if name.name != "" {
		p.out = appendName(p.out, sigil, name.name)
		return
	}
	if sigil != 0 {
		p.out = append(p.out, sigil)
	}
	p.int(name.number)
}

func (p *printer) attrGroup(write func()) {
	number := p.numbered(p.attrGroups, write)
	p.put(" #")
	p.int(number)
}

func (p *printer) attrs(attrs []Attr) {
	for _, attr := range attrs {
		p.put(" ")
		switch {
		case attr.IsString:
			p.out = appendQuoted(append(appendQuoted(p.out, attr.Key), '='), attr.Value)
		case attr.Type != nil:
			p.put(attr.Key, "(", p.spell(attr.Type), ")")
		case attr.Value != "":
			p.put(attr.Key, "(", attr.Value, ")")
		default:
			p.put(attr.Key)
		}
	}
}

func (p *printer) attachments(separator string, attached []NamedNode) {
	for _, named := range attached {
		p.put(separator, " !", named.Name, " ")
		p.node(named.Node)
	}
}

func (p *printer) node(n Node) {
	switch {
	case n.Value != nil:
		p.typed(n.Value)
	case n.IsString:
		p.out = appendQuoted(append(p.out, '!'), n.String)
	case p.isAhead:
		p.leaveGap(func(first *printer) { first.node(n) })
	default:
		number := p.numbered(p.nodes, func() { p.tuple(n) })
		p.put("!")
		p.int(number)
	}
}

func (p *printer) tuple(n Node) {
	p.put("!{")
	for i, item := range n.Items {
		p.comma(i)
		p.node(item)
	}
	p.put("}")
}
