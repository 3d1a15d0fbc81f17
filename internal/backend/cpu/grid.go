package cpu

import (
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/simd"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// grid says which invocation each lane of each subgroup holds. They follow each
// other in the order of their index. If the kernel cannot tell, rows are padded
// so that every subgroup has the same pattern of ids.
type grid struct {
	local [3]uint32 // all zeros if the dispatch gives it
	lanes int
	// isObserved says that the kernel can tell what its subgroup is.
	isObserved bool
	// isTransposed says that lanes run along y. local has x and y swapped.
	isTransposed bool
	// isStage says that there is no grid, and that the function is told how many subgroups to run.
	isStage   bool
	constants *ir.Module
}

func (k *kernel) readLocalSize() {
	local, given := k.entry.LocalSize, k.Options.Local
	k.abi.Required = local
	switch {
	case local == [3]uint32{} && k.abi.Shader:
		k.Refuse(spirv.Malformed, k.F.Pos, "the compute shader has no workgroup size")
	case local == [3]uint32{}, k.variant.Regions && !k.abi.Shader:
		local = given
	case given != [3]uint32{} && given != local:
		k.Refuse(spirv.Unsupported, k.F.Pos, "the workgroup size %v, since the entry point requires %v", given, local)
	}
	if local != [3]uint32{} {
		if size := float64(local[0]) * float64(local[1]) * float64(local[2]); size == 0 {
			k.Refuse(spirv.Malformed, k.F.Pos, "the workgroup size %v is empty", local)
		} else if size > abi.MaxInvocations {
			k.Refuse(spirv.OverLimit, k.F.Pos, "the workgroup size %v has more than %d invocations", local, abi.MaxInvocations)
		}
	}
	k.grid, k.abi.Local = grid{local: local, lanes: k.Options.Lanes, constants: k.Module}, local
	if size, isRequired := k.entry.RequiredSubgroupSize(); isRequired {
		if size == 0 || size > simd.MaxWidth || size&(size-1) != 0 || k.grid.lanes != 0 && k.grid.lanes != size {
			k.Refuse(spirv.Unsupported, k.F.Pos, "the entry point requires subgroups of %d; --lanes must be that, and a power of two up to %d", size, simd.MaxWidth)
		}
		k.grid.lanes = size
	}
}

// observe fixes the width, since the kernel is about to depend on it.
func (g *grid) observe() int {
	g.isObserved = true
	if g.lanes == 0 {
		g.lanes = DefaultSubgroupSize
	}
	return g.lanes
}

// transposed returns the grid whose lanes run along y, if there can be one.
func (g *grid) transposed() (grid, bool) {
	return grid{local: [3]uint32{g.local[1], g.local[0], g.local[2]}, isTransposed: true, constants: g.constants}, g.local[1] > 1 && !g.isObserved
}

// rowLanes returns the most lanes that stay within one row of a workgroup of several, or 0.
func (g *grid) rowLanes() int {
	if int(g.local[0]) == g.invocations() {
		return 0
	}
	return simd.CeilPowerOfTwo(int(g.local[0]))
}

func (g *grid) isFixed() bool { return g.local != [3]uint32{} }

func (g *grid) invocations() int { return int(g.local[0] * g.local[1] * g.local[2]) }

func (g *grid) size(b *ir.Builder, dimension int) *ir.Value {
	if g.isFixed() {
		return i32(b, int(g.local[dimension]))
	}
	return dispatchField(b, ir.I32, localField, dimension)
}

func (g *grid) localID(b *ir.Builder, dimension int) *ir.Value {
	if dimension != linearIndex && g.local[dimension] == 1 {
		return i32(b, 0)
	}
	return emit(b, opLocalID, ir.I32, i32(b, dimension))
}

// pitch returns the lanes from one row to the next, and whether subgroups stay within a row.
func (g *grid) pitch(b *ir.Builder) (pitch *ir.Value, withinRow bool) {
	width := int(g.local[0])
	switch {
	case g.isFixed() && (width%g.lanes == 0 || width == g.invocations()), !g.isObserved && (!g.isFixed() || width > g.lanes):
		return b.Mul(pass.DivideUp(b, g.size(b, 0), int64(g.lanes)), i32(b, g.lanes)), true
	case g.isObserved:
		return g.size(b, 0), false
	}
	return i32(b, simd.CeilPowerOfTwo(width)), false
}

func (g *grid) subgroups(b *ir.Builder) *ir.Value {
	if g.isStage {
		return b.Func.Params[groupParam]
	}
	pitch, _ := g.pitch(b)
	return pass.DivideUp(b, b.Mul(b.Mul(pitch, g.size(b, 1)), g.size(b, 2)), int64(g.lanes))
}

// place returns a lane's x, y, z and index, and whether it holds an invocation.
func (g *grid) place(b *ir.Builder) (ids [4]*ir.Value, exists *ir.Value) {
	subgroup, lane, lanes := b.Func.Params[subgroupParam], simd.Lane(b), i32(b, g.lanes)
	width, height, rows := g.size(b, 0), g.size(b, 1), b.Mul(g.size(b, 1), g.size(b, 2))
	linear := b.Add(b.Mul(subgroup, lanes), lane)
	pitch, withinRow := g.pitch(b)
	x, row := b.Binary(ir.OpURem, linear, pitch), b.Binary(ir.OpUDiv, linear, pitch)
	if perRow := b.Binary(ir.OpUDiv, pitch, lanes); withinRow && rows.Is(1) {
		x, row = linear, i32(b, 0)
	} else if withinRow {
		x, row = b.Add(b.Mul(b.Binary(ir.OpURem, subgroup, perRow), lanes), lane), b.Binary(ir.OpUDiv, subgroup, perRow)
	}
	ids = [4]*ir.Value{x, row, b.Binary(ir.OpUDiv, row, height), linear}
	if g.local[2] != 1 {
		ids[1] = b.Binary(ir.OpURem, row, height)
	}
	exists = b.Bool(true)
	if pitch != width {
		exists, ids[linearIndex] = b.Compare(ir.ULT, x, width), b.Add(b.Mul(row, width), x)
	}
	if !withinRow && !b.Binary(ir.OpURem, b.Mul(pitch, rows), lanes).Is(0) {
		exists = b.And(exists, b.Compare(ir.ULT, row, rows))
	}
	if g.isTransposed {
		ids[0], ids[1] = ids[1], ids[0]
		ids[linearIndex] = b.Add(b.Mul(b.Add(b.Mul(ids[2], width), ids[1]), height), ids[0])
	}
	return ids, exists
}

// fixedSubgroups returns the subgroups in a workgroup, or 0 if the dispatch decides.
func (g *grid) fixedSubgroups() int64 {
	if !g.isFixed() {
		return 0
	}
	return g.subgroups(&ir.Builder{Module: g.constants}).Signed()
}

// placeInvocations computes the local ids, now that the width is known.
func (k *kernel) placeInvocations() {
	if k.grid.lanes == 0 {
		k.grid = k.grid.fitted(k.Machine, k.Machine.Lanes())
	}
	k.abi.Lanes, k.Width, k.Turns, k.IsTile = k.grid.lanes, k.grid.lanes, k.grid.fixedSubgroups(), k.abi.Local[1]*k.abi.Local[2] >= 4
	var ids [4]*ir.Value
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if ids[0] == nil {
			var exists *ir.Value
			ids, exists = k.grid.place(b)
			if !exists.Is(1) {
				simd.Start(b, exists)
			}
		}
		if opLocalID.matches(v) {
			return ids[v.Args[0].Imm]
		}
		return v
	})
	pass.Simplify(k.F)
}
