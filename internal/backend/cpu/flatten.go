package cpu

import (
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	ir "github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// flattener places private objects in the arena, guards the accesses to bounded
// objects, and leaves only GEPs that have one 64-bit index.
type flattener struct {
	*kernel
	b *ir.Builder
	// granule is, for each alloca that is interleaved, the bytes that a lane has
	// before the next lane's follow. Otherwise each lane has a whole copy.
	granule map[*ir.Value]int64
	offset  map[*ir.Value]int64 // of each alloca in the subgroup's memory
	// merged holds what is known of the phis and selects of bounded pointers.
	merged map[*ir.Value]*bounds
}

// bounds says which object a pointer is into.
type bounds struct {
	base, bytes *ir.Value
	offset      *ir.Value // an i64 to add, or nil
}

func (k *kernel) flatten() {
	k.f.SortBlocks()
	l := &flattener{kernel: k, granule: map[*ir.Value]int64{}, offset: map[*ir.Value]int64{}, merged: map[*ir.Value]*bounds{}}
	l.placePrivates()
	if l.Shader || l.options.Reports {
		l.mergeBounds()
	}
	k.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch l.b = b; {
		case v.Op.IsAccess():
			l.access(v)
		case builtin.Of(v).Is(builtin.BytesLeft):
			return l.bytesLeft(v)
		}
		return v
	})
	pass.DeadCode(k.f)
	k.f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch l.b = b; {
		case v.Op == ir.OpAlloca:
			return l.privateBase(v)
		case opOf(v).kind == opObject:
			return v.Args[0]
		case v.Op == ir.OpGEP && (len(v.Args) != 2 || v.Args[1].Type != ir.I64):
			a := pass.Address{Root: v.Args[0]}
			a.AddGEP(k.m, v)
			return l.address(a, false)
		}
		return v
	})
}

func (l *flattener) isRobust() bool { return l.options.Robust && l.Shader || l.options.Reports }

func (l *flattener) placePrivates() {
	lanes := int64(l.grid.lanes)
	for _, object := range pass.Allocas(l.f) {
		granule := int64(1)
		for _, a := range object.Accesses {
			granule = max(granule, l.m.SizeOf(a.Value.AccessType()))
		}
		align := min(max(int64(object.Root.Align), granule), 2*cacheLine)
		bytes := roundUp(l.m.SizeOf(object.Root.Elem), align)
		if !object.Escapes && !slices.ContainsFunc(object.Accesses, func(a pass.Access) bool {
			unit := strideWithin(granule, a.Address)
			return a.OffsetWithin(unit)+l.m.SizeOf(a.Value.AccessType()) > unit
		}) {
			l.granule[object.Root] = granule
		}
		if l.offset[object.Root] = l.arena.forSubgroup(bytes*lanes, max(align, cacheLine)); l.arena.subgroupBytes > maxArenaBytes {
			l.refuse(spirv.OverLimit, object.Root.Pos, "a subgroup's private variables take more than %d bytes", maxArenaBytes)
		}
	}
}

// strideWithin returns the largest part of a granule that all an address's strides are multiples of.
func strideWithin(granule int64, a pass.Address) int64 {
	for _, term := range a.Terms {
		granule = gcd(granule, term.Stride)
	}
	return granule
}

// interleave turns an address in one lane's object into one among all lanes' granules.
// It reports whether the indices are still those that were tested.
func (l *flattener) interleave(a *pass.Address, granule int64) (isSame bool) {
	b, lanes := l.b, int64(l.grid.lanes)
	if strideWithin(granule, *a) != granule { // as when a loop clears the object byte by byte
		offset, size := b.Resize(l.offsetIn(&bounds{}, *a), ir.I32, false), b.Int(ir.I32, granule)
		a.Offset, a.Terms = 0, []pass.Term{{Index: b.Binary(ir.OpUDiv, offset, size), Stride: granule * lanes}, {Index: b.Binary(ir.OpURem, offset, size), Stride: 1}}
		return false
	}
	for i := range a.Terms {
		a.Terms[i].Stride *= lanes
	}
	within := a.OffsetWithin(granule)
	a.Offset = (a.Offset-within)*lanes + within
	return true
}

// privateBase returns where a lane's first byte of an alloca is.
func (l *flattener) privateBase(alloca *ir.Value) *ir.Value {
	b := l.b
	stride, interleaved := l.granule[alloca]
	if !interleaved {
		stride = roundUp(b.SizeOf(alloca.Elem), min(max(int64(alloca.Align), 1), 2*cacheLine))
	}
	return l.address(pass.Address{
		Root:  b.Offset(emit(b, opSubgroupMemory, ir.Ptr), l.offset[alloca]),
		Terms: []pass.Term{{Index: emit(b, opLane, ir.I32), Stride: stride}},
	}, true)
}

