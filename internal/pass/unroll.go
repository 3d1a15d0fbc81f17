package pass

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// The most instructions that a loop may unroll to: in general, and when that
// lets a private array of up to so many elements live in registers.
const (
	maxUnrolled         = 256
	maxUnrolledForArray = 2048
	longestInRegisters  = 32
	// maxSelected is the longest array that is indexed by selects.
	maxSelected = 8
)

// Weight returns how many times more often a loop's body is taken to run than the function does.
func Weight(loop *analysis.Loop) float64 {
	if loop == nil {
		return 1
	}
	return math.Pow(16, float64(loop.Depth))
}

// IsBarrier reports whether v is a target's builtin at which a subgroup may stop, and let others run.
func IsBarrier(v *ir.Value) bool {
	builtin, ok := v.Ref.(interface{ IsBarrier() bool })
	return ok && builtin.IsBarrier()
}

// unroll replaces short innermost loops that run a known number of times by copies
// of their bodies, since constant indices and shuffles are much cheaper than others.
func (u *Unit) unroll() {
	const maxRounds = 6
	if options.Reports(u.Options.Bounds) { // an array in registers has no bounds to test
		return
	}
	budget := Budget(8*maxUnrolledForArray + analysis.Size(u.F.Blocks))
	for range maxRounds {
		loops, trips := CanonicalLoops(u.F), map[*analysis.Loop]int{}
		for _, loop := range loops.All {
			if n, ok := tripsToUnroll(loop); ok && budget.Spend(loop.Blocks, n) {
				trips[loop] = n
			}
		}
		if len(trips) == 0 {
			return
		}
		CloseLoops(u.F, loops)
		for _, loop := range loops.All {
			if n, chosen := trips[loop]; chosen {
				u.Applied(loop.Header.Terminator().Pos, "a loop of %d iterations is unrolled", n)
				b, state := At(loop.Preheader), analysis.Incoming(loop.Header, loop.Preheader)
				loop.Preheader.Unterminate()
				Iterate(b, loop, state, n+1, func(*Cloner) {})
				b.Unreachable() // the last copy leaves before its latch
			}
		}
		u.F.SortBlocks()
		u.F.Resolve()
		Simplify(u.F)
		u.promote()
	}
}

func tripsToUnroll(loop *analysis.Loop) (trips int, ok bool) {
	if loop.HasInner {
		return 0, false
	}
	trips, ok = loop.TripCount(maxUnrolled)
	size := trips * analysis.Size(loop.Blocks)
	return trips, ok && (trips <= 1 || !analysis.Contains(loop.Blocks, IsBarrier)) &&
		(size <= maxUnrolled || size <= maxUnrolledForArray && trips <= longestInRegisters && (indexesPrivateArray(loop) || size-trips*foldable(loop) <= maxUnrolled))
}

// foldable guesses how many instructions of a loop depend on nothing but its counters, and so are constants in each copy.
func foldable(loop *analysis.Loop) (count int) {
	folds := map[*ir.Value]bool{}
	for _, i := range loop.Inductions() {
		folds[i.Phi] = i.Stride() != 0 && i.Phi.Args[slices.Index(loop.Header.Preds, loop.Preheader)].IsConstant()
	}
	for _, v := range analysis.Find(loop.Blocks, func(v *ir.Value) bool { return v.Op != ir.OpPhi || v.Block != loop.Header }) {
		isFunction := analysis.IsPure(v) || v.Op == ir.OpPhi || v.Op.IsTerminator() || v.Op == ir.OpLoad && v.Flags&ir.Invariant != 0
		if isFunction && !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !arg.IsConstant() && !folds[arg] }) {
			folds[v] = true
			count++
		}
	}
	return count
}

// indexesPrivateArray reports whether the loop's variables index an alloca.
func indexesPrivateArray(loop *analysis.Loop) bool {
	return analysis.Contains(loop.Blocks, func(v *ir.Value) bool {
		return v.Op.IsAccess() && analysis.RootOf(v.Args[0]).Op == ir.OpAlloca &&
			analysis.DependsOn(v.Args[0], analysis.IsPure, func(v *ir.Value) bool { return v.Op == ir.OpPhi && v.Block == loop.Header })
	})
}

// selectElements replaces the indexing of a small alloca by selects among all the elements.
func (u *Unit) selectElements() {
	if options.Reports(u.Options.Bounds) {
		return
	}
	m, loops := u.F.Module, CanonicalLoops(u.F)
	indexed := map[*ir.Value]analysis.Address{}
	for _, object := range analysis.Allocas(u.F) {
		size := m.SizeOf(object.Root.Elem)
		isSmall := object.All(func(a analysis.Access) bool {
			return analysis.IsPlainAccess(a.Value) &&
				(len(a.Terms) == 0 || len(a.Terms) == 1 && size <= maxSelected*a.Terms[0].Stride && size <= 4*maxSelected*m.SizeOf(a.AccessType()))
		})
		if !isSmall || isMostlyCounted(loops, object) {
			continue
		}
		for _, a := range object.Accesses {
			if len(a.Terms) == 1 {
				indexed[a.Value] = a.Address
			}
		}
	}
	if len(indexed) == 0 {
		return
	}
	u.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if a, ok := indexed[v]; ok {
			u.Applied(v.Pos, "an element is picked by selects")
			return selectElement(b, v, a)
		}
		return v
	})
	DeadCode(u.F)
	u.promote()
}

func selectElement(b *ir.Builder, v *ir.Value, a analysis.Address) *ir.Value {
	t, term := v.AccessType(), a.Terms[0]
	index, result := term.Index.Resolved(), b.Zero(t)
	if index.Type.Bits < 32 {
		index = b.Resize(index, ir.I32, true)
	}
	for at := a.OffsetWithin(term.Stride); at+b.SizeOf(t) <= b.SizeOf(a.Root.Elem); at += term.Stride {
		chosen := b.Compare(ir.EQ, index, b.Int(index.Type, (at-a.Offset)/term.Stride))
		pointer := b.Offset(a.Root, at)
		if old := b.Load(t, pointer, 1); v.Op == ir.OpLoad {
			result = b.Select(chosen, old, result)
		} else {
			b.Store(pointer, b.Select(chosen, v.Args[1], old), 1)
		}
	}
	if v.Op == ir.OpStore {
		return nil
	}
	return result
}

// isMostlyCounted reports whether an array's hottest accesses go by loops' counters.
// Those are the same in all lanes, and one load or store beats a select for each element.
func isMostlyCounted(loops *analysis.Loops, object *analysis.Object) bool {
	const cheaperInRegisters = 0.25 // a constant index, beside one that is computed
	var balance float64
	for _, a := range object.Accesses {
		isCounter := func(v *ir.Value) bool {
			i, _ := loops.LoopOf(v.Block).Induction(v)
			return i.Stride() != 0 && i.Loop.Holds(a.Block)
		}
		isOther := func(v *ir.Value) bool {
			return v.Op != ir.OpConst && (v.Block == nil || !analysis.IsPure(v) && !isCounter(v))
		}
		switch weight := Weight(loops.LoopOf(a.Block)); {
		case len(a.Terms) == 0:
			balance -= cheaperInRegisters * weight
		case analysis.DependsOn(a.Terms[0].Index, func(*ir.Value) bool { return true }, isOther):
			balance -= weight
		default:
			balance += weight
		}
	}
	return balance > 0
}
