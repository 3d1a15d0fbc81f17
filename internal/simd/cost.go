package simd

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// Profile is a guess at where a function spends its time, from its shapes at one width.
type Profile struct {
	// even is the work that all lanes do as often, and uneven that in loops which they leave one by one.
	even, uneven work
	// alone is the cost of the branches and the count of the instructions that one invocation runs by itself.
	mispredicts, alone float64
	size               int
	// pressure is the most vectors that the hottest loop keeps at once.
	pressure int
	// chains counts the sums that it carries, which hide each other's latency.
	chains int
	// DivergentLoops counts those that lanes leave one by one.
	DivergentLoops int
}

// work counts instructions, each as often as it is taken to run.
type work struct {
	scalar, vector float64
	// bytewise are those of the vector ones that give bytes, of which a register holds four times as many.
	bytewise float64
	// Of the accesses among the vector ones: scattered go lane by lane, and streaming are those of them with which each
	// lane walks along a row of its own. speculated may turn out to be scattered. transposed are to long records that lie side by side.
	scattered, streaming, speculated, transposed float64
	// repeated are those of the scattered loads that every turn makes alike, and that further registers therefore share.
	repeated float64
	// sparse are not scattered, but have long gaps between lanes.
	sparse float64
	// shared are the loop's loads of a cache line that neighbours share, which one invocation alone would use a word of.
	shared float64
	// contended counts the exchanges of one word that are tried until they succeed, which lanes do one at a time.
	contended float64
	// chained counts the loads whose address the last iteration chose, so that only other lanes can hide their latency.
	chained float64
}

// Measure profiles the function after ShapePasses.
func (f *Function) Measure() *Profile {
	s, p := f.shapes(), &Profile{}
	var hottest *analysis.Loop
	heat, chance := map[*analysis.Loop]float64{}, make([]float64, f.F.NumBlocks())
	for i, b := range s.Order {
		loop, parent := s.LoopOf(b), s.Parent(b)
		weight := pass.Weight(loop)
		heat[loop] += weight * float64(len(b.Values))
		if heat[loop] > heat[hottest] {
			hottest = loop
		}
		switch {
		case parent == nil:
			chance[b.ID] = 1
		case s.IsParted(b) && s.forks(parent):
			chance[b.ID] = chance[parent.ID] / 2
		default:
			chance[b.ID] = chance[parent.ID]
		}
		w := &p.even
		if s.isUneven(loop) {
			w = &p.uneven
		}
		before, block := *w, s.Order[i:i+1]
		w.add(s, block)
		if parent == nil { // the launcher computes what is uniform here once for all turns
			w.scalar = before.scalar
		}
		p.size += int((w.vector-before.vector)/weight) + accessSize*len(analysis.Find(block, func(v *ir.Value) bool { return v.Op.IsAccess() && !s.IsUniform(v.Args[0]) }))
		p.alone += chance[b.ID] * weight * float64(len(analysis.Find(block, func(v *ir.Value) bool {
			return !isFree(v) && (parent != nil || !s.IsUniform(v) || v.Op == ir.OpStore)
		})))
		if s.forks(b) {
			p.mispredicts += chance[b.ID] * weight * mispredictCost
		}
	}
	p.pressure = s.pressure(hottest)
	for i := 0; hottest != nil && i < len(hottest.Header.Phis()); i++ {
		if phi := hottest.Header.Values[i]; phi.Type.IsFloat() && s.IsVarying(phi) && isAccumulator(hottest, phi) {
			p.chains++
		}
	}
	p.addCalls(s)
	for _, loop := range s.All {
		if s.IsDivergent(loop) {
			p.DivergentLoops++
		}
	}
	return p
}

// isAccumulator reports whether a loop only adds products to a variable.
func isAccumulator(loop *analysis.Loop, phi *ir.Value) bool {
	next := phi.Args[slices.Index(loop.Header.Preds, loop.Latch)]
	for next.IsIntrinsic(ir.FMulAdd) || next.IsIntrinsic(ir.FMA) {
		next = next.Args[2]
	}
	return next == phi
}

