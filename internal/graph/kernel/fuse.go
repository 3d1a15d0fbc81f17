package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// maxFused is the most instructions in a fused kernel. Past it, registers run out and compiling is slow.
const maxFused = 1 << 14

// Fuse returns one kernel in which each invocation does first's work and then
// second's, or an error that says why that is not proved to give the same
// results. Both have been through Propagate, and are left as they are.
//
// Fusing lets the invocations' work interleave in new ways. That cannot be seen
// if, in each buffer that both use, what one invocation writes no other touches.
func Fuse(first, second *Kernel) (*Kernel, error) {
	if first.Target != second.Target {
		return nil, errors.New("they have different targets")
	}
	if first.Lanes != second.Lanes {
		return nil, errors.New("they have different sizes of subgroup")
	}
	robust := first.Robust || second.Robust
	if err := first.obstacle(robust); err != nil {
		return nil, fmt.Errorf("the first %w", err)
	}
	if err := second.obstacle(robust); err != nil {
		return nil, fmt.Errorf("the second %w", err)
	}
	if analysis.Size(first.Func.Blocks)+analysis.Size(second.Func.Blocks) > maxFused {
		return nil, fmt.Errorf("together they have more than %d instructions", maxFused)
	}
	k, err := join(first, second)
	if err == nil {
		return k, nil
	}
	if a, b := first.loosen().spread(), second.loosen().spread(); a != first || b != second {
		return join(a, b)
	}
	return nil, err
}

func join(first, second *Kernel) (*Kernel, error) {
	shared := Conflicts(first.Uses(), second.Uses())
	a, b, gridErr := onOneGrid(first, second, shared)
	if gridErr != nil { // an index that is not proved is the better reason, since no grid would help
		a, b = first, second
	}
	for _, buffer := range shared {
		before, err := a.touches(buffer)
		after, alsoErr := b.touches(buffer)
		err = cmp.Or(err, alsoErr)
		if err == nil && gridErr == nil {
			err = checkOwned(append(before, after...), a.Grid)
		}
		if err != nil {
			return nil, fmt.Errorf("%q %w", buffer.Name, err)
		}
	}
	if gridErr != nil {
		return nil, gridErr
	}
	return concatenate(a, b), nil
}

// Conflicts returns the buffers that both use, and at least one writes.
func Conflicts(first, second []Use) (buffers []*Buffer) {
	for _, u := range first {
		if slices.ContainsFunc(second, func(v Use) bool { return v.Buffer == u.Buffer && (u.Writes || v.Writes) }) {
			buffers = append(buffers, u.Buffer)
		}
	}
	return buffers
}

// obstacle names what keeps the kernel from being part of another.
func (k *Kernel) obstacle(robust bool) error {
	switch {
	case k.controlsFloats():
		return errors.New("sets the rounding or flushing of floats")
	case k.Prints():
		return errors.New("prints")
	case k.contains(isCall):
		return errors.New("has a call that cannot be inlined")
	case k.hasMode(spirv.ExecutionModeSubgroupSize) || k.contains(usesSubgroup):
		return errors.New("uses subgroup or group operations")
	case slices.ContainsFunc(k.workgroup, func(v *lower.Variable) bool { return v.IsBlock }):
		return errors.New("has workgroup blocks that alias")
	case robust && !k.Robust && k.contains(func(v *ir.Value) bool { return v.Op == ir.OpStore && v.Args[1].Type.IsPointer() }):
		return errors.New("keeps pointers in memory, which a shader cannot")
	case k.contains(func(v *ir.Value) bool { return v.Op == ir.OpIntToPtr }):
		return errors.New("makes pointers from integers")
	case !k.barriersAreUniform():
		return errors.New("has a barrier that some invocations may miss")
	}
	return nil
}

// barriersAreUniform proves that all of a workgroup meets each barrier, or none of it. An invocation
// that has returned holds no barrier up, but one that went on to another kernel's work would.
func (k *Kernel) barriersAreUniform() bool {
	if !k.contains(isBarrier) {
		return true
	}
	d := analysis.NewDivergence(pass.CanonicalLoops(k.Clone().Func))
	d.Uniformity(func(v *ir.Value) bool {
		return !builtin.Of(v).IsQuery(spirv.BuiltInWorkgroupId) && (v.Op == ir.OpAlloca || v.Op == ir.OpBuiltin || v.Effects()&^ir.Traps != 0)
	})
	return !analysis.Contains(d.Order, func(v *ir.Value) bool { return isBarrier(v) && !d.IsTogether(v.Block) })
}

