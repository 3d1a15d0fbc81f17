package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// maxLoopCopies is the most instructions in copies of loops' bodies.
const maxLoopCopies = 600

// addFastLoops gives a counted loop a copy that runs before it for as long as every
// lane stays. In `for (i = lane; i < n; i += lanes)` the copy needs no masks. Where each lane walks along a row
// of its own, the copy does several iterations at once, so that their loads become one for each lane.
func (f *Function) addFastLoops() {
	s, budget, versions := f.shapes(), pass.Budget(maxLoopCopies), map[*analysis.Loop]pass.LoopVersion{}
	for _, loop := range slices.Backward(s.All) {
		test := countingTest(loop)
		switch {
		case test == nil:
		case s.walksRows(loop) && budget.Spend(loop.Blocks, quadWords):
			f.Applied(test.Pos, "a loop does %d iterations at a time while every lane stays", quadWords)
			versions[loop] = f.fastLoop(loop, test, quadWords)
		case s.IsDivergent(loop) && s.testsIDs(test.Args[0], logicDepth) && budget.Spend(loop.Blocks, 1):
			f.Applied(test.Pos, "a loop runs without masks while every lane stays")
			versions[loop] = f.fastLoop(loop, test, 1)
		}
	}
	for _, loop := range slices.Backward(s.All) {
		if version, ok := versions[loop]; ok {
			pass.AddLoopVersion(loop, version)
		}
	}
	if len(versions) > 0 {
		f.tidyVersions()
	}
}

func (f *Function) fastLoop(loop *analysis.Loop, test *ir.Value, iterations int) pass.LoopVersion {
	prefetch := f.prefetchAcrossPages(loop)
	return pass.LoopVersion{
		Iterations: iterations, TestsLast: test.Block == loop.LastTest(),
		Guard: func(b *ir.Builder, stays *ir.Value) *ir.Value { return emit(b, opFull, ir.I1, stays) },
		Enter: func(b *ir.Builder, later pass.Later) {
			Start(b, b.Bool(true))
			prefetch(b, later)
		},
	}
}

// countingTest returns the only branch out of an innermost loop, if it is at the top or the bottom and depends only on counters.
func countingTest(loop *analysis.Loop) *ir.Value {
	if loop.HasInner || len(loop.Exits()) != 1 || analysis.Contains(loop.Blocks, pass.IsBarrier) {
		return nil
	}
	test := loop.Exits()[0].Preds[0]
	isAtTop := test == loop.Header && !analysis.Contains(loop.Blocks[:1], func(v *ir.Value) bool {
		return !v.Op.IsTerminator() && v.Effects()&(ir.Writes|ir.Convergent) != 0
	})
	if test != loop.LastTest() && !isAtTop || !loop.IsCounted(test.Terminator().Args[0]) {
		return nil
	}
	return test.Terminator()
}

// walksRows reports whether a load that would be a gather reads the next word in the next iteration.
func (a *shapes) walksRows(loop *analysis.Loop) bool {
	return len(loop.Blocks) <= 3 && !analysis.Contains(loop.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpStore }) &&
		analysis.Contains(loop.Blocks, func(v *ir.Value) bool {
			if v.Op != ir.OpLoad {
				return false
			}
			_, span := a.of(v.Args[0]).extent()
			step, known := loop.Stride(v.Args[0])
			return (a.IsVarying(v.Args[0]) || span > int64(a.lanes)*maxSparsity*wordBytes) && known && step > 0 && step <= wordBytes
		})
}
