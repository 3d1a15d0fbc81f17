package gpu

import (
	"strconv"

	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/backend/simt"
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// expand replaces SPIR-V's builtins by plain instructions and the vendor's intrinsics.
func (k *function) expand() {
	if v := simt.ReadBeyondGrid(k.F); v != nil && !k.machine.HasLaunchRecords {
		k.unsupported(v.Pos, simt.BeyondGrid)
	}
	texelPointers := k.expandTexelPointers()
	// A shared body may leave a builtin of our own, which the second round takes.
	for range 2 {
		k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
			if builtin.Of(v) == nil {
				return v
			}
			k.lanes = k.active[v.Block]
			if k.lanes != nil {
				k.lanes = k.lanes.Resolved()
			}
			if len(v.Args) > 0 && texelPointers[v.Args[0]] {
				return k.expandTexelAtomic(b, v)
			}
			return k.expandBuiltin(b, v)
		})
	}
}

func (k *function) expandBuiltin(b *ir.Builder, v *ir.Value) *ir.Value {
	switch call := builtin.Of(v); {
	case call.Op() == spirv.OpControlBarrier:
		k.controlBarrier(b, v)
		return nil
	case call.Op() == spirv.OpUntypedPrefetchKHR:
		return nil
	}
	body, err := k.Vendor.Expand(b, v)
	k.check(v.Pos, err)
	if body != v || err != nil {
		return body
	}
	shared := func(b *ir.Builder, v *ir.Value) *ir.Value { return simt.Expand(k, b, v) }
	for _, family := range [...]func(*ir.Builder, *ir.Value) *ir.Value{builtin.ExpandAtomic, shared, k.approximate} {
		if body := family(b, v); body != v {
			return body
		}
	}
	body, err = builtin.Expand(b, v)
	if err != nil {
		k.Refuse(spirv.Unsupported, v.Pos, "%v", err)
		return v
	}
	if body == v {
		k.unsupported(v.Pos, builtin.Of(v))
	}
	return body
}

func (k *function) controlBarrier(b *ir.Builder, v *ir.Value) {
	scope, _ := simt.ScopeOf(v)
	fence := Fence{builtin.ScopeOf(v.Args[1]), builtin.OrderingOf(v.Args[2])}
	switch {
	case v.Args[2].Is(0) && k.Shader && scope != spirv.ScopeSubgroup:
		// Old producers write GLSL's barrier() so, and it orders shared variables.
		fence = Fence{ir.ScopeWorkgroup, ir.AcquireRelease}
	case v.Args[2].Is(0):
		fence = Fence{}
	case fence.Order == ir.Monotonic: // they also name the memory but no ordering
		fence.Order = ir.AcquireRelease
	}
	switch {
	case scope == spirv.ScopeWorkgroup, scope == spirv.ScopeDevice && k.Shader:
		k.Vendor.WorkgroupBarrier(b, fence)
	case scope == spirv.ScopeSubgroup:
		k.Vendor.SubgroupBarrier(b, k.lanes, fence)
	case scope == spirv.ScopeInvocation:
		builtin.Fence(b, v.Args[1], v.Args[2])
	default:
		k.unsupported(v.Pos, "a barrier for more than a workgroup, or whose scope is not a constant,")
	}
}

// maxClearedBytes is the size of the largest private variable that starts as
// zero. LLVM keeps small ones in registers, where it may take a branch on an
// unwritten part to be unreachable.
const maxClearedBytes = 256

// legalise leaves only what LLVM compiles rightly for the vendor.
func (k *function) legalise() {
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Scope == ir.ScopeSystem && k.Shader { // Vulkan has no wider scope, so it was not a constant
			v.Scope = ir.ScopeDevice
		}
		switch {
		case v.Op == ir.OpFRem: // LLVM's is not exact on GPUs
			return builtin.Remainder(b, v.Args[0], v.Args[1])
		case v.IsIntrinsic(ir.RoundEven) && v.Type.Scalar() != ir.BF16: // old LLVMs select only its twin
			return rint(b, v.Args[0])
		case v.Op == ir.OpFence && v.Scope == ir.ScopeThread:
			return nil
		case v.Op == ir.OpLoad && v.Flags&ir.Invariant != 0 && len(v.Args) == 1:
			return loadFromDescriptor(b, v)
		}
		return pass.ExpandGuard(b, v)
	})
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op.IsAccess() && v.Order != ir.NotAtomic && analysis.RootOf(v.Args[0]).Op == ir.OpAlloca {
			return privateAtomic(b, v)
		}
		legal, err := k.Vendor.Legalise(b, v)
		k.check(v.Pos, err)
		return legal
	})
	k.placeAllocas()
	pass.DeadCode(k.F)
}

// placeAllocas moves the allocas to the private address space.
func (k *function) placeAllocas() {
	k.F.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpAlloca {
			return v
		}
		pointer := flat(b, b.Like(v, ir.Pointer(k.machine.PrivateSpace)))
		if bytes := b.SizeOf(v.Elem); bytes <= maxClearedBytes {
			b.IntrinsicOf(ir.Void, ir.MemSet, pointer, b.Zero(ir.I8), b.Int(ir.I64, bytes))
		}
		return pointer
	})
}

func rint(b *ir.Builder, x *ir.Value) *ir.Value {
	members := b.Members(x)
	for i, member := range members {
		members[i] = Call(b, "llvm.rint.f"+strconv.Itoa(member.Type.Bits), 0, member.Type, member)
	}
	return b.Compose(x.Type, members...)
}

// privateAtomic does without the atomic instructions, which private memory lacks.
func privateAtomic(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Op == ir.OpLoad || v.Op == ir.OpStore {
		v.Order = ir.NotAtomic
		return v
	}
	old := b.Load(v.Type, v.Args[0], 0)
	if v.Op == ir.OpCmpXchg {
		b.Store(v.Args[0], b.Select(b.Compare(ir.EQ, old, v.Args[1]), v.Args[2], old), 0)
	} else {
		b.Store(v.Args[0], simt.Update(b, ir.RMW(v.Imm), old, v.Args[1]), 0)
	}
	return old
}