// usesSubgroup holds for each builtin that is not known to be blind to subgroups.
func usesSubgroup(v *ir.Value) bool {
	call := builtin.Of(v)
	if call != nil && call.Set == builtin.Query {
		return !slices.Contains(ids, spirv.BuiltIn(call.Code))
	}
	return call != nil && call.Effects() != 0 && !isBarrier(v)
}

func concatenate(first, second *Kernel) *Kernel {
	m := ir.NewModule()
	k := &Kernel{
		Target: first.Target, Grid: first.Grid, Lanes: first.Lanes, Robust: first.Robust || second.Robust, Func: m.NewFunc("kernel", ir.Void),
		modes: slices.Concat(first.modes, second.modes), readOnly: map[*Buffer]bool{}, source: &spirv.Module{},
	}
	b := pass.At(k.Func.NewBlock("entry"))
	// What only one has may escape. What both have was proved not to, unless both only read it.
	maps.Copy(k.readOnly, first.readOnly)
	for buffer, readOnly := range second.readOnly {
		k.readOnly[buffer] = readOnly && (k.readOnly[buffer] || !slices.Contains(first.Buffers, buffer))
	}
	for _, part := range [...]*Kernel{first.copyInto(m), second.copyInto(m)} {
		pass.UnifyExits(part.Func)
		var args []*ir.Value
		for _, buffer := range part.Buffers {
			args = append(args, k.pointerTo(buffer))
		}
		b.Call(part.Func, args...)
		k.Func.Effects |= part.Func.Effects
		k.workgroup = append(k.workgroup, part.workgroup...)
	}
	b.Ret()
	_ = pass.Inline(k.Func) // maxFused is far below its limit
	pass.DeadSymbols(m, k.Func)
	shareIDs(k.Func)
	pass.Simplify(k.Func)
	return k
}

// Privatise keeps a buffer that no other kernel uses in each invocation's
// registers, or says why it cannot. As in the buffer, what is not written is zero.
func (k *Kernel) Privatise(buffer *Buffer) error {
	t := k.trailOf(buffer)
	touches, err := k.touches(buffer)
	if err == nil {
		err = checkOwned(touches, k.Grid)
	}
	if err != nil {
		return err
	}
	if !t.isPlain() {
		return errors.New("has atomic or volatile accesses")
	}
	cells, err := assignCells(touches)
	if err != nil {
		return err
	}
	k.replace(t.accesses, func(b *ir.Builder, v *ir.Value) *ir.Value {
		c := cells[v]
		switch {
		case c == nil && v.Op == ir.OpLoad:
			return b.Zero(v.Type)
		case c == nil:
			return nil
		case c.variable == nil:
			c.variable = b.Alloca(v.AccessType())
		}
		if v.Op == ir.OpLoad {
			return pass.Reinterpret(b, b.Load(c.variable.Elem, c.variable, 0), v.Type)
		}
		value := pass.Reinterpret(b, v.Args[1], c.variable.Elem)
		if c.end >= buffer.Bytes {
			value = b.Select(inside(b, v, buffer.Bytes), value, b.Zero(value.Type))
		}
		b.Store(c.variable, value, 0)
		return nil
	})
	pass.Promote(k.Func)
	pass.Simplify(k.Func)
	k.DropUnused()
	return nil
}

// cell is an element that each invocation has to itself.
type cell struct {
	span
	end      int64 // the last byte of the buffer that it stands for
	variable *ir.Value
}

// assignCells gives no cell to an access that nobody reaches, or to a load of what nobody writes.
func assignCells(touches []touch) (map[*ir.Value]*cell, error) {
	assigned := map[*ir.Value]*cell{}
	for _, region := range regions(touches) {
		if !isWritten(region) {
			continue
		}
		var cells []*cell
		for _, t := range region {
			i := slices.IndexFunc(cells, func(c *cell) bool { return !c.Meet(t.cell).IsEmpty() })
			if i < 0 {
				i, cells = len(cells), append(cells, &cell{span: t.cell})
			}
			if kind := t.access.AccessType().Kind; cells[i].span != t.cell || kind != ir.KindInt && kind != ir.KindFloat {
				return nil, errors.New("is written and read in pieces of different sizes")
			}
			assigned[t.access], cells[i].end = cells[i], max(cells[i].end, t.bytes.High)
		}
	}
	return assigned, nil
}
