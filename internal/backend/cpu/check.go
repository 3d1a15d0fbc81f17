package cpu

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/analysis"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/internal/pass"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/sanitize"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func (k *kernel) addChecks() {
	if k.Options.Bounds == options.Checked {
		k.sanitizer.Watch(k.F, primitives{kernel: k}, opBarrier.matches, opSubgroupBarrier.matches)
	}
}

func (k *kernel) guardAccesses() {
	policy := pass.Bounds{Size: ir.I32, IsRobust: k.Shader && k.Options.Bounds != options.Off}
	if options.Reports(k.Options.Bounds) {
		policy.IsRobust, policy.Report = true, k.sanitizer.OutOfRange(primitives{kernel: k})
		if k.stage != nil {
			policy.Report = k.sanitizer.OutOfRange(stageChecks{primitives{kernel: k}})
		}
	}
	k.GuardAccesses(policy)
}

// The rest makes primitives a sanitize.Target.

func (primitives) Subgroup(b *ir.Builder) *ir.Value { return b.Func.Params[subgroupParam] }

func (k primitives) Findings(b *ir.Builder) *ir.Value {
	k.abi.Reports = true
	return dispatchField(b, ir.Ptr, findingsField, 0)
}

func (k primitives) WorkgroupMemory(b *ir.Builder) []sanitize.Region {
	variables := cmp.Or(k.arena.exchange, k.arena.workgroupBytes) // collectives keep their own order
	regions := []sanitize.Region{{Base: b.Func.Params[arenaParam], Size: func(b *ir.Builder) *ir.Value { return b.Int(ir.I64, variables) }}}
	for _, slot := range k.localSlots() {
		regions = append(regions, sanitize.Region{Base: localBase(b, slot), Size: func(b *ir.Builder) *ir.Value { return slotSize(b, slotAt(b, slot)) }})
	}
	return regions
}

func (k primitives) Cleared(b *ir.Builder, bytes int64, used func(*ir.Builder) *ir.Value) *ir.Value {
	offset := k.arena.forWorkgroup(bytes, 0)
	k.arena.cleared = append(k.arena.cleared, extent{offset, bytes, used})
	return b.Offset(b.Func.Params[arenaParam], offset)
}

func (k primitives) BufferShadows(b *ir.Builder) (s sanitize.Shadows, ok bool) {
	if !k.variant.Managed {
		return s, false
	}
	const at = unsafe.Offsetof(abi.ManagedDispatch{}.Shadows)
	s.Base = dispatchField(b, ir.I64, at+unsafe.Offsetof(abi.Shadows{}.Base), 0)
	s.Unordered = dispatchField(b, ir.I32, at+unsafe.Offsetof(abi.Shadows{}.Unordered), 0)
	s.First = dispatchField(b, ir.I32, at+unsafe.Offsetof(abi.Shadows{}.First), 0)
	index := i32(b, 0)
	for d := 2; d >= 0; d-- {
		id := k.GroupID(b, d)
		if k.variant.Regions && k.Shader { // only a shader's grid has a base
			id = b.Sub(id, dispatchField(b, ir.I32, baseField, d))
		}
		index = b.Add(b.Mul(index, dispatchField(b, ir.I32, groupsField, d)), id)
	}
	s.Self = b.Add(s.First, index)
	return s, true
}

func (k primitives) IsInitialised(root *ir.Value) bool {
	if !pass.IsMark(root) {
		return slices.ContainsFunc(k.Variables, func(v *lower.Variable) bool { return v.Class == spirv.StorageClassWorkgroup && v.IsInitialised })
	}
	a := analysis.Decompose(k.Module, root.Args[0])
	return len(a.Terms) == 0 && slices.ContainsFunc(k.arena.cleared, func(e extent) bool { return e.offset == a.Offset })
}
