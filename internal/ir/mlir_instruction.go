package ir

import (
	"slices"
	"strconv"
)

func (p *mlirPrinter) instruction(v *Value) {
	if v.Variable() != nil && p.scope == nil {
		return
	}
	p.put("    ")
	if v.Op == OpCmpXchg { // which also gives whether it did
		p.put("%pair", strconv.Itoa(int(v.ID)), " = ")
		p.access(v)
		p.endLine(v)
		p.put("    ")
	}
	if v.Type != Void {
		p.operand(v)
		p.put(" = ")
	}
	p.operation(v)
	p.endLine(v)
}

// endLine gives v its location. Without one, it would get that of this text.
func (p *mlirPrinter) endLine(v *Value) {
	if p.scope != nil {
		place := "unknown"
		if at := p.m.printedLocation(v, p.scope); at != nil {
			place = p.debug.location(at)
		}
		p.put(" loc(", place, ")")
	}
	p.put("\n")
}

func (p *mlirPrinter) operation(v *Value) {
	switch op := v.Op; {
	case op == OpCmpXchg:
		p.put("llvm.extractvalue %pair", strconv.Itoa(int(v.ID)), "[0] : !llvm.struct<(", p.spell(v.Type), ", i1)>")
	case op.IsAccess():
		p.access(v)
	case op.IsTerminator():
		p.terminator(v)
	case op.IsCast():
		p.put("llvm.", op.String(), " ")
		p.typed(v.Args[0])
		p.put(" to ", p.spell(v.Type))
	case op == OpFence:
		p.put("llvm.fence")
		p.ordering(p.m, v)
	case op == OpAlloca:
		p.put("llvm.alloca ")
		p.operand(p.m.Int(I32, 1))
		p.put(" x ", p.spell(v.Elem))
		p.alignment(v, "i64")
		p.put(" : (i32) -> ", p.spell(v.Type))
	case op == OpGEP:
		p.gep(v)
	case op >= OpExtractElement && op <= OpInsertValue:
		p.composite(v)
	case op == OpDebugDeclare, op == OpDebugValue:
		p.put("llvm.intr.", op.String(), " ", p.debug.local(v.Variable()), " = ")
		p.typed(v.Args[0])
	case op == OpIntrinsic:
		p.intrinsic(v)
	case op == OpCall, op == OpCallIndirect, op == OpBuiltin:
		p.call(v)
	default:
		p.arithmetic(v)
	}
}

func (p *mlirPrinter) arithmetic(v *Value) {
	p.put("llvm.", v.Op.String(), " ")
	if v.Op == OpICmp || v.Op == OpFCmp {
		p.put(`"`, v.Predicate().String(), `" `)
	}
	p.operands(v.Args...)
	p.flags(v.Flags&(NUW|NSW), " overflow<", ">")
	p.fastMath(v)
	p.put(" : ")
	if v.Op == OpSelect {
		p.typesOf(v.Args[:2]...)
	} else {
		p.typesOf(v.Args[0])
	}
}

func (p *mlirPrinter) fastMath(v *Value) {
	p.flags(v.Flags&FastMath, " {fastmathFlags = #llvm.fastmath<", ">}")
}

func (p *mlirPrinter) flags(flags Flags, opening, closing string) {
	if flags == 0 {
		return
	}
	for i, name := range flagNames {
		if flags>>i&1 != 0 {
			p.put(opening, name)
			opening = ", "
		}
	}
	p.put(closing)
}

func (p *mlirPrinter) alignment(v *Value, t string) {
	p.put(" {alignment = ")
	p.int(int(max(1, v.Align)))
	p.put(" : ", t)
	if v.Flags&Nontemporal != 0 {
		p.put(", nontemporal")
	}
	p.put("}")
}

func (p *mlirPrinter) access(v *Value) {
	p.put("llvm.", v.Op.String(), " ")
	p.flags(v.Flags&Volatile, "", " ")
	args := v.Args[:v.Op.accessArity()]
	switch update := RMW(v.Imm); {
	case v.Op == OpStore:
		args = []*Value{args[1], args[0]}
	case v.Op == OpAtomicRMW && update >= RMWAnd && update <= RMWXor:
		p.put("_", update.String(), " ")
	case v.Op == OpAtomicRMW:
		p.put(update.String(), " ")
	}
	p.operands(args...)
	if v.Order != NotAtomic && (v.Op == OpLoad || v.Op == OpStore) {
		p.put(" atomic")
	}
	p.ordering(p.m, v)
	if v.Op == OpCmpXchg {
		p.put(" ", Ordering(v.Imm).String())
	}
	if v.Op == OpLoad && v.Flags&Invariant != 0 {
		p.put(" invariant")
	}
	p.alignment(v, "i64")
	p.put(" : ")
	p.typesOf(args[:min(2, len(args))]...)
	if v.Op == OpLoad {
		p.put(" -> ", p.spell(v.Type))
	}
	p.guard(v, p.operand)
}

func (p *mlirPrinter) gep(v *Value) {
	p.put("llvm.getelementptr ")
	p.flags(v.Flags&InBounds, "", " ")
	p.operand(v.Args[0])
	p.put("[")
	var room [8]*Value
	dynamic := append(room[:0], v.Args[0])
	for i, index := range v.Args[1:] {
		const widestLiteral = 1 << 27 // the dialect packs a constant index beside a tag
		p.comma(i)
		if index.Op == OpConst && index.Type == I32 && index.Imm < widestLiteral {
			p.int(int(index.Imm))
		} else {
			p.operand(index)
			dynamic = append(dynamic, index)
		}
	}
	p.put("] : (")
	p.typesOf(dynamic...)
	p.put(") -> ", p.spell(v.Type), ", ", p.spell(v.Elem))
}

