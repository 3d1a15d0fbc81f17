package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// In a butterfly network, a sort or a tree, a loop doubles or halves the distance
// between the elements that an invocation pairs. While that is less than a subgroup,
// neighbouring lanes' addresses have a pattern of their own for each distance, and no speculation holds.

// butterfly is the variable that sets such a distance.
type butterfly struct {
	*shapes
	analysis.Induction
	// accesses are those whose pattern depends on it, and mixers the instructions
	// in their addresses that join a lane's id to a function of it.
	accesses, mixers []*ir.Value
	// small holds its values at which the distance is small.
	small []uint64
}

// addButterflies gives the code between such a loop's barriers a copy for each small distance, in which
// the variable is a constant. A test of the variable picks the copy, so a wrong guess at its values costs only code.
func (f *Function) addButterflies() {
	budget, found := pass.Budget(900), f.shapes().findButterflies()
	for _, n := range found {
		stretches := cutIntoStretches(n.Phi.Block)
		for _, blocks := range stretches {
			recomputeIndices(blocks, n.Phi)
		}
		versions := make([]pass.Version, len(n.small))
		for i, value := range n.small {
			constant := n.m.Const(n.Phi.Type, value)
			versions[i].Assumed = analysis.Constants{n.Phi: constant}
			versions[i].Guard = func(b *ir.Builder) *ir.Value { return b.Compare(ir.EQ, n.Phi, constant) }
		}
		for _, blocks := range stretches {
			if analysis.Contains(blocks, func(v *ir.Value) bool { return slices.Contains(n.accesses, v) }) && budget.Spend(blocks, len(versions)) {
				f.Applied(n.accesses[0].Pos, "a butterfly has a copy for each of %d small distances", len(versions))
				pass.AddVersions(blocks, versions...)
			}
		}
	}
	if len(found) > 0 {
		f.tidyVersions()
	}
}

// findButterflies returns at most one for each loop.
func (a *shapes) findButterflies() (found []*butterfly) {
	for _, loop := range slices.Backward(a.All) {
		for _, i := range loop.Inductions() {
			if a.IsDivergent(loop) || i.Phi.Type.Kind != ir.KindInt || !a.IsUniform(i.Phi) || !i.IsGeometric() && i.Step == nil {
				continue
			}
			n := &butterfly{shapes: a, Induction: i}
			n.accesses = analysis.Find(loop.Blocks, n.addMixers)
			n.findSmall()
			if len(n.small) > 0 {
				found = append(found, n)
				break
			}
		}
	}
	return found
}

// addMixers reports whether v is an access whose address is made of the ids and the variable.
func (n *butterfly) addMixers(v *ir.Value) bool {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore || !n.IsVarying(v.Args[0]) && n.of(v.Args[0]).risk < atRowEnds {
		return false
	}
	var mixers []*ir.Value
	isIrregular := func(x *ir.Value) bool { return n.IsVarying(x) || n.of(x).isGuarded() }
	if analysis.DependsOn(v.Args[0], isIrregular, func(x *ir.Value) bool {
		if isIrregular(x) && n.mixes(x) {
			mixers = append(mixers, x)
		}
		return isIrregular(x) && !isIndexArithmetic(x)
	}) {
		return false
	}
	n.mixers = append(n.mixers, mixers...)
	return len(mixers) > 0
}

func isIndexArithmetic(v *ir.Value) bool {
	return (analysis.IsPure(v) || analysis.IsDivision(v)) && (v.Type.Kind == ir.KindInt || v.Type.IsPointer())
}

// mixes reports whether v joins a lane's id to a distance that the variable doubles or halves.
func (n *butterfly) mixes(v *ir.Value) bool {
	if !v.Op.IsBinary() || v.Op == ir.OpAdd || v.Op == ir.OpSub {
		return false
	}
	first, second, third := n.distance(v, 1), n.distance(v, 2), n.distance(v, 3)
	return first != second && (n.IsGeometric() || second-first != third-second)
}

