package openclc

import "github.com/spirv2ll/spirv2ll/spirv"

// FlushDenormals has every kernel flush floats and doubles, as -cl-denorms-are-zero asks. No producer passes that on.
func FlushDenormals(m *spirv.Module) *spirv.Module {
	e := newEditor(m)
	e.require(spirv.CapabilityDenormFlushToZero)
	var code, modes []spirv.Instruction
	for _, in := range m.Instructions {
		if in.Op == spirv.OpEntryPoint {
			for _, bits := range []uint32{32, 64} {
				operands := []uint32{in.Operands[1], uint32(spirv.ExecutionModeDenormFlushToZero), bits}
				modes = append(modes, spirv.Instruction{Op: spirv.OpExecutionMode, Operands: operands})
			}
		} else {
			code, modes = append(code, modes...), nil
		}
		code = append(code, in)
	}
	return e.finish(code)
}
