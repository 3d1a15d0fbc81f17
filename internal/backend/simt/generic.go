package simt

import (
	"github.com/spirv2ll/spirv2ll/internal/builtin"
	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// expandGeneric answers a question about a generic pointer. It returns v if that is none.
func (k *expander) expandGeneric(b *ir.Builder, v *ir.Value) *ir.Value {
	switch builtin.Of(v).Op() {
	case spirv.OpGenericCastToPtrExplicit:
		shared, private := k.Classify(b, v.Args[0])
		matches, ok := map[spirv.StorageClass]*ir.Value{
			spirv.StorageClassWorkgroup: shared, spirv.StorageClassFunction: private,
			spirv.StorageClassCrossWorkgroup: b.Not(b.Or(shared, private)),
		}[spirv.StorageClass(v.Args[1].Imm)]
		if ok {
			return b.Select(matches, v.Args[0], b.Zero(ir.Ptr))
		}
	case spirv.OpGenericPtrMemSemantics:
		shared, _ := k.Classify(b, v.Args[0])
		return b.Select(shared, b.Const(v.Type, uint64(spirv.MemorySemanticsWorkgroupMemory)), b.Const(v.Type, uint64(spirv.MemorySemanticsCrossWorkgroupMemory)))
	}
	return v
}
