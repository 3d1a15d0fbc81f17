package gpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Meetings is the blocks of a function where lanes wait for each other.
type Meetings struct {
	// Blocks is in an order where only a loop's back edge leads backwards, and
	// each loop comes before all that follows it. So if the lanes at the earliest
	// block always go first, they meet as maximal reconvergence has them.
	Blocks []*ir.Block
	// Latches is those of them that end an iteration of a loop.
	Latches []*ir.Block
	// InSubgroups says that there is a subgroup operation, and not only barriers.
	InSubgroups bool
}

// FindMeetings finds the blocks that have an instruction that meets, and the
// latches of the loops round them. It makes f's loops canonical.
func FindMeetings(f *ir.Func, meets func(*ir.Value) bool) *Meetings {
	loops, m := pass.CanonicalLoops(f), &Meetings{}
	var visit func(loop *analysis.Loop, blocks []*ir.Block)
	visit = func(loop *analysis.Loop, blocks []*ir.Block) {
		before := len(m.Blocks)
		for _, b := range blocks {
			switch inner := loops.LoopOf(b); {
			case inner != loop:
				if inner.Header == b && inner.Parent == loop {
					visit(inner, inner.Blocks)
				}
			case loop != nil && b == loop.Latch && len(m.Blocks) > before:
				m.Blocks, m.Latches = append(m.Blocks, b), append(m.Latches, b)
			case slices.ContainsFunc(b.Values, meets):
				m.Blocks = append(m.Blocks, b)
			}
		}
	}
	visit(nil, f.ReversePostorder())
	return m
}

func isGroupOp(v *ir.Value) bool {
	_, is := simt.ScopeOf(v)
	return is || builtin.Of(v).Is(builtin.Anchor)
}

func isSubgroupOp(v *ir.Value) bool {
	scope, _ := simt.ScopeOf(v)
	return scope == spirv.ScopeSubgroup
}

func (k *function) converge() {
	if !analysis.Contains(k.F.Blocks, isGroupOp) {
		return
	}
	meetings := FindMeetings(k.F, isGroupOp)
	meetings.InSubgroups = analysis.Contains(k.F.Blocks, isSubgroupOp)
	var err error
	k.active, err = k.Vendor.Converge(meetings, k.launch != nil)
	k.check(k.F.Pos, err)
}
