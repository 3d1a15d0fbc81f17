package simd

import (
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
)

// exactSlack is how far an index may be from one that has passed its bounds
// test and still not have wrapped. abi.MaxBufferBytes leaves room for twice that.
const exactSlack = 1 << 18

// placeAddresses gives private objects their memory, and leaves only GEPs that have one 64-bit index.
// A private object is interleaved where it can be: each lane has a granule before the next lane's follows.
func (f *Function) placeAddresses() {
	f.known = nil
	m, granules, homes := f.F.Module, map[*ir.Value]int64{}, map[*ir.Value]func(*ir.Builder) *ir.Value{}
	for _, object := range analysis.Allocas(f.F) {
		granule := int64(1)
		for _, a := range object.Accesses {
			granule = max(granule, m.SizeOf(a.AccessType()))
		}
		align := min(max(int64(object.Root.Align), granule), 2*CacheLine)
		stride := (m.SizeOf(object.Root.Elem) + align - 1) / align * align
		home := f.Launcher.Reserve(object.Root.Pos, stride*int64(f.Width), max(align, CacheLine))
		if object.All(func(a analysis.Access) bool {
			unit := a.StrideWithin(granule)
			return a.OffsetWithin(unit)+m.SizeOf(a.AccessType()) <= unit
		}) {
			granules[object.Root], stride = granule, granule
		}
		homes[object.Root] = func(b *ir.Builder) *ir.Value {
			return buildAddress(b, analysis.Address{Root: home(b), Terms: []analysis.Term{{Index: Lane(b), Stride: stride}}}, true)
		}
	}
	f.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op.IsAccess() {
			f.placeAccess(b, v, granules)
		}
		return v
	})
	pass.DeadCode(f.F)
	pass.DropMarks(f.F)
	f.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op == ir.OpAlloca:
			return homes[v](b)
		case v.Op == ir.OpGEP && (len(v.Args) != 2 || v.Args[1].Type != ir.I64):
			a := analysis.Address{Root: v.Args[0]}
			a.AddGEP(m, v)
			return buildAddress(b, a, false)
		}
		return v
	})
}

func (f *Function) placeAccess(b *ir.Builder, v *ir.Value, granules map[*ir.Value]int64) {
	a, isExact := analysis.Decompose(b.Module, v.Args[0]), v.Flags&ir.Exact != 0
	if v.Flags&ir.Safe == 0 && (pass.SpaceOf(a.Root) != 0 || a.Root.Global() != nil) {
		isExact = narrowIndices(b, &a)
	}
	if granule, ok := granules[a.Root]; ok {
		isExact = interleave(b, &a, granule, int64(f.Width)) && isExact
	}
	// A wide access that is made like v may start at any element.
	v.Align = min(v.Align, uint32(b.SizeOf(v.AccessType())))
	v.Flags, v.Args[0] = v.Flags&^ir.Exact, buildAddress(b, a, isExact)
}

// interleave turns an address in one lane's object into one among all lanes' granules.
// It reports whether the indices are still those that were tested.
func interleave(b *ir.Builder, a *analysis.Address, granule, lanes int64) (isSame bool) {
	if a.StrideWithin(granule) != granule { // as when a loop clears the object byte by byte
		offset, size := b.Resize(new(pass.Extent).OffsetOf(b, *a), ir.I32, false), b.Int(ir.I32, granule)
		a.Offset, a.Terms = 0, []analysis.Term{{Index: b.Binary(ir.OpUDiv, offset, size), Stride: granule * lanes}, {Index: b.Binary(ir.OpURem, offset, size), Stride: 1}}
		return false
	}
	for i := range a.Terms {
		a.Terms[i].Stride *= lanes
	}
	within := a.OffsetWithin(granule)
	a.Offset = (a.Offset-within)*lanes + within
	return true
}

// narrowIndices sums an unchecked address's terms in 32 bits, and reports whether it
// could. Whatever wraps on the way, the sum for an access inside an object under 2 GiB is right.
func narrowIndices(b *ir.Builder, a *analysis.Address) bool {
	if len(a.Terms) == 0 || a.Offset <= -exactSlack || a.Offset >= exactSlack {
		return false
	}
	sum := analysis.Term{Index: i32(b, 0), Stride: a.StrideWithin(0)}
	for _, term := range slices.Backward(a.Terms) {
		sum.Index = b.Add(b.Mul(pass.Narrow(b, term.Index), b.Int(ir.I32, term.Stride/sum.Stride)), sum.Index)
	}
	a.Terms = []analysis.Term{sum}
	return true
}

// buildAddress takes isExact to say that the indices are in bounds wherever the address is used.
func buildAddress(b *ir.Builder, a analysis.Address, isExact bool) *ir.Value {
	pointer := a.Root
	for _, term := range a.Terms {
		index, extension := term.Index, ir.OpSExt
		if index.Type == ir.I64 && (index.Op == ir.OpSExt || index.Op == ir.OpZExt) && index.Flags == 0 {
			index, extension = index.Args[0], index.Op
		}
		// A constant leaves the index where it cannot carry, so that neighbours share the rest.
		if rest, c := analysis.PlusConstant(index); index.Type == ir.I64 || isExact && c > -exactSlack && c < exactSlack ||
			c > 0 && bits.Len64(uint64(c)) <= min(analysis.TrailingZeros(rest), index.Type.Bits-1) {
			index, a.Offset = rest, a.Offset+c*term.Stride
		}
		wide := b.Resize(index, ir.I64, extension == ir.OpSExt)
		if isExact && wide != index && wide.Op == extension {
			wide.Flags = ir.Exact
		}
		pointer = b.GEP(b.Array(ir.I8, int(term.Stride)), pointer, wide)
	}
	return b.Offset(pointer, a.Offset)
}

// shareAddresses takes the constants that copying has added out of exact indices,
// so that neighbouring accesses have one base again.
func shareAddresses(f *ir.Func) {
	const reach = 1024
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !v.Op.IsAccess() {
			return v
		}
		a := analysis.Decompose(b.Module, v.Args[0])
		for i, term := range slices.Backward(a.Terms) {
			if index := term.Index; index.Op == ir.OpSExt && index.Flags&ir.Exact != 0 {
				if rest, c := analysis.PlusConstant(index.Args[0]); c > -reach && c < reach {
					a.Terms[i].Index, a.Offset = b.Like(index, index.Type, rest), a.Offset+c*term.Stride
				}
			}
		}
		v.Args[0] = pass.BuildAddress(b, a)
		return v
	})
	pass.MergeValues(f)
}
