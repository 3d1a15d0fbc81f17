package vulkan

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/backend/cpu"
	"github.com/spirv2ll/spirv2ll/internal/host/machine"
	"github.com/spirv2ll/spirv2ll/internal/host/thisbuild"
	"github.com/spirv2ll/spirv2ll/internal/simd"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
)

// All that the driver claims for compute is here. A feature or a property goes by the name of its member, in whichever structs have that.

var instanceExtensions = strings.Fields(`VK_KHR_get_physical_device_properties2 VK_KHR_device_group_creation
	VK_KHR_external_memory_capabilities VK_KHR_external_fence_capabilities VK_KHR_external_semaphore_capabilities`)

var deviceExtensions = strings.Fields(`
	VK_KHR_maintenance1 VK_KHR_maintenance2 VK_KHR_maintenance3 VK_KHR_maintenance4 VK_KHR_driver_properties VK_KHR_device_group
	VK_KHR_bind_memory2 VK_KHR_get_memory_requirements2 VK_KHR_dedicated_allocation VK_KHR_external_memory VK_EXT_external_memory_host
	VK_KHR_buffer_device_address VK_KHR_image_format_list VK_KHR_format_feature_flags2 VK_KHR_sampler_mirror_clamp_to_edge
	VK_KHR_copy_commands2 VK_KHR_synchronization2 VK_KHR_timeline_semaphore VK_EXT_host_query_reset VK_EXT_private_data
	VK_KHR_descriptor_update_template VK_KHR_push_descriptor VK_EXT_descriptor_indexing VK_EXT_inline_uniform_block
	VK_EXT_pipeline_creation_cache_control VK_EXT_robustness2 VK_EXT_image_robustness VK_EXT_texel_buffer_alignment

	VK_KHR_spirv_1_4 VK_KHR_storage_buffer_storage_class VK_KHR_variable_pointers VK_KHR_shader_untyped_pointers
	VK_KHR_8bit_storage VK_KHR_16bit_storage VK_KHR_shader_float16_int8 VK_KHR_shader_bfloat16 VK_KHR_shader_integer_dot_product
	VK_KHR_relaxed_block_layout VK_KHR_uniform_buffer_standard_layout VK_EXT_scalar_block_layout
	VK_KHR_workgroup_memory_explicit_layout VK_KHR_zero_initialize_workgroup_memory VK_KHR_vulkan_memory_model
	VK_KHR_shader_atomic_int64 VK_EXT_shader_atomic_float VK_EXT_shader_atomic_float2 VK_EXT_shader_image_atomic_int64
	VK_KHR_shader_float_controls VK_KHR_shader_float_controls2 VK_KHR_shader_fma VK_KHR_shader_clock VK_KHR_shader_expect_assume
	VK_KHR_shader_non_semantic_info VK_KHR_shader_relaxed_extended_instruction VK_EXT_shader_replicated_composites VK_EXT_shader_long_vector
	VK_EXT_subgroup_size_control VK_KHR_shader_subgroup_extended_types VK_KHR_shader_subgroup_rotate VK_EXT_shader_subgroup_ballot
	VK_EXT_shader_subgroup_vote VK_KHR_shader_subgroup_uniform_control_flow VK_KHR_shader_maximal_reconvergence VK_KHR_cooperative_matrix`)

