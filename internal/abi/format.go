package abi

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Numeric says what the bits of a channel mean.
type Numeric uint32

// The numeric formats.
const (
	Unorm Numeric = iota
	Snorm
	Uint
	Sint
	Float // of 32 bits
	// SmallFloat is a half, or one without its sign and last bits.
	SmallFloat
	SRGB // alpha is Unorm
	// SharedExponent has three 9-bit mantissas, then a 5-bit exponent.
	SharedExponent
)

// Channel is a run of bits in a little-endian texel. It has no Bits if the
// format lacks it, and lies within one 32-bit word unless it has 64.
type Channel struct{ Offset, Bits uint32 }

// NoOpenCL is the Order and DataType of a format that OpenCL lacks.
const NoOpenCL = ^uint32(0)

// TexelLayout is all that a kernel knows of a format.
type TexelLayout struct {
	Bytes    uint32
	Numeric  Numeric
	Channels [4]Channel // red, green, blue, alpha
	// Declared is the spirv.ImageFormat of exactly this layout, or 0.
	Declared uint32
	// Order and DataType are a spirv.ImageChannelOrder and ImageChannelDataType.
	Order, DataType uint32
}

// Align is the alignment of a texel in bytes.
func (l *TexelLayout) Align() uint32 {
	if l.Channels[0].Bits == 64 {
		return 8
	}
	return min(4, l.Bytes&-l.Bytes)
}

// Format is a texel format. Do not modify one.
type Format struct {
	// Name is Vulkan's, without VK_FORMAT_. Orders that only OpenCL has follow
	// the same pattern, with L for luminance and I for intensity.
	Name string
	TexelLayout
}

// Formats returns every format.
func Formats() []*Format { return formats() }

