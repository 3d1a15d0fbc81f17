package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// cut is a barrier, or the function's start, as a place where a subgroup stops and goes on.
type cut struct {
	before, after *ir.Block // before is nil at the start
	live          []*ir.Value
	isYield       bool
}

// splitter makes a subgroup's function run a whole workgroup, or be resumable.
type splitter struct {
	*kernel
	prologue *ir.Block // computes what does not change during one call
	cuts     []*cut
	// Each value that is live across a barrier is read through a variable. Over the
	// barrier it is recomputed, carried in a second variable, or kept in a slot.
	variables, carriers map[*ir.Value]*ir.Value
	slots               map[*ir.Value]int64
	recipes             map[*ir.Value]recipe
	subgroup            *ir.Value // the variable that holds the subgroup's number
}

// maxRegionGrowth bounds the copying of blocks that several regions share.
const maxRegionGrowth, regionAllowance = 3, 2048

// findOrder finds the values that all subgroups agree on, and whether they agree on reaching every barrier. What they
// load from memory that may change is not trusted, so that a race cannot make them disagree.
func (k *kernel) findOrder() {
	for _, b := range k.F.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool { return k.Turns == 1 && opBarrier.matches(v) })
	}
	k.isOrdered = analysis.Contains(k.F.Blocks, pass.IsBarrier)
	k.isResumable = k.isOrdered && (k.Options.Barrier == options.Yield || analysis.Contains(k.F.Blocks, opYield.matches))
	if !k.isOrdered || k.isResumable {
		return
	}
	d := analysis.NewDivergence(pass.CanonicalLoops(k.F))
	k.isShared = d.Uniformity(func(v *ir.Value) bool {
		return v == k.F.Params[subgroupParam] || v.Effects()&ir.Reads != 0 || v.Op == ir.OpAlloca
	})
	k.isResumable = analysis.Contains(d.Order, func(v *ir.Value) bool { return pass.IsBarrier(v) && !d.IsTogether(v.Block) })
}

// splitAtBarriers runs each region between barriers for all subgroups in turn.
// That needs proof that they all come to the same barrier next; without it, each
// subgroup remembers where it stopped.
func (k *kernel) splitAtBarriers() {
	s := &splitter{kernel: k, variables: map[*ir.Value]*ir.Value{}, carriers: map[*ir.Value]*ir.Value{}, slots: map[*ir.Value]int64{}, recipes: map[*ir.Value]recipe{}}
	// Loads have lost their guards, so one may be safe only because of a branch before it.
	entry := k.F.Blocks[0]
	s.prologue = pass.Hoist(k.F, k.F.Params[subgroupParam], func(load *ir.Value) bool {
		return load.Block == entry || analysis.RootOf(load.Args[0]) == k.F.Params[dispatchParam]
	})
	s.cuts = []*cut{{after: s.prologue.Succs[0]}}
	s.cutAtBarriers()
	regions := s.regions()
	total := 0
	for _, region := range regions {
		total += analysis.Size(region)
	}
	k.isResumable = k.isResumable || total > maxRegionGrowth*analysis.Size(k.F.Blocks)+regionAllowance
	s.findLive()
	if k.isResumable {
		k.Applied(k.F.Pos, "each subgroup is a resumable function")
		s.buildResumable()
	} else {
		s.buildRegions(regions)
	}
	pass.PromoteTemporaries(k.F)
	pass.MergeValues(k.F)
	s.dropUnchangedSaves()
}

func (s *splitter) cutAtBarriers() {
	for i := 0; i < len(s.F.Blocks); i++ { //nolint:intrange // the list grows
		b := s.F.Blocks[i]
		if at := slices.IndexFunc(b.Values, pass.IsBarrier); at >= 0 {
			isYield := opYield.matches(b.Values[at])
			after := pass.SplitBefore(b, at+1, "resume")
			s.cuts = append(s.cuts, &cut{before: b, after: after, isYield: isYield})
			b.Values = slices.Delete(b.Values, at, at+1)
		}
	}
}

// regions returns, for each cut, the blocks that can run before the next.
func (s *splitter) regions() [][]*ir.Block {
	stops := map[*ir.Block]bool{}
	for _, c := range s.cuts {
		stops[c.before] = true
	}
	regions := make([][]*ir.Block, len(s.cuts))
	for n, c := range s.cuts {
		regions[n] = analysis.Flood([]*ir.Block{c.after}, func(b *ir.Block) []*ir.Block {
			if stops[b] {
				return nil
			}
			return b.Succs
		})
	}
	return regions
}