// boundsOf returns the object that a root starts, or nil if that is not known.
func (l *flattener) boundsOf(root *ir.Value) *bounds {
	size := func(t *ir.Type) *ir.Value { return l.m.Int(ir.I32, min(l.m.SizeOf(t), maxArenaBytes)) }
	switch {
	case root.Op == ir.OpAlloca:
		return &bounds{base: root, bytes: size(root.Elem)}
	case root.Global() != nil:
		return &bounds{base: root, bytes: size(root.Global().Type)}
	case opOf(root).kind == opObject:
		return &bounds{base: root.Args[0], bytes: root.Args[1]}
	}
	return l.merged[root]
}

func spaceOf(root *ir.Value) space {
	switch {
	case root.Op == ir.OpAlloca:
		return threadSpace
	case pass.IsShadow(root.Global()):
		return globalSpace
	case root.Global() != nil:
		return constantSpace
	}
	return opOf(root).space
}

func (l *flattener) access(v *ir.Value) {
	b, a := l.b, pass.Decompose(l.m, v.Args[0])
	switch spaceOf(a.Root) {
	case threadSpace:
		v.Flags = v.Flags&^ir.Volatile | flagThread
	case constantSpace:
		if v.Op == ir.OpLoad {
			v.Flags |= ir.Invariant
		} else {
			l.refuse(spirv.Malformed, v.Pos, "a write to memory that is read-only")
		}
	}
	object, bytes, exact := l.boundsOf(a.Root), b.SizeOf(v.AccessType()), false
	v.Align = min(v.Align, uint32(bytes)) // a wide access that is made like v may start at any element
	if l.isRobust() && l.Shader && v.Op == ir.OpStore && v.Args[1].Type == ir.Ptr && l.boundsOf(pass.RootOf(v.Args[1])) != nil {
		l.refuse(spirv.Unsupported, v.Pos, "a logical pointer is kept in memory, where robust bounds cannot follow it; use --bounds off")
	}
	if l.isRobust() && l.Shader && pointsNowhere(a.Root) {
		if object = l.emptyObject(); v.Type == ir.Ptr {
			l.refuse(spirv.Malformed, v.Pos, "a use of an image or a pointer that is null or undefined")
		}
	}
	granule, interleaved := l.granule[a.Root]
	if object != nil && (l.isRobust() || object.bytes.Op == ir.OpConst && len(a.Terms) == 0 && a.Offset >= 0 && a.Offset+bytes <= object.bytes.Signed()) {
		var inside *ir.Value
		whole := pass.Address{Offset: a.Offset, Terms: slices.Clone(a.Terms)}
		if exact = object.offset == nil && a.Offset >= 0 && (len(a.Terms) == 0 || l.Shader && !pass.StepsBack(v.Args[0])); exact {
			inside = l.testIndices(&a, object.bytes, bytes)
		} else {
			inside = b.Compare(ir.ULT, l.offsetIn(object, a), b.Resize(b.Intrinsic(ir.USubSat, object.bytes, i32(b, int(bytes-1))), ir.I64, false))
		}
		if l.options.Reports {
			l.reportUnless(inside, v, l.offsetIn(object, whole), object.bytes)
		}
		if a.Root = object.base; object.offset != nil {
			a.Terms = append(a.Terms, pass.Term{Index: object.offset, Stride: 1})
		}
		addGuard(b, v, inside)
		v.Flags |= flagSafe
	} else if l.isSmall(a.Root) {
		exact = l.narrowIndices(&a)
	}
	if interleaved {
		exact = l.interleave(&a, granule) && exact
	}
	v.Args[0] = l.address(a, exact)
}

// isSmall reports whether a root starts an object of at most abi.MaxBufferBytes.
func (l *flattener) isSmall(root *ir.Value) bool {
	if object := l.boundsOf(root); object != nil {
		return object.offset == nil
	}
	return l.options.SmallBuffers && root.Op == ir.OpLoad && pass.RootOf(root.Args[0]) == l.f.Params[slotsParam]
}

