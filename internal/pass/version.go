package pass

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Versioning gives code a copy that runs in its place when a guard holds, and that
// takes for granted what the guard has tested. A guard that is false costs only speed.

// Budget is the instructions that a pass may still copy.
type Budget int

// Spend takes so many copies of some blocks out of the budget, and reports whether they fitted.
func (b *Budget) Spend(blocks []*ir.Block, copies int) bool {
	left := *b - Budget(copies*analysis.Size(blocks))
	if left >= 0 {
		*b = left
	}
	return left >= 0
}

// Version is a copy of a region.
type Version struct {
	// Guard builds the test, which runs before the branch that leads to the region.
	Guard func(*ir.Builder) *ir.Value
	// Assumed has what the copy uses in place of values from outside the region.
	Assumed analysis.Constants
}

// AddVersions copies a region whose first block is its only entry, and has one predecessor.
// The first version whose guard holds runs. It returns the copies, in order.
func AddVersions(region []*ir.Block, versions ...Version) (copies []*Cloner) {
	f, entry := region[0].Func, region[0]
	isInside := setOf(region)
	isDemoted := Demote(f, func(v *ir.Value, user *ir.Block) bool { return isInside[v.Block] && !isInside[user] })
	for _, version := range versions {
		test, cloner := entry.Preds[0], NewCloner(f)
		for v, assumed := range version.Assumed {
			cloner.Map(v, assumed)
		}
		cloner.Clone(region)
		rest, b := test.SplitAt(len(test.Values)-1, "general"), At(test)
		b.Pos = rest.Terminator().Pos
		b.CondBr(version.Guard(b), cloner.Block(entry), rest)
		AddIncoming(cloner.Block(entry), analysis.Incoming(entry, rest))
		copies = append(copies, cloner)
	}
	if isDemoted {
		PromoteTemporaries(f)
	}
	return copies
}

// Iterate appends n copies of a closed loop's body, each with its own ways out, and each
// shown to prepare. It leaves b where the last would go round, and returns the state there.
func Iterate(b *ir.Builder, loop *analysis.Loop, state []*ir.Value, n int, prepare func(*Cloner)) []*ir.Value {
	for range n {
		cloner := NewCloner(b.Func)
		cloner.Clone(loop.Blocks)
		prepare(cloner)
		header, latch := cloner.Block(loop.Header), cloner.Block(loop.Latch)
		next := analysis.Incoming(header, latch)
		latch.Unterminate()
		b.Br(header)
		AddIncoming(header, state)
		b.Block, state = latch, next
	}
	return state
}

// RepeatBody makes a closed loop do n iterations before it jumps back. Its own blocks do the first.
func RepeatBody(loop *analysis.Loop, n int) {
	start, state := loop.Header.Func.NewBlock(""), analysis.Incoming(loop.Header, loop.Latch)
	b := At(start)
	state = Iterate(b, loop, state, n-1, func(*Cloner) {})
	loop.Latch.Unterminate()
	At(loop.Latch).Br(start)
	b.Br(loop.Header)
	AddIncoming(loop.Header, state)
}

// LoopVersion is a copy of a closed loop with one exit. It runs first, and hands over to the loop when its guard fails.
type LoopVersion struct {
	// Iterations is how many the copy does at a time, without testing between them.
	Iterations int
	// TestsLast says that the loop's test follows an iteration's work.
	TestsLast bool
	// Guard turns the condition under which the copy may go on into the one under which it does.
	Guard func(b *ir.Builder, stays *ir.Value) *ir.Value
	// Enter builds the start of each round.
	Enter func(b *ir.Builder, later Later)
}

// Later builds a value that IsCounted, as it will be some iterations on.
type Later func(v *ir.Value, iterations int) *ir.Value

// AddLoopVersion needs a loop whose condition IsCounted.
func AddLoopVersion(loop *analysis.Loop, version LoopVersion) {
	f, exit := loop.Header.Func, loop.Exits()[0]
	test := exit.Preds[0]
	cond, stayEdge := test.Terminator().Args[0], 1-slices.Index(test.Succs, exit)
	state, leaving := analysis.Incoming(loop.Header, loop.Preheader), analysis.Incoming(exit, test)
	variables := loop.Inductions()
	top, handover, b := f.NewBlock("fast"), f.NewBlock("handover"), At(loop.Preheader)
	loop.Preheader.Unterminate()
	b.Pos = test.Terminator().Pos
	b.Br(top)
	for i, x := range state {
		state[i] = top.NewPhi(x.Type, x)
		state[i].Name = loop.Header.Values[i].Name
	}
	later := func(v *ir.Value, iterations int) *ir.Value {
		return Recompute(b, v, map[*ir.Value]*ir.Value{}, func(v *ir.Value) *ir.Value {
			if n := slices.IndexFunc(variables, func(i analysis.Induction) bool { return i.Phi == v }); n >= 0 {
				return variables[n].After(b, state[n], b.Int(ir.I64, int64(iterations)))
			}
			if loop.IsInvariant(v) {
				return v
			}
			return nil
		})
	}
	b.Block = top
	stays := b.Bool(true)
	for i := range version.Iterations {
		if i < version.Iterations-1 || !version.TestsLast {
			stays = b.And(stays, b.Xor(later(cond, i), b.Bool(stayEdge == 1)))
		}
	}
	body := f.NewBlock("")
	b.CondBr(version.Guard(b, stays), body, handover)
	// The handover takes the state, whether to go on, and what to leave with if not.
	for _, x := range append(slices.Clip(state), b.Bool(true)) {
		handover.NewPhi(x.Type, x)
	}
	for _, x := range leaving {
		handover.NewPhi(x.Type, b.Undef(x.Type))
	}
	b.Block = body
	version.Enter(b, later)
	var last *Cloner
	state = Iterate(b, loop, state, version.Iterations, func(cloner *Cloner) {
		last = cloner
		KeepEdge(cloner.Block(test), stayEdge)
	})
	if version.TestsLast {
		stays = b.Xor(last.Value(cond), b.Bool(stayEdge == 1))
		b.CondBr(version.Guard(b, stays), top, handover)
		carried := append(slices.Clip(state), stays)
		for _, x := range leaving {
			carried = append(carried, last.Value(x))
		}
		AddIncoming(handover, carried)
	} else {
		b.Br(top)
	}
	AddIncoming(top, state)
	carried := handover.Phis()
	b.Block = handover
	b.CondBr(carried[len(state)], loop.Header, exit)
	AddIncoming(loop.Header, carried[:len(state)])
	AddIncoming(exit, carried[len(state)+1:])
}

// Recompute builds v again from the values for which leaf gives one to use. again holds what has been built.
func Recompute(b *ir.Builder, v *ir.Value, again map[*ir.Value]*ir.Value, leaf func(*ir.Value) *ir.Value) *ir.Value {
	if again[v] == nil {
		again[v] = leaf(v)
	}
	if again[v] == nil {
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = Recompute(b, arg, again, leaf)
		}
		again[v] = b.Like(v, v.Type, args...)
	}
	return again[v]
}
