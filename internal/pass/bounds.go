package pass

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Space is the kind of memory that an object is in. As a builtin it takes a pointer
// and a size, and gives the pointer, marked as the start of so many bytes.
type Space uint8

// The spaces.
const (
	GlobalSpace   Space = iota + 1
	ConstantSpace       // does not change during a dispatch
	ThreadSpace         // no other thread of the machine touches it
)

// SymbolName implements ir.Builtin.
func (s Space) SymbolName() string {
	return [...]string{"", "object.global", "object.constant", "object.thread"}[s]
}

// Effects implements ir.Builtin.
func (Space) Effects() ir.Effects { return 0 }

// Mark builds the start of an object.
func (s Space) Mark(b *ir.Builder, base, bytes *ir.Value) *ir.Value {
	return b.Builtin(s, ir.Ptr, base, bytes)
}

// IsMark reports whether v is a marked start of an object.
func IsMark(v *ir.Value) bool {
	_, ok := v.Ref.(Space)
	return ok
}

// SpaceOf returns the space of the object that a root starts, or 0.
func SpaceOf(root *ir.Value) Space {
	switch {
	case root.Op == ir.OpAlloca:
		return ThreadSpace
	case root.Global() != nil && root.Global().Constant:
		return ConstantSpace
	}
	space, _ := root.Ref.(Space)
	return space
}

// Extent says which object a pointer is into.
type Extent struct {
	Base, Bytes *ir.Value
	Offset      *ir.Value // an i64 by which the pointer is past Base, or nil
}

// Bounds is how a target keeps accesses inside their objects.
type Bounds struct {
	// Size is the type of objects' sizes. If it is i32, they are under 2 GiB, and the tests take 32 bits.
	Size *ir.Type
	// IsRobust has a load outside its object give zero, and a store there do nothing.
	IsRobust bool
	// Report, if set, builds what an access outside its object does besides.
	Report func(b *ir.Builder, access, offset, bytes *ir.Value)
}

type bounder struct {
	*Unit
	Bounds
	merged map[*ir.Value]*Extent // of phis, selects, and loads from shadowed variables
	// shadowed holds the accesses that move a logical pointer to or from a variable.
	shadowed map[*ir.Value]bool
}

// GuardAccesses answers the lengths of run-time arrays, and guards each access to an object that is known. It flags
// as Safe those that cannot fault, and as Exact those whose 32-bit indices have been tested.
func (u *Unit) GuardAccesses(policy Bounds) {
	u.F.SortBlocks()
	r := &bounder{u, policy, map[*ir.Value]*Extent{}, map[*ir.Value]bool{}}
	var holders []*ir.Value
	if u.Program.Shader && policy.IsRobust {
		holders = r.followStoredPointers()
	}
	if u.Program.Shader || policy.IsRobust {
		r.followMerges()
	}
	u.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch call := builtin.Of(v); {
		case v.Op.IsAccess():
			r.access(b, v)
		case call.Is(builtin.BytesLeft):
			return r.bytesLeft(b, v)
		case call.Is(builtin.Room):
			return r.room(b, v.Args[0])
		}
		return v
	})
	r.addShadows(holders)
	DeadCode(u.F)
}

// DropMarks leaves the plain pointers to objects.
func DropMarks(f *ir.Func) {
	for _, mark := range analysis.Find(f.Blocks, IsMark) {
		mark.ReplaceWith(mark.Args[0])
	}
	f.Resolve()
}

// extentOf returns the object that a root points into, or nil if that is not known. Null is an empty object.
func (r *bounder) extentOf(root *ir.Value) *Extent {
	m := r.F.Module
	sized := func(bytes int64) *Extent {
		return &Extent{Base: root, Bytes: m.Int(r.Size, min(bytes, 1<<(r.Size.Bits-2)))}
	}
	switch {
	case root.Op == ir.OpAlloca:
		return sized(m.SizeOf(root.Elem))
	case root.Global() != nil:
		return sized(m.SizeOf(root.Global().Type))
	case IsMark(root):
		return &Extent{Base: root.Args[0], Bytes: root.Args[1]}
	case pointsNowhere(root) && r.Program.Shader:
		return &Extent{Base: m.Zero(ir.Ptr), Bytes: m.Zero(r.Size)}
	}
	return r.merged[root]
}

func pointsNowhere(root *ir.Value) bool { return root.Is(0) || root.Op == ir.OpUndef }

