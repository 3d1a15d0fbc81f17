package spirv

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestReflectShader(t *testing.T) {
	got, err := checked(t, fixture(t, "shader")).Reflect(ReflectOptions{Specs: []SpecValue{{Key: "WIDTH", Value: "16"}}})
	if err != nil {
		t.Fatal(err)
	}
	f32, u32 := &DataType{Kind: DataScalar, Name: "f32", Size: 4}, &DataType{Kind: DataScalar, Name: "u32", Size: 4}
	vec4 := &DataType{Kind: DataVector, Size: 16, Count: 4, Element: f32}
	want := &Properties{
		Version: 1, SPIRVVersion: "1.3", AddressingModel: "Logical", MemoryModel: "GLSL450",
		Capabilities: []string{"GroupNonUniformArithmetic", "Shader"},
		SpecConstants: []SpecConstant{
			{ID: new(uint32(0)), Name: "WIDTH", Type: "u32", Default: "8", Value: "16"},
			{ID: new(uint32(7)), Name: "SCALE", Type: "f32", Default: "0.5", Value: "0.5"},
		},
		EntryPoints: []EntryPoint{{
			Name: "main", Model: "GLCompute", Modes: []Mode{{"LocalSize", []string{"1", "1", "1"}}},
			WorkgroupSize: [3]uint32{16, 2, 1}, WorkgroupBytes: 128,
			Bindings: []Binding{{Set: 1, Binding: 2, Name: "Data", Kind: BindingStorageBuffer, Access: AccessWrite, Count: 1, Type: &DataType{
				Kind: DataStruct, Name: "Data", Size: 64, Members: []Member{
					{"turn", 0, &DataType{Kind: DataMatrix, Size: 64, Count: 2, Stride: 16, RowMajor: true, Element: vec4}},
					{"values", 64, &DataType{Kind: DataArray, Stride: 8, Element: f32}},
				},
			}}},
			PushConstants: []Variable{{Name: "Push", Type: &DataType{Kind: DataStruct, Name: "Push", Size: 8, Members: []Member{{"", 4, u32}}}}},
			Inputs:        []Variable{{BuiltIn: "GlobalInvocationId", Type: &DataType{Kind: DataVector, Size: 12, Count: 3, Element: u32}}},
			GPU: &GPUKernel{Symbol: "main", Parameters: []GPUParameter{
				{Kind: GPUAddress, Name: "Data", Size: 8, Alignment: 8, Set: new(uint32(1)), Binding: new(uint32(2))},
				{Kind: GPUBufferBytes, Name: "Data", Offset: 8, Size: 8, Alignment: 8, Set: new(uint32(1)), Binding: new(uint32(2))},
				{Kind: GPUPushConstants, Name: "Push", Offset: 16, Size: 8, Alignment: 16},
			}},
		}, {
			Name: "main", Model: "Fragment", Modes: []Mode{{Name: "OriginUpperLeft"}},
			Bindings: []Binding{{
				Set: 1, Name: "textures", Kind: BindingCombinedImageSampler, Access: AccessRead, Count: 2,
				Type: &DataType{Kind: DataImage, Element: f32, Image: &Image{Dim: "2D", Format: "Unknown"}},
			}},
			Outputs: []Variable{{Name: "colour", Location: new(uint32(3)), Type: vec4}},
		}},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(DataType{})); diff != "" {
		t.Error(diff)
	}
}

func TestReflectKernel(t *testing.T) {
	p, err := checked(t, fixture(t, "kernel")).Reflect(ReflectOptions{})
	if err != nil {
		t.Fatal(err)
	}
	layout := func(t *DataType) string {
		var offsets []uint64
		for _, member := range t.Members {
			offsets = append(offsets, member.Offset)
		}
		return fmt.Sprint(offsets, t.Size)
	}
	arguments := p.EntryPoints[0].Arguments
	got := []string{
		string(arguments[0].Access), layout(arguments[0].Type.Element), string(arguments[1].Access), layout(arguments[1].Type),
		string(arguments[2].Access), p.Imports[0].Name, p.Imports[1].Name, p.Imports[1].Kind,
	}
	if diff := cmp.Diff([]string{"read", "[0 16 32] 48", "", "[0 1] 9", "read_write", "bias", "weigh", "function"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestReflectOneEntryPoint(t *testing.T) {
	p, err := checked(t, fixture(t, "shader")).Reflect(ReflectOptions{Entry: "main:Fragment", Specs: []SpecValue{{Key: "SCALE", Value: "2"}}})
	if err != nil {
		t.Fatal(err)
	}
	if len(p.EntryPoints) != 1 || p.EntryPoints[0].Model != "Fragment" || len(p.SpecConstants) != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestReflectRefusesAVastTree(t *testing.T) {
	var types strings.Builder
	for i := range 30 {
		fmt.Fprintf(&types, "%%t%d = OpTypeStruct %%t%d %%t%[2]d\n", i+1, i)
	}
	m := checked(t, shader("%t0 = OpTypeStruct\n"+types.String()+"%P = OpTypePointer PushConstant %t30 %v = OpVariable %P PushConstant", "%x = OpCopyObject %P %v"))
	_, err := m.Reflect(ReflectOptions{})
	wantKind(t, err, OverLimit)
}

func TestExtractKeepsWhatIsReached(t *testing.T) {
	m := checked(t, fixture(t, "shader"))
	for name, c := range map[string]struct{ has, lacks []string }{
		"main:GLCompute": {[]string{"FMin", "BuiltIn WorkgroupSize", "LocalSize", "DescriptorSet 1", `"values"`}, []string{"Fragment", "OpTypeImage", "textures", "OriginUpperLeft"}},
		"main:fragment":  {[]string{"OpImageSampleExplicitLod", "DescriptorSet 1", "Location 3"}, []string{"GLCompute", "GLSL.std.450", "Data", "SCALE"}},
	} {
		one, err := m.Extract(name)
		if err == nil {
			err = one.Check()
		}
		if err != nil {
			t.Fatal(err)
		}
		text := listing(t, one)
		for i, word := range append(c.has, c.lacks...) {
			if strings.Contains(text, word) != (i < len(c.has)) {
				t.Errorf("%s is wrong about %q:\n%s", name, word, text)
			}
		}
	}
}

func TestExtractNamesTheChoices(t *testing.T) {
	m := checked(t, fixture(t, "shader"))
	for name, want := range map[string]string{
		"main":         `ambiguous: choose one of "main:GLCompute", "main:Fragment"`,
		"mian":         `did you mean "main"?`,
		"main:Compute": `did you mean "main:GLCompute"?`,
	} {
		_, err := m.Extract(name)
		wantError(t, err, want)
	}
}
