package ir

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// body is the reader's state within a function.
type body struct {
	f      *Func
	block  *Block
	order  []*Block // as the text has them
	blocks map[string]*Block
	// locals holds a value without a block for a name that has been used and not yet defined.
	locals map[string]*Value
	// sources has the block that each argument of a phi comes from.
	sources map[*Value][]*Block
	// openSwitch takes the cases on the lines that follow it.
	openSwitch *Value
}

func (r *reader) bodyLine() {
	switch first := r.peek(); {
	case first == "define":
		r.startBody()
	case r.f == nil || first == "":
	case first == "}":
		r.endBody()
	case r.openSwitch != nil && r.accept("]"):
		r.openSwitch = nil
	case r.openSwitch != nil:
		r.openSwitch.Args = append(r.openSwitch.Args, r.typed())
		r.expect(",")
		r.edge()
	case len(r.tokens) == 2 && r.tokens[1] == ":":
		r.block = r.blockNamed("%" + first)
		r.order = append(r.order, r.block)
	case r.block == nil:
		fail("an instruction has no label before it")
	default:
		r.instruction()
	}
}

func (r *reader) startBody() {
	r.body = body{blocks: map[string]*Block{}, locals: map[string]*Value{}, sources: map[*Value][]*Block{}}
	params := 0
	for _, token := range r.tokens {
		switch token[0] {
		case '@':
			r.f = r.symbols[token].Ref.(*Func)
			r.f.Pos = uint32(r.line)
		case '%':
			r.locals[token], r.f.Params[params].Name = r.f.Params[params], hint(token)
			params++
		}
	}
}

func (r *reader) endBody() {
	if len(r.order) != len(r.blocks) {
		fail("a label is missing, or there twice")
	}
	for _, name := range slices.Sorted(maps.Keys(r.locals)) {
		if v := r.locals[name]; v.Op == OpInvalid {
			fail("%s is not defined", name)
		}
	}
	for phi, sources := range r.sources {
		given := phi.Args
		phi.Args = nil
		for _, pred := range phi.Block.Preds {
			if i := slices.Index(sources, pred); i >= 0 {
				phi.Args = append(phi.Args, given[i])
			}
		}
	}
	r.f.Blocks = r.order
	r.f.Resolve()
	r.f = nil
}

// hint is the name to print a local by. One that is a number gets a new one.
func hint(token string) string {
	if strings.Trim(token, "%0123456789") == "" {
		return ""
	}
	return nameOf(token)
}

func (r *reader) blockNamed(token string) *Block {
	if r.blocks[token] == nil {
		r.blocks[token] = r.f.NewBlock(hint(token))
	}
	return r.blocks[token]
}

func (r *reader) local(token string, t *Type) *Value {
	if r.f == nil {
		fail("%s is outside a function", token)
	}
	if r.locals[token] == nil {
		r.locals[token] = r.f.NewValue(OpInvalid, t)
	}
	return r.locals[token]
}

func (r *reader) edge() {
	r.expect("label")
	r.block.AddEdge(r.blockNamed(r.next()))
}

// named finds the one of some values that prints as the next token.
func named[T interface {
	~uint8
	fmt.Stringer
}](r *reader, first, last T) (found T, ok bool) {
	for found = first; found <= last; found++ {
		if r.accept(found.String()) {
			return found, true
		}
	}
	return 0, false
}

func (r *reader) instruction() {
	name := ""
	if r.peek()[0] == '%' {
		name = r.next()
		r.expect("=")
	}
	op, ok := named(r, OpAdd, OpUnreachable)
	if !ok {
		fail("%q is no instruction", r.peek())
	}
	v := r.f.NewValue(op, Void)
	v.Pos, v.Name = uint32(r.line), hint("%"+strings.TrimPrefix(name, "%"))
	r.accept("atomic")
	for i := slices.Index(flagNames[:], r.peek()); i >= 0; i = slices.Index(flagNames[:], r.peek()) {
		v.Flags |= 1 << i
		r.next()
	}
	r.operands(v)
	if v.Op == OpExtractValue && v.Args[0].Op == OpCmpXchg { // the second line of one instruction
		v.Args[0].Name, v = v.Name, v.Args[0]
	} else {
		r.block.Append(v)
	}
	if used := r.locals[name]; used != nil && used.Op != OpInvalid {
		fail("%s is defined twice", name)
	} else if used != nil {
		used.ReplaceWith(v)
	}
	if name != "" {
		r.locals[name] = v
	}
}

