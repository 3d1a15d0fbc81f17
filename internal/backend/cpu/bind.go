package cpu

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

var handleKinds = map[lower.Resource]abi.ParamKind{
	lower.ImageHandle: abi.ImageHandle, lower.SamplerHandle: abi.SamplerHandle, lower.SampledImageHandle: abi.SampledImageHandle,
}

func slotAt(b *ir.Builder, n int) *ir.Value {
	return b.Offset(b.Func.Params[slotsParam], int64(n)*slotBytes)
}

func slotSize(b *ir.Builder, slot *ir.Value) *ir.Value {
	return loadFixed(b, ir.I64, b.Offset(slot, slotSizeField))
}

// loadArguments reads a kernel's arguments from their slots.
func (k *kernel) loadArguments(b *ir.Builder) []*ir.Value {
	values := make([]*ir.Value, len(k.entry.Args))
	for i, arg := range k.entry.Args {
		t, slot := k.entry.Func.Params[i].Type, slotAt(b, i)
		param := abi.Param{Name: arg.Name, Arg: i}
		switch {
		case arg.Resource == lower.OtherHandle:
			k.Refuse(spirv.Unsupported, k.F.Pos, "argument %d, a %s, on the cpu target", i, arg.TypeName)
			values[i] = b.Zero(t)
		case arg.Resource != lower.NoHandle:
			param.Kind, values[i] = handleKinds[arg.Resource], loadFixed(b, t, slot)
		case arg.ByValue != nil:
			param.Kind, param.Bytes, values[i] = abi.Value, uint64(b.SizeOf(arg.ByValue)), loadFixed(b, t, slot)
		case arg.IsPointer && arg.Class == spirv.StorageClassWorkgroup:
			param.Kind, values[i] = abi.Local, localMemory(b, i)
		case arg.IsPointer:
			param.Kind, values[i] = abi.Buffer, loadFixed(b, t, slot)
			param.ReadOnly, param.Has32BitAddress = arg.Class == spirv.StorageClassUniformConstant, k.Has32BitAddresses
			if k.Options.SmallBuffers {
				values[i] = pass.GlobalSpace.Mark(b, values[i], b.Resize(slotSize(b, slot), ir.I32, false))
			}
		default:
			param.Kind, param.Bytes = abi.Value, uint64(b.SizeOf(t))
			values[i] = loadFixed(b, t, loadFixed(b, ir.Ptr, slot))
			values[i].Align = 1
			if scalar := t.Scalar(); !t.IsAggregate() && scalar != ir.BF16 && scalar.Bits <= 64 && (!t.IsVector() || !t.IsOddInt()) {
				letter := map[ir.Kind]string{ir.KindInt: "i", ir.KindFloat: "f"}[scalar.Kind]
				param.Scalar, param.Components = fmt.Sprint(letter, 8*b.SizeOf(scalar)), t.Count()
			}
		}
		k.abi.Params = append(k.abi.Params, param)
	}
	return values
}

// bind gives each module-scope variable its place: a private one becomes local,
// and the others are found through the slots, the arena or the instance block.
func (k *kernel) bind() {
	simt.LocalisePrivates(k.Program, k.F)
	pass.Promote(k.F)
	pass.DeadCode(k.F)
	binder := &binder{kernel: k, slots: map[*ir.Global]int{}, offsets: maps.Clone(k.pinned.offsets)}
	k.taken = pass.AddressTaken(k.F)
	binder.place(pass.Reachable(k.F))
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op == ir.OpGEP {
			if variable := k.variables[v.Args[0].Global()]; variable != nil && variable.IsArray {
				return binder.descriptorElement(b, v, variable)
			}
		}
		return v
	})
	pass.SubstituteGlobals(k.F, binder.addressOf)
}

type binder struct {
	*kernel
	slots   map[*ir.Global]int
	offsets map[*ir.Global]int64 // in the arena
	specs   map[*ir.Global]bool
}

func (r *binder) place(used map[ir.Symbol]bool) {
	var resources, blocks []*lower.Variable
	for _, v := range r.Variables {
		switch g := v.Global; {
		case !used[g], r.offsets[g] != 0, isDynamic(v):
		case v.IsOverlaid:
			blocks = append(blocks, v)
		case v.Class == spirv.StorageClassWorkgroup:
			r.placeInWorkgroup(v)
		case !r.Shader && g.Init != nil:
		case r.Shader && v.Resource != lower.OtherHandle && (v.Resource != lower.NoHandle || v.Class == spirv.StorageClassUniform ||
			v.Class == spirv.StorageClassStorageBuffer || v.Class == spirv.StorageClassPushConstant):
			resources = append(resources, v)
		case !r.Shader:
			r.Refuse(spirv.Malformed, v.Pos, "the variable %q is imported, and no module that was linked exports it", g.Name)
		default:
			r.Refuse(spirv.Unsupported, v.Pos, "a variable of this type in the storage class %v on the cpu target", v.Class)
		}
	}
	r.placeInWorkgroup(blocks...)
	slices.SortStableFunc(resources, func(a, b *lower.Variable) int {
		x, y := resourceParam(a), resourceParam(b)
		return cmp.Or(cmp.Compare(x.Set, y.Set), cmp.Compare(x.Binding, y.Binding))
	})
	for _, v := range resources {
		r.slots[v.Global] = r.addParam(resourceParam(v))
	}
	r.specs = map[*ir.Global]bool{}
	for _, spec := range r.Specs {
		if g := spec.Global; used[g] {
			r.specs[g] = true
			r.slots[g] = r.addParam(abi.Param{
				Kind: abi.SpecConstant, Name: spec.Name, Arg: -1, Binding: spec.ID, Bytes: uint64(r.Module.SizeOf(g.Type)), Default: g.Init.Imm,
			})
		}
	}
}

