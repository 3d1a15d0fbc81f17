package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// A processor's own prefetcher follows a few streams within a page. The code reads ahead in
// the kinds of access that it loses: far steps, many short rows, and rows that end unpredictably.

// mayStream reports whether v is an access to shared memory on the usual path.
func mayStream(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Flags&(ir.Private|ir.Rare) == 0
}

// streams returns one such access of the blocks for each base address that is wanted, up to a number.
func streams(blocks []*ir.Block, most int, wanted func(v, base *ir.Value) bool) (accesses, bases []*ir.Value) {
	for _, v := range analysis.Find(blocks, mayStream) {
		if base, _ := splitOffset(v.Args[0]); len(bases) < most && !slices.Contains(bases, base) && wanted(v, base) {
			accesses, bases = append(accesses, v), append(bases, base)
		}
	}
	return accesses, bases
}

// splitOffset returns a pointer as a base and a constant.
func splitOffset(pointer *ir.Value) (base *ir.Value, offset int64) {
	if pointer.Op == ir.OpGEP && pointer.Args[1].Op == ir.OpConst && pointer.Block != nil {
		return pointer.Args[0], pointer.Args[1].Signed() * pointer.Block.Func.Module.SizeOf(pointer.Elem)
	}
	return pointer, 0
}

func (f *Function) prefetchBefore(access *ir.Value, ahead int64, why string) {
	base, _ := splitOffset(access.Args[0])
	f.Applied(access.Pos, "%s is prefetched", why)
	pass.Before(access, func(b *ir.Builder) { emit(b, opPrefetch, ir.Void, b.Offset(base, ahead)) })
	f.known = nil
}

// prefetchAcrossPages returns what builds the prefetches of a loop over the whole grid.
func (f *Function) prefetchAcrossPages(loop *analysis.Loop) func(b *ir.Builder, later pass.Later) {
	const most, widest, iterationsAhead = 4, 8 * CacheLine, 3
	_, bases := streams(loop.Blocks, most, func(v, base *ir.Value) bool {
		least, greatest := f.shapes().of(base).extent()
		_, isConstant := loop.Stride(base)
		return f.uses.prefetches && v.Op == ir.OpLoad && !isConstant && greatest > least && greatest-least < widest && loop.IsCounted(base)
	})
	return func(b *ir.Builder, later pass.Later) {
		for _, base := range bases {
			f.Applied(base.Pos, "a walk over the grid is prefetched")
			emit(b, opPrefetch, ir.Void, later(base, iterationsAhead))
		}
	}
}

func (f *Function) prefetch() {
	f.uses.prefetches = true
	f.prefetchPanels()
	if f.Width == 1 {
		f.prefetchRows()
	} else if f.IsTile {
		f.prefetchTiles()
	} else {
		f.prefetchOwnRows()
	}
}

// prefetchOwnRows is for a workgroup that walks along rows of its own, as in the product of a matrix and a vector.
// They are too short for the processor to follow, and those of the next workgroups lie behind them.
func (f *Function) prefetchOwnRows() {
	const most, ahead, longestStep = 8, pageBytes, 8 * CacheLine
	s := f.shapes()
	for _, loop := range s.All {
		if loop.HasInner || f.Turns == 0 || analysis.Contains(loop.Blocks, pass.IsBarrier) {
			continue
		}
		var rows []*ir.Value
		for _, load := range analysis.Find(loop.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpLoad && mayStream(v) }) {
			row, allTurns := s.ownRow(loop, load.Args[0])
			step := allTurns / f.Turns
			if step < CacheLine/2 || step > longestStep || len(rows) == most || slices.Contains(rows, row) {
				continue
			}
			rows, f.known = append(rows, row), nil
			f.Applied(load.Pos, "the next workgroups' rows are prefetched")
			pass.Before(load, func(b *ir.Builder) {
				b.Builtin(op{kind: opPrefetch, bytes: step}, ir.Void, b.Offset(load.Args[0], ahead))
			})
		}
	}
}

