package simd

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// An invocation that waits in a loop may be waiting for another lane, which cannot go on until
// the loop ends. So a lane that must wait longer goes back to a point before the loop, and the
// others first run on past the writes that may release it (ElTantawy and Aamodt, "MIMD
// Synchronization on SIMT Architectures", MICRO 2016). They do not pass an operation at which lanes meet.

// ResolveWaits makes waits end whenever independent invocations' would, unless lanes meet between
// a wait and its release. yield builds a point at which the launcher gives the other turns a go.
func (f *Function) ResolveWaits(yield func(*ir.Builder)) {
	if !slices.ContainsFunc(pass.FindLoops(f.F).All, func(loop *analysis.Loop) bool { return len(polls(loop)) > 0 }) {
		return
	}
	for _, v := range analysis.Find(f.F.Blocks, isMeeting) {
		pass.SplitBefore(v.Block, slices.Index(v.Block.Values, v), "")
	}
	r := &resolver{Loops: pass.CanonicalLoops(f.F)}
	for _, loop := range r.All {
		if reads := polls(loop); len(reads) > 0 && !endsByItself(loop) {
			r.waits, r.polls = append(r.waits, loop), append(r.polls, reads...)
		}
	}
	r.resolve(f, yield)
	f.simplify()
}

// MayWait reports whether a loop may be found to wait, once all that is kept in vectors has gone to memory.
// ResolveWaits then needs to see each access, and lets other turns run in the middle of any block.
func (f *Function) MayWait() bool {
	return slices.ContainsFunc(pass.CanonicalLoops(f.F).All, func(loop *analysis.Loop) bool {
		hasState := slices.ContainsFunc(loop.Header.Phis(), func(phi *ir.Value) bool { return !phi.Type.IsVector() })
		return !hasState || len(polls(loop)) > 0 && !endsByItself(loop)
	})
}

func isMeeting(v *ir.Value) bool { return v.Effects()&ir.Convergent != 0 }

func hasMeeting(b *ir.Block) bool { return slices.ContainsFunc(b.Values, isMeeting) }

func isSynchronised(access *ir.Value) bool {
	return access.Order != ir.NotAtomic || access.Flags&ir.Volatile != 0
}

// polls returns the reads that steer a loop, and that another invocation may change.
func polls(loop *analysis.Loop) (reads []*ir.Value) {
	accesses := analysis.Find(loop.Blocks, func(v *ir.Value) bool { return v.Op.IsAccess() })
	// A loop that has no state of its own ends only if memory changes, however it reads that.
	isIdle := len(loop.Header.Phis()) == 0 && !slices.ContainsFunc(accesses, func(v *ir.Value) bool { return v.Op == ir.OpStore })
	for _, v := range accesses {
		takesTicket := v.Op == ir.OpAtomicRMW && ir.RMW(v.Imm) == ir.RMWAdd && v.Args[1].Op == ir.OpConst && !v.Args[1].Is(0) &&
			!slices.ContainsFunc(accesses, func(w *ir.Value) bool { return w != v && w.Args[0] == v.Args[0] })
		if v.Op != ir.OpStore && (isIdle || isSynchronised(v)) && !takesTicket && slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool {
			return analysis.DependsOn(b.Terminator(), func(w *ir.Value) bool { return !loop.IsInvariant(w) }, func(w *ir.Value) bool { return w == v })
		}) {
			reads = append(reads, v)
		}
	}
	return reads
}

// endsByItself recognises a loop that counts, and one that goes round only because another invocation's update came first.
func endsByItself(loop *analysis.Loop) bool {
	counts := slices.ContainsFunc(loop.Inductions(), func(i analysis.Induction) bool {
		return (i.Step != nil || i.IsGeometric()) && len(i.ExitTests()) > 0
	})
	bare := func(v *ir.Value) *ir.Value {
		for v.Op == ir.OpBitcast {
			v = v.Args[0]
		}
		return v
	}
	copies := func(v *ir.Value) bool {
		return !loop.IsInvariant(v) && (v.Op == ir.OpBitcast || v.Op == ir.OpPhi || v.Op == ir.OpSelect)
	}
	return counts || slices.ContainsFunc(loop.ExitBranches(), func(exit analysis.ExitBranch) bool {
		cond := exit.Cond
		for side := 0; (cond.Op == ir.OpICmp || cond.Op == ir.OpFCmp) && side < 2; side++ {
			if exchange, expected := bare(cond.Args[side]), bare(cond.Args[1-side]); exchange.Op == ir.OpCmpXchg && bare(exchange.Args[1]) == expected {
				return analysis.DependsOn(expected, copies, func(v *ir.Value) bool {
					return v.Op.IsAccess() && v.Args[0] == exchange.Args[0] && !loop.IsInvariant(v)
				})
			}
		}
		return false
	})
}

type resolver struct {
	*analysis.Loops
	waits []*analysis.Loop
	polls []*ir.Value
	// retries has each after those of its scope that lie inside it.
	retries []retry
}

// retry is a loop to be made, round some waits and their releases. It starts at the end of top.
type retry struct {
	scope    *analysis.Loop
	top      *ir.Block
	waits    []*analysis.Loop
	releases []*ir.Block
}

// has reports whether a block is one of its releases, or starts one of its waits.
func (r retry) has(b *ir.Block) bool {
	return slices.Contains(r.releases, b) || slices.ContainsFunc(r.waits, func(wait *analysis.Loop) bool { return wait.Header == b })
}

// isTaken reports whether a retry of a scope has a block. One of another scope may share a release.
func (r *resolver) isTaken(scope *analysis.Loop, b *ir.Block) bool {
	return slices.ContainsFunc(r.retries, func(earlier retry) bool { return earlier.scope == scope && earlier.has(b) })
}

