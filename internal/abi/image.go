package abi

import (
	"errors"
	"fmt"
	"math/bits"
	"unsafe"
)

// MaxLevels is the most mip levels that an image has.
const MaxLevels = 16

// Image is the run-time descriptor of an image or a texel buffer. Texels lie
// without gaps: samples vary fastest, then x, y, z, layers and levels.
type Image struct {
	// Data is a multiple of 4: texels are read as whole aligned words.
	Data uintptr
	// Size is that of level 0, and 1 in the dimensions that the image lacks.
	Size [3]uint32
	// Layers counts each face of a cube.
	Layers, Levels, Samples uint32
	Layout                  TexelLayout
	// LevelOffset is where each level starts, in bytes from Data.
	LevelOffset [MaxLevels]uint32
}

// Shape is the extent of an image. A zero counts as 1. A texel buffer has only
// a Width, and a cube has six Layers: +x, -x, +y, -y, +z, -z.
type Shape struct {
	Width, Height, Depth    uint32
	Layers, Levels, Samples uint32
}

func (s Shape) filled() Shape {
	return Shape{max(s.Width, 1), max(s.Height, 1), max(s.Depth, 1), max(s.Layers, 1), max(s.Levels, 1), max(s.Samples, 1)}
}

// LevelOffsets returns where each level of an image starts, then its size, in bytes.
func (s Shape) LevelOffsets(format *Format) ([]uint64, error) {
	s = s.filled()
	if most := min(MaxLevels, bits.Len32(max(s.Width, s.Height, s.Depth))); s.Levels > uint32(most) {
		return nil, fmt.Errorf("a %dx%dx%d image has at most %d mip levels, not %d", s.Width, s.Height, s.Depth, most, s.Levels)
	}
	if s.Levels > 1 && s.Samples > 1 {
		return nil, errors.New("a multisampled image cannot have mip levels")
	}
	offsets := make([]uint64, s.Levels+1)
	for level := range s.Levels {
		size := uint64(format.Bytes)
		for _, n := range [...]uint32{s.Width >> level, s.Height >> level, s.Depth >> level, s.Layers, s.Samples} {
			size *= uint64(max(n, 1))
			if offsets[level]+size > MaxBufferBytes {
				return nil, fmt.Errorf("a %dx%dx%d image of %s with %d layers is over the limit of %d bytes",
					s.Width, s.Height, s.Depth, format.Name, s.Layers, MaxBufferBytes)
			}
		}
		offsets[level+1] = offsets[level] + size
	}
	return offsets, nil
}

// Bytes returns the size of an image.
func (s Shape) Bytes(format *Format) (uint64, error) {
	offsets, err := s.LevelOffsets(format)
	if err != nil {
		return 0, err
	}
	return offsets[len(offsets)-1], nil
}

// NewImage lays an image over data, which the caller keeps alive and pinned.
func NewImage(format *Format, shape Shape, data []byte) (Image, error) {
	offsets, err := shape.LevelOffsets(format)
	if err != nil {
		return Image{}, err
	}
	s := shape.filled()
	if need := offsets[s.Levels]; uint64(len(data)) < need {
		return Image{}, fmt.Errorf("a %dx%dx%d image of %s needs %d bytes, but has %d", s.Width, s.Height, s.Depth, format.Name, need, len(data))
	}
	address := uintptr(unsafe.Pointer(unsafe.SliceData(data)))
	if align := format.Align(); address%uintptr(align) != 0 {
		return Image{}, fmt.Errorf("the texels of %s must start at a multiple of %d bytes", format.Name, align)
	}
	image := Image{
		Data: address &^ 3, Size: [3]uint32{s.Width, s.Height, s.Depth},
		Layers: s.Layers, Levels: s.Levels, Samples: s.Samples, Layout: format.TexelLayout,
	}
	for level, offset := range offsets[:s.Levels] {
		image.LevelOffset[level] = uint32(offset) + uint32(address&3)
	}
	return image, nil
}

// NewTexelBuffer lays a texel buffer over the whole texels of data, which may be none.
func NewTexelBuffer(format *Format, data []byte) (Image, error) {
	if uint64(len(data)) > MaxBufferBytes {
		return Image{}, fmt.Errorf("a texel buffer of %d bytes is over the limit of %d", len(data), MaxBufferBytes)
	}
	if texels := uint32(len(data)) / format.Bytes; texels > 0 {
		return NewImage(format, Shape{Width: texels}, data)
	}
	return Image{Size: [3]uint32{0, 1, 1}, Layers: 1, Levels: 1, Samples: 1, Layout: format.TexelLayout}, nil
}

// Filter says how texels, or levels, are combined.
type Filter uint32

// The filters.
const (
	Nearest Filter = iota
	Linear
)

// AddressMode says what a coordinate outside the image means.
type AddressMode uint32

// The address modes, numbered as in Vulkan.
const (
	Repeat AddressMode = iota
	MirroredRepeat
	ClampToEdge
	ClampToBorder
	MirrorClampToEdge
)

// CompareOp is the set of outcomes of comparing a reference with a texel that pass.
type CompareOp uint32

// The comparisons, numbered as in Vulkan.
const (
	CompareNever CompareOp = iota
	CompareLess
	CompareEqual
	CompareLessOrEqual
	CompareGreater
	CompareNotEqual
	CompareGreaterOrEqual
	CompareAlways
)

// Sampler is the run-time descriptor of a sampler. The zero value takes the
// nearest texel of level 0 and repeats.
type Sampler struct {
	Mag, Min, Mip Filter
	Address       [3]AddressMode
	// Unnormalized is 1 if coordinates count texels, and otherwise 0.
	Unnormalized uint32
	// Compare is used by the instructions that take a depth reference.
	Compare                 CompareOp
	LodBias, MinLod, MaxLod float32
	// Border is the colour outside a ClampToBorder image. Integer images convert it.
	Border [4]float32
}

// OpenCLSampler returns the sampler for a SPIR-V SamplerAddressingMode: none,
// clamp to edge, clamp, repeat or mirrored repeat.
func OpenCLSampler(addressing uint32, normalized bool, filter Filter) (Sampler, error) {
	modes := [...]AddressMode{ClampToEdge, ClampToEdge, ClampToBorder, Repeat, MirroredRepeat}
	if addressing >= uint32(len(modes)) || filter > Linear {
		return Sampler{}, fmt.Errorf("no sampler has addressing mode %d and filter %d", addressing, filter)
	}
	mode := modes[addressing]
	s := Sampler{Mag: filter, Min: filter, Address: [3]AddressMode{mode, mode, mode}, MaxLod: MaxLevels}
	if !normalized {
		s.Unnormalized = 1
	}
	return s, nil
}