func (r *reader) operands(v *Value) {
	switch op := v.Op; {
	case op.IsBinary(), op == OpICmp, op == OpFCmp:
		r.pair(v)
	case op.IsCast():
		v.Args = []*Value{r.typed()}
		r.expect("to")
		v.Type = r.typ()
	case op.IsAccess(), op == OpFence, op == OpAlloca:
		r.memory(v)
	case op.IsTerminator():
		r.terminator(v)
	case op == OpCall, op == OpBuiltin:
		r.call(v)
	case op == OpPhi:
		v.Type = r.typ()
		for r.accept("[") {
			v.Args = append(v.Args, r.operand(v.Type))
			r.expect(",")
			r.sources[v] = append(r.sources[v], r.blockNamed(r.next()))
			r.expect("]")
			r.accept(",")
		}
	default:
		r.plain(v)
	}
}

func (r *reader) pair(v *Value) {
	first, last := EQ, SLE
	if v.Op == OpFCmp {
		first, last = FOEQ, FUNO
	}
	predicate, isComparison := named(r, first, last)
	x := r.typed()
	r.expect(",")
	v.Type, v.Args, v.Imm = x.Type, []*Value{x, r.operand(x.Type)}, uint64(predicate)
	if isComparison {
		v.Type = x.Type.WithScalar(I1)
	}
}

// typedList reads typed operands for as long as a comma leads to one.
func (r *reader) typedList(v *Value) {
	for startsType.MatchString(r.peek()) {
		v.Args = append(v.Args, r.typed())
		r.accept(",")
	}
}

func (r *reader) plain(v *Value) {
	if v.Op == OpGEP {
		v.Elem = r.typ()
		r.expect(",")
	}
	r.typedList(v)
	if len(v.Args) == 0 {
		fail("%v has no operands", v.Op)
	}
	first, last := v.Args[0].Type, v.Args[len(v.Args)-1].Type
	v.Type = first
	switch {
	case v.Op == OpSelect:
		v.Type = last
	case v.Op == OpExtractElement:
		v.Type = first.Scalar()
	case v.Op == OpShuffle:
		v.Type = Vector(first.Scalar(), last.Len)
	case v.Op == OpGEP && last.IsVector():
		v.Type = last.WithScalar(first.Scalar())
	case v.Op == OpInsertValue:
		v.Imm = uint64(r.number())
	case v.Op == OpExtractValue && v.Args[0].Op != OpCmpXchg:
		v.Imm = uint64(r.number())
		v.Type = first.Member(int(v.Imm))
	}
}

func (r *reader) memory(v *Value) {
	if v.Op == OpAtomicRMW {
		rmw, _ := named(r, RMWXchg, RMWFMax)
		v.Imm = uint64(rmw)
	}
	if v.Op == OpLoad || v.Op == OpAlloca {
		v.Type = r.typ()
		r.accept(",")
	}
	r.typedList(v)
	switch {
	case v.Op == OpAlloca:
		v.Type, v.Elem = Ptr, v.Type
	case v.Op == OpStore:
		slices.Reverse(v.Args)
	case v.Op != OpLoad && len(v.Args) > 1:
		v.Type = v.Args[1].Type
	}
	v.Order, _ = named(r, Monotonic, SeqCst)
	if onFailure, ok := named(r, Monotonic, SeqCst); ok {
		v.Imm = uint64(onFailure)
	}
	r.accept(",")
	if r.accept("align") {
		v.Align = uint32(r.number())
	}
	if r.accept("if") {
		v.Args = append(v.Args, r.operand(I1))
	}
}

func (r *reader) terminator(v *Value) {
	if !r.accept("void") {
		r.typedList(v)
	}
	for r.peek() == "label" {
		r.edge()
		r.accept(",")
	}
	if v.Op == OpBr && len(v.Args) > 0 {
		v.Op = OpCondBr
	}
	if r.accept("[") {
		r.openSwitch = v
	}
}

func (r *reader) call(v *Value) {
	r.skipToType()
	v.Type = r.typ()
	name := r.next()
	r.expect("(")
	r.list(")", func() { v.Args = append(v.Args, r.typed()) })
	intrinsic, isIntrinsic := intrinsicNamed(name)
	switch row := &intrinsicTable[intrinsic]; {
	case v.Op == OpBuiltin && r.builtin(nameOf(name)) != nil:
		v.Ref = r.builtin(nameOf(name))
	case isIntrinsic && row.alignAt > 0:
		v.Op, v.Imm, v.Align = OpIntrinsic, uint64(intrinsic), uint32(v.Args[row.alignAt].Imm)
		v.Args = slices.Delete(v.Args, row.alignAt, row.alignAt+1)
	case isIntrinsic:
		v.Op, v.Imm, v.Args = OpIntrinsic, uint64(intrinsic), v.Args[:min(len(v.Args), row.arity)]
	case r.symbols[name] != nil:
		v.Ref = r.symbols[name].Ref
	default:
		fail("%s is not declared", name)
	}
}
