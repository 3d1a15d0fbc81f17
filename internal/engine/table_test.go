package engine

import (
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

const readsTables = `layout(local_size_x = 1) in;
	layout(binding = 0) buffer Out { vec4 out_[]; };
	layout(set = 1, binding = 3) buffer In { vec4 x; } ins[2];
	layout(set = 1, binding = 5) uniform sampler2DArray picture;
	layout(set = 1, binding = 6, rgba8) uniform image2D canvas;
	void main() {
		out_[0] = ins[0].x;
		out_[1] = ins[1].x;
		out_[2] = texelFetch(picture, ivec3(1, 1, 0), 0) * 255;
		out_[3] = textureLod(picture, vec3(0.25, 0.75, 0), 0) * 255;
		out_[4] = vec4(textureSize(picture, 0), textureSize(picture, 1).x);
		imageStore(canvas, ivec2(0, 1), vec4(1));
	}`

func TestTablesViewsAndNullDescriptors(t *testing.T) {
	out := make([][4]float32, 5)
	call := callOf(t, program(t, readsTables, Config{}), Entry{Views: true})
	sets := []*Table{NewTable(Binding{0, 1, abi.Buffer}), nil}
	sets[0].Set(0, 0, slotOf(t, out))
	launch := groups(1)
	dispatch := func() {
		call.Reset(call.Kernel)
		call.SetTables(sets)
		run(t, call, launch)
	}
	for _, table := range []*Table{nil, NewTable(Binding{6, 1, abi.ImageHandle}, Binding{3, 2, abi.Buffer}, Binding{5, 1, abi.SampledImageHandle})} {
		sets[1], out[0][0], out[3][0] = table, 9, 9
		dispatch()
		equal(t, "with nothing bound", out, make([][4]float32, 5))
	}

	// Three layers of 2×2 texels, in rows of 12 bytes and layers of 32. Each byte holds its offset.
	texels, format := make([]byte, 96), must(abi.FormatNamed("R8G8B8A8_UNORM"))(t)
	for i := range texels {
		texels[i] = byte(i)
	}
	slotOf(t, texels)
	whole := must(abi.NewImageView(format, abi.Shape{Width: 2, Height: 2, Layers: 3}, abi.Pitch{Row: 12, Slice: 32}, texels))(t)
	views := []abi.ImageView{must(whole.Part(format, abi.Range{Count: 1}, abi.Range{First: 1, Count: 2}))(t), whole}
	views[0].Swizzle = [4]abi.Component{abi.Alpha, abi.Zero, abi.One, abi.Red}
	sets[1].Set(3, 1, slotOf(t, []float32{1, 2, 3, 4}))
	sets[1].Set(5, 0, abi.Slot{Address: slotOf(t, views).Address})
	sets[1].Set(6, 0, slotOf(t, views[1:]))
	dispatch()
	equal(t, "through views", out, [][4]float32{{}, {1, 2, 3, 4}, {51, 0, 255, 48}, {47, 0, 255, 44}, {2, 2, 2, 1}})
	equal(t, "round the store", texels[11:17], []byte{11, 255, 255, 255, 255, 16})
	if sets[1].Set(3, 2, abi.Slot{}) || sets[1].Set(4, 0, abi.Slot{}) {
		t.Error("a descriptor was written outside its table")
	}
	if n := testing.AllocsPerRun(100, func() { call.Reset(call.Kernel); call.SetTables(sets) }); n != 0 {
		t.Errorf("binding allocates %v times", n)
	}
}

func TestALongTexelIsWrittenFromItsStart(t *testing.T) {
	p := NewProgram([]byte(`OpCapability Shader OpCapability LongVectorEXT OpMemoryModel Logical GLSL450
		OpEntryPoint GLCompute %main "main" %canvas OpExecutionMode %main LocalSize 1 1 1
		OpDecorate %canvas DescriptorSet 0 OpDecorate %canvas Binding 0
		%void = OpTypeVoid %function = OpTypeFunction %void %uint = OpTypeInt 32 0 %five = OpTypeVector %uint 5
		%image = OpTypeImage %uint 1D 0 0 0 2 Rgba8ui %pointer = OpTypePointer UniformConstant %image %canvas = OpVariable %pointer UniformConstant
		%a = OpConstant %uint 0 %b = OpConstant %uint 7 %c = OpConstant %uint 9 %texel = OpConstantComposite %five %b %a %b %b %c
		%main = OpFunction %void None %function %entry = OpLabel %loaded = OpLoad %image %canvas
		OpImageWrite %loaded %a %texel OpReturn OpFunctionEnd`), Config{NoCache: true})
	t.Cleanup(func() { p.Close() })
	texels := make([]byte, 8)
	slotOf(t, texels)
	image := must(abi.NewImage(must(abi.FormatNamed("R8G8B8A8_UINT"))(t), abi.Shape{Width: 2}, texels))(t)
	run(t, callOf(t, p, Entry{}, slotOf(t, []abi.Image{image})), groups(1))
	equal(t, "the texels", texels, []byte{7, 0, 7, 7, 0, 0, 0, 0})
}

func TestWorkgroupBlocksWithUntypedPointersAliasOnlyIfTheySaySo(t *testing.T) {
	p := NewProgram([]byte(`OpCapability Shader OpCapability UntypedPointersKHR OpCapability WorkgroupMemoryExplicitLayoutKHR
		OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main" %out %a %b %c OpExecutionMode %main LocalSize 1 1 1
		OpDecorate %out DescriptorSet 0 OpDecorate %out Binding 0 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
		OpDecorate %a Aliased OpDecorate %b Aliased
		%void = OpTypeVoid %function = OpTypeFunction %void %uint = OpTypeInt 32 0 %block = OpTypeStruct %uint
		%shared = OpTypeUntypedPointerKHR Workgroup %stored = OpTypeUntypedPointerKHR StorageBuffer
		%one = OpConstant %uint 1 %two = OpConstant %uint 2 %three = OpConstant %uint 3 %out = OpUntypedVariableKHR %stored StorageBuffer %block
		%a = OpUntypedVariableKHR %shared Workgroup %block %b = OpUntypedVariableKHR %shared Workgroup %block %c = OpUntypedVariableKHR %shared Workgroup %block
		%main = OpFunction %void None %function %entry = OpLabel OpStore %a %one OpStore %b %two OpStore %c %three
		%read = OpLoad %uint %a OpStore %out %read OpReturn OpFunctionEnd`), Config{NoCache: true})
	t.Cleanup(func() { p.Close() })
	out := make([]uint32, 1)
	run(t, callOf(t, p, Entry{}, slotOf(t, out)), groups(1))
	equal(t, "the first block", out[0], 2)
}

func TestAViewOfALevel(t *testing.T) {
	p := program(t, `layout(local_size_x = 1) in; layout(binding = 0) buffer Out { uvec4 out_; }; layout(binding = 1) uniform usampler3D volume;
		void main() { out_ = uvec4(texelFetch(volume, ivec3(1), 0).x, texelFetch(volume, ivec3(0), 1).x, textureSize(volume, 0).x, textureQueryLevels(volume)); }`, Config{})
	texels, format, out := make([]byte, 64+8+1), must(abi.FormatNamed("R8_UINT"))(t), make([]uint32, 4)
	for i := range texels {
		texels[i] = byte(i)
	}
	slotOf(t, texels)
	whole := must(abi.NewImageView(format, abi.Shape{Width: 4, Height: 4, Depth: 4, Levels: 3}, abi.Pitch{}, texels))(t)
	view := slotOf(t, []abi.ImageView{must(whole.Part(format, abi.Range{First: 1, Count: 2}, abi.Range{Count: 1}))(t)})
	view.Size = uint64(slotOf(t, make([]abi.Sampler, 1)).Address)
	run(t, callOf(t, p, Entry{Views: true}, slotOf(t, out), view), groups(1))
	equal(t, "the result", out, []uint32{71, 72, 2, 2})
	if _, err := abi.NewImageView(format, abi.Shape{Width: 4, Height: 4}, abi.Pitch{Row: 24}, texels); err == nil {
		t.Error("a view reaches past its memory")
	}
}
