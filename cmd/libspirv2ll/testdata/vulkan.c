// Uses the Vulkan driver through the loader. It prints nothing unless something is wrong.
// usage: vulkan resources MIX.spv | order|unordered STEP.spv | failures REFUSED.spv ABORT.spv

#include "vulkan.h"

#include <string.h>

static VkImage new_image(VkCommandBuffer commands, VkFormat format, uint32_t height, uint32_t levels, VkImageUsageFlags usage) {
  VkImage image;
  VkMemoryRequirements needs;
  OK(vkCreateImage(device, INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format, .extent = {2, height, 1},
                                .mipLevels = levels, .arrayLayers = 1, .samples = 1, .usage = usage | 3), NULL, &image));
  vkGetImageMemoryRequirements(device, image, &needs);
  OK(vkBindImageMemory(device, image, allocate(needs.size, NULL), 0));
  vkCmdPipelineBarrier2(commands, INFO(VkDependencyInfo, DEPENDENCY_INFO, .imageMemoryBarrierCount = 1,
                                       .pImageMemoryBarriers = INFO(VkImageMemoryBarrier2, IMAGE_MEMORY_BARRIER_2, .image = image,
                                                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL, .subresourceRange = {1, 0, levels, 0, 1})));
  return image;
}

static VkImageView new_view(VkImage image, VkFormat format, VkComponentSwizzle red) {
  VkImageView view;
  OK(vkCreateImageView(device, INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                    .components = {.r = red}, .subresourceRange = {1, 0, VK_REMAINING_MIP_LEVELS, 0, 1}), NULL, &view));
  return view;
}

typedef struct {
  VkDescriptorBufferInfo out;
  uint32_t inlined;
  VkDescriptorImageInfo pictures[2];
  VkBufferView texels;
} descriptors;

// new_set writes a set through a template, and gives a copy of it.
static VkDescriptorSet new_set(VkDescriptorSetLayout layout, const VkDescriptorSetLayoutBinding *bindings, const descriptors *contents) {
  const size_t offsets[] = {offsetof(descriptors, out), offsetof(descriptors, inlined), offsetof(descriptors, pictures), offsetof(descriptors, texels)};
  VkDescriptorPoolSize sizes[4];
  VkDescriptorUpdateTemplateEntry entries[4];
  VkDescriptorPool sets_pool;
  VkDescriptorUpdateTemplate template;
  VkDescriptorSet sets[2];
  for (uint32_t i = 0; i < 4; i++) {
    sizes[i] = (VkDescriptorPoolSize){bindings[i].descriptorType, 8};
    entries[i] = (VkDescriptorUpdateTemplateEntry){i, 0, bindings[i].descriptorCount, bindings[i].descriptorType, offsets[i], sizeof(VkDescriptorImageInfo)};
  }
  OK(vkCreateDescriptorPool(device, INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 2, .poolSizeCount = 4, .pPoolSizes = sizes,
                                         .pNext = INFO(VkDescriptorPoolInlineUniformBlockCreateInfo, DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO,
                                                       .maxInlineUniformBlockBindings = 2)), NULL, &sets_pool));
  OK(vkAllocateDescriptorSets(device, INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = sets_pool, .descriptorSetCount = 2,
                                           .pSetLayouts = (VkDescriptorSetLayout[]){layout, layout}), sets));
  OK(vkCreateDescriptorUpdateTemplate(device, INFO(VkDescriptorUpdateTemplateCreateInfo, DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, .descriptorSetLayout = layout,
                                                   .descriptorUpdateEntryCount = 4, .pDescriptorUpdateEntries = entries), NULL, &template));
  vkUpdateDescriptorSetWithTemplate(device, sets[0], template, contents);
  for (uint32_t i = 0; i < 4; i++) {
    vkUpdateDescriptorSets(device, 0, NULL, 1, INFO(VkCopyDescriptorSet, COPY_DESCRIPTOR_SET, .srcSet = sets[0], .srcBinding = i, .dstSet = sets[1],
                                                    .dstBinding = i, .descriptorCount = bindings[i].descriptorCount));
  }
  return sets[1];
}

