package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// The most instructions that a loop may unroll to: in general, and when that
// lets a private array live in registers.
const (
	maxUnrolled         = 256
	maxUnrolledForArray = 2048
	longestInRegisters  = 32
	maxUnrollRounds     = 6
	// maxSelected is the longest array that is indexed by selects.
	maxSelected = 8
)

// unroll removes short counted loops, since constant indices and shuffles are
// much cheaper than others.
func (k *kernel) unroll() {
	if k.options.Reports { // an array in registers has no bounds to test
		return
	}
	budget := 8*maxUnrolledForArray + pass.Size(k.f.Blocks)
	for range maxUnrollRounds {
		if !pass.Unroll(k.f, func(loop *pass.Loop, trips int) bool {
			size := trips * pass.Size(loop.Blocks)
			if size > budget || trips > 1 && pass.Contains(loop.Blocks, isBarrier) ||
				size > maxUnrolled && (size > maxUnrolledForArray || trips > longestInRegisters || !k.indexesPrivateArray(loop)) {
				return false
			}
			budget -= size
			return true
		}) {
			break
		}
		pass.Simplify(k.f)
		k.promote()
	}
	loops := pass.CanonicalLoops(k.f)
	pass.SelectElements(k.f, maxSelected, func(object *pass.Object) bool { return !isMostlyCounted(loops, object) })
	k.promote()
}

// indexesPrivateArray reports whether the loop's counters index an alloca.
func (k *kernel) indexesPrivateArray(loop *pass.Loop) bool {
	var counted func(v *ir.Value, depth int) bool
	counted = func(v *ir.Value, depth int) bool {
		if v.Op == ir.OpPhi || depth == 0 {
			return v.Op == ir.OpPhi && v.Block == loop.Header
		}
		return v.Effects() == 0 && slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return counted(arg, depth-1) })
	}
	return pass.Contains(loop.Blocks, func(v *ir.Value) bool {
		if !v.Op.IsAccess() {
			return false
		}
		a := pass.Decompose(k.m, v.Args[0])
		return a.Root.Op == ir.OpAlloca && slices.ContainsFunc(a.Terms, func(t pass.Term) bool { return counted(t.Index, 4) })
	})
}

// isMostlyCounted reports whether an array's hottest accesses go by loops' counters.
// Those are the same in all lanes, and one load or store beats a select for each element.
func isMostlyCounted(loops *pass.Loops, object *pass.Object) bool {
	const cheaperInRegisters = 0.25 // a constant index, beside one that is computed
	var balance float64
	for _, a := range object.Accesses {
		switch weight := weightOf(loops.Of(a.Value.Block)); {
		case len(a.Terms) == 0:
			balance -= cheaperInRegisters * weight
		case followsCounters(loops, a.Terms[0].Index, a.Value.Block, rangeDepth):
			balance += weight
		default:
			balance -= weight
		}
	}
	return balance > 0
}

// followsCounters reports whether v is made of constants and of the counters of the loops round a block.
func followsCounters(loops *pass.Loops, v *ir.Value, at *ir.Block, depth int) bool {
	if v.Block == nil || depth == 0 || v.Effects() != 0 || v.Op == ir.OpBuiltin {
		return v.Op == ir.OpConst
	}
	if v.Op != ir.OpPhi {
		return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !followsCounters(loops, arg, at, depth-1) })
	}
	loop := loops.Of(v.Block)
	if loop == nil || v.Block != loop.Header || !loops.Holds(loop, at) {
		return false
	}
	back := slices.Index(v.Block.Preds, loop.Latch)
	rest, _ := pass.PlusConstant(v.Args[back])
	return rest == v && followsCounters(loops, v.Args[1-back], at, depth-1)
}
