package kernel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Cut returns the parts of a kernel between its top-level barriers: those in no
// loop, which every invocation passes. What lives across one moves to new
// buffers, whose names start with the prefix. The kernel is used up.
func (k *Kernel) Cut(prefix string) (parts []*Kernel, err error) {
	if k.contains(isCall) || slices.ContainsFunc(k.workgroup, func(v *lower.Variable) bool { return v.IsBlock }) {
		return nil, errors.New("it has recursion, or workgroup blocks that alias")
	}
	made := 0
	for barrier := topLevelBarrier(k.Func); barrier != nil; barrier = topLevelBarrier(k.Func) {
		c := &cutter{Kernel: k, name: func() string { made++; return fmt.Sprintf("%s:kept%d", prefix, made) }}
		var first *Kernel
		first, k, err = c.cut(barrier)
		if err != nil {
			return nil, err
		}
		parts = append(parts, first)
	}
	if parts == nil {
		return nil, errors.New("it has no barrier outside all loops and conditions")
	}
	return append(parts, k), nil
}

func topLevelBarrier(f *ir.Func) *ir.Value {
	loops := pass.FindLoops(f)
	for _, v := range analysis.Find(f.Blocks, isBarrier) {
		isAvoided := slices.ContainsFunc(f.Blocks, func(end *ir.Block) bool { return len(end.Succs) == 0 && !loops.Dom.Dominates(v.Block, end) })
		if loops.LoopOf(v.Block) == nil && !isAvoided {
			return v
		}
	}
	return nil
}

type cutter struct {
	*Kernel
	name func() string
	err  error
	// Only the edge from end, where values are saved, leads to start, where they are restored, and on to rest.
	end, start, rest *ir.Block
	restored         map[*ir.Value]*ir.Value
}

func (c *cutter) cut(barrier *ir.Value) (first, second *Kernel, err error) {
	f, block := c.Func, barrier.Block
	c.rest = block.SplitAt(slices.Index(block.Values, barrier)+1, "rest")
	c.end, c.start = f.NewBlock("end"), f.NewBlock("start")
	block.Values = block.Values[:len(block.Values)-1]
	pass.At(block).Br(c.end)
	pass.At(c.end).Br(c.start)
	pass.At(c.start).Br(c.rest)
	c.moveObjects()
	if c.err == nil {
		c.carryValues()
	}
	if c.err != nil {
		return nil, nil, c.err
	}
	c.end.Unterminate()
	pass.At(c.end).Ret()
	first = c.Clone()
	f.Blocks = slices.Insert(slices.DeleteFunc(f.Blocks, func(b *ir.Block) bool { return b == c.start }), 0, c.start)
	for _, part := range [...]*Kernel{first, c.Kernel} {
		pass.Simplify(part.Func)
		part.DropUnused()
	}
	return first.Clone(), c.Clone(), nil
}

// newBuffer returns a pointer to so many bytes for each invocation, or for each workgroup.
func (c *cutter) newBuffer(bytes int64, perInvocation bool) *ir.Value {
	copies := float64(c.Grid.Count())
	if perInvocation {
		copies *= float64(c.Grid.invocations())
	}
	if copies*float64(bytes) > abi.MaxBufferBytes {
		c.err, copies = fmt.Errorf("what lives across a barrier needs a buffer of more than %d bytes", abi.MaxBufferBytes), 1
	}
	size := int64(copies) * bytes
	return c.pointerTo(&Buffer{Name: c.name(), Type: datafile.U8, Shape: []int{int(size)}, Bytes: size})
}

func (c *cutter) ownCopy(b *ir.Builder, t *ir.Type, buffer *ir.Value, perInvocation bool) *ir.Value {
	index := linearID(b, spirv.BuiltInWorkgroupId, c.Grid.Groups)
	if perInvocation {
		index = b.Add(b.Mul(index, b.Int(ir.I32, c.Grid.invocations())), linearID(b, spirv.BuiltInLocalInvocationId, c.Grid.Local))
	}
	return b.GEP(b.Array(t, 0), buffer, b.Zero(ir.I32), index)
}

