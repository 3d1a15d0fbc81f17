package cpu

import (
	"cmp"
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// findLive lists what is live across each barrier, and has all of it, and the
// subgroup's number, read through variables.
func (s *splitter) findLive() {
	f := s.F
	resumes := map[*ir.Block]*cut{}
	for _, c := range s.cuts[1:] {
		resumes[c.after] = c
	}
	visited := make([]*ir.Value, f.NumBlocks())
	users := s.usingBlocks()
	var crossing []*ir.Value
	for _, block := range f.Blocks[1:] {
		for _, v := range block.Values {
			for work := users[v.ID]; len(work) > 0; {
				b := work[len(work)-1]
				work = work[:len(work)-1]
				if b == block || visited[b.ID] == v {
					continue
				}
				visited[b.ID], work = v, append(work, b.Preds...)
				if c := resumes[b]; c != nil {
					c.live, crossing = append(c.live, v), append(crossing, v)
				}
			}
		}
	}
	for _, c := range s.cuts[1:] {
		for i := 0; i < len(c.live); i++ { // grows by what recomputing needs
			for _, need := range s.recipe(c.live[i]).needs {
				if !slices.Contains(c.live, need) {
					c.live, crossing = append(c.live, need), append(crossing, need)
				}
			}
		}
	}
	s.readThroughVariables(crossing)
}

func (s *splitter) usingBlocks() [][]*ir.Block {
	users := make([][]*ir.Block, s.F.NumValues())
	for i := 0; len(s.cuts) > 1 && i < len(s.F.Blocks); i++ {
		b := s.F.Blocks[i]
		for _, v := range b.Values {
			for n, arg := range v.Args {
				if user := analysis.UserOf(v, n); arg.Block != nil && arg.Block != user {
					users[arg.ID] = append(users[arg.ID], user)
				}
			}
		}
	}
	return users
}

func (s *splitter) readThroughVariables(crossing []*ir.Value) {
	f, b := s.F, ir.NewBuilder(s.F)
	s.subgroup = b.Alloca(ir.I32)
	for _, v := range crossing {
		if s.variables[v] == nil {
			s.variables[v] = b.Alloca(v.Type)
			s.variables[v].Name = v.Name
			s.recipe(v)
		}
	}
	pass.ReadThrough(f, func(v *ir.Value, user *ir.Block) *ir.Value {
		switch {
		case v == f.Params[subgroupParam]:
			return s.subgroup
		case v.Block == user:
			return nil
		}
		return s.variables[v]
	})
	for _, block := range f.Blocks[1:] {
		pass.BeforeEnd(block, func(b *ir.Builder) {
			for _, v := range block.Values {
				if variable := s.variables[v]; variable != nil {
					b.Store(variable, v, 0)
				}
			}
		})
	}
}

// recipe says how to compute a value again after a barrier.
type recipe struct {
	steps []recipeStep // in order, ending with the value; none if it must be kept
	needs []*ir.Value  // shared values that are carried over the barrier
}

// recipeStep is an instruction with the arguments that it had before variables came in.
type recipeStep struct {
	v    *ir.Value
	args []*ir.Value
}

// The most instructions that are run again rather than store and load a value.
const (
	maxRecomputedVectors = 5
	maxRecomputed        = 24
)

func (s *splitter) isCarried(v *ir.Value) bool {
	return !s.isResumable && int(v.ID) < len(s.isShared) && s.isShared[v.ID]
}

func (s *splitter) recipe(v *ir.Value) recipe {
	if r, known := s.recipes[v]; known {
		return r
	}
	var r recipe
	vectors := 0
	var add func(v *ir.Value, depth int) bool
	add = func(v *ir.Value, depth int) bool {
		switch {
		case v.Block == nil || v.Block == s.prologue || slices.ContainsFunc(r.steps, func(step recipeStep) bool { return step.v == v }):
			return true
		case s.isCarried(v) && !v.Type.IsVector():
			r.needs = append(r.needs, v)
			return depth > 0
		case v.Op == ir.OpPhi || v.Effects() != 0 || depth > maxRecomputed:
			return false
		}
		if v.Type.IsVector() && v.Op != ir.OpInsertElement {
			vectors++
		}
		if vectors > maxRecomputedVectors || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !add(arg, depth+1) }) {
			return false
		}
		r.steps = append(r.steps, recipeStep{v, slices.Clone(v.Args)})
		return len(r.steps) <= maxRecomputed
	}
	if !add(v, 0) {
		r = recipe{}
	}
	s.recipes[v] = r
	return r
}