// distance returns what a value of the variable makes v do to a lane's id: cut it into blocks of so many, or spread it so far.
func (n *butterfly) distance(v *ir.Value, value uint64) uint64 {
	operand := v.Args[1]
	if v.Op.IsCommutative() && !n.IsUniform(operand) {
		operand = v.Args[0]
	}
	known := analysis.Constants{n.Phi: n.m.Const(n.Phi.Type, value)}.Evaluate(operand)
	switch {
	case known == nil:
		return 0
	case v.Op >= ir.OpShl && v.Op <= ir.OpAShr:
		return 1 << min(known.Imm, 63)
	case v.Op == ir.OpAnd && known.Imm&(known.Imm+1) == 0:
		return known.Imm + 1
	case v.Op == ir.OpAnd:
		return min(known.Imm, -known.Imm&analysis.LowMask(v.Type.Bits))
	}
	return known.Imm
}

// findSmall tries the values that the variable takes near its lower end.
func (n *butterfly) findSmall() {
	const candidates = 7
	for i := range uint64(candidates) {
		if n.IsGeometric() {
			i = 1 << i
		}
		var block, spread uint64
		for _, v := range n.mixers {
			switch distance := n.distance(v, i); {
			case v.Op == ir.OpMul || v.Op == ir.OpShl:
				spread = max(spread, distance)
			case distance != 0 && (block == 0 || distance < block):
				block = distance
			}
		}
		if block > 0 && block < uint64(n.lanes) && block&(block-1) == 0 || block == 0 && spread > 0 && 2*spread <= maxSparsity {
			n.small = append(n.small, i)
		}
	}
}

// recomputeIndices makes a stretch work out for itself the indices that depend on a variable.
// Those from another stretch would be a choice among its copies, and have no shape.
func recomputeIndices(stretch []*ir.Block, variable *ir.Value) {
	again, b := map[*ir.Value]*ir.Value{}, pass.At(&ir.Block{Func: stretch[0].Func})
	isVariable := func(v *ir.Value) bool { return v == variable }
	for _, v := range analysis.Find(stretch, func(*ir.Value) bool { return true }) {
		for i, arg := range v.Args {
			b.Pos = v.Pos
			v.Args[i] = pass.Recompute(b, arg, again, func(x *ir.Value) *ir.Value {
				if !isIndexArithmetic(x) || slices.Contains(stretch, x.Block) || !analysis.DependsOn(x, isIndexArithmetic, isVariable) {
					return x
				}
				return nil
			})
		}
	}
	for i, v := range b.Block.Values {
		stretch[0].Insert(i, v)
	}
}

// cutIntoStretches returns the largest parts of a loop's body that have no barrier, and start at its
// top or after a barrier. Each is entered only at its first block, which has no phi.
func cutIntoStretches(header *ir.Block) (stretches [][]*ir.Block) {
	loop := pass.CanonicalLoops(header.Func).LoopOf(header)
	barriers := analysis.Find(loop.Blocks, pass.IsBarrier)
	pass.SplitBefore(loop.Latch, len(loop.Latch.Values)-1, "latch")
	starts := []*ir.Block{pass.SplitBefore(header, len(header.Phis()), "")}
	for _, v := range barriers {
		starts = append(starts, pass.SplitBefore(pass.SplitBefore(v.Block, slices.Index(v.Block.Values, v), ""), 1, ""))
	}
	loops := pass.CanonicalLoops(header.Func)
	loop = loops.LoopOf(header)
	for _, start := range slices.DeleteFunc(starts, func(b *ir.Block) bool { return loops.LoopOf(b) != loop }) {
		stretch := []*ir.Block{start}
		isOutside := func(b *ir.Block) bool { return !slices.Contains(stretch, b) }
		for _, block := range loop.Blocks {
			added, entries := []*ir.Block{block}, block.Preds
			if inner := loops.LoopOf(block); inner != loop {
				if inner.Header != block || inner.Parent != loop {
					continue
				}
				added, entries = inner.Blocks, []*ir.Block{inner.Preheader}
			}
			if block != loop.Latch && !analysis.Contains(added, pass.IsBarrier) && !slices.ContainsFunc(entries, isOutside) {
				stretch = append(stretch, added...)
			}
		}
		stretches = append(stretches, stretch)
	}
	return stretches
}
