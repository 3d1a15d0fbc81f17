package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// access widens a load or a store, by the shape of its address.
func (w *widener) access(v *ir.Value) {
	b, pointer, guard := w.b, v.Args[0], pass.GuardOf(w.m, v)
	if v.Flags&ir.Clamped != 0 && w.IsUniform(analysis.RootOf(pointer)) {
		defer func(mask *ir.Value) { w.mask = mask }(w.mask)
		w.mask = b.Int(w.maskType(), -1)
	}
	if v.Op == ir.OpLoad && v.Flags&ir.Volatile != 0 && w.LoopOf(v.Block) != nil {
		// A masked load or a gather cannot be volatile. This keeps it in its loop, and is no instruction.
		fence := b.Emit(ir.OpFence, ir.Void)
		fence.Scope, fence.Order = ir.ScopeThread, ir.AcquireRelease
	}
	switch group, table := w.groups[v], w.tableOf(v); {
	case v.Op == ir.OpLoad && w.runs(w.of(v)) > 0:
		w.values[v.ID] = w.loadRuns(v)
	case v.Op == ir.OpStore && w.IsUniform(pointer) && w.IsUniform(guard):
		value := w.get(v.Args[1])
		stored := value.vector
		if stored == nil {
			stored = value.firsts[0]
		} else { // the last lane wins, as in a scatter
			stored = b.Emit(ir.OpExtractElement, v.Args[1].Type, stored, w.lastLane(w.mask))
		}
		b.Like(v, ir.Void, b.Select(w.scalar(guard, 0), w.scalar(pointer, 0), b.Func.Params[w.f.ScratchParam]), stored)
	case v.Order != ir.NotAtomic:
		w.values[v.ID] = w.atomic(v)
	case table != nil:
		w.values[v.ID] = &wide{vector: w.lookUp(v, table)}
	case group == nil:
		base, offset := w.splitAddress(v)
		w.grouped(&accessGroup{base: base, members: []*ir.Value{v}, offsets: []int64{offset}})
	case v == group.trigger():
		w.grouped(group)
	}
}

func (w *widener) grouped(g *accessGroup) {
	masks := make([]*ir.Value, len(g.members))
	for i, v := range g.members {
		w.get(v.Args[0])
		masks[i] = w.b.And(w.mask, w.vector(pass.GuardOf(w.m, v)))
	}
	access := w.strided
	if g.chunk == 0 && g.fields == nil {
		access = w.records
		w.f.Missed(g.members[0].Pos, "%s", scatterRemark(g.members[0], w.IsVarying(g.base)))
	}
	if w.isCold(g) {
		access = func(g *accessGroup, masks []*ir.Value) []*ir.Value {
			return w.fieldByField(g, func() []*ir.Value { return w.rarely(g, masks) })
		}
	}
	usual := func() []*ir.Value { return access(g, masks) }
	var results []*ir.Value
	switch {
	case g.chunk != 0 || g.fields != nil:
		results = usual()
	case g.members[0].Flags&ir.Clamped != 0 && w.intersection(masks).Is(-1):
		results = w.nearby(g, usual)
	case w.isCold(g):
		results = usual()
	default:
		results = w.stretched(g, masks, func() []*ir.Value {
			w.prefetchInTurns(g)
			return usual()
		})
	}
	for i, result := range results {
		w.values[g.members[i].ID] = &wide{vector: result}
	}
}

// isCold reports whether a group takes many pieces, and lies outside the nested or long
// loops of a large kernel. The time to compile them then counts for more than their speed.
func (w *widener) isCold(g *accessGroup) bool {
	const large, longLoop = 1500, 200
	if w.LoopOf(g.members[0].Block) != nil {
		return false
	}
	if len(g.members) == maxMembers && slices.ContainsFunc(w.All, func(loop *analysis.Loop) bool { return analysis.Size(loop.Blocks) > longLoop }) {
		return true
	}
	return w.size > large && (g.chunk < w.f.Machine.Lanes() || w.of(g.base).run < w.width()/2) &&
		slices.ContainsFunc(w.All, func(loop *analysis.Loop) bool { return loop.HasInner })
}