func (r *bounder) access(b *ir.Builder, v *ir.Value) {
	a, bytes := analysis.Decompose(b.Module, v.Args[0]), StoredBytes(b.Module, v.AccessType())
	switch space := SpaceOf(a.Root); {
	case space == ThreadSpace:
		v.Flags = v.Flags&^ir.Volatile | ir.Private
	case space == ConstantSpace && v.Op == ir.OpLoad:
		v.Flags |= ir.Invariant
	case space == ConstantSpace:
		r.Refuse(spirv.Malformed, v.Pos, "a write to memory that is read-only")
	}
	if r.IsRobust && r.Program.Shader {
		r.checkLogical(v, a.Root)
	}
	object := r.extentOf(a.Root)
	if object == nil {
		return
	}
	if !r.IsRobust && (object.Bytes.Op != ir.OpConst || len(a.Terms) > 0 || a.Offset < 0 || a.Offset+bytes > object.Bytes.Signed()) {
		return
	}
	whole := a
	inside, isExact := object.Holds(b, v, &a, r.Program.Shader)
	if r.Report != nil {
		b.When(b.And(GuardOf(b.Module, v), b.Not(inside)), func() { r.Report(b, v, object.OffsetOf(b, whole), b.Resize(object.Bytes, ir.I64, false)) })
	}
	AddGuard(b, v, inside)
	v.Flags |= ir.Safe
	if isExact {
		v.Flags |= ir.Exact
	}
	if object.Offset != nil {
		a.Root, a.Terms = object.Base, append(a.Terms, analysis.Term{Index: object.Offset, Stride: 1})
	}
	v.Args[0] = BuildAddress(b, a)
	if r.shadowed[v] {
		r.accessShadows(b, v, object, object.OffsetOf(b, whole))
	}
}

// checkLogical refuses what would let a shader's pointer leave its bounds behind.
func (r *bounder) checkLogical(v, root *ir.Value) {
	if v.Op == ir.OpStore && v.Args[1].Type == ir.Ptr && !r.shadowed[v] {
		if stored := analysis.RootOf(v.Args[1]); !pointsNowhere(stored) && r.extentOf(stored) != nil {
			r.Refuse(spirv.Unsupported, v.Pos, "a logical pointer is kept outside a private variable, where robust bounds cannot follow it; use --bounds off")
		}
	}
	if pointsNowhere(root) && v.Type == ir.Ptr {
		r.Refuse(spirv.Malformed, v.Pos, "a use of an image or a pointer that is null or undefined")
	}
}

// Holds builds whether an access at an address lies within the object. For a logical pointer it tests
// each index, so that nothing wraps. If it did that in 32 bits, it leaves the indices so wide, and says so.
func (e *Extent) Holds(b *ir.Builder, access *ir.Value, a *analysis.Address, isLogical bool) (inside *ir.Value, isExact bool) {
	t, bytes := e.Bytes.Type, StoredBytes(b.Module, access.AccessType())
	if t != ir.I32 || e.Offset != nil || a.Offset < 0 || len(a.Terms) > 0 && (!isLogical || analysis.StepsBack(access.Args[0])) {
		inside = b.Compare(ir.ULT, e.OffsetOf(b, *a), b.Resize(b.Intrinsic(ir.USubSat, e.Bytes, b.Int(t, bytes-1)), ir.I64, false))
		for _, term := range a.Terms {
			if most := 1 << 56 / term.Stride; isLogical && term.Index.Type == ir.I64 { // or the sum might wrap back into the object
				inside = b.And(inside, b.Compare(ir.ULT, b.Add(term.Index, b.Int(ir.I64, most)), b.Int(ir.I64, 2*most)))
			}
		}
		return inside, false
	}
	if a.Offset+bytes >= 1<<31 {
		return b.Bool(false), true
	}
	// room is how many offsets, from a.Offset on, are inside.
	room, sum := b.Intrinsic(ir.USubSat, e.Bytes, b.Int(t, a.Offset+bytes-1)), b.Zero(t)
	if len(a.Terms) == 0 {
		return b.Compare(ir.NE, room, sum), true
	}
	inside, a.Terms = b.Bool(true), slices.Clone(a.Terms)
	for i := range a.Terms {
		term := &a.Terms[i]
		stride := min(term.Stride, 1<<31)
		if term.Index.Type.Bits < 32 {
			term.Index = b.Resize(term.Index, t, true)
		}
		inside = b.And(inside, b.Compare(ir.ULT, term.Index, b.Resize(DivideUp(b, room, stride), term.Index.Type, false)))
		term.Index = b.Resize(term.Index, t, false)
		sum = b.Add(sum, b.Mul(term.Index, b.Int(t, stride)))
		if i > 0 {
			inside = b.And(inside, b.Compare(ir.ULT, sum, room))
		}
	}
	return inside, true
}