static void resources(const char *path) {
  uint32_t *out, *in;
  VkBuffer out_buffer = new_buffer(&out), in_buffer = new_buffer(&in);
  VkCommandBuffer commands = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  VkImage picture = new_image(commands, VK_FORMAT_R8G8B8A8_UNORM, 2, 2, VK_IMAGE_USAGE_SAMPLED_BIT);
  VkImage canvas = new_image(commands, VK_FORMAT_R32_UINT, 3, 1, VK_IMAGE_USAGE_STORAGE_BIT);
  VkSampler sampler;
  OK(vkCreateSampler(device, INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO, .maxLod = 9), NULL, &sampler));
  const VkDescriptorImageInfo green = {.imageView = new_view(picture, VK_FORMAT_R8G8B8A8_UNORM, VK_COMPONENT_SWIZZLE_G), .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  descriptors contents = {.out = {out_buffer, 16, 64}, .inlined = 11, .pictures = {green, green}};
  OK(vkCreateBufferView(device, INFO(VkBufferViewCreateInfo, BUFFER_VIEW_CREATE_INFO, .buffer = in_buffer, .format = VK_FORMAT_R32_UINT, .offset = 16,
                                     .range = VK_WHOLE_SIZE), NULL, &contents.texels));
  const VkShaderStageFlags stage = VK_SHADER_STAGE_COMPUTE_BIT;
  const VkDescriptorSetLayoutBinding bindings[] = {
      {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 1, stage, NULL},
      {1, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 4, stage, NULL},
      {2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 2, stage, (VkSampler[]){sampler, sampler}},
      {3, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, 1, stage, NULL},
  };
  const VkDescriptorSetLayout sets[] = {new_set_layout(0, 4, bindings), new_push_layout(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE)};
  VkPipelineLayout layout = new_layout(2, sets);
  VkDescriptorSet set = new_set(sets[0], bindings, &contents);
  VkPipeline pipeline = new_pipeline(read_module(path), layout, 10, INFO(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
                                     PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, .requiredSubgroupSize = 8));
  const VkDeviceAddress far = vkGetBufferDeviceAddress(device, INFO(VkBufferDeviceAddressInfo, BUFFER_DEVICE_ADDRESS_INFO, .buffer = in_buffer)) + 32;

  vkCmdUpdateBuffer(commands, in_buffer, 0, 24, (uint32_t[]){4, 1, 1, 0, 0, 13});
  vkCmdFillBuffer(commands, in_buffer, 32, VK_WHOLE_SIZE, 14);
  vkCmdClearColorImage(commands, picture, VK_IMAGE_LAYOUT_GENERAL, &(VkClearColorValue){{1, 12 / 255.0F}}, 1, &(VkImageSubresourceRange){1, 1, 1, 0, 1});
  barrier(commands);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 1, &(uint32_t){32});
  push(commands, layout, 1, INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .descriptorCount = 1, .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                 .pImageInfo = &(VkDescriptorImageInfo){0, new_view(canvas, VK_FORMAT_R32_UINT, 0), VK_IMAGE_LAYOUT_GENERAL}));
  vkCmdPushConstants(commands, layout, stage, 0, 8, &far);
  vkCmdDispatchIndirect(commands, in_buffer, 0);
  vkCmdDispatchBase(commands, 4, 0, 0, 2, 1, 1);
  barrier(commands);
  vkCmdCopyImageToBuffer2(commands, INFO(VkCopyImageToBufferInfo2, COPY_IMAGE_TO_BUFFER_INFO_2, .srcImage = canvas, .srcImageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .dstBuffer = out_buffer, .regionCount = 1,
                                         .pRegions = INFO(VkBufferImageCopy2, BUFFER_IMAGE_COPY_2, .bufferRowLength = 3, .imageSubresource = {1, 0, 0, 1},
                                                          .imageOffset = {0, 1, 0}, .imageExtent = {2, 2, 1})));
  OK(run(commands));
  const uint32_t want[] = {102, 103, 0, 104, 105, [12] = 10, 11, 12, 13, 14, 8, 0};
  assert(memcmp(out, want, sizeof want) == 0);
}

static uint32_t *counts;

// two_steps records two dispatches that add to the same words.
static VkCommandBuffer two_steps(const char *path, VkCommandBufferLevel level, int has_barrier) {
  VkPipelineLayout layout = new_layout(1, (VkDescriptorSetLayout[]){new_push_layout(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)});
  VkCommandBuffer commands = begin(level);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, new_pipeline(read_module(path), layout, 0, NULL));
  push_buffer(commands, layout, new_buffer(&counts));
  vkCmdDispatch(commands, 2, 1, 1);
  if (has_barrier) {
    barrier(commands);
  }
  vkCmdDispatch(commands, 1, 1, 1);
  return commands;
}

