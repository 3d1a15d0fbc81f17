package ir

// Br ends the block with a jump.
func (b *Builder) Br(to *Block) {
	b.Emit(OpBr, Void)
	b.Block.AddEdge(to)
}

// CondBr ends the block with a two-way branch.
func (b *Builder) CondBr(cond *Value, then, otherwise *Block) {
	b.Emit(OpCondBr, Void, cond)
	b.Block.AddEdge(then)
	b.Block.AddEdge(otherwise)
}

// Switch ends the block with a branch to the target of the case that equals x.
func (b *Builder) Switch(x *Value, otherwise *Block, cases []*Value, targets []*Block) {
	b.Emit(OpSwitch, Void, append([]*Value{x}, cases...)...)
	b.Block.AddEdge(otherwise)
	for _, target := range targets {
		b.Block.AddEdge(target)
	}
}

// Ret ends the block with a return of one value or none.
func (b *Builder) Ret(result ...*Value) { b.Emit(OpRet, Void, result...) }

// Unreachable ends a block that never runs to its end.
func (b *Builder) Unreachable() { b.Emit(OpUnreachable, Void) }

// If builds two arms and returns the values of the one that ran.
// A nil arm does nothing and gives no values.
func (b *Builder) If(cond *Value, then, otherwise func() []*Value) []*Value {
	run := func(arm func() []*Value) []*Value {
		if arm == nil {
			return nil
		}
		return arm()
	}
	if cond.Is(1) {
		return run(then)
	}
	if cond.Is(0) {
		return run(otherwise)
	}
	thenBlock, elseBlock := b.Func.NewBlock("then"), b.Func.NewBlock("else")
	b.CondBr(cond, thenBlock, elseBlock)
	b.Block = thenBlock
	results := run(then)
	thenEnd := b.Block
	b.Block = elseBlock
	others := run(otherwise)
	elseEnd, join := b.Block, b.Func.NewBlock("join")
	b.Block = thenEnd
	b.Br(join)
	b.Block = elseEnd
	b.Br(join)
	b.Block = join
	joined := make([]*Value, len(results))
	for i, result := range results {
		joined[i] = b.appendPhi(result, others[i])
	}
	return joined
}

// appendPhi is for a block that has only phis. Block.NewPhi would walk over them all, and there may be thousands.
func (b *Builder) appendPhi(x, y *Value) *Value {
	return b.Block.Append(b.Func.NewValue(OpPhi, x.Type, x, y))
}

// When builds code that runs only if cond holds.
func (b *Builder) When(cond *Value, then func()) {
	b.If(cond, func() []*Value { then(); return nil }, nil)
}

// Loop builds a loop that runs at least once. Its state starts as initial. The
// body gives the next state and whether to go round again. Loop returns the last state.
func (b *Builder) Loop(initial []*Value, body func(state []*Value) (next []*Value, again *Value)) []*Value {
	header := b.Func.NewBlock("loop")
	b.Br(header)
	b.Block = header
	state := make([]*Value, len(initial))
	for i, x := range initial {
		state[i] = b.appendPhi(x, x)
	}
	next, again := body(append([]*Value(nil), state...))
	for i, phi := range state {
		phi.Args[1] = next[i]
	}
	done := b.Func.NewBlock("done")
	b.CondBr(again, header, done)
	b.Block = done
	return next
}

// For builds a loop over the unsigned numbers below count.
func (b *Builder) For(count *Value, body func(i *Value)) {
	zero := b.Zero(count.Type)
	b.When(b.Compare(NE, count, zero), func() {
		b.Loop([]*Value{zero}, func(state []*Value) ([]*Value, *Value) {
			body(state[0])
			next := b.Add(state[0], b.Int(count.Type, 1))
			return []*Value{next}, b.Compare(ULT, next, count)
		})
	})
}
