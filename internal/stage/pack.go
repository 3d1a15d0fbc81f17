package stage

import (
	"math/bits"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/builtin/expr"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Small primitives leave half of a block's lanes empty, and more of a wider one. So a queue may be
// taken in three steps. The sieve, a function of its own width, tests each block and writes a row
// for each word that the shader reads. The launcher packs the rows, keeping the fragments that passed,
// or their whole quads. Then the shader runs on full lanes, of any number, and scatters its colours in order.

// MaxSieveLanes is the most lanes that a sieve has.
const MaxSieveLanes = 16

// rowBytes has room for a whole queue, and for the shader's last turn.
const rowBytes = 4 * (queueLength*MaxSieveLanes + simd.MaxWidth)

// place builds the address of some of the thread's memory.
type place func(*ir.Builder) *ir.Value

// packing is the state of building a sieve, and the shader that follows it.
type packing struct {
	sieve *fragment
	end   *ir.Builder // where the sieve goes on
	// The first row has x, y from bit 16 on, and a sign for a helper.
	rows  []place
	count place
	// known has the rows of the built-ins so far, by component.
	known map[[2]int][]place
}

// mayPack reports whether packing changes nothing. Two lanes may then be one pixel, so a colour must not depend on the one before it.
func (f *fragment) mayPack() bool {
	for _, c := range f.state.Colours {
		if c.Blends || c.Keep != 0 {
			return false
		}
	}
	return f.state.Samples == 1 && !f.hasEffects && f.testsEarly() && !analysis.Contains(f.unit.F.Blocks, func(v *ir.Value) bool {
		call := builtin.Of(v)
		switch {
		case call == nil || takesDerivatives(v) || discards(call.Op()):
			return false
		case call.Set == builtin.Query:
			return isOfSubgroup(spirv.BuiltIn(call.Code))
		}
		return v.Effects()&ir.Convergent != 0 || call.Image != nil && call.Image.Dim == spirv.DimSubpassData
	})
}

// gainsByPacking weighs the shader, roughly in instructions, against the words that would be moved.
func (f *fragment) gainsByPacking() bool {
	const perWord, perCall, perImageOrLoop, mostWords = 10, 6, 100, 64
	words, work := 2, perImageOrLoop*len(pass.FindLoops(f.unit.F).All)
	for _, v := range f.inputs {
		for _, p := range v.Ports {
			words += p.Count
		}
	}
	for _, v := range analysis.Find(f.unit.F.Blocks, func(v *ir.Value) bool { return v.Type.Scalar().IsFloat() || builtin.Of(v) != nil }) {
		switch call := builtin.Of(v); {
		case call != nil && call.Image != nil:
			work += perImageOrLoop
		case call != nil && call.Set != builtin.Query:
			work += perCall * v.Type.Count()
		case v.Op == ir.OpFAdd, v.Op == ir.OpFSub, v.Op == ir.OpFMul, v.Op == ir.OpFDiv:
			work += v.Type.Count()
		}
	}
	return !f.state.IsLarge && words <= mostWords && work > perWord*words
}

// startSieve builds its tests, and its first row.
func (f *fragment) startSieve() {
	f.Sieve = f.frame.NewFunc("sieve")
	f.b = pass.At(f.Sieve.NewBlock("entry"))
	f.b.Pos = f.Sieve.Pos
	sieve := &fragment{Stage: f.Stage, traits: f.traits, coverage: []*ir.Value{f.b.Alloca(ir.I1)}}
	f.of(sieve.coverage[0]).Store(sieve.isRasterised(0))
	sieve.testSamples(testing{writes: true})
	covered := sieve.isCovered(0)
	kept := f.of(simd.Primitives{}.Ballot(f.b, covered.V)).Resize(ir.I32, false)
	member(f.entryOfQueue(), unsafe.Offsetof(queued.Kept)).Store(kept)
	f.enter(kept.IsNot(0))
	f.packing = &packing{sieve: sieve, end: f.b, count: f.frame.Reserve(4), known: map[[2]int][]place{}}
	pixel := sieve.pixel()
	word := pixel[1].Shl(16).Or(pixel[0])
	if f.usesQuads {
		word = covered.Pick(word, word.Or(word.Pattern(1<<31)))
	}
	f.addRows(word)
}

func (s *Stage) inRow(row place) value {
	return element(element(s.of(row(s.b)), 4, s.firstLane()), 4, s.lane())
}

// addRows has the sieve write a value.
func (f *fragment) addRows(x value) (rows []place) {
	for _, word := range wordsOf(x, false) {
		rows = append(rows, f.frame.Reserve(rowBytes))
		f.inRow(rows[len(rows)-1]).Store(word)
	}
	f.packing.rows = append(f.packing.rows, rows...)
	return rows
}

// inSieve builds at the sieve's end.
func (f *fragment) inSieve(build func(sieve *fragment)) {
	outer := f.b
	f.b = f.packing.end
	build(f.packing.sieve)
	f.b = outer
}

func (f *fragment) fromRows(t *ir.Type, rows []place) value {
	return fromWords(t, 0, func(n int) value { return field(ir.I32, f.inRow(rows[n]), 0) })
}

func (f *fragment) packedInput(v variable, p lower.Port, i int) value {
	var rows []place
	f.inSieve(func(sieve *fragment) { rows = f.addRows(sieve.input(v, p, i, nil)) })
	return f.fromRows(p.Scalar, rows)
}

func (f *fragment) packedBuiltIn(which spirv.BuiltIn, i int) (x value, ok bool) {
	key := [2]int{int(which), i}
	f.inSieve(func(sieve *fragment) {
		x, ok = sieve.builtIn(which, i)
		if f.packing.known[key] == nil {
			f.packing.known[key] = f.addRows(x)
		}
	})
	return f.fromRows(x.Type(), f.packing.known[key]), ok
}

func (f *fragment) packedPixel() [2]value {
	word := f.fromRows(ir.I32, f.packing.rows)
	return [2]value{word.Mask(0xffff), word.Shr(16).Mask(0x7fff)}
}

// beginPacked is what is left of begin after a sieve.
func (f *fragment) beginPacked() {
	f.enter(f.firstLane().Add(f.lane()).ULt(field(ir.I32, f.of(f.packing.count(f.b)), 0)))
	f.of(f.isHelper).Store(f.bool(f.usesQuads).And(f.fromRows(ir.I32, f.packing.rows).Below(0)))
	f.of(f.coverage[0]).Store(f.bool(true))
}

// pack closes up the rows of so many blocks, in place, and returns how many lanes are left.
func (f *fragment) pack(block Block, blocks value) value {
	lanes := min(block.Lanes, 8) // two rows of a block, and so whole quads
	words, table := ir.Vector(ir.I32, lanes), f.packingTable(lanes)
	shifts := f.of(f.b.Ints(ir.I32, []int64{0, 4, 8, 12, 16, 20, 24, 28}[:lanes]))
	count := expr.Loop([]value{f.int(0), f.int(0)}, func(state []value) ([]value, value) {
		turn, count := state[0], state[1]
		kept := member(element(f.of(f.frame.Queue(f.b)), unsafe.Sizeof(queued), turn), unsafe.Offsetof(queued.Kept)).Load(ir.I32)
		for first := 0; first < block.Lanes; first += lanes {
			entry := element(table, 8, kept.Shr(first).Mask(1<<lanes-1))
			sources := entry.Load(ir.I32).Splat(words).ShrBy(shifts).Mask(uint64(lanes - 1))
			for _, row := range f.packing.rows {
				all := element(f.of(row(f.b)), 4, turn.Times(float64(block.Lanes)).Plus(float64(first))).Load(words)
				picked := expr.Map(sources.Members(), func(lane value) value { return f.of(f.b.Emit(ir.OpExtractElement, ir.I32, all.V, lane.V)) })
				element(f.of(row(f.b)), 4, count).Store(expr.Compose(words, picked...)).V.Align = 4
			}
			count = count.Add(member(entry, 4).Load(ir.I32))
		}
		return []value{turn.Plus(1), count}, turn.Plus(1).Lt(blocks)
	})[1]
	f.of(f.packing.count(f.b)).Store(count)
	return count
}

// packingTable has, for each mask of two rows of pixels, the lanes to keep in four bits each, and then their number.
func (f *fragment) packingTable(lanes int) value {
	var groups []uint // of lanes that are kept together
	for lane := range lanes {
		if !f.usesQuads {
			groups = append(groups, 1<<lane)
		} else if lane < lanes/2 && lane%2 == 0 {
			groups = append(groups, (3|3<<(lanes/2))<<lane)
		}
	}
	entries := make([]*ir.Value, 1<<lanes)
	for mask := range entries {
		var sources, count int64
		for _, group := range groups {
			for rest := group; uint(mask)&group != 0 && rest != 0; rest &= rest - 1 {
				sources, count = sources|int64(bits.TrailingZeros(rest))<<(4*count), count+1
			}
		}
		entries[mask] = f.b.Int(ir.I64, count<<32|sources)
	}
	return expr.Table(f.b, "packing", f.b.Compose(f.b.Array(ir.I64, len(entries)), entries...))
}