// order has one queue wait for another through a binary semaphore, which waits for the host through a timeline one.
static void order(const char *path) {
  VkSemaphore timeline, binary;
  VkFence fence;
  VkEvent event;
  VkQueryPool times;
  VkQueue other;
  uint64_t stamps[2];
  vkGetDeviceQueue(device, 0, 1, &other);
  OK(vkCreateSemaphore(device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO), NULL, &binary));
  OK(vkCreateSemaphore(device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, .pNext = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO,
                                    .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE)), NULL, &timeline));
  OK(vkCreateFence(device, INFO(VkFenceCreateInfo, FENCE_CREATE_INFO), NULL, &fence));
  OK(vkCreateEvent(device, INFO(VkEventCreateInfo, EVENT_CREATE_INFO), NULL, &event));
  OK(vkCreateQueryPool(device, INFO(VkQueryPoolCreateInfo, QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2), NULL, &times));
  VkCommandBuffer steps = two_steps(path, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1), commands = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  OK(vkEndCommandBuffer(steps));
  vkCmdResetQueryPool(commands, times, 0, 2);
  vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, times, 0);
  vkCmdExecuteCommands(commands, 1, &steps);
  vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, times, 1);
  vkCmdSetEvent(commands, event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  OK(vkEndCommandBuffer(commands));
  OK(vkQueueSubmit2(other, 1, INFO(VkSubmitInfo2, SUBMIT_INFO_2, .waitSemaphoreInfoCount = 1, .signalSemaphoreInfoCount = 1,
                                   .pWaitSemaphoreInfos = INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = timeline, .value = 5),
                                   .pSignalSemaphoreInfos = INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = binary)), fence));
  assert(vkWaitForFences(device, 1, &fence, VK_TRUE, 1000000) == VK_TIMEOUT && vkGetFenceStatus(device, fence) == VK_NOT_READY);
  assert(vkGetEventStatus(device, event) == VK_EVENT_RESET);
  OK(vkSignalSemaphore(device, INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = timeline, .value = 6)));
  OK(vkQueueSubmit2(queue, 1, INFO(VkSubmitInfo2, SUBMIT_INFO_2, .waitSemaphoreInfoCount = 1, .signalSemaphoreInfoCount = 1, .commandBufferInfoCount = 1,
                                   .pWaitSemaphoreInfos = INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = binary),
                                   .pCommandBufferInfos = INFO(VkCommandBufferSubmitInfo, COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = commands),
                                   .pSignalSemaphoreInfos = INFO(VkSemaphoreSubmitInfo, SEMAPHORE_SUBMIT_INFO, .semaphore = timeline, .value = 7)), NULL));
  OK(vkWaitSemaphores(device, INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1, .pSemaphores = &timeline, .pValues = &(uint64_t){7}), UINT64_MAX));
  OK(vkGetQueryPoolResults(device, times, 0, 2, sizeof stamps, stamps, 8, VK_QUERY_RESULT_64_BIT));
  assert(counts[0] == 2 && counts[7] == 1 && stamps[0] < stamps[1] && vkGetEventStatus(device, event) == VK_EVENT_SET);
  OK(vkDeviceWaitIdle(device));
}

static void failures(const char *refused, const char *aborts) {
  VkDeviceMemory memory;
  VkPipelineLayout layout = new_layout(0, NULL);
  assert(vkAllocateMemory(device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = 1ULL << 50), NULL, &memory) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
  assert(new_pipeline(read_module(refused), layout, 0, NULL) == VK_NULL_HANDLE);
  VkCommandBuffer commands = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, new_pipeline(read_module(aborts), layout, 0, NULL));
  vkCmdDispatch(commands, 1, 1, 1);
  OK(vkEndCommandBuffer(commands));
  vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE);
  assert(vkQueueWaitIdle(queue) == VK_ERROR_DEVICE_LOST);
}

int main(int argc, char **argv) {
  assert(argc >= 3);
  open_device(2);
  if (strcmp(argv[1], "resources") == 0) {
    resources(argv[2]);
  } else if (strcmp(argv[1], "order") == 0) {
    order(argv[2]);
  } else if (strcmp(argv[1], "unordered") == 0) {
    OK(run(two_steps(argv[2], VK_COMMAND_BUFFER_LEVEL_PRIMARY, 0)));
    printf("%u\n", counts[0]);
  } else {
    failures(argv[2], argv[3]);
  }
}
