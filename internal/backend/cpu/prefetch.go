package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

const (
	prefetchDistance  = 3 // in iterations of a loop over the grid
	rowCopies         = 4
	tilePrefetchBytes = 4 * cacheLine
	rowPrefetchBytes  = 16 * cacheLine
)

// leaps returns the addresses that a loop over the whole grid reads from. It moves on
// by more than a page at a time, which no processor's own prefetcher follows.
func (c *countedLoop) leaps(a *analysis) (pointers []*ir.Value) {
	const most, widest = 4, 8 * cacheLine
	for _, block := range c.Blocks {
		for _, v := range block.Values {
			if v.Op != ir.OpLoad || v.Flags&flagThread != 0 || !c.isCounted(v.Args[0], countedDepth) {
				continue
			}
			base := withoutOffset(v.Args[0])
			least, greatest := a.of(base).extent()
			if _, isConstant := c.advance(base, rangeDepth); !isConstant && greatest > least && greatest-least < widest && !slices.Contains(pointers, base) {
				pointers = append(pointers, base)
			}
		}
	}
	return pointers[:min(len(pointers), most)]
}

// streamRows reads ahead in a scalar kernel's rows. Each row ends in a mispredicted
// branch, which stalls the processor's own prefetching, and the next row usually
// follows it in memory. A few iterations then share a prefetch and a jump back.
func streamRows(a *analysis) {
	budget := maxFastLoops
	for _, loop := range a.All {
		size := rowCopies * pass.Size(loop.Blocks)
		if loop.HasInner || size > budget || pass.Contains(loop.Blocks, isBarrier) {
			continue
		}
		loads := newCountedLoop(a, loop).rowLoads()
		if len(loads) == 0 {
			continue
		}
		budget -= size
		repeatBody(loop, rowCopies)
		for _, load := range loads {
			pass.Before(load, func(b *ir.Builder) { emit(b, opPrefetch, ir.Void, b.Offset(load.Args[0], rowPrefetchBytes)) })
		}
	}
}

// rowLoads returns one load for each array that a loop reads in small steps.
func (c *countedLoop) rowLoads() (loads []*ir.Value) {
	for _, block := range c.Blocks {
		for _, v := range block.Values {
			if v.Op != ir.OpLoad || v.Flags&flagThread != 0 {
				continue
			}
			base := withoutOffset(v.Args[0])
			step, known := c.advance(base, rangeDepth)
			if known && step > 0 && step*rowCopies <= cacheLine && !slices.ContainsFunc(loads, func(other *ir.Value) bool { return withoutOffset(other.Args[0]) == base }) {
				loads = append(loads, v)
			}
		}
	}
	return loads
}

// repeatBody chains n copies of a closed loop's body, each with its own ways out.
func repeatBody(loop *pass.Loop, n int) {
	headers, latches := []*ir.Block{loop.Header}, []*ir.Block{loop.Latch}
	for range n - 1 {
		cloner := pass.NewCloner(loop.Header.Func)
		cloner.Clone(loop.Blocks)
		headers, latches = append(headers, cloner.Block(loop.Header)), append(latches, cloner.Block(loop.Latch))
	}
	for i, latch := range latches {
		next, following := pass.Incoming(headers[i], latch), headers[(i+1)%n]
		latch.Unterminate()
		pass.At(latch).Br(following)
		pass.AddIncoming(following, next)
	}
}

func withoutOffset(pointer *ir.Value) *ir.Value {
	if pointer.Op == ir.OpGEP && pointer.Args[1].Op == ir.OpConst {
		return pointer.Args[0]
	}
	return pointer
}

// prefetchTiles reads ahead for the workgroups to the right of one that is a tile.
// It touches more rows than a processor follows, and only a line or two of each.
func (k *kernel) prefetchTiles(a *analysis) {
	const most, leastRows = 12, 4
	if !k.grid.isFixed() || k.abi.Local[1]*k.abi.Local[2] < leastRows {
		return
	}
	r := newRanges(a, 0)
	isShort := func(loop *pass.Loop) bool {
		return slices.ContainsFunc(loop.Header.Phis(), func(phi *ir.Value) bool {
			return phi.Type.Kind == ir.KindInt && a.isUniform(a.of(phi)) && r.phi(phi).within(interval{-8, 8})
		})
	}
	var fetched []*ir.Value
	for _, block := range a.order {
		if loop := a.Of(block); loop != nil && (loop.Parent != nil || !isShort(loop)) {
			continue
		}
		for _, v := range slices.Clone(block.Values) {
			if v.Op != ir.OpLoad && v.Op != ir.OpStore || v.Flags&flagThread != 0 || len(fetched) == most {
				continue
			}
			base := withoutOffset(v.Args[0])
			least, greatest := a.of(base).extent()
			step, known := slope(base, k.f.Params[groupParam], 2*rangeDepth)
			if known && step > 0 && step <= tilePrefetchBytes && greatest > least && greatest-least < step && !slices.Contains(fetched, base) {
				fetched = append(fetched, base)
				pass.Before(v, func(b *ir.Builder) { emit(b, opPrefetch, ir.Void, b.Offset(base, tilePrefetchBytes)) })
			}
		}
	}
}

// slope returns how much an address grows when x does by one, if that is a constant.
func slope(v, x *ir.Value, depth int) (step int64, known bool) {
	return growth(v, depth, func(v *ir.Value) (int64, bool) {
		if v == x {
			return 1, true
		}
		return 0, v.Block == nil || v.Op == ir.OpPhi || v.Op == ir.OpLoad || v.Op == ir.OpBuiltin
	})
}
