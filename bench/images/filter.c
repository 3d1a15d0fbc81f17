// Times a shader that samples one picture and stores another of 1920x1080, whose bytes it saves.
// usage: filter SHADER.spv SOURCE_WIDTH SOURCE_HEIGHT RESULT

#include "../../cmd/libspirv2ll/testdata/vulkan.h"
#include "../measure.h"

enum { width = 1920, height = 1080, most_bytes = 4 * width * height };

static const VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static VkImage new_image(VkCommandBuffer commands, VkExtent3D extent, VkImageUsageFlags usage, VkDescriptorImageInfo *descriptor) {
  VkImage image = VK_NULL_HANDLE;
  VkMemoryRequirements needs;
  OK(vkCreateImage(device, INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = VK_FORMAT_R8G8B8A8_UNORM,
                                .extent = extent, .mipLevels = 1, .arrayLayers = 1, .samples = 1, .usage = usage), NULL, &image));
  vkGetImageMemoryRequirements(device, image, &needs);
  OK(vkBindImageMemory(device, image, allocate(needs.size, NULL), 0));
  vkCmdPipelineBarrier2(commands, INFO(VkDependencyInfo, DEPENDENCY_INFO, .imageMemoryBarrierCount = 1,
                                       .pImageMemoryBarriers = INFO(VkImageMemoryBarrier2, IMAGE_MEMORY_BARRIER_2, .image = image,
                                                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL, .subresourceRange = whole)));
  descriptor->imageLayout = VK_IMAGE_LAYOUT_GENERAL;
  OK(vkCreateImageView(device, INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                    .format = VK_FORMAT_R8G8B8A8_UNORM, .subresourceRange = whole), NULL, &descriptor->imageView));
  return image;
}

static VkBuffer new_staging(uint8_t **bytes) {
  VkBuffer buffer = VK_NULL_HANDLE;
  OK(vkCreateBuffer(device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = most_bytes,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT), NULL, &buffer));
  VkDeviceMemory memory = allocate(most_bytes, NULL);
  OK(vkBindBufferMemory(device, buffer, memory, 0));
  OK(vkMapMemory(device, memory, 0, most_bytes, 0, (void **)bytes));
  return buffer;
}

// workgroup_side finds the shader's LocalSize, which is square.
static uint32_t workgroup_side(const char *path) {
  enum { execution_mode_of_six_words = 0x60010, local_size = 17 };
  uint32_t words[256] = {0};
  FILE *file = fopen(path, "rb");
  assert(file != NULL);
  size_t count = fread(words, sizeof *words, sizeof words / sizeof *words, file);
  fclose(file);
  for (size_t i = 0; i + 3 < count; i++) {
    if (words[i] == execution_mode_of_six_words && words[i + 2] == local_size) {
      return words[i + 3];
    }
  }
  abort();
}

int main(int argc, char **argv) {
  assert(argc == 5);
  const VkExtent3D from = {(uint32_t)strtol(argv[2], NULL, 10), (uint32_t)strtol(argv[3], NULL, 10), 1};
  const VkExtent3D to = {width, height, 1};
  VkDescriptorImageInfo descriptors[2] = {0};
  uint8_t *bytes = NULL;
  open_device(1);
  VkBuffer staging = new_staging(&bytes);
  for (uint32_t i = 0; i < most_bytes; i++) {
    bytes[i] = (uint8_t)(i * i / 4099);
  }
  VkCommandBuffer commands = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  VkImage source = new_image(commands, from, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT, &descriptors[0]);
  VkImage result = new_image(commands, to, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT, &descriptors[1]);
  VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = from};
  vkCmdCopyBufferToImage(commands, staging, source, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
  OK(run(commands));
  OK(vkCreateSampler(device, INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR,
                                  .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE),
                     NULL, &descriptors[0].sampler));

  const VkDescriptorSetLayoutBinding bindings[] = {{0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
                                                   {1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
  VkPipelineLayout layout = new_layout(1, (VkDescriptorSetLayout[]){new_set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 2, bindings)});
  const uint32_t side = workgroup_side(argv[1]);
  double start = milliseconds();
  commands = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, new_pipeline(read_module(argv[1]), layout, 0, NULL));
  for (uint32_t i = 0; i < 2; i++) {
    push(commands, layout, 0, INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstBinding = i, .descriptorCount = 1,
                                   .descriptorType = bindings[i].descriptorType, .pImageInfo = &descriptors[i]));
  }
  vkCmdDispatch(commands, (width + side - 1) / side, (height + side - 1) / side, 1);
  OK(run(commands));
  const double first = milliseconds() - start;
  double least = first;
  while (milliseconds() - start < first + 2500) {
    const double before = milliseconds();
    submit(commands);
    OK(vkQueueWaitIdle(queue));
    const double took = milliseconds() - before;
    least = took < least ? took : least;
  }

  commands = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  copy.imageExtent = to;
  vkCmdCopyImageToBuffer(commands, result, VK_IMAGE_LAYOUT_GENERAL, staging, 1, &copy);
  OK(run(commands));
  FILE *file = fopen(argv[4], "wb");
  if (file == NULL || fwrite(bytes, 1, most_bytes, file) != most_bytes || fclose(file) != 0) {
    abort();
  }
  printf("{\"ms\": %.2f, \"first_ms\": %.0f}\n", least, first);
}
