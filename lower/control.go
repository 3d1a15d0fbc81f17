package lower

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// block is a SPIR-V block. Its code may need several LLVM blocks.
type block struct {
	label       spirv.ID
	code        []spirv.Instruction // after the label
	first, last *ir.Block           // nil if it is unreachable
	reached     bool
}

func (b *block) terminator() *spirv.Instruction {
	for i, in := range slices.Backward(b.code) {
		if op := in.Op; op != spirv.OpLine && op != spirv.OpNoLine && op != spirv.OpExtInst {
			return &b.code[i]
		}
	}
	return nil
}

func (l *lowerer) blockOf(label uint32) *block {
	b := l.ids[label].block
	if b == nil || b.first != nil && b.first.Func != l.b.Func {
		l.fail(spirv.Malformed, "%%%d is not a block of this function", label)
	}
	return b
}

// targets returns the labels that a terminator names, a switch's default first.
func (l *lowerer) targets(in *spirv.Instruction) []uint32 {
	switch in.Op {
	case spirv.OpBranch:
		return in.Operands
	case spirv.OpBranchConditional:
		return in.Operands[1:3]
	case spirv.OpSwitch:
		labels := []uint32{in.Operands[1]}
		for step, i := l.caseWords(in), 2; i+step < len(in.Operands); i += step + 1 {
			labels = append(labels, in.Operands[i+step])
		}
		return labels
	}
	return nil
}

func (l *lowerer) caseWords(in *spirv.Instruction) int {
	return (l.typeOf(l.ids[in.Operands[0]].def.Type).value.Bits + 31) / 32
}

// reachable returns the blocks that the first leads to, each after its dominators.
func (l *lowerer) reachable(first *block) []*block {
	first.reached = true
	order := []*block{first}
	for i := 0; i < len(order); i++ {
		last := order[i].terminator()
		if last == nil {
			l.fail(spirv.Malformed, "block %%%d is empty", order[i].label)
		}
		l.at(last)
		for _, label := range l.targets(last) {
			if next := l.blockOf(label); !next.reached {
				next.reached = true
				order = append(order, next)
			}
		}
	}
	return order
}

// blocks lowers the reachable blocks of a function and returns the first.
func (l *lowerer) blocks(function spirv.ID, all []*block) *ir.Block {
	order := l.reachable(all[0])
	for _, b := range all {
		if b.reached {
			b.first = l.b.Func.NewBlock(l.ids[b.label].name)
			b.first.Values = make([]*ir.Value, 0, len(b.code))
		}
	}
	type openPhi struct {
		in    *spirv.Instruction
		value *ir.Value
	}
	var phis []openPhi
	for _, b := range order {
		l.b.Block = b.first
		if l.debug != nil {
			l.debug.enterBlock(l.b.Func)
		}
		last, placed := b.terminator(), 0
		newPhi := func(t *ir.Type) *ir.Value {
			phi := l.b.Func.NewValue(ir.OpPhi, t)
			b.first.Insert(placed, phi) // before any description of a variable
			phi.Pos = l.b.Pos
			placed++
			return phi
		}
		for i := 0; &b.code[i] != last; i++ {
			in := &b.code[i]
			l.within(in)
			var v *ir.Value
			switch in.Op {
			case spirv.OpPhi:
				v = newPhi(l.resultType().value)
				phis = append(phis, openPhi{in, v})
				if l.ids[in.Result].isStrided {
					l.setStrides(strides{newPhi(ir.I32), newPhi(ir.I32)})
				}
			case spirv.OpLoopMerge:
				l.loops = append(l.loops, structuredLoop{b.first, l.blockOf(in.Operands[0]).first})
				l.controlled = append(l.controlled, controlledLoop{b.first, in.Operands[2:]})
			case spirv.OpLoopControlINTEL:
				l.controlled = append(l.controlled, controlledLoop{b.first, in.Operands})
			default:
				v = l.instruction()
			}
			l.define(in.Result, v)
		}
		l.within(last)
		l.terminate(function)
		b.last = l.b.Block
	}
	for _, phi := range phis {
		l.at(phi.in)
		l.completePhi(phi.value)
	}
	return all[0].first
}

// within moves to an instruction of a block, in order.
func (l *lowerer) within(in *spirv.Instruction) {
	l.at(in)
	if l.debug != nil {
		l.follow()
	}
}

func (l *lowerer) define(id spirv.ID, v *ir.Value) {
	if id == 0 || v == nil || v.Type == ir.Void {
		return
	}
	if want := l.resultType().value; v.Type != want {
		l.fail(spirv.Malformed, "the operands give a %v, but the result is a %v", v.Type, want)
	}
	if len(l.ids[id].decorations) > 0 {
		v = l.noteDecorations(id, v)
	}
	l.ids[id].value = l.markNonUniform(v)
	if v.Name == "" && !v.IsConstant() {
		v.Name = l.ids[id].name
	}
}

// completePhi gives a phi one value for each edge, where SPIR-V has one for each block.
func (l *lowerer) completePhi(phi *ir.Value) {
	words := l.in.Operands
	if phi.Type == ir.Void {
		l.fail(spirv.Malformed, "a phi of no type")
	}
	from := make(map[*ir.Block]uint32, len(words)/2)
	for i := 0; i+1 < len(words); i += 2 {
		from[l.blockOf(words[i+1]).last] = words[i]
	}
	for _, pred := range phi.Block.Preds {
		id, ok := from[pred]
		if !ok {
			l.fail(spirv.Malformed, "a predecessor of the block has no value")
		}
		phi.Args = append(phi.Args, l.passed(id, l.in.Result))
		if l.ids[l.in.Result].isStrided {
			for i, stride := range l.stridesOf(uint32(l.in.Result)) {
				stride.Args = append(stride.Args, l.stridesOf(id)[i])
			}
		}
	}
}

func (l *lowerer) terminate(function spirv.ID) {
	in := l.in
	var targets []*ir.Block
	for _, label := range l.targets(in) {
		targets = append(targets, l.blockOf(label).first)
	}
	switch in.Op {
	case spirv.OpBranch:
		l.b.Br(targets[0])
	case spirv.OpBranchConditional:
		l.b.CondBr(l.arg(0), targets[0], targets[1])
	case spirv.OpSwitch:
		selector, step := l.arg(0), l.caseWords(in)
		var cases []*ir.Value
		for words := range slices.Chunk(in.Operands[2:], step+1) {
			cases = append(cases, l.literalOf(selector.Type, words[:step]))
		}
		if selector.Type.IsOddInt() {
			selector = l.numberCases(selector, cases)
		}
		l.b.Switch(selector, targets[0], cases, targets[1:])
	case spirv.OpReturn:
		l.b.Ret()
	case spirv.OpReturnValue:
		l.b.Ret(l.returned(function))
	case spirv.OpUnreachable:
		l.b.Unreachable()
	default: // OpKill and its kin end the invocation: their builtin does not return
		l.generic()
		l.b.Unreachable()
	}
}
