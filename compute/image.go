package compute

import (
	"errors"

	"github.com/spirv2ll/spirv2ll/internal/abi"
)

// Image is an image or a texel buffer over the caller's memory. Texels lie
// without gaps: samples vary fastest, then x, y, z, layers and levels.
type Image struct {
	// Format is a name from Vulkan without VK_FORMAT_, such as R8G8B8A8_UNORM.
	Format string
	// A zero counts as 1, except that without a Width this is a texel buffer
	// over all of Texels. A cube has six Layers: +x, -x, +y, -y, +z, -z.
	Width, Height, Depth    uint32
	Layers, Levels, Samples uint32
	// Texels is a [Buffer].
	Texels Resource
}

// Resource returns the image as a storage image, a texture or a texel buffer.
func (m Image) Resource() Resource {
	r := Resource{kind: KindImage, data: m.Texels.data, image: new(abi.Image)}
	format, err := abi.FormatNamed(m.Format)
	switch {
	case err != nil || m.Texels.err != nil:
		r.err = errors.Join(err, m.Texels.err)
	case m.Width == 0:
		*r.image, r.err = abi.NewTexelBuffer(format, r.data)
		r.sampler = new(abi.Sampler) // GLSL's samplerBuffer is a sampled image, though it is never sampled
	default:
		*r.image, r.err = abi.NewImage(format, abi.Shape{
			Width: m.Width, Height: m.Height, Depth: m.Depth, Layers: m.Layers, Levels: m.Levels, Samples: m.Samples,
		}, r.data)
	}
	return r
}

// With returns the image combined with a sampler.
func (m Image) With(s Sampler) Resource {
	r, sampler := m.Resource(), s.Resource()
	r.kind, r.sampler, r.err = KindSampledImage, sampler.sampler, errors.Join(r.err, sampler.err)
	return r
}

// Filter says how texels, or mip levels, are combined.
type Filter = abi.Filter

// The filters.
const (
	Nearest Filter = abi.Nearest
	Linear  Filter = abi.Linear
)

// AddressMode says what a coordinate outside the image means.
type AddressMode = abi.AddressMode

// The address modes.
const (
	Repeat            AddressMode = abi.Repeat
	MirroredRepeat    AddressMode = abi.MirroredRepeat
	ClampToEdge       AddressMode = abi.ClampToEdge
	ClampToBorder     AddressMode = abi.ClampToBorder
	MirrorClampToEdge AddressMode = abi.MirrorClampToEdge
)

// CompareOp says when a depth reference passes against a texel.
type CompareOp = abi.CompareOp

// The comparisons.
const (
	CompareNever          CompareOp = abi.CompareNever
	CompareLess           CompareOp = abi.CompareLess
	CompareEqual          CompareOp = abi.CompareEqual
	CompareLessOrEqual    CompareOp = abi.CompareLessOrEqual
	CompareGreater        CompareOp = abi.CompareGreater
	CompareNotEqual       CompareOp = abi.CompareNotEqual
	CompareGreaterOrEqual CompareOp = abi.CompareGreaterOrEqual
	CompareAlways         CompareOp = abi.CompareAlways
)

// Sampler says how an image is sampled, as a VkSampler does. The zero value
// takes the nearest texel of level 0, and repeats.
type Sampler struct {
	Mag, Min, Mip Filter
	Address       [3]AddressMode
	// Unnormalized coordinates count texels.
	Unnormalized            bool
	Compare                 CompareOp
	LodBias, MinLod, MaxLod float32
	Border                  [4]float32
}

// Resource returns the sampler on its own.
func (s Sampler) Resource() Resource {
	r := Resource{kind: KindSampler, sampler: &abi.Sampler{
		Mag: s.Mag, Min: s.Min, Mip: s.Mip, Address: s.Address, Compare: s.Compare,
		LodBias: s.LodBias, MinLod: s.MinLod, MaxLod: s.MaxLod, Border: s.Border,
	}}
	if s.Unnormalized {
		r.sampler.Unnormalized = 1
	}
	if max(s.Mag, s.Min, s.Mip) > Linear || max(s.Address[0], s.Address[1], s.Address[2]) > MirrorClampToEdge ||
		s.Compare > CompareAlways {
		r.err = errors.New("a mode of the sampler is out of range")
	}
	return r
}
