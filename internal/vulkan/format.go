package vulkan

import (
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// formats has those that kernels know, by their numbers.
var formats = sync.OnceValue(func() map[uint32]*abi.Format {
	known := map[uint32]*abi.Format{}
	for number, name := range vk.FormatNames {
		if i := slices.IndexFunc(abi.Formats(), func(f *abi.Format) bool { return f.Name == name }); i >= 0 {
			known[number] = abi.Formats()[i]
		}
	}
	return known
})

func isDepthOrStencil(f *abi.Format) bool {
	return f.Name[0] == 'D' || f.Name[0] == 'S' || strings.HasPrefix(f.Name, "X8_D")
}

// formatFeatures returns what images and buffers of a format can do. Both tilings are the same.
func formatFeatures(number uint32) (ofImages, ofBuffers uint64) {
	f := formats()[number]
	if f == nil {
		return 0, 0
	}
	ofImages, ofBuffers = computeFormatFeatures(f)
	moreOfImages, moreOfBuffers := graphicsFormatFeatures(f)
	return ofImages | moreOfImages, ofBuffers | moreOfBuffers
}

func computeFormatFeatures(f *abi.Format) (ofImages, ofBuffers uint64) {
	const unformatted = vk.FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT | vk.FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT
	ofImages = vk.FORMAT_FEATURE_SAMPLED_IMAGE_BIT | vk.FORMAT_FEATURE_TRANSFER_SRC_BIT | vk.FORMAT_FEATURE_TRANSFER_DST_BIT
	if !picture.IsInteger(f) {
		ofImages |= vk.FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT
	}
	switch {
	case isDepthOrStencil(f) && !picture.IsInteger(f):
		return ofImages | vk.FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT, 0
	case isDepthOrStencil(f), f.Numeric == abi.SRGB:
		return ofImages, 0
	case f.Numeric == abi.SharedExponent, bits.OnesCount32(f.Bytes) != 1:
		return ofImages, vk.FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT
	}
	ofImages |= vk.FORMAT_FEATURE_STORAGE_IMAGE_BIT | unformatted
	ofBuffers = vk.FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT | vk.FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT | unformatted
	if strings.HasPrefix(f.Name, "R32_") || strings.HasPrefix(f.Name, "R64_") {
		return ofImages | vk.FORMAT_FEATURE_STORAGE_IMAGE_ATOMIC_BIT, ofBuffers | vk.FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_ATOMIC_BIT
	}
	return ofImages, ofBuffers
}

func GetPhysicalDeviceFormatProperties(_ *PhysicalDevice, format uint32, p *vk.FormatProperties) {
	const old = 1<<31 - 1
	ofImages, ofBuffers := formatFeatures(format)
	p.LinearTilingFeatures, p.OptimalTilingFeatures, p.BufferFeatures = uint32(ofImages&old), uint32(ofImages&old), uint32(ofBuffers&old)
}

func GetPhysicalDeviceFormatProperties2(device *PhysicalDevice, format uint32, p *vk.FormatProperties2) {
	GetPhysicalDeviceFormatProperties(device, format, &p.FormatProperties)
	wide := vk.FindOrZero[vk.FormatProperties3](p.PNext)
	wide.LinearTilingFeatures, wide.BufferFeatures = formatFeatures(format)
	wide.OptimalTilingFeatures = wide.LinearTilingFeatures
}

// usagesOf returns what an image may be made for, given its format's features.
func usagesOf(features uint64) uint32 {
	const ofAttachments = vk.IMAGE_USAGE_INPUT_ATTACHMENT_BIT | vk.IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT
	usages := uint32(vk.IMAGE_USAGE_TRANSFER_SRC_BIT | vk.IMAGE_USAGE_TRANSFER_DST_BIT | vk.IMAGE_USAGE_SAMPLED_BIT)
	if features&vk.FORMAT_FEATURE_STORAGE_IMAGE_BIT != 0 {
		usages |= vk.IMAGE_USAGE_STORAGE_BIT
	}
	if features&vk.FORMAT_FEATURE_COLOR_ATTACHMENT_BIT != 0 {
		usages |= vk.IMAGE_USAGE_COLOR_ATTACHMENT_BIT | ofAttachments
	}
	if features&vk.FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT != 0 {
		usages |= vk.IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | ofAttachments
	}
	return usages
}

func GetPhysicalDeviceImageFormatProperties(_ *PhysicalDevice, format, kind, tiling, usage, flags uint32, p *vk.ImageFormatProperties) error {
	const known = vk.IMAGE_CREATE_MUTABLE_FORMAT_BIT | vk.IMAGE_CREATE_CUBE_COMPATIBLE_BIT | vk.IMAGE_CREATE_ALIAS_BIT |
		vk.IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT | vk.IMAGE_CREATE_EXTENDED_USAGE_BIT
	*p = vk.ImageFormatProperties{}
	can, _ := formatFeatures(format)
	usages := usagesOf(can)
	if flags&vk.IMAGE_CREATE_EXTENDED_USAGE_BIT != 0 && can&vk.FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT == 0 {
		usages |= usagesOf(vk.FORMAT_FEATURE_STORAGE_IMAGE_BIT | vk.FORMAT_FEATURE_COLOR_ATTACHMENT_BIT) // a view's format may have them
	}
	if can == 0 || usage&^usages != 0 || flags&^known != 0 {
		return vk.ERROR_FORMAT_NOT_SUPPORTED
	}
	p.MaxExtent, p.MaxArrayLayers = vk.Extent3D{Width: maxImageSide, Height: 1, Depth: 1}, maxImageDepth
	p.SampleCounts, p.MaxResourceSize = vk.SAMPLE_COUNT_1_BIT, 1<<31 // an upper bound, and the least that Vulkan allows
	switch kind {
	case vk.IMAGE_TYPE_2D:
		p.MaxExtent.Height = maxImageSide
		if tiling == vk.IMAGE_TILING_OPTIMAL && flags&vk.IMAGE_CREATE_CUBE_COMPATIBLE_BIT == 0 && can&attachmentFeatures != 0 {
			p.SampleCounts = sampleCounts
		}
	case vk.IMAGE_TYPE_3D:
		p.MaxExtent, p.MaxArrayLayers = vk.Extent3D{Width: maxImageDepth, Height: maxImageDepth, Depth: maxImageDepth}, 1
	}
	p.MaxMipLevels = uint32(bits.Len32(p.MaxExtent.Width))
	return nil
}

func GetPhysicalDeviceImageFormatProperties2(device *PhysicalDevice, info *vk.PhysicalDeviceImageFormatInfo2, p *vk.ImageFormatProperties2) error {
	external := externalMemory(vk.FindOrZero[vk.PhysicalDeviceExternalImageFormatInfo](info.PNext).HandleType)
	vk.FindOrZero[vk.ExternalImageFormatProperties](p.PNext).ExternalMemoryProperties = external
	format := info.Format
	if external.CompatibleHandleTypes != 0 && external.ExternalMemoryFeatures == 0 {
		format = vk.FORMAT_UNDEFINED
	}
	return GetPhysicalDeviceImageFormatProperties(device, format, info.Type, info.Tiling, info.Usage, info.Flags, &p.ImageFormatProperties)
}

// Nothing is sparse.

func GetPhysicalDeviceSparseImageFormatProperties(_ *PhysicalDevice, _, _, _, _, _ uint32, room Room[byte]) {
	*room.Count = 0
}

func GetPhysicalDeviceSparseImageFormatProperties2(_ *PhysicalDevice, _ uintptr, room Room[byte]) {
	*room.Count = 0
}
func GetImageSparseMemoryRequirements(_ *Device, _ *Image, room Room[byte])        { *room.Count = 0 }
func GetImageSparseMemoryRequirements2(_ *Device, _ uintptr, room Room[byte])      { *room.Count = 0 }
func GetDeviceImageSparseMemoryRequirements(_ *Device, _ uintptr, room Room[byte]) { *room.Count = 0 }
