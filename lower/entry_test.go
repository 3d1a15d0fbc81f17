package lower_test

import (
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestCodeAndReflectionTakeTheSameWorkgroupSize(t *testing.T) {
	m := irtest.Parse(t, []byte(`
		OpCapability Shader
		OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "main"
		OpExecutionMode %main LocalSize 2 1 1
		OpDecorate %first BuiltIn WorkgroupSize
		OpDecorate %last BuiltIn WorkgroupSize
		%void = OpTypeVoid
		%fn = OpTypeFunction %void
		%uint = OpTypeInt 32 0
		%uint3 = OpTypeVector %uint 3
		%one = OpConstant %uint 1
		%eight = OpConstant %uint 8
		%first = OpConstantComposite %uint3 %one %one %one
		%last = OpConstantComposite %uint3 %eight %one %one
		%main = OpFunction %void None %fn
		%start = OpLabel
		OpReturn
		OpFunctionEnd`))
	properties, err := m.Reflect(spirv.ReflectOptions{})
	if err != nil {
		t.Fatal(err)
	}
	p, err := lower.Lower(m, lower.Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := [3]uint32{8, 1, 1}
	if code, reflected := p.Entries[0].LocalSize, properties.EntryPoints[0].WorkgroupSize; code != want || reflected != want {
		t.Errorf("the code has the size %v and reflection %v, not %v", code, reflected, want)
	}
}
