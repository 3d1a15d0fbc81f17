package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// A counted loop may get a copy that runs before it for as long as every lane
// stays, and then hands over. In `for (i = lane; i < n; i += lanes)` the copy needs
// no masks. Where each lane walks along a row of its own, the copy does several
// iterations at once, so that their loads become one for each lane.

// maxFastLoops is the most instructions in such copies.
const maxFastLoops = 600

// countedLoop is an innermost loop with one way out, whose test is at its top or its
// bottom and depends only on its counters.
type countedLoop struct {
	*pass.Loop
	loops       *pass.Loops
	test, exit  *ir.Block
	testsAtEnd  bool
	copies      int
	prefetched  []*ir.Value
	state, next []*ir.Value // the header's phis, and what the latch gives them
}

func (k *kernel) addFastLoops(a *analysis) (changed bool) {
	budget := maxFastLoops
	var chosen []*countedLoop
	for _, loop := range slices.Backward(a.All) {
		c := counted(a, loop)
		if c == nil {
			continue
		}
		n, size := 1, pass.Size(loop.Blocks)
		if c.walksRows(a) && quadWords*size <= budget {
			n = quadWords
		}
		if n*size <= budget && (n > 1 || a.divergent[loop] && a.testsIDs(c.condition(), logicDepth)) {
			budget, chosen = budget-n*size, append(chosen, c)
			c.copies, c.prefetched = n, c.leaps(a)
		}
	}
	for _, c := range chosen {
		c.addCopy(c.copies)
	}
	k.f.Resolve()
	return len(chosen) > 0
}

func newCountedLoop(a *analysis, loop *pass.Loop) *countedLoop {
	return &countedLoop{Loop: loop, loops: a.Loops, state: slices.Clone(loop.Header.Phis()), next: pass.Incoming(loop.Header, loop.Latch)}
}

func counted(a *analysis, loop *pass.Loop) *countedLoop {
	if loop.HasInner || len(a.exits[loop]) != 1 || pass.Contains(loop.Blocks, isBarrier) {
		return nil
	}
	c := newCountedLoop(a, loop)
	c.exit = a.exits[loop][0]
	c.test = c.exit.Preds[0]
	c.testsAtEnd = lastTest(loop) == c.test
	testsAtTop := c.test == loop.Header && !pass.Contains(loop.Blocks[:1], func(v *ir.Value) bool {
		return !v.Op.IsTerminator() && v.Effects()&(ir.Writes|ir.Convergent) != 0
	})
	if !c.testsAtEnd && !testsAtTop || !c.isCounted(c.condition(), countedDepth) {
		return nil
	}
	return c
}

// lastTest returns the block after which a loop does nothing but jump back, or nil.
func lastTest(loop *pass.Loop) *ir.Block {
	if len(loop.Latch.Values) > 1 || len(loop.Latch.Preds) > 1 {
		return nil
	}
	return loop.Latch.Preds[0]
}

// exitComparison returns the comparison by which a block may leave a loop, or nil, and the predicate under which it stays.
func (a *analysis) exitComparison(loop *pass.Loop, block *ir.Block) (test *ir.Value, stays ir.Predicate) {
	last := block.Terminator()
	if last.Op != ir.OpCondBr || last.Args[0].Op != ir.OpICmp || a.Holds(loop, block.Succs[0]) == a.Holds(loop, block.Succs[1]) {
		return nil, stays
	}
	if test = last.Args[0]; a.Holds(loop, block.Succs[0]) {
		return test, test.Predicate()
	}
	return test, test.Predicate().Inverse()
}

func (c *countedLoop) condition() *ir.Value { return c.test.Terminator().Args[0] }

func (c *countedLoop) isInvariant(v *ir.Value) bool {
	return v.Block == nil || !c.loops.Holds(c.Loop, v.Block)
}

const countedDepth = 4

// isCounted reports whether v is a plain function of counters and of what the loop does not change.
func (c *countedLoop) isCounted(v *ir.Value, depth int) bool {
	if i := slices.Index(c.state, v); i >= 0 {
		return c.step(i) != nil
	}
	return c.isInvariant(v) || depth > 0 && v.Op != ir.OpPhi && v.Effects() == 0 && !isDivision(v) &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !c.isCounted(arg, depth-1) })
}

// step returns what each iteration adds to a phi of the header, or nil if it is no counter.
func (c *countedLoop) step(i int) *ir.Value {
	if next := c.next[i]; next.Op == ir.OpAdd {
		for side, arg := range next.Args {
			if other := next.Args[1-side]; arg == c.state[i] && c.isInvariant(other) {
				return other
			}
		}
	}
	return nil
}

// walksRows reports whether a load that would be a gather reads the next word in the next iteration.
func (c *countedLoop) walksRows(a *analysis) bool {
	return len(c.Blocks) <= 3 && !pass.Contains(c.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpStore }) &&
		pass.Contains(c.Blocks, func(v *ir.Value) bool {
			if v.Op != ir.OpLoad {
				return false
			}
			_, span := a.of(v.Args[0]).extent()
			step, known := c.advance(v.Args[0], rangeDepth)
			return (a.isVarying(v.Args[0]) || span > int64(a.lanes)*maxSparsity*wordBytes) && known && step > 0 && step <= wordBytes
		})
}

// advance returns the constant that v grows by in each iteration, if there is one.
func (c *countedLoop) advance(v *ir.Value, depth int) (step int64, known bool) {
	return growth(v, depth, func(v *ir.Value) (int64, bool) {
		if i := slices.Index(c.state, v); i >= 0 && c.step(i) != nil && c.step(i).Op == ir.OpConst {
			return c.step(i).Signed(), true
		}
		return 0, c.isInvariant(v)
	})
}