// separately does each member of a group on its own, as a gather or a scatter.
func (w *widener) separately(g *accessGroup, masks []*ir.Value) (loaded []*ir.Value) {
	for i, v := range g.members {
		if result := w.scattered(v, masks[i]); result != nil {
			loaded = append(loaded, result)
		}
	}
	return loaded
}

func scatterRemark(v *ir.Value, isVarying bool) string {
	kind := "a gather"
	if v.Op == ir.OpStore {
		kind = "a scatter"
	}
	if isVarying {
		return kind + " is needed: the address has no constant stride from one invocation to the next"
	}
	return kind + " is needed: neighbouring invocations' addresses are far apart, or overlap"
}

// loadRuns loads a scalar for each run of lanes that share an address.
func (w *widener) loadRuns(v *ir.Value) *wide {
	b, run, x := w.b, w.of(v).run, &wide{}
	for lane := 0; lane < w.width(); lane += run {
		wanted := w.scalar(pass.GuardOf(w.m, v), lane)
		if run < w.width() && v.Flags&ir.Safe == 0 {
			wanted = b.And(wanted, w.any(slice(b, w.mask, lane, run)))
		}
		x.firsts = append(x.firsts, w.loadIf(v, wanted, w.scalar(v.Args[0], lane)))
	}
	if run < w.width() {
		x.vector = w.fromFirsts(w.of(v), x.firsts)
	}
	return x
}

// loadIf is a scalar load like v that gives zero if it is not wanted.
func (w *widener) loadIf(v, wanted, pointer *ir.Value) *ir.Value {
	b := w.b
	if wanted.Is(1) {
		return b.Like(v, v.Type, pointer)
	}
	if w.lanes == 1 && v.Flags&ir.Invariant == 0 { // scalar code has no time to spare for selects
		return pass.OrZero(b, Likely(b, wanted), v.Type, func() *ir.Value { return b.Like(v, v.Type, pointer) })
	}
	if w.zeros == nil {
		w.zeros = pass.NewConstant(b.Module, "zeros", b.Zero(ir.I64), 0)
	}
	load := b.Like(v, v.Type, b.Select(wanted, pointer, w.zeros))
	load.Align = min(load.Align, 8)
	return load
}

// indexed splits a pointer into a uniform base and a vector of indices times a
// scale, with 32-bit indices if it can. The base is nil if there is none.
func (w *widener) indexed(pointer *ir.Value) (base, index *ir.Value, scale int64) {
	if !pointer.Type.IsPointer() {
		return nil, nil, 0
	}
	b, a := w.b, analysis.Decompose(w.m, pointer)
	if !w.IsUniform(a.Root) {
		return nil, nil, 0
	}
	base = b.Offset(w.scalar(a.Root, 0), a.Offset)
	var terms []analysis.Term
	narrow := true
	for _, term := range a.Terms {
		if w.IsUniform(term.Index) {
			base = b.GEP(b.Array(ir.I8, int(term.Stride)), base, w.scalar(term.Index, 0))
			continue
		}
		terms, scale = append(terms, term), analysis.GCD(scale, term.Stride)
		narrow = narrow && term.Index.Op == ir.OpSExt && term.Index.Flags&ir.Exact != 0
	}
	if len(terms) == 0 {
		return nil, nil, 0
	}
	if only := terms[0].Index; !narrow && len(terms) == 1 && scale <= 8 && only.Op == ir.OpSExt && only.Args[0].Type == ir.I32 {
		return base, w.vector(only.Args[0]), scale
	}
	scale = analysis.GCD(scale, 8) // what an addressing mode can multiply by
	for _, term := range terms {
		part := w.vector(term.Index)
		if narrow {
			part = w.vector(term.Index.Args[0])
		}
		part = b.Mul(part, b.Int(part.Type, term.Stride/scale))
		if index != nil {
			part = b.Add(index, part)
		}
		index = part
	}
	return base, index, scale
}