func (p *mlirPrinter) composite(v *Value) {
	p.put("llvm.", v.Op.String(), " ")
	if v.Op == OpInsertElement || v.Op == OpInsertValue {
		p.operand(v.Args[1])
		p.put(", ")
	}
	p.operand(v.Args[0])
	switch v.Op {
	case OpShuffle:
		p.put(", ")
		p.operand(v.Args[1])
		p.put(" [")
		for i, pick := range v.Picks() {
			p.comma(i)
			p.int(pick)
		}
	case OpExtractValue, OpInsertValue:
		p.put("[")
		p.int(int(v.Imm))
	default:
		p.put("[")
		p.typed(v.Args[len(v.Args)-1])
	}
	p.put("] : ", p.spell(v.Args[0].Type))
}

// successor prints edge i of b, with the values that the phis there take.
func (p *mlirPrinter) successor(b *Block, i int) {
	to := b.Succs[i]
	p.local('^', to.Name, to.ID)
	if phis := to.Phis(); len(phis) > 0 {
		pred := p.predIndex(b, to)
		args := make([]*Value, len(phis))
		for j, phi := range phis {
			args[j] = phi.Args[pred]
		}
		p.put("(")
		p.typed(args...)
		p.put(")")
	}
}

// predIndex returns a position of from in to's Preds, which may be very many.
func (p *mlirPrinter) predIndex(from, to *Block) int {
	if len(to.Preds) < pageSize {
		return slices.Index(to.Preds, from)
	}
	if _, known := p.edges[[2]*Block{from, to}]; !known {
		for i, pred := range to.Preds {
			p.edges[[2]*Block{pred, to}] = i
		}
	}
	return p.edges[[2]*Block{from, to}]
}

func (p *mlirPrinter) terminator(v *Value) {
	b, op := v.Block, v.Op
	if len(b.Succs) == 1 { // a switch without cases crashes mlir-translate
		op = OpBr
	}
	switch op {
	case OpBr:
		p.put("llvm.br ")
		p.successor(b, 0)
	case OpCondBr:
		p.put("llvm.cond_br ")
		p.operand(v.Args[0])
		for i := range b.Succs {
			p.put(", ")
			p.successor(b, i)
		}
	case OpSwitch:
		p.put("llvm.switch ")
		p.typed(v.Args[0])
		p.put(", ")
		p.successor(b, 0)
		p.put(" [")
		for i, separator := 1, ""; i < len(b.Succs); i, separator = i+1, "," {
			p.put(separator, "\n      ", strconv.FormatInt(v.Args[i].Signed(), 10), ": ")
			p.successor(b, i)
		}
		p.put("\n    ]")
	case OpRet:
		p.put("llvm.return")
		if len(v.Args) > 0 {
			p.put(" ")
			p.typed(v.Args[0])
		}
	default:
		p.put("llvm.unreachable")
	}
	if loop, ok := v.Ref.(*Loop); ok && op != OpSwitch { // which has no place for it
		p.loop(loop)
	}
}

func (p *mlirPrinter) call(v *Value) {
	if op, ok := p.m.gpuOperationOf(v.Callee()); ok {
		p.gpuOperation(v, op)
		return
	}
	site := p.m.callSite(v)
	p.put("llvm.call ")
	p.callConv(site.callConv)
	if v.Op == OpCallIndirect {
		p.operand(v.Args[0])
	} else {
		p.symbol(v.Ref.SymbolName())
	}
	p.put("(")
	p.operands(site.args...)
	p.put(")")
	if site.fixed >= 0 {
		p.put(" vararg(!llvm.func<", p.spell(v.Type), " (")
		p.typesOf(site.args[:site.fixed]...)
		p.comma(site.fixed)
		p.put("...)>)")
	}
	p.put(" : ")
	if v.Op == OpCallIndirect {
		p.put(p.spell(v.Args[0].Type), ", ")
	}
	p.signature(v.Type, site.args, site.attrs)
}

func (p *mlirPrinter) signature(result *Type, args []*Value, attrs [][]Attr) {
	p.put("(")
	for i, arg := range args {
		p.comma(i)
		p.put(p.spell(arg.Type))
		if i < len(attrs) {
			p.paramAttrs(attrs[i])
		}
	}
	p.put(") -> ")
	if result == Void {
		p.put("()")
	} else {
		p.put(p.spell(result))
	}
}

// intrinsic uses MLIR's generic form, which is the same for every operation.
func (p *mlirPrinter) intrinsic(v *Value) {
	i, row := Intrinsic(v.Imm), &intrinsicTable[v.Imm]
	if i == ArithmeticFence || i == FPToSISat || i == FPToUISat { // the dialect has no operation
		p.put(`llvm.call_intrinsic "`)
		p.out = appendIntrinsicName(p.out, v)
	} else {
		p.put(`"llvm.intr.`, row.name)
	}
	args := v.Args
	if i == LifetimeStart || i == LifetimeEnd { // the size went in LLVM 22
		args = args[1:]
	}
	p.put(`"(`)
	p.operands(args...)
	p.put(")")
	switch {
	case row.falseFlag != "":
		p.put(" {", row.falseFlag, " = false}")
	case row.alignAt > 0:
		p.alignment(v, "i32")
	case i <= MaxNum:
		p.fastMath(v)
	case i == Assume:
		p.put(" {op_bundle_sizes = array<i32>}")
	}
	p.put(" : ")
	p.signature(v.Type, args, nil)
}
