package ir

import (
	"slices"
	"strconv"
)

func (p *printer) instruction(v *Value) {
	switch v.Op {
	case OpCmpXchg:
		p.compareExchange(v)
	case OpDebugDeclare, OpDebugValue:
		p.describe(v)
	default:
		p.put("  ")
		if v.Type != Void {
			p.operand(v)
			p.put(" = ")
		}
		p.put(v.Op.String())
		if v.Order != NotAtomic && (v.Op == OpLoad || v.Op == OpStore) {
			p.put(" atomic")
		}
		p.flags(v.Flags)
		p.operands(v)
		if p.m.attached != nil {
			p.attachments(",", p.m.attached[v])
		}
		p.endLine(v)
	}
}

func (p *printer) endLine(v *Value) {
	if p.scope != nil {
		if at := p.m.printedLocation(v, p.scope); at != nil {
			p.put(", !dbg ", p.debug.location(at))
		}
	}
	p.out = append(p.out, '\n')
}

func (p *printer) describe(v *Value) {
	if p.scope == nil {
		return
	}
	p.numbered(p.intrinsics, func() { p.put("declare void @llvm.", v.Op.String(), "(metadata, metadata, metadata)") })
	p.put("  call void @llvm.", v.Op.String(), "(metadata ")
	p.typed(v.Args[0])
	p.put(", metadata ", p.debug.local(v.Variable()), ", metadata !DIExpression())")
	p.endLine(v)
}

func (p *printer) flags(flags Flags) {
	for i := 0; flags>>i != 0 && (i < llvmFlags || p.isDump); i++ {
		if flags>>i&1 != 0 {
			p.put(" ", flagNames[i])
		}
	}
}

func (p *printer) operands(v *Value) {
	if v.Op != OpUnreachable && v.Op != OpFence {
		p.put(" ")
	}
	switch op := v.Op; {
	case op.IsBinary(), op == OpICmp, op == OpFCmp:
		if !op.IsBinary() {
			p.put(v.Predicate().String(), " ")
		}
		p.typed(v.Args[0])
		p.put(", ")
		p.operand(v.Args[1])
	case op.IsCast():
		p.typed(v.Args[0])
		p.put(" to ", p.spell(v.Type))
	case op.IsAccess():
		p.access(v)
	case op.IsTerminator():
		p.terminator(v)
	case op == OpFence:
		p.ordering(p.m, v)
	case op == OpPhi:
		p.phi(v)
	case op == OpAlloca:
		p.put(p.spell(v.Elem))
		p.align(v)
		if v.Type.Space != 0 {
			p.put(",", v.Type.text[len("ptr"):])
		}
	case op == OpGEP:
		p.put(p.spell(v.Elem), ", ")
		p.typedList(v.Args)
	case op == OpExtractValue, op == OpInsertValue:
		p.typedList(v.Args)
		p.put(", ")
		p.int(int(v.Imm))
	case op == OpIntrinsic:
		p.intrinsic(v)
	case op == OpCall, op == OpCallIndirect, op == OpBuiltin:
		p.call(v)
	default:
		p.typedList(v.Args)
	}
}

func (p *printer) phi(v *Value) {
	p.put(p.spell(v.Type), " ")
	for i, arg := range v.Args {
		p.comma(i)
		p.put("[ ")
		p.operand(arg)
		p.put(", ")
		p.local('%', p.blockNames[v.Block.Preds[i].ID])
		p.put(" ]")
	}
}

func (p *printer) access(v *Value) {
	switch v.Op {
	case OpLoad:
		p.put(p.spell(v.Type), ", ")
		p.typed(v.Args[0])
	case OpStore:
		p.typedList([]*Value{v.Args[1], v.Args[0]})
	default:
		p.put(RMW(v.Imm).String(), " ")
		p.typedList(v.Args[:2])
	}
	p.ordering(p.m, v)
	p.align(v)
	if v.Flags&Invariant != 0 && !p.isDump {
		p.attachments(",", []NamedNode{{Name: "invariant.load"}})
	}
	if v.Flags&Nontemporal != 0 {
		p.attachments(",", []NamedNode{{"nontemporal", Tuple(Node{Value: literal(I32, 1)})}})
	}
	p.guard(v, p.operand)
}

func (p *printer) compareExchange(v *Value) {
	pair := localName{name: p.locals.claim("pair")}
	p.put("  ")
	p.local('%', pair)
	p.put(" = cmpxchg")
	p.flags(v.Flags)
	p.put(" ")
	p.typedList(v.Args)
	p.ordering(p.m, v)
	p.put(" ", Ordering(v.Imm).String())
	p.align(v)
	p.endLine(v)
	p.put("  ")
	p.operand(v)
	p.put(" = extractvalue { ", v.Type.text, ", i1 } ")
	p.local('%', pair)
	p.put(", 0")
	p.endLine(v)
}