// buildRegions puts a copy of each region in a loop over the subgroups.
func (s *splitter) buildRegions(regions [][]*ir.Block) {
	f := s.F
	stops := s.disconnect()
	starts := make([]*ir.Block, len(s.cuts))
	for n := range starts {
		starts[n] = f.NewBlock("region")
	}
	b := pass.At(s.prologue)
	count, done := s.grid.subgroups(b), f.NewBlock("done")
	b.Br(starts[0])
	pass.At(done).Ret()
	onward := append([]*ir.Block{done}, starts[1:]...) // by the cut that a region stops at
	for n, region := range regions {
		cloner := pass.NewCloner(f)
		cloner.Clone(region)
		b.Block = starts[n]
		carried := s.loadCarried(b, s.cuts[n])
		var cases []*ir.Value
		var targets []*ir.Block
		last := b.Loop([]*ir.Value{i32(b, 0)}, func(state []*ir.Value) ([]*ir.Value, *ir.Value) {
			b.Store(s.subgroup, state[0], 0)
			s.restore(b, s.cuts[n], carried)
			b.Br(cloner.Block(s.cuts[n].after))
			latch := f.NewBlock("next.subgroup")
			reached := latch.NewPhi(ir.I32)
			for _, block := range region {
				if next, ok := stops[block]; ok {
					b.Block = cloner.Block(block)
					b.Block.Unterminate()
					s.save(b, s.cuts[next], func(v *ir.Value) bool { return cloner.Block(v.Block) == nil })
					b.Br(latch)
					reached.Args = append(reached.Args, i32(b, next))
					if target := onward[next]; !slices.Contains(targets, target) {
						cases, targets = append(cases, i32(b, next)), append(targets, target)
					}
				}
			}
			b.Block = latch
			following := b.Add(state[0], i32(b, 1))
			return []*ir.Value{following, reached}, b.Compare(ir.ULT, following, count)
		})
		switch len(targets) {
		case 0:
			b.Unreachable()
		case 1:
			b.Br(targets[0])
		default:
			b.Switch(last[1], targets[0], cases[1:], targets[1:])
		}
	}
}

// disconnect removes the edges over the cuts. It returns the cut that each block which stops leads to.
func (s *splitter) disconnect() map[*ir.Block]int {
	stops := map[*ir.Block]int{}
	for _, block := range s.F.Blocks {
		if block.Terminator().Op == ir.OpRet {
			stops[block] = 0
		}
	}
	for n, c := range s.cuts[1:] {
		stops[c.before] = n + 1
		c.before.Unterminate()
		pass.At(c.before).Unreachable()
	}
	s.prologue.Unterminate()
	return stops
}

// A resumable subgroup's state is the number of the cut that it goes on from, which starts as zero.
const (
	stateYielded  = 1 << 30 // is added if that is not a barrier
	stateFinished = stateYielded - 1
)

// buildResumable makes the function run one subgroup from where it last stopped.
func (s *splitter) buildResumable() {
	f := s.F
	stops, blocks := s.disconnect(), f.Blocks
	b := pass.At(s.prologue)
	b.Store(s.subgroup, f.Params[subgroupParam], 0)
	s.arena.state = s.arena.forSubgroup(4, 4)
	state := b.Offset(ownMemory(b), s.arena.state)
	finished := f.NewBlock("finished")
	pass.At(finished).Ret()
	cases, targets := make([]*ir.Value, len(s.cuts)), make([]*ir.Block, len(s.cuts))
	for n, c := range s.cuts {
		cases[n], targets[n] = b.Select(b.Bool(c.isYield), i32(b, n+stateYielded), i32(b, n)), f.NewBlock("restore")
	}
	b.Switch(b.Load(ir.I32, state, 0), finished, cases, targets)
	for n, c := range s.cuts {
		b.Block = targets[n]
		s.restore(b, c, nil)
		b.Br(c.after)
	}
	for _, block := range blocks {
		if next, ok := stops[block]; ok {
			b.Block = block
			block.Unterminate()
			s.save(b, s.cuts[next], func(*ir.Value) bool { return false })
			b.Store(state, b.Select(b.Bool(next > 0), cases[next], i32(b, stateFinished)), 0)
			b.Ret()
		}
	}
}