// ownRow returns the index of a pointer that depends on the workgroup, and the bytes by which an iteration moves it, or 0.
func (a *shapes) ownRow(loop *analysis.Loop, pointer *ir.Value) (index *ir.Value, step int64) {
	isGroup := func(v *ir.Value) bool { return v == a.f.F.Params[a.f.PlaceParams[0]] }
	isFollowed := func(v *ir.Value) bool { return analysis.IsPure(v) || v.Op == ir.OpPhi }
	for _, term := range analysis.Decompose(a.m, pointer).Terms {
		stride, known := analysis.GuessStride(term.Index, func(v *ir.Value) (int64, bool) {
			i, _ := loop.Induction(v)
			return i.Stride(), i.Stride() != 0 || loop.IsInvariant(v)
		})
		if known && stride > 0 && !a.IsVarying(pointer) && analysis.DependsOn(term.Index, isFollowed, isGroup) {
			return term.Index, stride * term.Stride
		}
	}
	return nil, 0
}

// prefetchPanels is for a loop with barriers that copies a piece of many rows in each iteration. It reads those of a later one.
func (f *Function) prefetchPanels() {
	const most, leastAhead = 16, 2 * CacheLine
	s := f.shapes()
	isFixed := func(v *ir.Value) bool { return v.Block == nil && v != f.F.Params[f.TurnParam] || v.Block == s.Order[0] }
	isRow := func(v *ir.Value) bool {
		return v.Op == ir.OpMul && !v.Args[1].IsConstant() && (!isFixed(v.Args[0]) || !isFixed(v.Args[1]))
	}
	for _, loop := range s.All {
		own := slices.DeleteFunc(slices.Clone(loop.Blocks), func(b *ir.Block) bool { return s.LoopOf(b) != loop })
		if !analysis.Contains(own, pass.IsBarrier) {
			continue
		}
		isCounter := func(v *ir.Value) bool {
			i, _ := loop.Induction(v)
			return i.Step != nil
		}
		moves := func(v *ir.Value) bool { return analysis.DependsOn(v, analysis.IsPure, isCounter) }
		loads, bases := streams(loop.Blocks, most, func(v, base *ir.Value) bool {
			return v.Op == ir.OpLoad && s.of(base).offsets != nil && moves(base) && analysis.DependsOn(base, analysis.IsPure, isRow)
		})
		for n, load := range loads {
			f.Applied(load.Pos, "a later iteration's rows are prefetched")
			f.known = nil
			stride, _ := analysis.GuessStride(bases[n], func(v *ir.Value) (int64, bool) {
				i, _ := loop.Induction(v)
				return i.Stride(), i.Stride() != 0 || !moves(v)
			})
			iterations := int64(1)
			if stride > 0 {
				iterations = (leastAhead + stride - 1) / stride
			}
			pass.Before(load, func(b *ir.Builder) {
				b.Builtin(op{kind: opPrefetch, isFar: true}, ir.Void, pass.Recompute(b, bases[n], map[*ir.Value]*ir.Value{}, func(v *ir.Value) *ir.Value {
					switch i, _ := loop.Induction(v); {
					case i.Step != nil:
						return i.After(b, v, b.Int(ir.I64, iterations))
					case !moves(v):
						return v
					}
					return nil
				}))
			})
		}
	}
}

// prefetchRows reads ahead in scalar code. Each row ends in a mispredicted branch, and the next
// usually follows it in memory. A few iterations then share a prefetch and a jump back.
func (f *Function) prefetchRows() {
	const copies, most, ahead = 4, 8, 16 * CacheLine
	budget, changed := pass.Budget(maxLoopCopies), false
	for _, loop := range f.shapes().All {
		if loop.HasInner || analysis.Contains(loop.Blocks, pass.IsBarrier) {
			continue
		}
		loads, _ := streams(loop.Blocks, most, func(v, base *ir.Value) bool {
			step, known := loop.Stride(base)
			return v.Op == ir.OpLoad && known && step > 0 && step*copies <= CacheLine
		})
		if len(loads) == 0 || !budget.Spend(loop.Blocks, copies) {
			continue
		}
		pass.RepeatBody(loop, copies)
		for _, load := range loads {
			f.prefetchBefore(load, ahead, "a row")
		}
		changed = true
	}
	if changed {
		f.simplify()
	}
}