// growth returns the constant that v grows by, given those of the values that leaf knows.
func growth(v *ir.Value, depth int, leaf func(*ir.Value) (int64, bool)) (step int64, known bool) {
	if step, known = leaf(v); known || depth == 0 || len(v.Args) == 0 || v.Op == ir.OpPhi || v.Effects() != 0 {
		return step, known
	}
	steps := make([]int64, len(v.Args))
	for i, arg := range v.Args {
		if steps[i], known = growth(arg, depth-1, leaf); !known {
			return 0, false
		}
	}
	switch last := v.Args[len(v.Args)-1]; {
	case v.Op == ir.OpAdd:
		return steps[0] + steps[1], true
	case v.Op == ir.OpGEP:
		return steps[0] + steps[1]*v.Block.Func.Module.SizeOf(v.Elem), true
	case v.Op == ir.OpSExt || v.Op == ir.OpZExt || v.Op == ir.OpTrunc:
		return steps[0], true
	case v.Op == ir.OpMul && last.Op == ir.OpConst:
		return steps[0] * last.Signed(), true
	case v.Op == ir.OpShl && last.Op == ir.OpConst:
		return steps[0] << last.Imm, true
	}
	return 0, !slices.ContainsFunc(steps, func(step int64) bool { return step != 0 })
}

// later builds a counted value as it is some iterations on from a state.
func (c *countedLoop) later(b *ir.Builder, v *ir.Value, state []*ir.Value, iterations int) *ir.Value {
	if i := slices.Index(c.state, v); i >= 0 {
		return b.Add(state[i], b.Mul(c.step(i), b.Int(v.Type, int64(iterations))))
	}
	if c.isInvariant(v) {
		return v
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = c.later(b, arg, state, iterations)
	}
	return b.Like(v, v.Type, args...)
}

// addCopy puts before the loop another that does n iterations at a time, with every lane on.
func (c *countedLoop) addCopy(n int) {
	f, initial, leaving := c.Header.Func, pass.Incoming(c.Header, c.Preheader), pass.Incoming(c.exit, c.test)
	stayEdge := 1 - slices.Index(c.test.Succs, c.exit)
	top, handover, b := f.NewBlock("fast"), f.NewBlock("handover"), pass.At(c.Preheader)
	c.Preheader.Unterminate()
	b.Pos = c.test.Terminator().Pos
	b.Br(top)
	state := make([]*ir.Value, len(initial))
	for i, x := range initial {
		state[i] = top.NewPhi(x.Type, x)
		state[i].Name = c.state[i].Name
	}
	// The handover takes the state, whether each lane goes on, and what it leaves with if not.
	carried := slices.Concat(state, []*ir.Value{b.Bool(true)})
	for _, x := range leaving {
		carried = append(carried, b.Undef(x.Type))
	}
	b.Block = top
	stays := b.Bool(true)
	for i := range n {
		if i < n-1 || !c.testsAtEnd {
			stays = b.And(stays, b.Xor(c.later(b, c.condition(), state, i), b.Bool(stayEdge == 1)))
		}
	}
	body := f.NewBlock("")
	b.CondBr(emit(b, opFull, ir.I1, stays), body, handover)
	for i, x := range carried {
		carried[i] = handover.NewPhi(x.Type, x)
	}
	b.Block = body
	emit(b, opStart, ir.Void, b.Bool(true))
	for _, pointer := range c.prefetched {
		emit(b, opPrefetch, ir.Void, c.later(b, pointer, state, prefetchDistance))
	}
	var cloner *pass.Cloner
	for range n {
		cloner = pass.NewCloner(f)
		cloner.Clone(c.Blocks)
		pass.KeepEdge(cloner.Block(c.test), stayEdge)
		first, latch := cloner.Block(c.Header), cloner.Block(c.Latch)
		next := pass.Incoming(first, latch)
		latch.Unterminate()
		b.Br(first)
		pass.AddIncoming(first, state)
		b.Block, state = latch, next
	}
	if c.testsAtEnd {
		stays = b.Xor(cloner.Value(c.condition()), b.Bool(stayEdge == 1))
		b.CondBr(emit(b, opFull, ir.I1, stays), top, handover)
		values := append(slices.Clip(state), stays)
		for _, x := range leaving {
			values = append(values, cloner.Value(x))
		}
		pass.AddIncoming(handover, values)
	} else {
		b.Br(top)
	}
	pass.AddIncoming(top, state)
	b.Block = handover
	b.CondBr(carried[len(state)], c.Header, c.exit)
	pass.AddIncoming(c.Header, carried[:len(state)])
	pass.AddIncoming(c.exit, carried[len(state)+1:])
}

// shareAddresses takes the constants that copying has added out of exact indices,
// so that neighbouring accesses have one base again.
func shareAddresses(f *ir.Func) {
	const reach = 1024
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Op.IsAccess() {
			return v
		}
		a := pass.Decompose(b.Module, v.Args[0])
		pointer := a.Root
		for _, term := range slices.Backward(a.Terms) {
			if index := term.Index; index.Op == ir.OpSExt && index.Flags&flagExact != 0 {
				if rest, c := pass.PlusConstant(index.Args[0]); c > -reach && c < reach {
					term.Index, a.Offset = b.Like(index, index.Type, rest), a.Offset+c*term.Stride
				}
			}
			pointer = b.GEP(b.Array(ir.I8, int(term.Stride)), pointer, term.Index)
		}
		v.Args[0] = b.Offset(pointer, a.Offset)
		return v
	})
	pass.MergeValues(f)
}
