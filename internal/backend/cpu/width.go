package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
)

// chooseWidth settles the number of lanes and specialises the function for it.
// Where the choice is free, it first tries the register's width and looks at the result.
func (k *kernel) chooseWidth() {
	if k.grid.lanes != 0 {
		k.addFastPaths(k.specialise())
		return
	}
	best := k.try(k.grid, k.options.Machine.lanes())
	if turned, ok := k.grid.transposed(); ok && best.scattered > 0 {
		other := k.try(turned, k.options.Machine.lanes())
		if other.grid.lanes >= min(best.grid.lanes, quadWords) && 2*other.scattered < best.scattered {
			best = other
		}
	}
	first := best
	if width := first.fitting(k.bestWidth(first.profile)); width != first.grid.lanes {
		best = k.try(first.grid, width)
	}
	// A loop whose ends depend on y diverges only in a subgroup of several rows.
	if row := first.grid.rowLanes(); row >= 2*quadWords && row < best.grid.lanes && best.divergentLoops > 0 {
		if narrow := k.try(first.grid, row); narrow.divergentLoops < best.divergentLoops {
			best = narrow
		}
	}
	if best.err == nil && best.deservesRival(first.profile) {
		best.rival = k.scalarCopy()
	}
	if best.err == nil && first.walksUnevenRows() {
		streamRows(best.analysis)
		pass.Simplify(best.f)
		best.analysis = analyse(best.f, best.grid.lanes)
	}
	best.addFastPaths(best.analysis)
	*k = *best.kernel
}

// trial is a copy of a kernel that has been specialised for one grid.
type trial struct {
	*kernel
	profile
	analysis *analysis
}

func (k *kernel) try(g grid, width int) trial {
	t := trial{kernel: k.copy(g)}
	t.grid.lanes = t.fitting(width)
	t.analysis = t.specialise()
	t.profile = measure(t.analysis)
	return t
}

func (k *kernel) copy(g grid) *kernel {
	other := *k
	other.f, other.grid = k.newFunc(k.entry.Name+".subgroup", ir.Void), g
	pass.Copy(other.f, k.f)
	return &other
}

func (k *kernel) addFastPaths(a *analysis) {
	for _, add := range []func(*analysis) bool{k.addVersions, k.addInterior, k.addFastLoops} {
		if k.grid.lanes > 1 && add(a) {
			pass.Simplify(k.f)
			shareAddresses(k.f)
			a = k.analyseWithRanges()
		}
	}
	k.prefetchTiles(a)
	k.unmask(a)
}

func (k *kernel) specialise() *analysis {
	k.abi.Lanes = k.grid.lanes
	k.grid.placeInvocations(k.f)
	pass.Simplify(k.f)
	if pass.Contains(k.f.Blocks, isSignedDivision) && newRanges(analyse(k.f, k.grid.lanes), k.fixedSubgroups()).unsignDivisions() {
		pass.Simplify(k.f)
	}
	k.flatten()
	hoistInvariants(k.f, true)
	pass.Simplify(k.f)
	a := analyse(k.f, k.grid.lanes)
	if hoistLoads(a) {
		return k.analyseWithRanges()
	}
	return k.withRanges(a)
}

func (k *kernel) analyseWithRanges() *analysis { return k.withRanges(analyse(k.f, k.grid.lanes)) }

// withRanges folds the comparisons that the ranges of the ids settle.
func (k *kernel) withRanges(a *analysis) *analysis {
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

// bestWidth prefers several registers' worth of lanes: they share the scalar
// work and hide each other's latency. What limits that is registers and code size.
func (k *kernel) bestWidth(p profile) int {
	const (
		maxWidenedSize = 6000
		cacheWays      = 8
		widestBet      = 16
	)
	machine, factor := k.options.Machine, 4
	switch {
	case p.walksUnevenRows(), p.hasLock: // a lock's holder would wait for the lanes that spin
		return 1
	case p.hasStreams(): // rows a power of two apart share a cache set
		return min(cacheWays, machine.lanes())
	case p.transposedShare() > 0.5:
		factor = 1
	case p.risk >= atRowEnds: // the longer a run, the more often a bet on it is lost
		factor = max(1, widestBet/machine.lanes())
	case p.isMostlyScattered(machine):
		factor = 2
	}
	// A second register's worth pays for some spills: most loops wait on latency.
	for factor > 1 && (factor*p.size > maxWidenedSize || factor/2*p.pressure > machine.registers() || factor > 2 && factor*p.pressure > machine.registers()) {
		factor /= 2
	}
	return min(factor*machine.lanes(), maxLanes)
}