// moveObjects puts the workgroup and private memory that both sides use in buffers.
func (c *cutter) moveObjects() {
	var roots []*ir.Value
	for _, v := range c.workgroup {
		if !v.PerSubgroup { // that is scratch for one instruction
			roots = append(roots, v.Global.Address)
		}
	}
	c.Func.SortBlocks()
	for _, object := range analysis.Allocas(c.Func) {
		roots = append(roots, object.Root)
	}
	for _, root := range roots {
		t, dom := follow(c.Func, root)[0], c.Func.Dominators()
		later := func(v *ir.Value) bool { return dom.Dominates(c.rest, v.Block) }
		switch {
		case t.isIndirect:
			c.err = errors.New("a pointer to workgroup or private memory is chosen, compared or passed on")
			return
		case slices.ContainsFunc(t.accesses, later) && slices.ContainsFunc(t.accesses, func(v *ir.Value) bool { return !later(v) }):
			c.moveObject(root, t.accesses)
		}
	}
	pass.DeadCode(c.Func)
}

func (c *cutter) moveObject(root *ir.Value, accesses []*ir.Value) {
	m, t, align, isPrivate := c.Func.Module, root.Elem, int64(root.Align), root.Op == ir.OpAlloca
	if !isPrivate {
		t, align = root.Global().Type, root.Global().Align
	}
	align = min(max(align, m.AlignOf(t)), abi.ArenaAlign)
	bytes := m.SizeOf(t)
	padded := m.Array(ir.I8, int((bytes+align-1)/align*align))
	buffer := c.newBuffer(m.SizeOf(padded), isPrivate)
	c.replace(accesses, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.AccessType().IsPointer() {
			c.err = errors.New("a pointer is kept in memory across a barrier")
		}
		// The buffer's own bounds would let an access stray into a neighbour's copy.
		if c.Robust {
			pass.AddGuard(b, v, inside(b, v, bytes))
		}
		v.Args[0] = rebase(b, v.Args[0], c.ownCopy(b, padded, buffer, isPrivate))
		return v
	})
}

// rebase repeats a pointer's GEPs on another root.
func rebase(b *ir.Builder, pointer, root *ir.Value) *ir.Value {
	if pointer.Op != ir.OpGEP {
		return root
	}
	return b.GEP(pointer.Elem, rebase(b, pointer.Args[0], root), pointer.Args[1:]...)
}

// carryValues leaves no use after the barrier of a value from before it.
func (c *cutter) carryValues() {
	c.restored = map[*ir.Value]*ir.Value{}
	dom := c.Func.Dominators()
	for _, b := range dom.Order {
		for i := 0; i < len(b.Values) && dom.Dominates(c.rest, b); i++ {
			for n, arg := range b.Values[i].Args {
				if arg.Block != nil && !dom.Dominates(c.start, arg.Block) {
					b.Values[i].Args[n] = c.restore(arg)
				}
			}
		}
	}
}

func (c *cutter) restore(v *ir.Value) *ir.Value {
	switch {
	case v.Block == nil:
		return v
	case c.restored[v] != nil:
	case v.Op == ir.OpGEP, v.Op == ir.OpAlloca, followsFromIDs(v):
		again := c.Func.CloneValue(v)
		for i, arg := range v.Args {
			again.Args[i] = c.restore(arg)
		}
		c.restored[v] = c.start.Insert(len(c.start.Values)-1, again)
	case v.Type.IsPointer():
		c.err = errors.New("a pointer that is chosen at run time lives across a barrier")
		return v
	default:
		c.spill(v)
	}
	return c.restored[v]
}

func (c *cutter) spill(v *ir.Value) {
	t := v.Type
	if t.Scalar() == ir.I1 {
		t = t.WithScalar(ir.I8)
	}
	buffer := c.newBuffer(c.Func.Module.SizeOf(t), true)
	pass.BeforeEnd(c.end, func(b *ir.Builder) { b.Store(c.ownCopy(b, t, buffer, true), b.Cast(ir.OpZExt, v, t), 0) })
	pass.BeforeEnd(c.start, func(b *ir.Builder) {
		c.restored[v] = b.Cast(ir.OpTrunc, b.Load(t, c.ownCopy(b, t, buffer, true), 0), v.Type)
	})
}

// followsFromIDs reports whether a value is computed from built-ins and constants alone.
func followsFromIDs(v *ir.Value) bool {
	return !analysis.DependsOn(v, analysis.IsPure, func(v *ir.Value) bool {
		call := builtin.Of(v)
		return v.Block != nil && !analysis.IsPure(v) && (call == nil || call.Set != builtin.Query)
	})
}
