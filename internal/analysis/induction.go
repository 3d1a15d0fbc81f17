package analysis

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

// Induction is a variable of a canonical loop. Phi is Start in the first
// iteration, and in any other what Next was in the one before.
type Induction struct {
	Loop             *Loop
	Phi, Start, Next *ir.Value
	// Step, unless it is nil, is invariant, and Next is Phi plus Step: as integers
	// that wrap, or as a pointer and so many of Next's elements.
	Step *ir.Value
}

// Induction returns the variable that v is, if v is a phi of the loop's header.
func (l *Loop) Induction(v *ir.Value) (i Induction, ok bool) {
	if l == nil || v.Op != ir.OpPhi || v.Block != l.Header {
		return i, false
	}
	back := slices.Index(l.Header.Preds, l.Latch)
	i = Induction{Loop: l, Phi: v, Start: v.Args[1-back], Next: v.Args[back]}
	if next := i.Next; next.Op == ir.OpAdd || next.Op == ir.OpGEP && len(next.Args) == 2 {
		if side := slices.Index(next.Args, v); side >= 0 && l.IsInvariant(next.Args[1-side]) {
			i.Step = next.Args[1-side]
		}
	}
	return i, true
}

// Inductions returns a variable for each phi of the loop's header.
func (l *Loop) Inductions() []Induction {
	all := make([]Induction, len(l.Header.Phis()))
	for n := range all {
		all[n], _ = l.Induction(l.Header.Values[n])
	}
	return all
}

// Stride returns what each iteration adds, in bytes for a pointer, or 0 if that is not a constant.
func (i Induction) Stride() int64 {
	switch {
	case i.Step == nil || i.Step.Op != ir.OpConst:
		return 0
	case i.Next.Op == ir.OpGEP:
		return i.Step.Signed() * i.Phi.Block.Func.Module.SizeOf(i.Next.Elem)
	}
	return i.Step.Signed()
}

// IsGeometric reports whether each iteration multiplies or divides the variable by a constant.
func (i Induction) IsGeometric() bool {
	switch next := i.Next; next.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpMul, ir.OpUDiv, ir.OpSDiv:
		return next.Args[0] == i.Phi && next.Args[1].Op == ir.OpConst
	case ir.OpAdd:
		return next.Args[0] == i.Phi && next.Args[1] == i.Phi
	}
	return false
}

// After builds the value that a variable with a Step has, some iterations after it was from.
func (i Induction) After(b *ir.Builder, from, iterations *ir.Value) *ir.Value {
	distance := b.Mul(i.Step, b.Resize(iterations, i.Step.Type, false))
	if i.Next.Op == ir.OpGEP {
		return b.GEP(i.Next.Elem, from, distance)
	}
	return b.Add(from, distance)
}

// ExitTest is a comparison that every iteration makes before it goes round again.
// The loop ends unless Stays holds of the variable and Bound, which is invariant.
type ExitTest struct {
	Induction
	Block *ir.Block
	Stays ir.Predicate
	Bound *ir.Value
	// IsStepped says that Next is compared, and not Phi.
	IsStepped bool
}

// ExitTests returns the tests of the variable.
func (i Induction) ExitTests() (tests []ExitTest) {
	for _, branch := range i.Loop.ExitBranches() {
		cond := branch.Cond
		for side := 0; cond.Op == ir.OpICmp && side < 2; side++ {
			t := ExitTest{i, branch.Block, cond.Predicate(), cond.Args[1-side], cond.Args[side] == i.Next}
			if side == 1 {
				t.Stays = t.Stays.Swapped()
			}
			if branch.LeavesOn {
				t.Stays = t.Stays.Inverse()
			}
			if (cond.Args[side] == i.Phi || t.IsStepped) && i.Loop.IsInvariant(t.Bound) {
				tests = append(tests, t)
			}
		}
	}
	return tests
}

// LastTest returns the block after which the loop does nothing but jump back, or nil.
func (l *Loop) LastTest() *ir.Block {
	if len(l.Latch.Values) > 1 || len(l.Latch.Preds) > 1 {
		return nil
	}
	return l.Latch.Preds[0]
}

// ExitBranch is a condition of which one outcome ends a loop in that iteration.
type ExitBranch struct {
	Block    *ir.Block
	Cond     *ir.Value
	LeavesOn bool
}