// placeInWorkgroup gives the variables one place.
func (r *binder) placeInWorkgroup(variables ...*lower.Variable) {
	var bytes, align int64
	for _, v := range variables {
		bytes, align = max(bytes, r.Module.SizeOf(v.Global.Type)), max(align, v.Global.Align)
	}
	for i, v := range variables {
		if i == 0 {
			r.offsets[v.Global] = r.arena.forWorkgroup(bytes, align)
		}
		r.offsets[v.Global] = r.offsets[variables[0].Global]
		if v.IsInitialised {
			r.arena.cleared = append(r.arena.cleared, extent{offset: r.offsets[v.Global], bytes: r.Module.SizeOf(v.Global.Type)})
		}
	}
}

func resourceParam(v *lower.Variable) abi.Param {
	param := abi.Param{Name: v.Name, Block: v.Block, Arg: -1, IsArray: v.IsArray, Count: v.Count, ReadOnly: v.ReadOnly}
	param.Set, _ = v.Literal(spirv.DecorationDescriptorSet)
	param.Binding, _ = v.Literal(spirv.DecorationBinding)
	switch {
	case v.Resource != lower.NoHandle:
		param.Kind = handleKinds[v.Resource]
	case v.Class == spirv.StorageClassPushConstant:
		param.Kind, param.Bytes = abi.PushConstants, uint64(v.Bytes)
	default:
		param.Kind, param.Bytes = abi.Buffer, uint64(v.Bytes)
	}
	return param
}

// addParam returns the number of a slot, which variables that alias share.
func (r *binder) addParam(param abi.Param) int {
	for i := range r.abi.Params {
		old := &r.abi.Params[i]
		if old.Arg < 0 && old.Kind == param.Kind && old.Set == param.Set && old.Binding == param.Binding && old.IsArray == param.IsArray {
			old.Bytes, old.Count, old.ReadOnly = min(old.Bytes, param.Bytes), max(old.Count, param.Count), old.ReadOnly && param.ReadOnly
			return i
		}
	}
	r.abi.Params = append(r.abi.Params, param)
	return len(r.abi.Params) - 1
}

func (r *binder) addressOf(b *ir.Builder, g *ir.Global) *ir.Value {
	if isDynamic(r.variables[g]) {
		return r.dynamicMemory(b)
	}
	bytes := b.Int(ir.I32, b.SizeOf(g.Type))
	if offset, ok := r.offsets[g]; ok {
		return pass.ThreadSpace.Mark(b, b.Offset(r.F.Params[arenaParam], offset), bytes)
	}
	if offset, ok := r.instance[g]; ok {
		return b.Offset(dispatchField(b, ir.Ptr, instanceField, 0), offset)
	}
	n, ok := r.slots[g]
	switch {
	case !ok:
		g.Linkage = ir.Internal
		return g.Address
	case r.specs[g]:
		return pass.ConstantSpace.Mark(b, b.Offset(slotAt(b, n), slotSizeField), bytes)
	case r.variables[g].IsArray:
		r.Refuse(spirv.Unsupported, b.Pos, "a use of the whole descriptor array %q", g.Name)
	}
	return resource(b, r.variables[g], slotAt(b, n), b.Bool(true))
}

// resource returns the address of a buffer, or of a handle, which is the slot itself.
func resource(b *ir.Builder, v *lower.Variable, slot, exists *ir.Value) *ir.Value {
	if v.Resource != lower.NoHandle {
		return pass.ConstantSpace.Mark(b, slot, b.Int(ir.I32, slotBytes))
	}
	s := pass.GlobalSpace
	if v.ReadOnly && v.Class != spirv.StorageClassStorageBuffer && !v.IsBufferBlock {
		s = pass.ConstantSpace
	}
	bytes := b.Resize(b.Intrinsic(ir.UMin, slotSize(b, slot), b.Int(ir.I64, abi.MaxBufferBytes)), ir.I32, false)
	return s.Mark(b, loadFixed(b, ir.Ptr, slot), b.Select(exists, bytes, i32(b, 0)))
}

// descriptorElement replaces a GEP into a descriptor array. Past its end, a
// buffer is empty and a handle is the first one.
func (r *binder) descriptorElement(b *ir.Builder, gep *ir.Value, v *lower.Variable) *ir.Value {
	t, indices, n := v.Global.Type, gep.Args[2:], b.Zero(ir.I64)
	for ; t.Kind == ir.KindArray; t, indices = t.Elem, indices[1:] {
		if len(indices) == 0 {
			return r.addressOf(b, v.Global)
		}
		n = b.Add(b.Mul(n, b.Int(ir.I64, int64(t.Len))), b.Resize(indices[0], ir.I64, true))
	}
	array := slotAt(b, r.slots[v.Global])
	exists := b.Compare(ir.ULT, n, slotSize(b, array))
	slot := b.GEP(b.Array(ir.I8, int(slotBytes)), loadFixed(b, ir.Ptr, array), b.Select(exists, n, b.Zero(ir.I64)))
	return b.GEP(t, resource(b, v, slot, exists), append([]*ir.Value{i32(b, 0)}, indices...)...)
}
