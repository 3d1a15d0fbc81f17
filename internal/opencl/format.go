package opencl

import (
	"math/bits"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/opencl/cl"
	"github.com/spirv2ll/spirv2ll/internal/picture"
)

// Format is a cl_image_format.
type Format struct{ Order, DataType uint32 }

// formatOf relies on SPIR-V numbering orders and types as OpenCL does, but from 0.
func formatOf(f *abi.Format) Format { return Format{cl.R + f.Order, cl.SNORM_INT8 + f.DataType} }

// isValid reports whether OpenCL defines the format, whether or not we have it.
func (f Format) isValid() bool {
	isPacked := slices.Contains([]uint32{cl.UNORM_SHORT_565, cl.UNORM_SHORT_555, cl.UNORM_INT_101010}, f.DataType)
	isInteger := f.DataType >= cl.SIGNED_INT8 && f.DataType <= cl.UNSIGNED_INT32
	switch {
	case f.Order < cl.R || f.Order > cl.ABGR || f.DataType < cl.SNORM_INT8 || f.DataType > cl.UNORM_INT_101010_2:
		return false
	case f.Order == cl.RGB || f.Order == cl.RGBx:
		return isPacked
	case f.DataType == cl.UNORM_INT_101010_2:
		return f.Order == cl.RGBA
	case f.Order == cl.LUMINANCE || f.Order == cl.INTENSITY:
		return !isPacked && !isInteger
	}
	return !isPacked
}

// supportedFormats returns those that a kind of image can have. Kernels cannot write sRGB.
func supportedFormats(kind uint32, flags uint64) []*abi.Format {
	isWritten := flags&(cl.MEM_READ_WRITE|cl.MEM_WRITE_ONLY|cl.MEM_KERNEL_READ_AND_WRITE) != 0
	isPlane := kind == cl.MEM_OBJECT_IMAGE2D || kind == cl.MEM_OBJECT_IMAGE2D_ARRAY
	return slices.DeleteFunc(slices.Clone(abi.Formats()), func(f *abi.Format) bool {
		return f.Order == abi.NoOpenCL || !formatOf(f).isValid() || bits.OnesCount32(f.Bytes) != 1 ||
			f.Numeric == abi.SRGB && isWritten || formatOf(f).Order == cl.DEPTH && !isPlane
	})
}

func findFormat(wanted *Format, kind uint32) (*abi.Format, error) {
	if wanted == nil || !wanted.isValid() {
		return nil, cl.INVALID_IMAGE_FORMAT_DESCRIPTOR
	}
	for _, f := range supportedFormats(kind, cl.MEM_READ_ONLY) {
		if formatOf(f) == *wanted {
			return f, nil
		}
	}
	return nil, cl.IMAGE_FORMAT_NOT_SUPPORTED
}

func GetSupportedImageFormats(_ *Context, flags uint64, kind uint32, room Room[Format]) error {
	if _, isImage := imageKinds[kind]; !isImage || checkFlags(flags&^cl.MEM_KERNEL_READ_AND_WRITE) != nil {
		return cl.INVALID_VALUE
	}
	var formats []Format
	for _, f := range supportedFormats(kind, flags) {
		formats = append(formats, formatOf(f))
	}
	return room.fill(formats...)
}

// texelOf encodes a colour of four floats or integers, or a depth.
func texelOf(f *abi.Format, colour *uint32) []byte {
	count := uint32(4)
	if formatOf(f).Order == cl.DEPTH {
		count = 1
	}
	return picture.EncodeWords(f, arrayAt(colour, count))
}
