// Package simd turns the function of one invocation into that of several, on the lanes of
// SIMD vectors. It knows lanes, and leaves workgroups and pixels to a Launcher.
// docs/architecture.md explains the method.
package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// CacheLine is the size of one in bytes.
const CacheLine = 64

// MaxWidth is the most lanes that a function has.
const MaxWidth = 64

// Launcher is the code round a function, which calls it in turns, each for one set of lanes.
type Launcher interface {
	// Reserve sets memory aside for one turn, and returns what builds its address.
	Reserve(pos uint32, bytes, align int64) func(*ir.Builder) *ir.Value
	// OwnedBytes builds, as an i64, how much memory from a root on no other thread touches. It returns nil if there is no telling.
	OwnedBytes(b *ir.Builder, root *ir.Value) *ir.Value
	// FinishRoutine readies the wide form of a Shared for the code generator.
	FinishRoutine(routine *ir.Func)
}

// Function is a scalar function without calls or switches, on its way to being a wide one.
type Function struct {
	pass.Unit
	Machine  *Machine
	Launcher Launcher
	Width    int
	// PermuteBits is the widest of x86's permutations that the code may call by name, if any.
	PermuteBits int
	// TurnParam is the parameter that counts turns, of which there are Turns, or 0 if that is not known.
	// The others are the same in every turn.
	TurnParam int
	Turns     int64
	// PlaceParams give the place in the grid, x first. IsTile says that the turns together cover several rows of it.
	PlaceParams []int
	IsTile      bool
	// ScratchParam points to a few bytes that may be read and written to no effect.
	ScratchParam int

	// arguments has their shapes, if the function is a Shared.
	arguments []shape
	// packed has the groups of the accesses that are packs.
	packed map[*ir.Value]*accessGroup
	known  *shapes // nil once the function has changed
	// uses has the choices of optional passes that other passes carry out.
	uses struct{ speculation, prefetches, windows, records, tables bool }
}

// Trial returns a copy that can be taken through passes and measured.
func (f *Function) Trial() Function {
	trial := *f
	trial.F, trial.known, trial.IsTrial = pass.Copy(f.F), nil, true
	return trial
}

// SpeculationPass comes before the passes that need the width.
func (f *Function) SpeculationPass() pass.Pass {
	return pass.Optional("speculate", "give clamped, divided and masked indices their usual strides, behind a test", func() { f.uses.speculation = true })
}

// ShapePasses need the width, and accesses that have been guarded. They leave what Measure reads.
func (f *Function) ShapePasses() []pass.Pass {
	return []pass.Pass{
		pass.Optional("unsign", "divide as unsigned what is not negative", f.unsignDivisions),
		pass.Required("addresses", "interleave private arrays by lane, and narrow indices", f.placeAddresses),
		pass.Required("hoist", "compute what all turns share first, and simplify", func() {
			f.hoist()
			f.simplify()
		}),
		pass.Optional("ranges", "fold the comparisons that ranges settle", func() { f.foldComparisons() }),
	}
}

// WidenPasses follow ShapePasses. They add copies of hot code that need no masks, and build the wide function.
func (f *Function) WidenPasses() []pass.Pass {
	ifWide := func(run func()) func() {
		return func() {
			if f.Width > 1 {
				run()
			}
		}
	}
	return []pass.Pass{
		pass.Optional("butterfly", "copy a sort's or an FFT's step for each small distance", ifWide(f.addButterflies)),
		pass.Optional("interior", "copy a stencil without its edge tests", ifWide(f.addInterior)),
		pass.Optional("prefetch", "read ahead where the processor does not", f.prefetch),
		pass.Optional("fastloop", "copy a counted loop for while every lane stays", ifWide(f.addFastLoops)),
		pass.Optional("unmask", "copy a branch's arm for when every lane takes it", ifWide(f.unmask)),
		pass.Optional("windows", "have widen use wide accesses where lanes' addresses are close", func() { f.uses.windows = true }),
		pass.Optional("records", "have widen move each lane's record whole, and transpose", func() { f.uses.records = true }),
		pass.Optional("permute", "have widen look small tables up by permutation", func() { f.uses.tables = true }),
		pass.Optional("packs", "leave records as memory has them where all their fields are treated alike", ifWide(f.packRecords)),
		pass.Required("widen", "build the function of all lanes", f.widen),
	}
}

func (f *Function) hoist() (prologue *ir.Block) {
	f.known = nil
	return pass.Hoist(f.F, f.F.Params[f.TurnParam], func(*ir.Value) bool { return true })
}

func (f *Function) simplify() {
	f.known = nil
	pass.Simplify(f.F)
}

// tidyVersions draws the conclusions from what new copies take for granted.
func (f *Function) tidyVersions() {
	f.simplify()
	shareAddresses(f.F)
	if !slices.Contains(f.Options.DisablePasses, "ranges") {
		f.foldComparisons()
	}
}

// foldComparisons leaves the shapes true, though they may now be too cautious.
func (f *Function) foldComparisons() {
	s, outcomes := f.shapes(), map[*ir.Value]bool{}
	ranges := analysis.NewRanges(s.Divergence, s)
	settled := analysis.Find(s.Order, func(v *ir.Value) (isSettled bool) {
		if v.Op == ir.OpICmp {
			outcomes[v], isSettled = ranges.Decide(v)
		}
		return isSettled
	})
	for _, v := range settled {
		f.Applied(v.Pos, "a comparison is always %t", outcomes[v])
		v.ReplaceWith(s.m.Bool(outcomes[v]))
	}
	f.F.Resolve()
}

// unsignDivisions lets the likes of `int(id) / 32` become a shift, which keeps its shape.
func (f *Function) unsignDivisions() {
	divisions := analysis.Find(f.F.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpSDiv || v.Op == ir.OpSRem })
	if len(divisions) == 0 {
		return
	}
	s := f.shapes()
	ranges := analysis.NewRanges(s.Divergence, s)
	for _, v := range divisions {
		x, _ := ranges.At(v.Args[0], v.Block)
		y, _ := ranges.At(v.Args[1], v.Block)
		if x.Low >= 0 && y.Low > 0 {
			f.Applied(v.Pos, "a signed division has no negative operand")
			v.Op = map[ir.Op]ir.Op{ir.OpSDiv: ir.OpUDiv, ir.OpSRem: ir.OpURem}[v.Op]
		}
	}
	f.simplify()
}
