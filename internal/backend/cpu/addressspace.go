package cpu

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// addressSpace gives objects their 32-bit addresses. From the bottom come the program-scope variables, alike in
// all of a module's kernels, then the buffers, alike in all workgroups, then the local arguments. The other
// variables come down from the top. A pointer's address follows from how it was computed, and an address's
// pointer from the object that it falls in.
type addressSpace struct {
	*kernel
	objects   []placedObject
	addresses map[*ir.Value]*ir.Value // by the root that starts an object
	mirror    mirror
	// What is free lies between bottom, an i64, and top.
	bottom *ir.Value
	top    int64
}

// placedObject has an i32 address and size.
type placedObject struct{ start, address, bytes *ir.Value }

const (
	// margin is how far outside its object an address may stray. Buffers keep their alignment up to it.
	margin = 4096
	// unplaced is the room at each end for the small numbers that stand for no object, such as null.
	unplaced = 1 << 16
)

func roomFor(bytes int64) int64 { return roundUp(bytes, margin) + 2*margin }

func (k *kernel) newAddressSpace() *addressSpace {
	s := &addressSpace{kernel: k, addresses: map[*ir.Value]*ir.Value{}, top: 1<<32 - unplaced}
	s.mirror = mirror{t: ir.I32, merges: map[*ir.Value]*ir.Value{}, leaf: s.addressOf}
	end := int64(unplaced)
	for _, v := range k.Variables {
		if g := v.Global; g.Init != nil && v.Class != spirv.StorageClassWorkgroup {
			s.placeVariable(g.Address, end, k.Module.SizeOf(g.Type))
			end += roomFor(k.Module.SizeOf(g.Type))
		}
	}
	s.bottom = k.Module.Int(ir.I64, end)
	pass.BeforeEnd(k.F.Blocks[0], func(b *ir.Builder) {
		s.placeBuffers(b)
		s.placeLocals(b)
	})
	return s
}

func (s *addressSpace) place(root *ir.Value, object placedObject) {
	s.addresses[root], s.objects = object.address, append(s.objects, object)
}

func (s *addressSpace) placeVariable(v *ir.Value, room, bytes int64) {
	s.place(v, placedObject{v, s.Module.Int(ir.I32, room+margin), s.Module.Int(ir.I32, bytes)})
}

func roundDownToMargin(b *ir.Builder, n *ir.Value) *ir.Value { return b.And(n, b.Int(ir.I64, -margin)) }

// placeBuffers closes the gaps between the buffers, so that those that overlap still do.
func (s *addressSpace) placeBuffers(b *ir.Builder) {
	type buffer struct {
		arg                                int
		start, bytes, low, high, ownedFrom *ir.Value
	}
	var buffers []buffer
	for i, param := range s.abi.Params {
		if param.Kind == abi.Buffer {
			start, bytes := loadFixed(b, ir.Ptr, slotAt(b, i)), slotSize(b, slotAt(b, i))
			first := b.Cast(ir.OpPtrToInt, start, ir.I64)
			low := roundDownToMargin(b, b.Intrinsic(ir.USubSat, first, b.Int(ir.I64, margin)))
			high := roundDownToMargin(b, b.Add(b.Add(first, bytes), b.Int(ir.I64, 2*margin)))
			buffers = append(buffers, buffer{i, start, bytes, low, high, low})
		}
	}
	// Of the host's pages, each buffer owns those that no lower one has.
	for i := range buffers {
		own := &buffers[i]
		for j, other := range buffers {
			if j == i {
				continue
			}
			isLower := b.Compare(ir.ULT, other.low, own.low)
			if j < i {
				isLower = b.Compare(ir.ULE, other.low, own.low)
			}
			own.ownedFrom = b.Select(isLower, b.Intrinsic(ir.UMax, own.ownedFrom, other.high), own.ownedFrom)
		}
	}
	compressed := func(host *ir.Value) *ir.Value {
		address := s.bottom
		for _, own := range buffers {
			address = b.Add(address, b.Intrinsic(ir.USubSat, b.Intrinsic(ir.UMin, host, own.high), own.ownedFrom))
		}
		return address
	}
	for _, own := range buffers {
		address := b.Resize(compressed(b.Cast(ir.OpPtrToInt, own.start, ir.I64)), ir.I32, false)
		address = b.Select(b.Compare(ir.EQ, own.start, b.Zero(ir.Ptr)), i32(b, 0), address)
		s.place(s.arguments[own.arg], placedObject{own.start, address, b.Resize(own.bytes, ir.I32, false)})
	}
	s.bottom = compressed(b.Int(ir.I64, -1))
}

