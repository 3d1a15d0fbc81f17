package pipeline

import (
	"slices"
	"strings"

	"github.com/spirv2ll/spirv2ll/spirv"
)

// waveLanes is the CPU's subgroup size for HIP code that uses waves, which may
// count on their having 32 or 64 lanes.
const waveLanes = 32

// usesWaves reports whether m imports one of AMD's wave operations.
func usesWaves(m *spirv.Module) bool {
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if in.Op == spirv.OpFunction {
			break
		}
		if in.Op != spirv.OpDecorate || spirv.Decoration(in.Operands[1]) != spirv.DecorationLinkageAttributes {
			continue
		}
		if name, _ := spirv.DecodeString(in.Operands[2:]); isWaveFunction(name) {
			return true
		}
	}
	return false
}

// sharesVariables reports whether m may have variables that are set at run time and last from one launch to the next.
func sharesVariables(m *spirv.Module) bool {
	computed := map[uint32]bool{}
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; in.Op {
		case spirv.OpFunction:
			return false
		case spirv.OpSpecConstantOp, spirv.OpConstantSampler:
			computed[uint32(in.Result)] = true
		case spirv.OpConstantComposite, spirv.OpSpecConstantComposite,
			spirv.OpConstantCompositeReplicateEXT, spirv.OpSpecConstantCompositeReplicateEXT:
			if slices.ContainsFunc(in.Operands, func(id uint32) bool { return computed[id] }) {
				computed[uint32(in.Result)] = true
			}
		case spirv.OpVariable, spirv.OpUntypedVariableKHR:
			class, last := spirv.StorageClass(in.Operands[0]), len(in.Operands)-1
			if class == spirv.StorageClassCrossWorkgroup || class == spirv.StorageClassUniformConstant && last > 0 && computed[in.Operands[last]] {
				return true
			}
		}
	}
	return false
}

func isWaveFunction(name string) bool {
	return (strings.Contains(name, "amdgcn") || strings.HasPrefix(name, "__ockl_")) && slices.ContainsFunc(
		[]string{"wave", "lane", "ballot", "mbcnt", "permute", "swizzle", "icmp", "_wf"}, func(part string) bool { return strings.Contains(name, part) })
}