func (p *printer) align(v *Value) {
	p.put(", align ")
	p.int(int(max(1, v.Align)))
}

func (p *printer) label(b *Block) {
	p.put("label ")
	p.local('%', p.blockNames[b.ID])
}

func (p *printer) terminator(v *Value) {
	succs := v.Block.Succs
	switch {
	case v.Op == OpRet && len(v.Args) == 0:
		p.put("void")
	case v.Op == OpSwitch:
		p.typed(v.Args[0])
		p.put(", ")
		p.label(succs[0])
		p.put(" [\n")
		for i := 1; i < len(succs); i++ {
			p.put("    ")
			p.typed(v.Args[i])
			p.put(", ")
			p.label(succs[i])
			p.put("\n")
		}
		p.put("  ]")
	default:
		p.typedList(v.Args)
		for i, s := range succs {
			p.comma(i + len(v.Args))
			p.label(s)
		}
	}
	if loop, ok := v.Ref.(*Loop); ok {
		p.loop(loop)
	}
}

func (p *printer) call(v *Value) {
	site := p.m.callSite(v)
	args, fixed := site.args, site.fixed
	if site.callConv != "" {
		p.put(site.callConv, " ")
	}
	if v.Op == OpCallIndirect && v.Args[0].Type.Space != 0 {
		p.put(v.Args[0].Type.text[len("ptr "):], " ")
	}
	p.put(p.spell(v.Type), " ")
	if fixed >= 0 {
		p.put("(")
		for _, arg := range args[:fixed] {
			p.put(p.spell(arg.Type), ", ")
		}
		p.put("...) ")
	}
	if v.Op == OpCallIndirect {
		p.operand(v.Args[0])
	} else {
		p.out = appendName(p.out, '@', v.Ref.SymbolName())
	}
	p.put("(")
	for i, arg := range args {
		p.comma(i)
		p.put(p.spell(arg.Type))
		if i < len(site.attrs) {
			p.attrs(site.attrs[i])
		}
		p.put(" ")
		p.operand(arg)
	}
	p.put(")")
	if callee := v.Callee(); p.m.CallsRepeatEffects && !p.isDump && callee != nil && callee.IsDeclaration() {
		p.effectGroup(callee)
	}
}

func (p *printer) effectGroup(callee *Func) {
	if p.isAhead {
		p.leaveGap(func(first *printer) { first.effectGroup(callee) })
		return
	}
	number, isKnown := p.effectGroups[callee.Effects]
	if !isKnown {
		number = p.numbered(p.attrGroups, func() { p.attrs(callee.effectAttrs()) })
		p.effectGroups[callee.Effects] = number
	}
	p.put(" #")
	p.int(number)
}

// literal returns a constant that is only to be printed. Printers run side by side, so they add none to the module.
func literal(t *Type, bits uint64) *Value { return &Value{Op: OpConst, Type: t, Imm: bits} }

// intrinsicOperands returns v's arguments with those that LLVM wants besides.
func intrinsicOperands(v *Value) []*Value {
	row := &intrinsicTable[v.Imm]
	switch {
	case row.falseFlag != "":
		return append(v.Args[:len(v.Args):len(v.Args)], literal(I1, 0))
	case row.alignAt > 0:
		return slices.Insert(slices.Clone(v.Args), row.alignAt, literal(I32, uint64(max(1, v.Align))))
	}
	return v.Args
}

func (p *printer) intrinsicHead(v *Value) {
	p.put(v.Type.text, " @")
	p.out = append(appendIntrinsicName(p.out, v), '(')
}

func (p *printer) declareIntrinsic(v *Value, args []*Value) {
	if p.isAhead {
		p.leaveGap(func(first *printer) { first.declareIntrinsic(v, args) })
		return
	}
	p.numbered(p.intrinsics, func() {
		p.put("declare ")
		p.intrinsicHead(v)
		for i, arg := range args {
			p.comma(i)
			p.put(arg.Type.text)
		}
		p.put(")")
	})
}

func (p *printer) intrinsic(v *Value) {
	args := intrinsicOperands(v)
	p.declareIntrinsic(v, args)
	p.intrinsicHead(v)
	if v.IsIntrinsic(MemCopy) && v.Align > 1 {
		for _, pointer := range args[:2] {
			p.put(pointer.Type.text, " align ", strconv.Itoa(int(v.Align)), " ")
			p.operand(pointer)
			p.put(", ")
		}
		args = args[2:]
	}
	p.typedList(args)
	p.put(")")
}