func (s *addressSpace) placeLocals(b *ir.Builder) {
	for _, i := range s.localSlots() {
		address, bytes := b.Add(s.bottom, b.Int(ir.I64, margin)), slotSize(b, slotAt(b, i))
		s.place(s.arguments[i], placedObject{localBase(b, i), b.Resize(address, ir.I32, false), b.Resize(bytes, ir.I32, false)})
		s.bottom = roundDownToMargin(b, b.Add(b.Add(address, bytes), b.Int(ir.I64, 2*margin)))
	}
}

// convert replaces the conversions, and traps if the objects do not fit.
func (s *addressSpace) convert() {
	replaceAll(s.F, isAddress32, func(v *ir.Value) *ir.Value { return s.mirror.before(v, v.Args[0]) })
	start := s.F.Blocks[0].Terminator()
	s.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v == start {
			b.When(b.Compare(ir.SGT, s.bottom, b.Int(ir.I64, s.top)), func() { b.IntrinsicOf(ir.Void, ir.Trap) })
		} else if isPointerAt32(v) {
			return s.pointerAt(b, v.Args[0])
		}
		return v
	})
	s.F.SortBlocks()
}

func (s *addressSpace) addressOf(b *ir.Builder, pointer *ir.Value) *ir.Value {
	a := analysis.Decompose(b.Module, pointer)
	return b.Add(s.addressOfRoot(b, a.Root), offset32(b, a))
}

func (s *addressSpace) addressOfRoot(b *ir.Builder, root *ir.Value) *ir.Value {
	var held *ir.Type
	switch g := root.Global(); {
	case s.addresses[root] != nil:
		return s.addresses[root]
	case isMerge(root):
		return s.mirror.ofMerge(root)
	case isPointerAt32(root):
		return root.Args[0]
	case root.Is(0) || root.Op == ir.OpUndef:
		return i32(b, 0)
	case root.Op == ir.OpAlloca:
		held, root.Align = root.Elem, max(root.Align, lower.Address32Align)
	case g != nil && g.Init != nil && !isDynamic(s.variables[g]):
		held = g.Type
	default:
		s.Refuse(spirv.Unsupported, b.Pos, "with 32-bit addressing, a pointer in memory or as an integer that is to a function, to imported "+
			"memory or from a call that is not inlined; compile the kernel for spirv64")
		return i32(b, 0)
	}
	s.top -= roomFor(b.SizeOf(held))
	s.placeVariable(root, s.top, b.SizeOf(held))
	return s.addresses[root]
}

// pointerAt gives for an address outside all objects a pointer that only compares right.
func (s *addressSpace) pointerAt(b *ir.Builder, address *ir.Value) *ir.Value {
	pointer := b.Cast(ir.OpIntToPtr, b.Resize(address, ir.I64, true), ir.Ptr)
	for _, object := range slices.Backward(s.objects) {
		offset := b.Sub(address, object.address)
		isNear := b.Compare(ir.ULT, b.Add(offset, i32(b, margin)), b.Add(object.bytes, i32(b, 2*margin)))
		pointer = b.Select(isNear, b.GEP(ir.I8, object.start, offset), pointer)
	}
	return pointer
}
