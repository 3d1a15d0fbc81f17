package abi

import (
	"slices"
	"strings"
	"testing"

	"github.com/spirv2ll/spirv2ll/spirv"
)

func TestLayoutsFollowNames(t *testing.T) {
	for name, want := range map[string]TexelLayout{
		"B8G8R8A8_SRGB":           {Bytes: 4, Numeric: SRGB, Channels: [4]Channel{{16, 8}, {8, 8}, {0, 8}, {24, 8}}},
		"r16g16b16_sfloat":        {Bytes: 6, Numeric: SmallFloat, Channels: [4]Channel{{0, 16}, {16, 16}, {32, 16}}},
		"R5G6B5_UNORM_PACK16":     {Bytes: 2, Numeric: Unorm, Channels: [4]Channel{{11, 5}, {5, 6}, {0, 5}}},
		"A2R10G10B10_SINT_PACK32": {Bytes: 4, Numeric: Sint, Channels: [4]Channel{{20, 10}, {10, 10}, {0, 10}, {30, 2}}},
		"B10G11R11_UFLOAT_PACK32": {Bytes: 4, Numeric: SmallFloat, Channels: [4]Channel{{0, 11}, {11, 11}, {22, 10}}},
		"E5B9G9R9_UFLOAT_PACK32":  {Bytes: 4, Numeric: SharedExponent, Channels: [4]Channel{{0, 9}, {9, 9}, {18, 9}}},
		"X8_D24_UNORM_PACK32":     {Bytes: 4, Numeric: Unorm, Channels: [4]Channel{{0, 24}}},
		"VK_FORMAT_R64_UINT":      {Bytes: 8, Numeric: Uint, Channels: [4]Channel{{0, 64}}},
		"L32_SFLOAT":              {Bytes: 4, Numeric: Float, Channels: [4]Channel{{0, 32}, {0, 32}, {0, 32}}},
	} {
		f, err := FormatNamed(name)
		if err != nil {
			t.Fatal(err)
		}
		if f.Bytes != want.Bytes || f.Numeric != want.Numeric || f.Channels != want.Channels {
			t.Errorf("%s is %+v, not %+v", name, f.TexelLayout, want)
		}
	}
	if _, err := FormatNamed("R8G8B8A8_UNROM"); err == nil || !strings.Contains(err.Error(), "did you mean") {
		t.Errorf("a misspelt format gives %v", err)
	}
}

func TestDeclaredFormatsMatchTheirNames(t *testing.T) {
	suffixes := map[Numeric]string{Snorm: "Snorm", Uint: "ui", Sint: "i", Float: "f", SmallFloat: "f"}
	for declared := spirv.ImageFormatRgba32f; declared <= spirv.ImageFormatR64i; declared++ {
		f := DeclaredFormat(declared)
		if f == nil {
			t.Fatalf("%v has no format", declared)
		}
		channels := slices.IndexFunc(append(f.Channels[:], Channel{}), func(c Channel) bool { return c.Bits == 0 })
		bits := map[uint32]string{8: "8", 16: "16", 32: "32", 64: "64"}[f.Channels[0].Bits]
		if name := "Rgba"[:channels] + bits + suffixes[f.Numeric]; bits != "" && name != declared.String() {
			t.Errorf("%v is %s", declared, f.Name)
		}
	}
	f, err := FormatNamed("B8G8R8A8_SNORM")
	if err != nil || f.Order != uint32(spirv.ImageChannelOrderBGRA) || f.DataType != uint32(spirv.ImageChannelDataTypeSnormInt8) {
		t.Errorf("B8G8R8A8_SNORM is %+v, %v; want OpenCL's BGRA of SnormInt8", f, err)
	}
}

func TestImageLayout(t *testing.T) {
	f := DeclaredFormat(spirv.ImageFormatRgba8)
	shape := Shape{Width: 5, Height: 2, Layers: 3, Levels: 3}
	if offsets, _ := shape.LevelOffsets(f); !slices.Equal(offsets, []uint64{0, 120, 144, 156}) {
		t.Errorf("levels start at %v", offsets)
	}
	data := make([]byte, 256)
	refusal := func(shape Shape, data []byte) error {
		_, err := NewImage(f, shape, data)
		return err
	}
	for want, err := range map[string]error{
		"needs 156 bytes":      refusal(shape, data[:155]),
		"multiple of 4":        refusal(shape, data[1:]),
		"at most 3 mip levels": refusal(Shape{Width: 5, Levels: 4}, data),
		"over the limit":       refusal(Shape{Width: 1 << 31, Height: 1 << 31, Depth: 1 << 31}, data),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