// FormatNamed finds a format by its name, in either case.
func FormatNamed(name string) (*Format, error) {
	want := strings.TrimPrefix(strings.ToUpper(name), "VK_FORMAT_")
	var names []string
	for _, f := range formats() {
		if f.Name == want {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return nil, fmt.Errorf("the texel format %q is not supported%s", name, suggest.Hint(want, names))
}

// DeclaredFormat returns the format that an OpTypeImage names, or nil.
func DeclaredFormat(declared spirv.ImageFormat) *Format {
	for _, f := range formats() {
		if declared != spirv.ImageFormatUnknown && f.Declared == uint32(declared) {
			return f
		}
	}
	return nil
}

// declaredNames is in the order of spirv.ImageFormat.
const declaredNames = `- R32G32B32A32_SFLOAT R16G16B16A16_SFLOAT R32_SFLOAT R8G8B8A8_UNORM R8G8B8A8_SNORM
	R32G32_SFLOAT R16G16_SFLOAT B10G11R11_UFLOAT_PACK32 R16_SFLOAT R16G16B16A16_UNORM A2B10G10R10_UNORM_PACK32
	R16G16_UNORM R8G8_UNORM R16_UNORM R8_UNORM R16G16B16A16_SNORM R16G16_SNORM R8G8_SNORM R16_SNORM R8_SNORM
	R32G32B32A32_SINT R16G16B16A16_SINT R8G8B8A8_SINT R32_SINT R32G32_SINT R16G16_SINT R8G8_SINT R16_SINT R8_SINT
	R32G32B32A32_UINT R16G16B16A16_UINT R8G8B8A8_UINT R32_UINT A2B10G10R10_UINT_PACK32 R32G32_UINT R16G16_UINT
	R8G8_UINT R16_UINT R8_UINT R64_UINT R64_SINT`

var formats = sync.OnceValue(func() []*Format {
	var all []*Format
	declared := strings.Fields(declaredNames)
	add := func(name string, order, dataType uint32) {
		f := parseFormat(name)
		f.Declared = uint32(max(0, slices.Index(declared, name)))
		f.Order, f.DataType = order, dataType
		if order == NoOpenCL || dataType == NoOpenCL {
			f.Order, f.DataType = NoOpenCL, NoOpenCL
		}
		all = append(all, f)
	}
	addArrayFormats(add)
	const rgb = uint32(spirv.ImageChannelOrderRGB)
	add("R5G6B5_UNORM_PACK16", rgb, uint32(spirv.ImageChannelDataTypeUnormShort565))
	add("X1R5G5B5_UNORM_PACK16", rgb, uint32(spirv.ImageChannelDataTypeUnormShort555))
	add("X2R10G10B10_UNORM_PACK32", rgb, uint32(spirv.ImageChannelDataTypeUnormInt101010))
	add("R10G10B10A2_UNORM_PACK32", uint32(spirv.ImageChannelOrderRGBA), uint32(spirv.ImageChannelDataTypeUnormInt101010_2))
	add("R8G8B8A8_SRGB", uint32(spirv.ImageChannelOrdersRGBA), uint32(spirv.ImageChannelDataTypeUnormInt8))
	add("B8G8R8A8_SRGB", uint32(spirv.ImageChannelOrdersBGRA), uint32(spirv.ImageChannelDataTypeUnormInt8))
	add("R8G8B8_SRGB", uint32(spirv.ImageChannelOrdersRGB), uint32(spirv.ImageChannelDataTypeUnormInt8))
	add("D16_UNORM", uint32(spirv.ImageChannelOrderDepth), uint32(spirv.ImageChannelDataTypeUnormInt16))
	add("D32_SFLOAT", uint32(spirv.ImageChannelOrderDepth), uint32(spirv.ImageChannelDataTypeFloat))
	for name := range strings.FieldsSeq(`R8_SRGB R8G8_SRGB B8G8R8_SRGB R64_UINT R64_SINT S8_UINT X8_D24_UNORM_PACK32
		R4G4_UNORM_PACK8 R4G4B4A4_UNORM_PACK16 B4G4R4A4_UNORM_PACK16 A4R4G4B4_UNORM_PACK16 A4B4G4R4_UNORM_PACK16
		B5G6R5_UNORM_PACK16 R5G5B5A1_UNORM_PACK16 B5G5R5A1_UNORM_PACK16 A1R5G5B5_UNORM_PACK16 A1B5G5R5_UNORM_PACK16
		B10G11R11_UFLOAT_PACK32 E5B9G9R9_UFLOAT_PACK32 A8B8G8R8_SRGB_PACK32`) {
		add(name, NoOpenCL, NoOpenCL)
	}
	for _, channels := range []string{"A8B8G8R8", "A2R10G10B10", "A2B10G10R10"} {
		for _, numeric := range []string{"UNORM", "SNORM", "UINT", "SINT"} {
			add(channels+"_"+numeric+"_PACK32", NoOpenCL, NoOpenCL)
		}
	}
	return all
})

// addArrayFormats adds the formats whose channels are whole and equal.
func addArrayFormats(add func(name string, order, dataType uint32)) {
	types := []struct {
		bits, numeric string
		dataType      spirv.ImageChannelDataType
	}{
		{"8", "UNORM", spirv.ImageChannelDataTypeUnormInt8}, {"8", "SNORM", spirv.ImageChannelDataTypeSnormInt8},
		{"8", "UINT", spirv.ImageChannelDataTypeUnsignedInt8}, {"8", "SINT", spirv.ImageChannelDataTypeSignedInt8},
		{"16", "UNORM", spirv.ImageChannelDataTypeUnormInt16}, {"16", "SNORM", spirv.ImageChannelDataTypeSnormInt16},
		{"16", "UINT", spirv.ImageChannelDataTypeUnsignedInt16}, {"16", "SINT", spirv.ImageChannelDataTypeSignedInt16},
		{"32", "UINT", spirv.ImageChannelDataTypeUnsignedInt32}, {"32", "SINT", spirv.ImageChannelDataTypeSignedInt32},
		{"16", "SFLOAT", spirv.ImageChannelDataTypeHalfFloat}, {"32", "SFLOAT", spirv.ImageChannelDataTypeFloat},
	}
	orders := []struct {
		letters   string
		order     uint32
		onlyBytes bool
	}{
		{"R", uint32(spirv.ImageChannelOrderR), false}, {"RG", uint32(spirv.ImageChannelOrderRG), false},
		{"RGB", NoOpenCL, false}, {"RGBA", uint32(spirv.ImageChannelOrderRGBA), false},
		{"BGR", NoOpenCL, true}, {"BGRA", uint32(spirv.ImageChannelOrderBGRA), true},
		{"ARGB", uint32(spirv.ImageChannelOrderARGB), true}, {"ABGR", uint32(spirv.ImageChannelOrderABGR), true},
		{"A", uint32(spirv.ImageChannelOrderA), false}, {"RA", uint32(spirv.ImageChannelOrderRA), false},
		{"L", uint32(spirv.ImageChannelOrderLuminance), false}, {"I", uint32(spirv.ImageChannelOrderIntensity), false},
	}
	for _, o := range orders {
		for _, t := range types {
			if !o.onlyBytes || t.bits == "8" {
				add(strings.Join(strings.Split(o.letters, ""), t.bits)+t.bits+"_"+t.numeric, o.order, uint32(t.dataType))
			}
		}
	}
}

// parseFormat reads a layout from its name. Packed formats name their highest
// bits first, and the others their first byte.
func parseFormat(name string) *Format {
	parts := strings.Split(strings.Replace(name, "X8_", "X8", 1), "_")
	f := &Format{Name: name}
	type field struct {
		letter rune
		bits   uint32
	}
	var fields []field
	for _, c := range parts[0] {
		if c > '9' {
			fields = append(fields, field{letter: c})
		} else {
			last := &fields[len(fields)-1]
			last.bits = last.bits*10 + uint32(c-'0')
		}
	}
	if len(parts) > 2 {
		slices.Reverse(fields)
	}
	var offset uint32
	for _, field := range fields {
		for i, feeds := range [...]string{"RDSLI", "GLI", "BLI", "AI"} {
			if strings.ContainsRune(feeds, field.letter) {
				f.Channels[i] = Channel{offset, field.bits}
			}
		}
		offset += field.bits
	}
	f.Bytes = offset / 8
	switch numeric := parts[1]; {
	case name[0] == 'E':
		f.Numeric = SharedExponent
	case strings.HasSuffix(numeric, "FLOAT") && fields[0].bits < 32:
		f.Numeric = SmallFloat
	default:
		f.Numeric = Numeric(slices.Index([]string{Unorm: "UNORM", Snorm: "SNORM", Uint: "UINT", Sint: "SINT", Float: "SFLOAT", SRGB: "SRGB"}, numeric))
	}
	return f
}