// addCalls takes a third of a shared function to run, and half of that to be vectors.
func (p *Profile) addCalls(s *shapes) {
	const pressure = 16
	seen := map[*Shared]bool{}
	for _, call := range analysis.Find(s.Order, func(v *ir.Value) bool { return opOf(v).kind == opCall }) {
		shared := opOf(call).shared
		if shared.IsCold {
			continue
		}
		size := analysis.Size(shared.F.Blocks)
		runs := pass.Weight(s.LoopOf(call.Block)) * float64(size) / 3
		p.even.vector, p.even.scalar, p.alone, p.pressure = p.even.vector+runs/2, p.even.scalar+runs/2, p.alone+runs, max(p.pressure, pressure)
		if !seen[shared] {
			p.size, seen[shared] = p.size+size*sharedSizeFactor, true
		}
	}
}

// Apart counts the accesses whose lanes are not side by side.
func (p *Profile) Apart() float64 {
	return p.even.scattered + p.uneven.scattered + p.even.sparse + p.uneven.sparse
}

// Cost estimates the time for each invocation at a width.
func (p *Profile) Cost(m *Machine, width int) float64 {
	lanes, registers := float64(width), m.registersFor(width)
	switch {
	case width == 1:
		return p.alone*m.scalar + p.mispredicts + (p.even.contended+p.uneven.contended)*lockedCost + (p.even.chained+p.uneven.chained)*chainCost +
			(p.even.shared+p.uneven.shared)*missCost/2
	case registers > 1 && registers*float64(p.size) > maxWidenedSize:
		return math.Inf(1)
	}
	spilt := max(0, 1-float64(m.Registers)/(registers*float64(max(p.pressure, 1))))
	latency := m.latency / registers
	if p.chains >= enoughChains {
		latency = 0
	}
	cost := func(w work) float64 {
		instructions := w.scalar*m.scalar + registers*((w.vector-w.bytewise)*(1+latency+m.spill*spilt)+w.transposed*shufflesPerRecord*m.shuffle) +
			w.bytewise*m.registersFor(width/wordBytes)*(1+m.latency)
		return instructions/lanes + w.chained*chainCost/min(lanes, 2*float64(m.Lanes())) + (w.scattered-w.repeated*(1-1/registers)+w.speculated*max(0, lanes-rowAlignment)/usualRow)*m.gather +
			w.streaming*missCost*max(0, 1-cacheWays/lanes) + w.contended*lockedCost*lanes/2
	}
	return cost(p.even) + cost(p.uneven)*(1+unevenness*math.Log2(lanes))
}

// BestWidth returns the width with the least Cost among those that are allowed. A wider one must be
// clearly better, and more so in a large function, since it takes longer to compile.
func (p *Profile) BestWidth(m *Machine, isAllowed func(width int) bool) int {
	const mostRegisters, large = 4, 500
	best, margin := 1, 0.97-0.05*min(1, float64(p.size)/large)
	for width := quadWords; width <= min(mostRegisters*m.Lanes(), MaxWidth); width *= 2 {
		if isAllowed(width) && p.Cost(m, width) < margin*p.Cost(m, best) {
			best = width
		}
	}
	return best
}

// forks reports whether a block's branch goes by each lane's data, and stays in its loop.
func (a *shapes) forks(b *ir.Block) bool {
	return a.Diverges(b) && a.LoopOf(b.Succs[0]) == a.LoopOf(b.Succs[1]) && !a.testsIDs(b.Terminator().Args[0], logicDepth)
}

// isUneven reports whether lanes leave a loop, or one round it, by their data.
func (a *shapes) isUneven(loop *analysis.Loop) bool {
	return loop != nil && (a.isUneven(loop.Parent) || a.IsDivergent(loop) && slices.ContainsFunc(loop.Exits(), func(exit *ir.Block) bool {
		return !a.testsIDs(exit.Preds[0].Terminator().Args[0], logicDepth)
	}))
}

// isFree reports whether v is folded into another instruction.
func isFree(v *ir.Value) bool {
	return v.Op == ir.OpGEP || v.Op == ir.OpPhi || v.Op == ir.OpBr || v.Flags&ir.Exact != 0
}

func (a *shapes) measure(blocks []*ir.Block) (w work) {
	w.add(a, blocks)
	return w
}