// OffsetOf builds an address's distance from the start of the object, as an i64.
func (e *Extent) OffsetOf(b *ir.Builder, a analysis.Address) *ir.Value {
	offset := b.Int(ir.I64, a.Offset)
	if e.Offset != nil {
		offset = b.Add(e.Offset, offset)
	}
	for _, term := range a.Terms {
		offset = b.Add(b.Mul(b.Resize(term.Index, ir.I64, true), b.Int(ir.I64, term.Stride)), offset)
	}
	return offset
}

func (r *bounder) bytesLeft(b *ir.Builder, v *ir.Value) *ir.Value {
	a := analysis.Decompose(b.Module, v.Args[0])
	object := r.extentOf(a.Root)
	if object == nil {
		r.Refuse(spirv.Unsupported, v.Pos, "the length of an array in a buffer that is not known here")
		return b.Zero(v.Type)
	}
	left := b.Intrinsic(ir.USubSat, object.Bytes, b.Resize(object.OffsetOf(b, a), r.Size, false))
	if r.Size != v.Type {
		left = b.Resize(b.Intrinsic(ir.UMin, left, b.Int(r.Size, 1<<32-1)), v.Type, false)
	}
	return left
}

func (r *bounder) room(b *ir.Builder, pointer *ir.Value) *ir.Value {
	a := analysis.Decompose(b.Module, pointer)
	object := r.extentOf(a.Root)
	if object == nil || !r.IsRobust {
		return b.Int(ir.I64, math.MaxInt64)
	}
	return b.Intrinsic(ir.USubSat, b.Resize(object.Bytes, ir.I64, false), object.OffsetOf(b, a))
}

// extentAt builds the extent of a pointer, with its offset. One that has none is into an empty object.
func (r *bounder) extentAt(b *ir.Builder, pointer *ir.Value) *Extent {
	a := analysis.Decompose(b.Module, pointer)
	object := r.extentOf(a.Root)
	if object == nil {
		object = &Extent{Base: b.Zero(ir.Ptr), Bytes: b.Zero(r.Size)}
	}
	return &Extent{object.Base, object.Bytes, object.OffsetOf(b, a)}
}

// choices returns the pointers that a phi or a select gives one of.
func choices(v *ir.Value) []*ir.Value {
	if first := slices.Index([]ir.Op{ir.OpPhi, ir.OpSelect}, v.Op); first >= 0 && v.Type == ir.Ptr {
		return v.Args[first:]
	}
	return nil
}

// followMerges makes a pointer carry its extent through phis and selects, wherever all that they choose among has one.
func (r *bounder) followMerges() {
	merges := analysis.Find(r.F.Blocks, func(v *ir.Value) bool { return choices(v) != nil })
	for _, v := range merges {
		r.merged[v] = &Extent{}
	}
	isUnknown := func(pointer *ir.Value) bool {
		return r.extentOf(analysis.RootOf(pointer)) == nil && !pointsNowhere(analysis.RootOf(pointer))
	}
	for before := -1; before != len(merges); {
		before = len(merges)
		merges = slices.DeleteFunc(merges, func(v *ir.Value) bool {
			if slices.ContainsFunc(choices(v), isUnknown) {
				delete(r.merged, v)
			}
			return r.merged[v] == nil
		})
	}
	for _, v := range merges {
		like := func(t *ir.Type) *ir.Value {
			part := r.F.CloneValue(v)
			part.Type = t
			return v.Block.Insert(slices.Index(v.Block.Values, v), part)
		}
		r.merged[v] = &Extent{like(ir.Ptr), like(r.Size), like(ir.I64)}
	}
	for _, v := range merges {
		for i := len(v.Args) - len(choices(v)); i < len(v.Args); i++ {
			parts, place := r.merged[v], r.merged[v].Base
			if v.Op == ir.OpPhi {
				place = v.Block.Preds[i].Terminator()
			}
			Before(place, func(b *ir.Builder) {
				object := r.extentAt(b, v.Args[i])
				parts.Base.Args[i], parts.Bytes.Args[i], parts.Offset.Args[i] = object.Base, object.Bytes, object.Offset
			})
		}
	}
}