func (s *splitter) carrier(b *ir.Builder, v *ir.Value) *ir.Value {
	if s.carriers[v] == nil {
		s.carriers[v] = b.Alloca(v.Type)
	}
	return s.carriers[v]
}

// slot returns where the current subgroup keeps a value, and as which type.
func (s *splitter) slot(b *ir.Builder, v *ir.Value) (pointer *ir.Value, stored *ir.Type, align int64) {
	stored = s.Machine.Packed(v.Type)
	align = min(b.AlignOf(stored), simd.CacheLine)
	if _, placed := s.slots[v]; !placed {
		s.slots[v] = s.arena.forSubgroup(b.SizeOf(stored), align)
	}
	return b.Offset(emit(b, opSubgroupMemory, ir.Ptr, b.Load(ir.I32, s.subgroup, 0)), s.slots[v]), stored, align
}

// loadCarried reads the shared values before the first subgroup changes them.
func (s *splitter) loadCarried(b *ir.Builder, c *cut) map[*ir.Value]*ir.Value {
	carried := map[*ir.Value]*ir.Value{}
	for _, v := range c.live {
		if s.isCarried(v) && s.recipes[v].steps == nil {
			carried[v] = b.Load(v.Type, s.carrier(b, v), 0)
		}
	}
	return carried
}

func (s *splitter) restore(b *ir.Builder, c *cut, carried map[*ir.Value]*ir.Value) {
	again := map[*ir.Value]*ir.Value{s.F.Params[subgroupParam]: b.Load(ir.I32, s.subgroup, 0)}
	maps.Copy(again, carried)
	for _, v := range c.live {
		for _, step := range s.recipes[v].steps {
			if again[step.v] != nil {
				continue
			}
			b.Pos = step.v.Pos
			again[step.v] = b.Like(step.v, step.v.Type, step.args...)
			for i, arg := range step.args {
				again[step.v].Args[i] = cmp.Or(again[arg], arg)
			}
		}
	}
	for _, v := range c.live {
		x := again[v]
		if x == nil || s.recipes[v].steps == nil && !s.isCarried(v) {
			pointer, stored, align := s.slot(b, v)
			x = b.Load(stored, pointer, align)
			x.Flags = ir.Saved
			x = simd.Unpack(b, x, v.Type)
		}
		b.Store(s.variables[v], x, 0)
	}
}

// save leaves alone the slot of a value that is known to be unchanged since the last barrier.
func (s *splitter) save(b *ir.Builder, c *cut, isUnchanged func(*ir.Value) bool) {
	for _, v := range c.live {
		switch x := b.Load(v.Type, s.variables[v], 0); {
		case s.recipes[v].steps != nil:
		case s.isCarried(v):
			b.Store(s.carrier(b, v), x, 0)
		case !isUnchanged(v):
			pointer, _, align := s.slot(b, v)
			b.Store(pointer, s.Machine.Pack(b, x), align).Flags = ir.Saved
		}
	}
}

// dropUnchangedSaves removes the stores that put back what was just read from a slot.
func (s *splitter) dropUnchangedSaves() {
	for _, b := range s.F.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ir.Value) bool {
			if v.Op != ir.OpStore || v.Flags&ir.Saved == 0 {
				return false
			}
			x := v.Args[1]
			return x.Op == ir.OpLoad && x.Flags&ir.Saved != 0 && x.Args[0] == v.Args[0]
		})
	}
	pass.DeadCode(s.F)
}