// ExitBranches returns those that every iteration passes, and the operands of && and || that settle one alone.
func (l *Loop) ExitBranches() (all []ExitBranch) {
	const maxBranches = 32
	dom := l.forest.Dom
	for b := l.Latch; b != l.Preheader; b = dom.Parent(b) {
		if last := b.Terminator(); last.Op == ir.OpCondBr && l.Holds(b.Succs[0]) != l.Holds(b.Succs[1]) {
			all = append(all, ExitBranch{b, last.Args[0], l.Holds(b.Succs[1])})
		}
	}
	for n := 0; n < len(all) && len(all) < maxBranches; n++ {
		switch t, v := all[n], all[n].Cond; {
		case v.Op == ir.OpAnd && !t.LeavesOn, v.Op == ir.OpOr && t.LeavesOn:
			all = append(all, ExitBranch{t.Block, v.Args[0], t.LeavesOn}, ExitBranch{t.Block, v.Args[1], t.LeavesOn})
		case v.Op == ir.OpPhi && v.Block != l.Header && l.Holds(v.Block):
			for i, from := range v.Block.Preds {
				if last := from.Terminator(); last.Op == ir.OpCondBr && last.Args[0] == v.Args[i] && dom.Dominates(from, v.Block) &&
					from.Succs[0] != from.Succs[1] && (from.Succs[0] == v.Block) == t.LeavesOn {
					all = append(all, ExitBranch{t.Block, v.Args[i], t.LeavesOn})
				}
			}
		}
	}
	return all
}

// TripCount returns how often, at most, the loop goes back to its header, if running its variables shows that within a limit.
func (l *Loop) TripCount(limit int) (trips int, known bool) {
	branches, variables, state := l.ExitBranches(), l.Inductions(), Constants{}
	for _, i := range variables {
		state[i.Phi] = Constants{}.Evaluate(i.Start)
	}
	for ; trips <= limit && len(branches) > 0; trips++ {
		branches = slices.DeleteFunc(branches, func(t ExitBranch) bool { return state.Evaluate(t.Cond) == nil })
		if slices.ContainsFunc(branches, func(t ExitBranch) bool { return state[t.Cond].Is(0) != t.LeavesOn }) {
			return trips, true
		}
		next := Constants{}
		for _, i := range variables {
			if state[i.Phi] != nil {
				next[i.Phi] = state.Evaluate(i.Next)
			}
		}
		state = next
	}
	return 0, false
}

// IsCounted reports whether v is a pure function of the loop's variables that have a Step, and of invariants.
func (l *Loop) IsCounted(v *ir.Value) bool {
	return !DependsOn(v, func(v *ir.Value) bool { return v.Op != ir.OpPhi && !l.IsInvariant(v) }, func(v *ir.Value) bool {
		i, _ := l.Induction(v)
		return i.Step == nil && !l.IsInvariant(v) && !IsPure(v)
	})
}

// Stride guesses the constant that v grows by in each iteration.
func (l *Loop) Stride(v *ir.Value) (stride int64, known bool) {
	return GuessStride(v, func(v *ir.Value) (int64, bool) {
		i, _ := l.Induction(v)
		return i.Stride(), i.Stride() != 0 || l.IsInvariant(v)
	})
}

// Constants holds integers that are taken to be constant. A nil entry is one that is not known.
type Constants map[*ir.Value]*ir.Value

// Evaluate returns the constant that an integer must then be, or nil. It adds what it finds.
func (c Constants) Evaluate(v *ir.Value) *ir.Value {
	const maxEvaluated = 256
	known, seen := c[v]
	switch {
	case v.Op == ir.OpConst:
		known = v
	case !seen && len(c) < maxEvaluated && v.Type.IsInt() && (IsPure(v) || IsDivision(v)):
		c[v] = nil
		probe := *v
		probe.Args = slices.Clone(v.Args)
		for i, arg := range v.Args {
			if constant := c.Evaluate(arg); constant != nil {
				probe.Args[i] = constant
			}
		}
		if v.Op.IsCommutative() && probe.Args[0].IsConstant() {
			slices.Reverse(probe.Args)
		}
		if folded := v.Block.Func.Module.Fold(&probe); folded != nil && folded.Op == ir.OpConst {
			known = folded
		}
	}
	c[v] = known
	return known
}