// prefetchTiles reads ahead for the tiles to the right, of which it touches only a line or two in each row.
func (f *Function) prefetchTiles() {
	const most, ahead, shortLoop = 12, 4 * CacheLine, 8
	s := f.shapes()
	ranges := analysis.NewRanges(s.Divergence, s)
	isShort := func(loop *analysis.Loop) bool {
		return loop.Parent == nil && slices.ContainsFunc(loop.Header.Phis(), func(phi *ir.Value) bool {
			if phi.Type.Kind != ir.KindInt || !s.IsUniform(phi) {
				return false
			}
			values, known := ranges.At(phi, loop.Header)
			return known && values.Within(analysis.Interval{Low: -shortLoop, High: shortLoop})
		})
	}
	blocks := slices.DeleteFunc(slices.Clone(s.Order), func(b *ir.Block) bool { return s.LoopOf(b) != nil && !isShort(s.LoopOf(b)) })
	accesses, _ := streams(blocks, most, func(_, base *ir.Value) bool {
		least, greatest := s.of(base).extent()
		stride, known := analysis.GuessStride(base, func(v *ir.Value) (int64, bool) {
			if v == f.F.Params[f.PlaceParams[0]] {
				return 1, true
			}
			return 0, !analysis.IsPure(v)
		})
		return known && stride <= ahead && greatest > least && greatest-least < stride
	})
	for _, v := range accesses {
		f.prefetchBefore(v, ahead, "the next tile")
	}
}

func (w *widener) prefetch(pointer *ir.Value, o op) {
	s, firsts := w.of(pointer), w.get(pointer).firsts
	if o.bytes > 0 && len(firsts) > 0 {
		for offset := int64(0); offset < o.bytes; offset += CacheLine {
			prefetchLine(w.b, w.b.Offset(firsts[0], offset), o.isFar)
		}
		return
	}
	for run, first := range firsts {
		var lines []int64
		for lane := range s.run {
			if line := analysis.FloorDivide(s.offset(run*s.run+lane), CacheLine); !slices.Contains(lines, line) {
				lines = append(lines, line)
				prefetchLine(w.b, w.b.Offset(first, line*CacheLine), o.isFar)
			}
		}
	}
}

// prefetchStretch reads on along the row of a stretch.
func (w *widener) prefetchStretch(s stretch, index *ir.Value) {
	ahead := int64(16 * CacheLine)
	if w.f.IsTile {
		ahead = 4 * CacheLine
	}
	if w.f.uses.prefetches && s.members[0].Flags&ir.Private == 0 {
		prefetchLine(w.b, w.b.Offset(s.at(w.b, index), ahead), false)
	}
}

// prefetchInTurns is prefetchTiles for a gather. Its lanes are in many rows, and each turn reads ahead for one of them.
func (w *widener) prefetchInTurns(g *accessGroup) {
	const ahead = 4 * CacheLine
	b, v := w.b, g.members[0]
	if !w.f.uses.prefetches || !w.f.IsTile || w.lanes == 1 || v.Op != ir.OpLoad || v.Flags&ir.Private != 0 || w.LoopOf(v.Block) != nil || w.followsData(g.base) {
		return
	}
	if base, index, scale := w.indexed(g.base); base != nil {
		w.f.Applied(v.Pos, "the next tile is prefetched, a lane in each turn")
		lane := b.And(b.Func.Params[w.f.TurnParam], i32(b, w.width()-1))
		own := b.Load(index.Type.Elem, b.GEP(index.Type.Elem, w.spill(index, 0), lane), 0)
		prefetchLine(b, b.Offset(scaledGEP(b, base, scale, own), ahead), false)
	}
}

func prefetchLine(b *ir.Builder, pointer *ir.Value, isFar bool) {
	const read, firstLevel, secondLevel, data = 0, 3, 2, 1
	keep := firstLevel
	if isFar {
		keep = secondLevel
	}
	intrinsic := b.Declare("llvm.prefetch.p0", ir.Reads|ir.Writes, ir.Void, ir.Ptr, ir.I32, ir.I32, ir.I32)
	b.Call(intrinsic, pointer, i32(b, read), i32(b, keep), i32(b, data))
}