var features = strings.Fields(`
	robustBufferAccess robustBufferAccess2 robustImageAccess robustImageAccess2 nullDescriptor
	maintenance4 synchronization2 timelineSemaphore hostQueryReset privateData pipelineCreationCacheControl bufferDeviceAddress
	imageCubeArray samplerMirrorClampToEdge texelBufferAlignment inlineUniformBlock

	descriptorIndexing runtimeDescriptorArray descriptorBindingPartiallyBound descriptorBindingVariableDescriptorCount
	descriptorBindingUpdateUnusedWhilePending descriptorBindingUniformBufferUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind
	descriptorBindingSampledImageUpdateAfterBind descriptorBindingStorageImageUpdateAfterBind descriptorBindingInlineUniformBlockUpdateAfterBind
	descriptorBindingUniformTexelBufferUpdateAfterBind descriptorBindingStorageTexelBufferUpdateAfterBind
	shaderUniformBufferArrayDynamicIndexing shaderStorageBufferArrayDynamicIndexing shaderSampledImageArrayDynamicIndexing
	shaderStorageImageArrayDynamicIndexing shaderUniformTexelBufferArrayDynamicIndexing shaderStorageTexelBufferArrayDynamicIndexing
	shaderUniformBufferArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing shaderSampledImageArrayNonUniformIndexing
	shaderStorageImageArrayNonUniformIndexing shaderUniformTexelBufferArrayNonUniformIndexing shaderStorageTexelBufferArrayNonUniformIndexing

	shaderInt8 shaderInt16 shaderInt64 shaderFloat16 shaderFloat64 shaderBFloat16Type shaderBFloat16DotProduct shaderIntegerDotProduct longVector
	storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8
	storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16
	variablePointers variablePointersStorageBuffer shaderUntypedPointers scalarBlockLayout uniformBufferStandardLayout
	workgroupMemoryExplicitLayout workgroupMemoryExplicitLayoutScalarBlockLayout workgroupMemoryExplicitLayout8BitAccess
	workgroupMemoryExplicitLayout16BitAccess shaderZeroInitializeWorkgroupMemory
	shaderImageGatherExtended shaderStorageImageExtendedFormats shaderStorageImageMultisample
	shaderStorageImageReadWithoutFormat shaderStorageImageWriteWithoutFormat
	vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains
	shaderBufferInt64Atomics shaderSharedInt64Atomics shaderImageInt64Atomics
	shaderBufferFloat16Atomics shaderBufferFloat16AtomicAdd shaderBufferFloat16AtomicMinMax
	shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat32AtomicMinMax
	shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd shaderBufferFloat64AtomicMinMax
	shaderSharedFloat16Atomics shaderSharedFloat16AtomicAdd shaderSharedFloat16AtomicMinMax
	shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat32AtomicMinMax
	shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderSharedFloat64AtomicMinMax
	shaderImageFloat32Atomics shaderImageFloat32AtomicAdd shaderImageFloat32AtomicMinMax
	shaderFloatControls2 shaderFmaFloat16 shaderFmaFloat32 shaderFmaFloat64 shaderSubgroupClock shaderDeviceClock shaderExpectAssume
	shaderRelaxedExtendedInstruction shaderReplicatedComposites
	subgroupSizeControl computeFullSubgroups subgroupBroadcastDynamicId shaderSubgroupExtendedTypes shaderSubgroupRotate
	shaderSubgroupRotateClustered shaderSubgroupUniformControlFlow shaderMaximalReconvergence
	cooperativeMatrix cooperativeMatrixRobustBufferAccess shaderBFloat16CooperativeMatrix`)

// The limits that the driver's own code relies on.
const (
	maxSets         = 32
	maxPushBytes    = 256
	maxDescriptors  = 1 << 20
	maxInlineBytes  = 4096
	maxImageSide    = 16384
	maxImageDepth   = 2048 // and layers
	memoryAlign     = 128
	sampleCounts    = vk.SAMPLE_COUNT_1_BIT | vk.SAMPLE_COUNT_4_BIT
	queuesPerFamily = 8
)

// queueFamilies has one, until there is graphics.
var queueFamilies = []vk.QueueFamilyProperties{{
	QueueFlags: vk.QUEUE_COMPUTE_BIT | vk.QUEUE_TRANSFER_BIT, QueueCount: queuesPerFamily, TimestampValidBits: 64,
	MinImageTransferGranularity: vk.Extent3D{Width: 1, Height: 1, Depth: 1},
}}

// matrixShapes has the types of A and B, and of C and the result. Each is 16 by 16 by 16.
var matrixShapes = [][2]uint32{
	{vk.COMPONENT_TYPE_FLOAT32_KHR, vk.COMPONENT_TYPE_FLOAT32_KHR},
	{vk.COMPONENT_TYPE_FLOAT16_KHR, vk.COMPONENT_TYPE_FLOAT32_KHR},
	{vk.COMPONENT_TYPE_FLOAT16_KHR, vk.COMPONENT_TYPE_FLOAT16_KHR},
	{vk.COMPONENT_TYPE_BFLOAT16_KHR, vk.COMPONENT_TYPE_FLOAT32_KHR},
	{vk.COMPONENT_TYPE_SINT8_KHR, vk.COMPONENT_TYPE_SINT32_KHR},
	{vk.COMPONENT_TYPE_UINT8_KHR, vk.COMPONENT_TYPE_UINT32_KHR},
}

func uuidOf(text string) [16]byte {
	sum := sha256.Sum256([]byte(text))
	return [16]byte(sum[:16])
}

func cacheUUID() [16]byte { return uuidOf("spirv2ll " + thisbuild.Version()) }

