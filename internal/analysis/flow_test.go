package analysis_test

import (
	"slices"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
)

func TestLoopsHoldWhatReachesTheirLatch(t *testing.T) {
	forRandomFunctions(t, 5_000, func(s *subject) (claims int) {
		for _, loop := range s.All {
			inside := analysis.Flood([]*ir.Block{loop.Latch}, func(b *ir.Block) []*ir.Block {
				if b == loop.Header {
					return nil
				}
				return b.Preds
			})
			s.require(len(inside) == len(loop.Blocks) && loop.Parent.Holds(loop.Header) && loop.Parent == s.LoopOf(loop.Preheader), "the loop at %v", loop.Header)
			for _, b := range s.f.Blocks {
				claims += s.require(loop.Holds(b) == slices.Contains(inside, b), "whether the loop at %v holds %v", loop.Header, b)
			}
		}
		return claims
	})
}

func TestInductionVariablesStepAndStopAsSaid(t *testing.T) {
	forRandomFunctions(t, 20_000, func(s *subject) (claims int) {
		most := map[*analysis.Loop]int{}
		for _, loop := range s.All {
			if trips, known := loop.TripCount(16); known {
				most[loop] = trips
			}
		}
		s.runAll(func(in *invocation) {
			loop := s.LoopOf(in.block)
			if loop == nil || in.block != loop.Latch {
				return
			}
			if trips, known := most[loop]; known {
				claims += s.require(in.trips[loop] < trips, "the loop at %v went back more than %d times", loop.Header, trips)
			}
			for _, i := range loop.Inductions() {
				if i.Step != nil {
					claims += s.require(int32(in.signed(i.Start)+int64(in.trips[loop])*in.signed(i.Step)) == int32(in.signed(i.Phi)), "the step of %v", i.Phi)
				}
				for _, test := range i.ExitTests() {
					tested := i.Phi
					if test.IsStepped {
						tested = i.Next
					}
					claims += s.require(test.Stays.Holds(32, in.of(tested).Imm, in.of(test.Bound).Imm), "the loop went on though %v failed its test", tested)
				}
			}
		})
		return claims
	})
}

// visit is what one lane did in one instance of a block.
type visit struct {
	from, next *ir.Block
	parent     instance
	values     []*ir.Value
	// left is the iteration in which it left a loop for this block.
	left instance
}

func TestLanesAreTogetherWhereDivergenceSaysSo(t *testing.T) {
	forRandomFunctions(t, 20_000, func(s *subject) (claims int) {
		for _, input := range inputs {
			visits, ended := map[instance][]visit{}, true
			for lane := range lanes {
				ended = ended && s.run(lane, input, func(in *invocation) {
					here := in.instanceOf(in.block)
					visits[here] = append(visits[here], in.visit())
				})
			}
			for here, together := range visits {
				if ended {
					claims += s.checkInstance(here.block, together, len(visits[together[0].parent]))
				}
			}
		}
		return claims
	})
}

func (in *invocation) visit() visit {
	v := visit{from: in.from, next: in.next()}
	if parent := in.Parent(in.block); parent != nil {
		v.parent, v.left = in.instanceOf(parent), in.instanceOf(in.from)
	}
	for _, value := range computed(in.block) {
		v.values = append(v.values, in.of(value))
	}
	return v
}

func (s *subject) checkInstance(b *ir.Block, together []visit, atParent int) (claims int) {
	first := together[0]
	s.require(!s.IsTogether(b) || len(together) == lanes, "%d lanes ran %v", len(together), b)
	if s.Parent(b) != nil && !s.IsHeader(b) {
		s.require(s.IsParted(b) || len(together) == atParent, "lanes parted before %v", b)
	}
	for _, other := range together[1:] {
		s.require(s.Diverges(b) || other.next == first.next, "lanes left %v by different edges", b)
		s.require(s.IsJoin(b) || other.left == first.left, "lanes met in %v", b)
		if first.from != nil && !s.LoopOf(first.from).Holds(b) {
			left := s.LoopOf(first.from)
			s.require(s.IsDivergent(left) || other.left.trips[left.Depth-1] == first.left.trips[left.Depth-1], "lanes left a loop for %v one by one", b)
		}
		for i, v := range computed(b) {
			if s.IsUniform(v) {
				claims += s.require(len(together) == lanes && other.values[i] == first.values[i], "%v is not uniform", v)
			}
		}
	}
	return claims
}
