package gpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// objectOp takes a pointer and an i64, and gives the pointer, marked as the start of that many bytes.
type objectOp struct{}

func (objectOp) SymbolName() string { return "gpu.object" }

func (objectOp) Effects() ir.Effects { return 0 }

func object(b *ir.Builder, base, bytes *ir.Value) *ir.Value {
	return b.Builtin(objectOp{}, ir.Ptr, base, bytes)
}

// extent is the object that a shader's pointer is into.
type extent struct{ base, bytes *ir.Value }

type extents struct {
	*function
	merged map[*ir.Value]extent // of phis and selects
}

// guard answers the lengths of run-time arrays, and if bounds are robust, guards
// each access through a logical pointer.
func (k *function) guard() {
	if !k.Shader {
		return
	}
	e := &extents{k, map[*ir.Value]extent{}}
	var users []*ir.Value
	for _, block := range k.f.Blocks {
		for _, v := range block.Values {
			if builtin.Of(v).Is(builtin.BytesLeft) || k.Robust && v.Op.IsAccess() {
				users = append(users, v)
			}
		}
	}
	found := map[*ir.Value]extent{}
	for _, v := range users {
		if e.isBounded(v.Args[0], map[*ir.Value]bool{}) {
			found[v] = e.of(v.Args[0])
		} else if !v.Op.IsAccess() {
			k.refuse(spirv.Unsupported, v.Pos, "the length of an array in a buffer that is not known here")
		}
		if v.Op == ir.OpStore && v.Args[1].Type == ir.Ptr && !v.Args[1].Is(0) && e.isBounded(v.Args[1], map[*ir.Value]bool{}) {
			k.refuse(spirv.Unsupported, v.Pos, "a logical pointer is kept in memory, where robust bounds cannot follow it; use --bounds off")
		}
	}
	k.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Ref == (objectOp{}) {
			return v.Args[0]
		}
		object, ok := found[v]
		if !ok {
			return v
		}
		left := b.Intrinsic(ir.USubSat, object.bytes.Resolved(), offsetIn(b, object.base.Resolved(), v.Args[0]))
		if !v.Op.IsAccess() {
			return b.Resize(b.Intrinsic(ir.UMin, left, b.Int(ir.I64, 1<<32-1)), ir.I32, false)
		}
		inside := b.Compare(ir.UGE, left, b.Int(ir.I64, storedBytes(b.Module, v.AccessType())))
		if old := v.Guard(); old != nil {
			v.Args[len(v.Args)-1] = b.And(old, inside)
		} else {
			v.Args = append(slices.Clip(v.Args), inside)
		}
		return v
	})
}

// storedBytes leaves out the padding after the last scalar.
func storedBytes(m *ir.Module, t *ir.Type) int64 {
	if last := t.Count() - 1; (t.IsVector() || t.IsAggregate()) && last >= 0 {
		return m.OffsetOf(t, last) + storedBytes(m, t.Member(last))
	}
	return m.SizeOf(t)
}

// offsetIn adds up indices where it can, since LLVM keeps in memory an alloca whose address is taken.
func offsetIn(b *ir.Builder, base, pointer *ir.Value) *ir.Value {
	a := pass.Decompose(b.Module, pointer)
	offset := b.Int(ir.I64, a.Offset)
	for _, term := range a.Terms {
		offset = b.Add(b.Mul(b.Resize(term.Index, ir.I64, true), b.Int(ir.I64, term.Stride)), offset)
	}
	if a.Root != base {
		offset = b.Add(b.Sub(b.Cast(ir.OpPtrToInt, a.Root, ir.I64), b.Cast(ir.OpPtrToInt, base, ir.I64)), offset)
	}
	return offset
}

// firstChoice returns the first operand that a phi or a select may give, or -1 for any other value.
func firstChoice(v *ir.Value) int { return slices.Index([]ir.Op{ir.OpPhi, ir.OpSelect}, v.Op) }

func (e *extents) isBounded(pointer *ir.Value, seen map[*ir.Value]bool) bool {
	root := pass.RootOf(pointer)
	if first := firstChoice(root); first >= 0 && !seen[root] {
		seen[root] = true
		return !slices.ContainsFunc(root.Args[first:], func(arg *ir.Value) bool { return !e.isBounded(arg, seen) })
	}
	return seen[root] || root.Op == ir.OpAlloca || root.Ref == (objectOp{}) || root.Global() != nil || root.Is(0) || root.Op == ir.OpUndef
}

// of returns the extent of a bounded pointer. Null is an empty object.
func (e *extents) of(pointer *ir.Value) extent {
	root, m := pass.RootOf(pointer), e.m
	switch {
	case root.Op == ir.OpAlloca:
		return extent{root, m.Int(ir.I64, m.SizeOf(root.Elem))}
	case root.Global() != nil:
		return extent{root, m.Int(ir.I64, m.SizeOf(root.Global().Type))}
	case root.Ref == (objectOp{}):
		return extent{root.Args[0], root.Args[1]}
	case root.IsConstant():
		return extent{m.Zero(ir.Ptr), m.Zero(ir.I64)}
	}
	merged, known := e.merged[root]
	if known {
		return merged
	}
	like := func(t *ir.Type) *ir.Value {
		part := e.f.CloneValue(root)
		part.Type = t
		return root.Block.Insert(slices.Index(root.Block.Values, root), part)
	}
	merged = extent{like(ir.Ptr), like(ir.I64)}
	e.merged[root] = merged
	for i := firstChoice(root); i < len(root.Args); i++ {
		choice := e.of(root.Args[i])
		merged.base.Args[i], merged.bytes.Args[i] = choice.base, choice.bytes
	}
	return merged
}