func (r *resolver) isRelease(v *ir.Value) bool {
	return v.Op.IsAccess() && v.Op != ir.OpLoad && (isSynchronised(v) ||
		slices.ContainsFunc(r.polls, func(poll *ir.Value) bool { return analysis.RootOf(poll.Args[0]) == analysis.RootOf(v.Args[0]) }))
}

func (r *resolver) resolve(f *Function, yield func(*ir.Builder)) {
	if len(r.waits) == 0 {
		return
	}
	for _, wait := range r.waits {
		if scope := scopeOf(wait); scope != wait && !r.isTaken(scope, wait.Header) {
			r.retries = append(r.retries, r.gather(wait))
		}
	}
	resumes := map[*analysis.Loop]*ir.Block{}
	for _, wait := range r.waits {
		f.Applied(wait.Header.Terminator().Pos, "a loop that waits lets other invocations run")
		if !analysis.Contains(wait.Blocks, func(v *ir.Value) bool { return pass.IsBarrier(v) && r.Dom.Dominates(v.Block, wait.Latch) }) {
			pass.BeforeEnd(wait.Latch, yield)
		}
		resumes[wait] = wait.Latch.SplitEdge(0)
	}
	pass.Demote(f.F, func(v *ir.Value, _ *ir.Block) bool { return v.Op != ir.OpAlloca })
	for _, retry := range r.retries {
		retry.build(resumes)
	}
	pass.PromoteTemporaries(f.F)
	pass.MakeReducible(f.F)
	pass.ExpandSwitches(f.F)
}

// scopeOf returns the innermost loop, from this one outwards, in which lanes meet.
func scopeOf(loop *analysis.Loop) *analysis.Loop {
	for loop != nil && !slices.ContainsFunc(loop.Blocks, hasMeeting) {
		loop = loop.Parent
	}
	return loop
}

// gather finds the waits and releases that lanes may be at while others are in a wait, within one iteration of its scope.
func (r *resolver) gather(first *analysis.Loop) retry {
	scope := scopeOf(first)
	found := retry{scope: scope}
	isOutside := func(b *ir.Block) bool { return !scope.Holds(b) || scope != nil && b == scope.Header }
	onward := func(b *ir.Block) []*ir.Block { return slices.DeleteFunc(slices.Clone(b.Succs), isOutside) }
	after := analysis.Flood([]*ir.Block{first.Header}, onward)
	before := analysis.Flood([]*ir.Block{first.Header}, func(b *ir.Block) []*ir.Block {
		if isOutside(b) {
			return nil
		}
		return b.Preds
	})
	excluded := map[*ir.Block]bool{}
	for _, b := range r.Dom.Order {
		excluded[b] = r.isTaken(scope, b)
	}
	for _, b := range before {
		excluded[b] = excluded[b] || !slices.Contains(after, b)
	}
	for _, wait := range r.waits {
		if !excluded[wait.Header] && scopeOf(wait) == scope && wait != scope {
			found.waits = append(found.waits, wait)
			meetings := slices.DeleteFunc(analysis.Flood([]*ir.Block{wait.Header}, onward), func(b *ir.Block) bool { return !hasMeeting(b) })
			for _, b := range analysis.Flood(meetings, onward) {
				excluded[b] = true
			}
		}
	}
	found.waits = slices.DeleteFunc(found.waits, func(wait *analysis.Loop) bool { return excluded[wait.Header] })
	for _, wait := range found.waits {
		found.top = r.Dom.Common(found.top, wait.Preheader)
	}
	for _, b := range r.Dom.Order {
		if !excluded[b] && scope.Holds(b) && slices.ContainsFunc(b.Values, r.isRelease) {
			found.top, found.releases = r.Dom.Common(found.top, r.Dom.Parent(b)), append(found.releases, b)
		}
	}
	for found.top != nil && r.LoopOf(found.top) != scope {
		found.top = r.LoopOf(found.top).Preheader
	}
	// Were it to start inside an earlier retry, that would take in the meetings between the two. So it goes round it.
	for _, earlier := range r.retries {
		if earlier.scope == scope && earlier.top != nil && found.top != nil && r.Dom.Dominates(earlier.top, found.top) &&
			slices.ContainsFunc(analysis.Flood([]*ir.Block{found.top}, onward), earlier.has) {
			found.top = earlier.top
		}
	}
	return found
}

// build sends each wait's latch to a new header, which resumes it. A branch that is never taken puts each release inside that loop.
func (r retry) build(resumes map[*analysis.Loop]*ir.Block) {
	if len(r.waits) == 0 || len(r.releases) == 0 {
		return
	}
	start := r.top.SplitAt(len(r.top.Values)-1, "start")
	b, header := pass.At(r.top), start.Func.NewBlock("retry")
	b.Pos = start.Terminator().Pos
	b.Br(header)
	which := header.NewPhi(ir.I32, i32(b, 0))
	var cases []*ir.Value
	var targets []*ir.Block
	for i, wait := range r.waits {
		b.Block = resumes[wait].Preds[0]
		b.Block.Unterminate()
		b.Br(header)
		which.Args, cases, targets = append(which.Args, i32(b, i+1)), append(cases, i32(b, i+1)), append(targets, resumes[wait])
	}
	anchor := builtin.NewInternal(builtin.Anchor, "anchor", ir.Writes)
	for _, release := range r.releases {
		rest := release.SplitAt(len(release.Values)-1, "released")
		b.Block = release
		b.CondBr(b.Builtin(anchor, ir.I1), rest, header)
		which.Args = append(which.Args, i32(b, 0))
	}
	b.Block = header
	b.Switch(which, start, cases, targets)
}
