package vulkan

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// at returns an address as a program would pass it, which stays good until the test ends.
func at[T any](t *testing.T, p *T) vk.Pointer[T] {
	t.Cleanup(func() { runtime.KeepAlive(p) })
	return vk.Pointer[T](unsafe.Pointer(p))
}

// Two constants share the SpecId 0, as glslang's do, and only one of them sizes the workgroup.
const sizedBySpec = `OpCapability Shader
	OpMemoryModel Logical GLSL450
	OpEntryPoint GLCompute %main "main" %kept
	OpExecutionModeId %main LocalSizeId %size %one %one
	OpDecorate %size SpecId 0
	OpDecorate %twin SpecId 0
	OpDecorate %value SpecId 1
	%void = OpTypeVoid
	%function = OpTypeFunction %void
	%uint = OpTypeInt 32 0
	%pointer = OpTypePointer Private %uint
	%one = OpConstant %uint 1
	%size = OpSpecConstant %uint 1
	%twin = OpSpecConstant %uint 1
	%value = OpSpecConstant %uint 1
	%kept = OpVariable %pointer Private
	%main = OpFunction %void None %function
	%entry = OpLabel
	%sum = OpIAdd %uint %twin %value
	OpStore %kept %sum
	OpReturn
	OpFunctionEnd`

func TestOnlyOpenConstantsShareAVetting(t *testing.T) {
	m, err := spirv.Parse([]byte(sizedBySpec))
	if err != nil {
		t.Fatal(err)
	}
	code := m.Encode()
	var module vk.Handle
	if err := CreateShaderModule(nil, &vk.ShaderModuleCreateInfo{CodeSize: uint64(len(code)), PCode: vk.Pointer[uint32](at(t, &code[0]))}, 0, &module); err != nil {
		t.Fatal(err)
	}
	specs := func(size, value uint32) *vk.SpecializationInfo {
		entries := []vk.SpecializationMapEntry{{ConstantID: 0, Size: 4}, {ConstantID: 1, Offset: 4, Size: 4}}
		return &vk.SpecializationInfo{MapEntryCount: 2, PMapEntries: at(t, &entries[0]), PData: vk.Pointer[byte](at(t, &[2]uint32{size, value}))}
	}
	for value := range uint32(3) {
		for _, size := range []uint32{64, 2048} {
			_, err := newPipeline(&vk.PipelineShaderStageCreateInfo{Module: module, PName: at(t, &[]byte("main\x00")[0]), PSpecializationInfo: at(t, specs(size, value))})
			if (err == nil) != (size == 64) || err != nil && !strings.Contains(err.Error(), "more than 1024 invocations") {
				t.Errorf("%d invocations, value %d: %v", size, value, err)
			}
		}
	}
	s, _ := find[ShaderModule](module).read()
	config := engine.Config{Module: s.module}
	config.Specs = s.specsOf(specs(64, 99))
	if !s.isVetted(config, engine.Entry{Name: "main:GLCompute", Views: true}) {
		t.Error("another value of the open constant would be vetted again")
	}
}
