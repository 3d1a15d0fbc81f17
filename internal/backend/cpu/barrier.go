package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// cut is a barrier, or the function's start, as a place where a subgroup stops and goes on.
type cut struct {
	before, after *ir.Block // before is nil at the start
	live          []*ir.Value
}

// splitter makes a subgroup's function run a whole workgroup, or be resumable.
type splitter struct {
	*kernel
	prologue *ir.Block // computes what does not change during one call
	cuts     []*cut
	// isShared marks, by ID, the values that are the same in every subgroup.
	isShared []bool
	// Each value that is live across a barrier is read through a variable. Over the
	// barrier it is recomputed, carried in a second variable, or kept in a slot.
	variables, carriers map[*ir.Value]*ir.Value
	slots               map[*ir.Value]int64
	recipes             map[*ir.Value]recipe
	subgroup            *ir.Value // the variable that holds the subgroup's number
}

// maxRegionGrowth bounds the copying of blocks that several regions share.
const maxRegionGrowth = 3

// splitAtBarriers runs each region between barriers for all subgroups in turn.
// That needs proof that they all come to the same barrier next; without it, each
// subgroup remembers where it stopped.
func (k *kernel) splitAtBarriers() {
	if k.fixedSubgroups() == 1 {
		k.f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
			if isBarrier(v) {
				return nil
			}
			return v
		})
	}
	k.isOrdered = pass.Contains(k.f.Blocks, isBarrier)
	s := &splitter{kernel: k, variables: map[*ir.Value]*ir.Value{}, carriers: map[*ir.Value]*ir.Value{}, slots: map[*ir.Value]int64{}, recipes: map[*ir.Value]recipe{}}
	k.isResumable = k.isOrdered && (k.options.Yield || !s.findShared())
	if k.isOrdered && !k.isResumable {
		rotateBarriers(k.f)
	}
	s.prologue = hoistInvariants(k.f, false)
	s.cuts = []*cut{{after: s.prologue.Succs[0]}}
	s.cutAtBarriers()
	regions := s.regions()
	total := 0
	for _, region := range regions {
		total += pass.Size(region)
	}
	k.isResumable = k.isResumable || total > maxRegionGrowth*pass.Size(k.f.Blocks)+maxUnrolledForArray
	s.findLive()
	if k.isResumable {
		s.buildResumable()
	} else {
		s.buildRegions(regions)
	}
	pass.PromoteTemporaries(k.f)
	pass.MergeValues(k.f)
	s.dropUnchangedSaves()
	sink(k.f)
}

// findShared finds the values that all subgroups agree on, and reports whether
// they agree on reaching every barrier. What they load from memory that may
// change is not trusted, so that a race cannot make them disagree.
func (s *splitter) findShared() bool {
	f := s.f
	fl := newFlow(f, pass.CanonicalLoops(f))
	differs := make([]bool, f.NumValues())
	differs[f.Params[subgroupParam].ID] = true
	for changed := true; changed; {
		changed = false
		for _, b := range fl.order {
			for _, v := range b.Values {
				own := v.Effects()&ir.Reads != 0 || v.Op == ir.OpAlloca || opOf(v).kind == opSubgroupMemory ||
					!fl.isTogether(b) || v.Op == ir.OpPhi && fl.isJoin(b)
				if !differs[v.ID] && (own || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return differs[arg.ID] })) {
					differs[v.ID], changed = true, true
				}
			}
			if last := b.Terminator(); len(b.Succs) > 1 && differs[last.Args[0].ID] && !fl.node(b).isDivergent {
				fl.diverge(b)
				changed = true
			}
		}
	}
	s.isShared = make([]bool, len(differs))
	for id, different := range differs {
		s.isShared[id] = !different
	}
	return !slices.ContainsFunc(fl.order, func(b *ir.Block) bool { return !fl.isTogether(b) && slices.ContainsFunc(b.Values, isBarrier) })
}

func (s *splitter) cutAtBarriers() {
	for i := 0; i < len(s.f.Blocks); i++ { //nolint:intrange // the list grows
		b := s.f.Blocks[i]
		if at := slices.IndexFunc(b.Values, isBarrier); at >= 0 {
			after := b.SplitAt(at+1, "resume")
			b.Values = b.Values[:at]
			pass.At(b).Br(after)
			s.cuts = append(s.cuts, &cut{before: b, after: after})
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
		region, seen := []*ir.Block{c.after}, map[*ir.Block]bool{c.after: true}
		for i := 0; i < len(region); i++ {
			for _, next := range region[i].Succs {
				if !stops[region[i]] && !seen[next] {
					region, seen[next] = append(region, next), true
				}
			}
		}
		regions[n] = region
	}
	return regions
}

// buildRegions puts a copy of each region in a loop over the subgroups.
func (s *splitter) buildRegions(regions [][]*ir.Block) {
	f := s.f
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
	for _, block := range s.f.Blocks {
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

// buildResumable makes the function run one subgroup from where it last stopped,
// and return whether it stopped at a barrier. The caller clears the state first.
func (s *splitter) buildResumable() {
	f := s.f
	stops, blocks := s.disconnect(), f.Blocks
	f.Result = ir.I1
	b := pass.At(s.prologue)
	b.Store(s.subgroup, f.Params[subgroupParam], 0)
	s.arena.state = s.arena.forSubgroup(4, 4)
	state := b.Offset(emit(b, opSubgroupMemory, ir.Ptr, f.Params[subgroupParam]), s.arena.state)
	finished := f.NewBlock("finished")
	pass.At(finished).Ret(b.Bool(false))
	cases, targets := make([]*ir.Value, len(s.cuts)), make([]*ir.Block, len(s.cuts))
	for n := range s.cuts {
		cases[n], targets[n] = i32(b, n), f.NewBlock("restore")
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
			b.Store(state, b.Select(b.Bool(next > 0), i32(b, next), i32(b, -1)), 0)
			b.Ret(b.Bool(next > 0))
		}
	}
}