func (w *work) add(a *shapes, blocks []*ir.Block) {
	for _, b := range blocks {
		weight := pass.Weight(a.LoopOf(b))
		for _, v := range b.Values {
			switch isUniform := a.IsUniform(v) && v.Type != ir.Void; {
			case opOf(v).kind == opCall:
				w.scalar += weight * callCost
			case !isUniform && v.Op.IsAccess():
				w.addAccess(a, v, weight)
			case !isUniform && (v.Type.IsFloat() || a.IsVarying(v) && v.Type != ir.I1 && v.Op != ir.OpGEP && v.Flags&ir.Exact == 0):
				w.vector += weight
				if v.Type == ir.I8 && v.Op != ir.OpTrunc {
					w.bytewise += weight
				}
			case !isFree(v):
				w.scalar += weight
			}
		}
	}
}

func (w *work) addAccess(a *shapes, v *ir.Value, weight float64) {
	pointer, loop := v.Args[0], a.LoopOf(v.Block)
	s := a.of(pointer)
	least, greatest := s.extent()
	w.vector += weight
	if s.risk >= atRowEnds {
		w.speculated += weight
	}
	if stride := s.offset(min(1, s.run-1)); stride >= maxRecordBytes/2 && stride <= maxRecordBytes {
		w.transposed += weight
	}
	if a.IsDivergent(loop) && a.isUniform(s) && (v.Op == ir.OpCmpXchg || v.Op == ir.OpAtomicRMW && ir.RMW(v.Imm) == ir.RMWXchg) {
		w.contended += weight
	}
	if !a.IsVarying(pointer) && greatest-least <= int64(s.run)*maxRecordBytes && (v.Order == ir.NotAtomic || a.isUniform(s)) {
		if greatest-least >= int64(s.run)*maxSparsity*a.m.SizeOf(v.AccessType()) {
			w.sparse += weight
		} else if loop != nil && v.Op == ir.OpLoad && v.Flags&ir.Private == 0 && greatest > least && !loop.IsInvariant(pointer) {
			w.shared += weight
		}
		return
	}
	if base, offset := splitOffset(pointer); offset > 0 && offset < wordBytes && base.Op == ir.OpGEP { // it comes with its record's first word
		return
	}
	w.scattered += weight
	if v.Op == ir.OpLoad && !a.IsVarying(pointer) && a.isSameInAllTurns(pointer) {
		w.repeated += weight
	}
	if loop != nil && v.Order == ir.NotAtomic && v.Flags&ir.Private == 0 {
		if step, known := loop.Stride(pointer); known && step != 0 {
			w.streaming += weight
		} else if v.Op == ir.OpLoad && isChained(loop, pointer) {
			w.chained += weight
		}
	}
}

func (a *shapes) isSameInAllTurns(v *ir.Value) bool {
	return !analysis.DependsOn(v, func(v *ir.Value) bool { return !a.isConstant(v) }, func(v *ir.Value) bool { return v == a.f.F.Params[a.f.TurnParam] })
}

func isChained(loop *analysis.Loop, pointer *ir.Value) bool {
	return analysis.DependsOn(pointer, func(v *ir.Value) bool { return v.Op != ir.OpPhi && !loop.IsInvariant(v) }, func(v *ir.Value) bool {
		i, isVariable := loop.Induction(v)
		return isVariable && i.Step == nil && !i.IsGeometric()
	})
}

// pressure counts the vectors that are live at once in a loop, taking its blocks in a row.
func (a *shapes) pressure(loop *analysis.Loop) int {
	blocks := a.Order
	if loop != nil {
		blocks = a.Dominated(loop.Header)
	}
	live, most, through := map[*ir.Value]bool{}, 0, map[*ir.Value]bool{}
	for _, b := range slices.Backward(blocks) {
		for _, v := range slices.Backward(b.Values) {
			delete(live, v)
			for _, arg := range v.Args {
				switch {
				case !a.IsVarying(arg) || arg.Type == ir.I1 || arg.Type == ir.Ptr:
				case v.Op == ir.OpPhi:
				case !loop.Holds(arg.Block):
					through[arg] = true
				default:
					live[arg] = true
				}
			}
			most = max(most, len(live))
		}
	}
	return most + len(through)
}
