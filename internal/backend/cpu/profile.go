package cpu

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// loopWeight is how many times more often a loop's body is taken to run than what is round it.
const loopWeight = 16

func weightOf(loop *pass.Loop) float64 {
	if loop == nil {
		return 1
	}
	return math.Pow(loopWeight, float64(loop.Depth))
}

// profile is a guess at where a kernel spends its time.
type profile struct {
	size int
	// work counts instructions, and scattered the accesses among them that go lane by
	// lane. Walking counts those loads with which each lane walks along its own row,
	// in a loop that lanes leave one by one.
	work, scattered, walking float64
	risk                     risk // of the addresses
	// transposing counts the accesses to long records that lie side by side, which take many shuffles.
	transposing float64
	// hasLock says that invocations may wait for each other in a loop, and hasRetries that
	// they try a compare and exchange until it succeeds. Lanes in step then succeed one at a time.
	hasLock, hasRetries bool
	// streaming counts the accesses with which each lane walks along a row of its own, in any loop.
	streaming float64
	// forks counts the divergent branches in the hottest loop.
	forks, divergentLoops int
	// pressure is the most vectors that the hottest loop keeps at once.
	pressure int
}

// isMostlyScattered reports whether the accesses that go lane by lane take longer than all else.
func (p profile) isMostlyScattered(machine Machine) bool {
	const instructionsPerLane = 2
	return instructionsPerLane*p.scattered > (p.work-p.scattered)/float64(machine.lanes())
}

// walksUnevenRows reports whether much of the work is in rows whose lengths differ, as in a sparse matrix.
func (p profile) walksUnevenRows() bool {
	const walkingFraction = 0.08
	return p.walking > walkingFraction*p.work
}

// transposedShare is the share of the work that goes on shuffling records.
func (p profile) transposedShare() float64 {
	const shufflesPerAccess = 10
	return shufflesPerAccess * p.transposing / (shufflesPerAccess*p.transposing + p.work + 1)
}

func (p profile) hasStreams() bool {
	const streamingFraction = 0.02
	return p.streaming > streamingFraction*p.work
}

func measure(a *analysis) profile {
	var p profile
	var hottest *pass.Loop
	heat := map[*pass.Loop]float64{}
	for _, b := range a.order {
		weight, loop := weightOf(a.Of(b)), a.Of(b)
		if heat[loop] += weight * float64(len(b.Values)); heat[loop] > heat[hottest] {
			hottest = loop
		}
		for _, v := range b.Values {
			if a.isUniform(a.of(v)) && v.Type != ir.Void {
				continue
			}
			p.size++
			if v.Op.IsAccess() {
				p.addAccess(a, v, weight)
			}
			if v.Type.IsFloat() || v.Op.IsAccess() || a.isVarying(v) && v.Op != ir.OpGEP && v.Flags&flagExact == 0 && v.Type != ir.I1 {
				p.work += weight
			}
		}
	}
	p.pressure, p.divergentLoops = pressure(a, hottest), len(a.divergent)
	for _, b := range a.order {
		if hottest != nil && a.Holds(hottest, b) && a.node(b).isDivergent {
			p.forks++
		}
	}
	return p
}

func (p *profile) addAccess(a *analysis, v *ir.Value, weight float64) {
	pointer, loop := v.Args[0], a.Of(v.Block)
	s := a.of(pointer)
	least, greatest := s.extent()
	p.risk, p.hasLock = max(p.risk, s.risk), p.hasLock || a.divergent[loop] && takesLock(a, v)
	p.hasRetries = p.hasRetries || a.divergent[loop] && v.Op == ir.OpCmpXchg
	if stride := s.offset(min(1, s.run-1)); stride >= maxRecordBytes/2 && stride <= maxRecordBytes {
		p.transposing += weight
	}
	if !a.isVarying(pointer) && greatest-least <= int64(s.run)*maxRecordBytes && (v.Order == ir.NotAtomic || a.isUniform(s)) {
		return
	}
	p.scattered += weight
	if loop == nil || v.Order != ir.NotAtomic || !walksOn(a, loop, pointer) {
		return
	}
	if v.Flags&flagThread == 0 {
		p.streaming += weight
	}
	if v.Op == ir.OpLoad && a.isVarying(pointer) && a.divergent[loop] {
		p.walking += weight
	}
}

// takesLock recognises an exchange that is tried again with the same operands. An
// update by compare and exchange tries new ones each time.
func takesLock(a *analysis, v *ir.Value) bool {
	if v.Op != ir.OpCmpXchg && (v.Op != ir.OpAtomicRMW || ir.RMW(v.Imm) != ir.RMWXchg) {
		return false
	}
	loop := newCountedLoop(a, a.Of(v.Block))
	return !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool {
		step, known := loop.advance(arg, rangeDepth)
		return !known || step != 0
	})
}

// walksOn reports whether an address moves by a constant in each iteration.
func walksOn(a *analysis, loop *pass.Loop, pointer *ir.Value) bool {
	step, known := newCountedLoop(a, loop).advance(pointer, rangeDepth)
	return known && step != 0
}

// pressure counts the vectors that are live at once in a loop, taking its blocks in a row.
func pressure(a *analysis, loop *pass.Loop) int {
	blocks := a.order
	if loop != nil {
		blocks = a.dominated(loop.Header)
	}
	live, most, through := map[*ir.Value]bool{}, 0, map[*ir.Value]bool{}
	for _, b := range slices.Backward(blocks) {
		for _, v := range slices.Backward(b.Values) {
			delete(live, v)
			for _, arg := range v.Args {
				switch {
				case !a.isVarying(arg) || arg.Type == ir.I1 || arg.Type == ir.Ptr:
				case v.Op == ir.OpPhi:
				case !a.Holds(loop, arg.Block):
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