// narrowIndices sums an unchecked address's terms in 32 bits, and reports whether
// it could. Whatever wraps on the way, the sum for an access inside a small object is right.
func (l *flattener) narrowIndices(a *pass.Address) bool {
	if len(a.Terms) == 0 || a.Offset <= -exactSlack || a.Offset >= exactSlack {
		return false
	}
	b, sum := l.b, pass.Term{Index: i32(l.b, 0)}
	for _, term := range a.Terms {
		sum.Stride = gcd(sum.Stride, term.Stride)
	}
	for _, term := range slices.Backward(a.Terms) {
		sum.Index = b.Add(b.Mul(pass.Narrow(b, term.Index), b.Int(ir.I32, term.Stride/sum.Stride)), sum.Index)
	}
	a.Terms = []pass.Term{sum}
	return true
}

func addGuard(b *ir.Builder, access, guard *ir.Value) {
	if old := access.Guard(); old != nil {
		access.Args[len(access.Args)-1] = b.And(old, guard)
	} else if !guard.Is(1) {
		access.Args = append(slices.Clip(access.Args), guard)
	}
}

// testIndices returns whether an access lies within limit bytes. It works in 32
// bits, tests each index so that nothing wraps, and leaves the indices that wide.
func (l *flattener) testIndices(a *pass.Address, limit *ir.Value, bytes int64) *ir.Value {
	b := l.b
	if a.Offset+bytes >= 1<<31 {
		return b.Bool(false)
	}
	// room is how many offsets, from a.Offset on, are inside.
	room := b.Intrinsic(ir.USubSat, limit, b.Int(ir.I32, a.Offset+bytes-1))
	inside, sum := b.Bool(true), i32(b, 0)
	if len(a.Terms) == 0 {
		return b.Compare(ir.NE, room, sum)
	}
	for i := range a.Terms {
		term := &a.Terms[i]
		stride := int(min(term.Stride, 1<<31))
		if term.Index.Type.Bits < 32 {
			term.Index = b.Resize(term.Index, ir.I32, true)
		}
		inside = b.And(inside, b.Compare(ir.ULT, term.Index, b.Resize(divideUp(b, room, stride), term.Index.Type, false)))
		term.Index = b.Resize(term.Index, ir.I32, false)
		if sum = b.Add(sum, b.Mul(term.Index, i32(b, stride))); i > 0 {
			inside = b.And(inside, b.Compare(ir.ULT, sum, room))
		}
	}
	return inside
}

// offsetIn returns an address's distance from the start of its object, as an i64.
func (l *flattener) offsetIn(object *bounds, a pass.Address) *ir.Value {
	b := l.b
	offset := b.Int(ir.I64, a.Offset)
	if object.offset != nil {
		offset = b.Add(object.offset, offset)
	}
	for _, term := range a.Terms {
		offset = b.Add(b.Mul(b.Resize(term.Index, ir.I64, true), b.Int(ir.I64, term.Stride)), offset)
	}
	return offset
}

// exactSlack is how far an index may be from one that has passed its bounds
// test and still not have wrapped. abi.MaxBufferBytes leaves room for twice that.
const exactSlack = 1 << 18

// address builds an address. Exact says that its indices are in bounds wherever it is used.
func (l *flattener) address(a pass.Address, exact bool) *ir.Value {
	b, pointer := l.b, a.Root
	for _, term := range a.Terms {
		index, extension := term.Index, ir.OpSExt
		if index.Type == ir.I64 && (index.Op == ir.OpSExt || index.Op == ir.OpZExt) && index.Flags == 0 {
			index, extension = index.Args[0], index.Op
		}
		// A constant leaves the index where it cannot carry, so that neighbours share the rest.
		if rest, c := pass.PlusConstant(index); index.Type == ir.I64 || exact && c > -exactSlack && c < exactSlack ||
			c > 0 && bits.Len64(uint64(c)) <= min(pass.TrailingZeros(rest), index.Type.Bits-1) {
			index, a.Offset = rest, a.Offset+c*term.Stride
		}
		wide := b.Cast(extension, index, ir.I64)
		if exact && wide != index && !wide.IsConstant() {
			wide.Flags = flagExact
		}
		pointer = b.GEP(b.Array(ir.I8, int(term.Stride)), pointer, wide)
	}
	return b.Offset(pointer, a.Offset)
}

func (l *flattener) bytesLeft(v *ir.Value) *ir.Value {
	b, a := l.b, pass.Decompose(l.m, v.Args[0])
	if l.boundsOf(a.Root) == nil {
		l.refuse(spirv.Unsupported, v.Pos, "the length of an array in a buffer that is not known here")
		return i32(b, 0)
	}
	object := l.boundsOf(a.Root)
	return b.Intrinsic(ir.USubSat, object.bytes, b.Resize(l.offsetIn(object, a), ir.I32, false))
}
