package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
)

// chooseWidth settles the lanes and their axis, where the kernel and the options leave them free.
// It takes copies of the kernel as far as their shapes, and asks the cost model.
func (k *kernel) chooseWidth() {
	const shortestRow, tolerated = 8, 1.1 // the cost leaves out the gaps between lanes
	if k.grid.lanes != 0 {
		return
	}
	best := k.try(k.grid.fitted(k.Machine, k.Machine.Lanes()))
	width := best.bestWidth(k.Machine)
	if turned, ok := k.grid.transposed(); ok && best.Apart() > 0 {
		other := k.try(turned.fitted(k.Machine, k.Machine.Lanes()))
		otherWidth := other.bestWidth(k.Machine)
		if other.lanes >= min(best.lanes, 4) && 2*other.Apart() < best.Apart() && other.Cost(k.Machine, otherWidth) < tolerated*best.Cost(k.Machine, width) {
			best, width = other, otherWidth
		}
	}
	k.grid = best.grid
	k.grid.lanes = width
	// A loop whose ends depend on y diverges only in a subgroup of several rows.
	if narrow := k.grid.fitted(k.Machine, k.grid.rowLanes()); narrow.lanes >= shortestRow && narrow.lanes < k.grid.lanes && k.hasLoop() &&
		k.try(narrow).DivergentLoops < k.try(k.grid).DivergentLoops {
		k.grid = narrow
	}
	k.Applied(k.F.Pos, "%d lanes run along %s", k.grid.lanes, map[bool]string{false: "x", true: "y"}[k.grid.isTransposed])
}

func (k *kernel) hasLoop() bool { return len(pass.FindLoops(k.F).All) > 0 }

// trial is what a copy of the kernel looks like on one grid.
type trial struct {
	grid
	*simd.Profile
}

func (t trial) bestWidth(m *simd.Machine) int {
	if t.lanes == 1 {
		return 1
	}
	return t.BestWidth(m, func(width int) bool { return t.fitted(m, width).lanes == width })
}

func (k *kernel) try(g grid) trial {
	t := *k
	t.Function, t.grid = k.Trial(), g
	t.Launcher = &t
	if t.Run(t.shapePasses()...) != nil { // the kernel itself will be refused for the same reason
		return trial{g, &simd.Profile{}}
	}
	return trial{g, t.Measure()}
}

// fitted narrows a width until workgroups fill most of their lanes.
func (g grid) fitted(machine *simd.Machine, width int) grid {
	if !g.isFixed() {
		g.lanes = min(width, machine.Lanes())
		return g
	}
	for g.lanes = width; g.lanes > 1; g.lanes /= 2 {
		if used := g.invocations(); used == int(g.fixedSubgroups())*g.lanes || g.lanes <= machine.Lanes() && 2*used > g.lanes && g.lanes > 2 {
			break
		}
	}
	return g
}
