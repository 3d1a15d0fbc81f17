package openclc

import "github.com/spirv2ll/spirv2ll/spirv"

// Versions, as a module's header has them.
const (
	version13 = 0x00010300
	version14 = 0x00010400
)

// capabilityExtensions names the extension of each capability that needs one.
var capabilityExtensions = map[spirv.Capability]string{
	spirv.CapabilityAtomicFloat16AddEXT:        "SPV_EXT_shader_atomic_float16_add",
	spirv.CapabilityAtomicFloat32AddEXT:        "SPV_EXT_shader_atomic_float_add",
	spirv.CapabilityAtomicFloat64AddEXT:        "SPV_EXT_shader_atomic_float_add",
	spirv.CapabilityAtomicFloat16MinMaxEXT:     "SPV_EXT_shader_atomic_float_min_max",
	spirv.CapabilityAtomicFloat32MinMaxEXT:     "SPV_EXT_shader_atomic_float_min_max",
	spirv.CapabilityAtomicFloat64MinMaxEXT:     "SPV_EXT_shader_atomic_float_min_max",
	spirv.CapabilityBitInstructions:            "SPV_KHR_bit_instructions",
	spirv.CapabilityDenormFlushToZero:          "SPV_KHR_float_controls",
	spirv.CapabilityDotProduct:                 "SPV_KHR_integer_dot_product",
	spirv.CapabilityGroupNonUniformRotateKHR:   "SPV_KHR_subgroup_rotate",
	spirv.CapabilityShaderClockKHR:             "SPV_KHR_shader_clock",
	spirv.CapabilitySubgroupShuffleINTEL:       "SPV_INTEL_subgroups",
	spirv.CapabilitySubgroupBufferBlockIOINTEL: "SPV_INTEL_subgroups",
	spirv.CapabilitySubgroupImageBlockIOINTEL:  "SPV_INTEL_subgroups",
}

// require declares a capability, with the extension or the version that has it.
func (e *editor) require(capability spirv.Capability) {
	e.declare(spirv.OpCapability, 0, uint32(capability))
	if extension, found := capabilityExtensions[capability]; found {
		e.declare(spirv.OpExtension, 0, stringWords(extension)...)
	}
	if capability >= spirv.CapabilityGroupNonUniform && capability <= spirv.CapabilityGroupNonUniformQuad ||
		capability == spirv.CapabilityGroupNonUniformRotateKHR {
		e.version = max(e.version, version13)
	}
}

var widthCapabilities = map[cType]spirv.Capability{
	integer(8, false): spirv.CapabilityInt8, integer(16, false): spirv.CapabilityInt16, integer(64, false): spirv.CapabilityInt64,
	float(16): spirv.CapabilityFloat16Buffer, float(64): spirv.CapabilityFloat64,
}

func (e *editor) requireWidth(t cType) {
	t.signed = false
	if capability, found := widthCapabilities[t]; found {
		e.require(capability)
	}
}
