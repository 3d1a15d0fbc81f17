package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// chooseWidth settles the number of lanes and specialises the function for it.
// Where the choice is free, it first tries the register's width and looks at the result.
func (k *kernel) chooseWidth() {
	if k.grid.lanes == 0 {
		trial := *k
		trial.f, trial.grid.lanes = k.newFunc("trial", ir.Void), k.fitting(k.options.Machine.lanes())
		pass.Copy(trial.f, k.f)
		a := trial.specialise()
		if k.grid.lanes = k.fitting(trial.bestWidth(a)); k.grid.lanes == trial.grid.lanes || trial.err != nil {
			trial.addFastPaths(a)
			*k = trial
			return
		}
	}
	k.addFastPaths(k.specialise())
}

func (k *kernel) addFastPaths(a *analysis) {
	if k.grid.lanes > 1 && k.addFastLoops(a) {
		pass.Simplify(k.f)
		shareAddresses(k.f)
		a = analyse(k.f, k.grid.lanes)
	}
	k.unmask(a)
}

func (k *kernel) specialise() *analysis {
	k.abi.Lanes = k.grid.lanes
	k.grid.placeInvocations(k.f)
	pass.Simplify(k.f)
	k.flatten()
	hoistInvariants(k.f, true)
	pass.Simplify(k.f)
	a := analyse(k.f, k.grid.lanes)
	newRanges(a, k.fixedSubgroups()).foldComparisons(k.f)
	return a
}

// fixedSubgroups returns the subgroups in a workgroup, or 0 if the dispatch decides.
func (k *kernel) fixedSubgroups() int64 {
	if !k.grid.isFixed() {
		return 0
	}
	return k.grid.subgroups(ir.NewBuilder(k.f)).Signed()
}

// fitting narrows a width until workgroups fill most of their lanes.
func (k *kernel) fitting(width int) int {
	if !k.grid.isFixed() {
		return min(width, k.options.Machine.lanes())
	}
	for probe := *k; width > 1; width /= 2 {
		probe.grid.lanes = width
		used, provided := int64(k.grid.invocations()), probe.fixedSubgroups()*int64(width)
		if used == provided || width <= k.options.Machine.lanes() && 2*used > int64(width) && width > 2 {
			break
		}
	}
	return width
}

// loopWeight is how many times more often a loop's body is taken to run than what is round it.
const loopWeight = 16

// profile is a guess at where a kernel spends its time.
type profile struct {
	size int
	// work counts instructions, and scattered those loads among them with which each
	// lane walks along its own row, in a loop that lanes leave one by one.
	work, scattered float64
	risk            risk // of the addresses
	// pressure is the most vectors that the hottest loop keeps at once.
	pressure int
}

// bestWidth prefers several registers' worth of lanes: they share the scalar
// work and hide each other's latency. What limits that is registers and code size.
func (k *kernel) bestWidth(a *analysis) int {
	const (
		maxWidenedSize    = 6000
		widestBet         = 16
		scatteredFraction = 0.08
	)
	p, machine := measure(a), k.options.Machine
	if p.scattered > scatteredFraction*p.work {
		return 1
	}
	factor := 4
	if p.risk >= atRowEnds { // the longer a run, the more often a bet on it is lost
		factor = max(1, widestBet/machine.lanes())
	}
	// A second register's worth pays for some spills: most loops wait on latency.
	for factor > 1 && (factor*p.size > maxWidenedSize || factor*p.pressure > machine.registers() && (factor > 2 || p.pressure > 2*machine.registers())) {
		factor /= 2
	}
	return min(factor*machine.lanes(), maxLanes)
}

func measure(a *analysis) profile {
	var p profile
	var hottest *pass.Loop
	for _, b := range a.order {
		weight, loop := 1.0, a.Of(b)
		for outer := loop; outer != nil; outer = outer.Parent {
			weight *= loopWeight
		}
		if loop != nil && (hottest == nil || loop.Depth > hottest.Depth) {
			hottest = loop
		}
		for _, v := range b.Values {
			if a.isUniform(a.of(v)) && v.Type != ir.Void {
				continue
			}
			p.size++
			if v.Op == ir.OpLoad && a.isVarying(v.Args[0]) && a.divergent[loop] && walksOn(a, loop, v.Args[0]) {
				p.scattered += weight
			}
			if v.Op.IsAccess() {
				p.risk = max(p.risk, a.of(v.Args[0]).risk)
			}
			if v.Type.IsFloat() || v.Op.IsAccess() || a.isVarying(v) && v.Op != ir.OpGEP && v.Flags&flagExact == 0 && v.Type != ir.I1 {
				p.work += weight
			}
		}
	}
	p.pressure = pressure(a, hottest)
	return p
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
