package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// maxVersions is the most instructions in the copies for butterflies' small distances.
const maxVersions = 900

// addVersions gives the code between a butterfly's barriers a copy for each small
// distance, in which the counter is a constant. Each copy is chosen by a test of the
// counter, so a wrong guess at its values costs only code.
func (k *kernel) addVersions(a *analysis) (changed bool) {
	budget := maxVersions
	for _, n := range findButterflies(a) {
		stretches := cutIntoStretches(k.f, n.counter.Block)
		for _, s := range stretches {
			s.recompute(n.counter)
		}
		for _, s := range stretches {
			size := pass.Size(s) * len(n.small)
			if size <= budget && pass.Contains(s, func(v *ir.Value) bool { return slices.Contains(n.accesses, v) }) {
				s.copyFor(n.counter, n.small)
				budget -= size
			}
		}
		changed = true
	}
	return changed
}

// stretch is a part of a loop's body that has no barrier and is entered only at its first block, which has no phi.
type stretch []*ir.Block

// cutIntoStretches returns those that start at a loop's top or after a barrier in it.
func cutIntoStretches(f *ir.Func, header *ir.Block) (stretches []stretch) {
	splitBefore := func(block *ir.Block, at int) *ir.Block {
		rest := block.SplitAt(at, "")
		pass.At(block).Br(rest)
		return rest
	}
	loops := pass.CanonicalLoops(f)
	loop := loops.Of(header)
	splitBefore(loop.Latch, len(loop.Latch.Values)-1)
	top := splitBefore(header, len(header.Phis()))
	starts := []*ir.Block{top}
	for _, block := range append([]*ir.Block{top}, loop.Blocks[1:]...) {
		for at := slices.IndexFunc(block.Values, isBarrier); at >= 0; at = slices.IndexFunc(block.Values, isBarrier) {
			block = splitBefore(splitBefore(block, at), 1)
			starts = append(starts, block)
		}
	}
	loops = pass.CanonicalLoops(f)
	loop = loops.Of(header)
	for _, start := range starts {
		if loops.Of(start) != loop {
			continue
		}
		s := stretch{start}
		for _, block := range loop.Blocks {
			added, entries := []*ir.Block{block}, block.Preds
			if inner := loops.Of(block); inner != loop {
				if inner.Header != block || inner.Parent != loop {
					continue
				}
				added, entries = inner.Blocks, []*ir.Block{inner.Preheader}
			}
			if block != loop.Latch && !pass.Contains(added, isBarrier) && !slices.ContainsFunc(entries, func(pred *ir.Block) bool { return !slices.Contains(s, pred) }) {
				s = append(s, added...)
			}
		}
		stretches = append(stretches, s)
	}
	return stretches
}

// recompute makes a stretch work out for itself the indices that depend on a counter.
// Those from another stretch would be a choice among its copies, and have no shape.
func (s stretch) recompute(counter *ir.Value) {
	own := map[*ir.Value]*ir.Value{}
	var copies []*ir.Value
	var local func(v *ir.Value, depth int) *ir.Value
	local = func(v *ir.Value, depth int) *ir.Value {
		if depth == 0 || !isIndexArithmetic(v) || slices.Contains(s, v.Block) {
			return v
		}
		if own[v] == nil {
			args := make([]*ir.Value, len(v.Args))
			for i, arg := range v.Args {
				args[i] = local(arg, depth-1)
			}
			if own[v] = v; !slices.Equal(args, v.Args) || slices.Contains(args, counter) {
				own[v] = s[0].Func.CloneValue(v)
				own[v].Args, copies = args, append(copies, own[v])
			}
		}
		return own[v]
	}
	for _, block := range s {
		for _, v := range block.Values {
			for i, arg := range v.Args {
				v.Args[i] = local(arg, 2*butterflyDepth)
			}
		}
	}
	for i, v := range copies {
		s[0].Insert(i, v)
	}
}

// copyFor adds a copy of a stretch for each of some values of a counter.
func (s stretch) copyFor(counter *ir.Value, values []uint64) {
	f, variables := s[0].Func, map[*ir.Value]*ir.Value{}
	b := ir.NewBuilder(f)
	var escaping []*ir.Value
	for _, block := range f.Blocks {
		for _, v := range block.Values {
			for i, arg := range v.Args {
				if user := userOf(v, i); variables[arg] == nil && slices.Contains(s, arg.Block) && !slices.Contains(s, user) {
					variables[arg], escaping = arg, append(escaping, arg)
				}
			}
		}
	}
	for _, v := range escaping {
		variables[v] = b.Alloca(v.Type)
	}
	pass.ReadThrough(f, func(v *ir.Value, user *ir.Block) *ir.Value {
		if slices.Contains(s, user) {
			return nil
		}
		return variables[v]
	})
	for _, v := range escaping {
		pass.BeforeEnd(v.Block, func(b *ir.Builder) { b.Store(variables[v], v, 0) })
	}
	b.Block, b.Pos = s[0].Preds[0], counter.Pos
	b.Block.Unterminate()
	for _, value := range values {
		constant, cloner, other := b.Const(counter.Type, value), pass.NewCloner(f), f.NewBlock("")
		cloner.Map(counter, constant)
		cloner.Clone(s)
		b.CondBr(b.Compare(ir.EQ, counter, constant), cloner.Block(s[0]), other)
		b.Block = other
	}
	b.Br(s[0])
	pass.PromoteTemporaries(f)
}

// userOf returns the block in which an argument counts as used.
func userOf(v *ir.Value, arg int) *ir.Block {
	if v.Op == ir.OpPhi {
		return v.Block.Preds[arg]
	}
	return v.Block
}
