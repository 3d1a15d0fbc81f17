package vulkan

import (
	"math/bits"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// Vulkan requires some features, limits and format features of every device, though only a graphics queue can use them. Programs
// count on that: Amber asks for a colour attachment's format even for compute. With no such queue, no valid call depends on these.

var graphicsFeatures = strings.Fields(`multiview imagelessFramebuffer separateDepthStencilLayouts dynamicRendering
	shaderTerminateInvocation shaderDemoteToHelperInvocation`)

// addGraphicsLimits adds the least that is required.
func (p members) addGraphicsLimits() {
	const side = 4096
	p.all(`maxPerStageDescriptorInputAttachments maxDescriptorSetInputAttachments maxPerStageDescriptorUpdateAfterBindInputAttachments
		maxDescriptorSetUpdateAfterBindInputAttachments maxFragmentOutputAttachments maxFragmentCombinedOutputResources maxColorAttachments
		subPixelPrecisionBits`, 4)
	p.all(`maxVertexInputAttributes maxVertexInputBindings`, 16)
	p.all(`maxVertexOutputComponents maxFragmentInputComponents`, 64)
	p.all(`maxDrawIndirectCount maxViewports maxSampleMaskWords`, 1)
	p.all(`maxFramebufferWidth maxFramebufferHeight`, side)
	p.all(`pointSizeRange lineWidthRange`, [2]float32{1, 1})
	p.all(`framebufferColorSampleCounts framebufferIntegerColorSampleCounts framebufferDepthSampleCounts framebufferStencilSampleCounts
		framebufferNoAttachmentsSampleCounts`, sampleCounts)
	p.all(`supportedDepthResolveModes supportedStencilResolveModes`, vk.RESOLVE_MODE_SAMPLE_ZERO_BIT)
	p["maxVertexInputAttributeOffset"], p["maxVertexInputBindingStride"], p["maxDrawIndexedIndexValue"] = 2047, 2048, 1<<24-1
	p["maxViewportDimensions"], p["viewportBoundsRange"] = [2]uint32{side, side}, [2]float32{-2 * side, 2*side - 1}
	p["maxFramebufferLayers"], p["maxMultiviewViewCount"], p["maxMultiviewInstanceIndex"] = 256, 6, 1<<27-1
}

const attachmentFeatures = vk.FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | vk.FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT

// graphicsFormatFeatures goes by classes of formats, which cover those that are required.
func graphicsFormatFeatures(f *abi.Format) (ofImages, ofBuffers uint64) {
	ofImages = vk.FORMAT_FEATURE_BLIT_SRC_BIT
	if isDepthOrStencil(f) {
		return ofImages | vk.FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT, 0
	}
	if f.Numeric == abi.SharedExponent || f.Channels[0].Bits == 64 {
		return ofImages, 0
	}
	if bits.OnesCount32(f.Bytes) == 1 {
		ofImages |= vk.FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | vk.FORMAT_FEATURE_BLIT_DST_BIT
		if !picture.IsInteger(f) {
			ofImages |= vk.FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT
		}
	}
	if f.Numeric == abi.SRGB {
		return ofImages, 0
	}
	return ofImages, vk.FORMAT_FEATURE_VERTEX_BUFFER_BIT
}