var properties = sync.OnceValue(func() members {
	const subgroupOperations = vk.SUBGROUP_FEATURE_CLUSTERED_BIT<<2 - 1 | vk.SUBGROUP_FEATURE_ROTATE_BIT | vk.SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT
	host := machine.Describe()
	p := members{
		"apiVersion": apiVersion, "driverVersion": 1, "deviceType": vk.PHYSICAL_DEVICE_TYPE_CPU, "deviceName": "spirv2ll on " + host.Processor,
		"driverName": "spirv2ll", "driverInfo": thisbuild.Version(),
		"pipelineCacheUUID": cacheUUID(), "driverUUID": cacheUUID(), "deviceUUID": uuidOf(host.Processor),

		"maxComputeSharedMemorySize": 64 << 10, "maxComputeWorkGroupInvocations": abi.MaxInvocations,
		"maxComputeWorkGroupSize":  [3]uint32{abi.MaxInvocations, abi.MaxInvocations, abi.MaxInvocations},
		"maxComputeWorkGroupCount": [3]uint32{1 << 22, 1 << 22, 1 << 22}, // so that ids stay within 32 bits
		"subgroupSize":             cpu.DefaultSubgroupSize, "minSubgroupSize": 4, "maxSubgroupSize": simd.MaxWidth,
		"maxComputeWorkgroupSubgroups": abi.MaxInvocations / 4, "maxVectorComponents": 4096,

		"maxBoundDescriptorSets": maxSets, "maxPushConstantsSize": maxPushBytes, "maxPushDescriptors": 32,
		"maxInlineUniformBlockSize": maxInlineBytes, "maxInlineUniformTotalSize": 1 << 16,
		"maxMemoryAllocationCount": 1 << 20, "maxSamplerAllocationCount": 1 << 20, "minMemoryMapAlignment": memoryAlign,
		"minImportedHostPointerAlignment": 4096, "maxTexelBufferElements": 1 << 26,

		"maxSamplerLodBias": 16, "maxSamplerAnisotropy": 1, "subTexelPrecisionBits": 8, "mipmapPrecisionBits": 8,
		"minTexelOffset": -32, "maxTexelOffset": 31, "minTexelGatherOffset": -32, "maxTexelGatherOffset": 31,
		"timestampPeriod": 1, "discreteQueuePriorities": 2, "maxTimelineSemaphoreValueDifference": uint64(math.MaxUint64),
	}
	p.all(`maxMemoryAllocationSize maxBufferSize`, host.MemoryBytes/2)
	p.all(`maxUniformBufferRange maxStorageBufferRange`, abi.MaxBufferBytes)
	p.all(`minTexelBufferOffsetAlignment minUniformBufferOffsetAlignment minStorageBufferOffsetAlignment
		storageTexelBufferOffsetAlignmentBytes uniformTexelBufferOffsetAlignmentBytes`, 16)
	p.all(`bufferImageGranularity nonCoherentAtomSize optimalBufferCopyOffsetAlignment optimalBufferCopyRowPitchAlignment
		robustStorageBufferAccessSizeAlignment robustUniformBufferAccessSizeAlignment`, 1)
	p.all(`maxImageDimension1D maxImageDimension2D maxImageDimensionCube`, maxImageSide)
	p.all(`maxImageDimension3D maxImageArrayLayers`, maxImageDepth)
	p.all(`sampledImageColorSampleCounts sampledImageIntegerSampleCounts sampledImageDepthSampleCounts sampledImageStencilSampleCounts
		storageImageSampleCounts`, sampleCounts)
	p.all(`supportedStages subgroupSupportedStages requiredSubgroupSizeStages cooperativeMatrixSupportedStages`, vk.SHADER_STAGE_COMPUTE_BIT)
	p.all(`supportedOperations subgroupSupportedOperations`, subgroupOperations)
	p.all(`denormBehaviorIndependence roundingModeIndependence`, vk.SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL)
	p.all(`timestampComputeAndGraphics robustBufferAccessUpdateAfterBind shaderUniformBufferArrayNonUniformIndexingNative
		shaderStorageBufferArrayNonUniformIndexingNative`, 1)
	for mode := range strings.FieldsSeq("SignedZeroInfNanPreserve DenormPreserve DenormFlushToZero RoundingModeRTE RoundingModeRTZ") {
		p.all(fmt.Sprintf("shader%sFloat16 shader%[1]sFloat32 shader%[1]sFloat64", mode), 1)
	}
	p.all(`maxPerStageResources maxPerStageUpdateAfterBindResources maxPerSetDescriptors maxUpdateAfterBindDescriptorsInAllPools`, maxDescriptors)
	for kind := range strings.FieldsSeq("Samplers UniformBuffers StorageBuffers SampledImages StorageImages InlineUniformBlocks") {
		p.all(fmt.Sprintf("maxPerStageDescriptor%s maxPerStageDescriptorUpdateAfterBind%[1]s maxDescriptorSet%[1]s maxDescriptorSetUpdateAfterBind%[1]s", kind), maxDescriptors)
	}
	for kind := range strings.FieldsSeq("UniformBuffersDynamic StorageBuffersDynamic") {
		p.all(fmt.Sprintf("maxDescriptorSet%s maxDescriptorSetUpdateAfterBind%[1]s", kind), 64)
	}
	p.addGraphicsLimits()
	return p
})