// scaledGEP puts together what indexed has split.
func scaledGEP(b *ir.Builder, base *ir.Value, scale int64, index *ir.Value) *ir.Value {
	return b.GEP(b.Array(ir.I8, int(scale)), base, index)
}

// scattered does a load or a store at a separate address for each lane of a mask.
func (w *widener) scattered(v, mask *ir.Value) *ir.Value {
	b, t, machine := w.b, w.vectorType(v.AccessType()), w.f.Machine
	bytes := b.SizeOf(t.Elem)
	base, index, scale := w.indexed(v.Args[0])
	if v.Op == ir.OpLoad && bytes < 4 && int64(v.Align) >= bytes && machine.hasGathers && base != nil {
		return w.gatherWithinWords(v, base, index, scale, mask)
	}
	isNative := bytes >= 4 && (machine.hasMasks || v.Op == ir.OpLoad && machine.hasGathers)
	if !isNative && (v.Op == ir.OpStore || !mask.Is(-1)) {
		return w.laneByLane(v, mask)
	}
	pointers := w.vector(v.Args[0])
	if base != nil {
		pointers = scaledGEP(b, base, scale, index)
	}
	if v.Op == ir.OpStore {
		b.IntrinsicOf(ir.Void, ir.Scatter, w.vector(v.Args[1]), pointers, mask).Align = v.Align
		return nil
	}
	result := b.IntrinsicOf(t, ir.Gather, pointers, mask, b.Zero(t))
	result.Align = v.Align
	return result
}

// laneByLane does a load or a store in a loop over the lanes of a mask.
func (w *widener) laneByLane(v, mask *ir.Value) *ir.Value {
	if result := w.eachLane(v, mask, func(args []*ir.Value) *ir.Value { return w.b.Like(v, v.Type, args...) }); result != nil {
		return result.vector
	}
	if v.Op == ir.OpLoad {
		return w.b.Zero(w.vectorType(v.Type))
	}
	return nil
}

// Likely tells LLVM which way a branch goes, so that the other arm pays for the spills.
func Likely(b *ir.Builder, cond *ir.Value) *ir.Value {
	if cond.IsConstant() {
		return cond
	}
	return b.Call(b.Declare("llvm.expect.i1", 0, ir.I1, ir.I1, ir.I1), cond, b.Bool(true))
}

// gatherWithinWords gathers bytes or halves by way of the aligned words that hold
// them, since only words can be gathered. Such a word never crosses a page.
func (w *widener) gatherWithinWords(v, base, index *ir.Value, scale int64, mask *ir.Value) *ir.Value {
	b, t, words := w.b, w.vectorType(v.Type), w.vectorType(ir.I32)
	if wordBytes%scale != 0 {
		if v.Flags&ir.Safe == 0 { // only an offset that passed a bounds test is known to be small
			index = b.Resize(index, w.vectorType(ir.I64), true)
		}
		index, scale = b.Mul(index, b.Int(index.Type, scale)), 1
	}
	constant := func(n int64) *ir.Value { return b.Int(index.Type, n) }
	skew := b.And(b.Cast(ir.OpPtrToInt, base, ir.I64), b.Int(ir.I64, 3))
	aligned := b.GEP(ir.I8, base, b.Sub(b.Zero(ir.I64), skew))
	// Counting in words keeps the index narrow, where a sum of bytes might overflow.
	rest := b.Add(b.Mul(b.And(index, constant(wordBytes/scale-1)), constant(scale)), b.Splat(b.Resize(skew, index.Type.Elem, false), index.Type))
	numbers := b.Add(b.Binary(ir.OpAShr, index, constant(2-scale/2)), b.Binary(ir.OpLShr, rest, constant(2)))
	gathered := b.IntrinsicOf(words, ir.Gather, b.GEP(ir.I32, aligned, numbers), mask, b.Zero(words))
	gathered.Align = 4
	shifts := b.Resize(b.Binary(ir.OpShl, b.And(rest, constant(3)), constant(3)), words, false)
	return b.Bitcast(b.Cast(ir.OpTrunc, b.Binary(ir.OpLShr, gathered, shifts), t.AsInt()), t)
}
