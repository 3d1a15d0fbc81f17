// Draws one scene through whichever Vulkan driver the loader finds, and prints each frame's milliseconds:
// with PEER_CPU_TIME set, those of all threads' work.
// usage: peer VERTEX.spv FRAGMENT.spv WIDTH HEIGHT FRAMES OUTPUT [ITEM...], where an ITEM is one of
//   attribute=LOCATION,FILE (three floats each)   indices=FILE (32 bits each)   push=FILE   solid (depth test and culling)
//   uniform=SET,BINDING,FILE   storage=SET,BINDING,FILE   texture=SET,BINDING,WIDTH,HEIGHT,FILE (rgba8, linear, repeating)

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

#define OK(call) require((call) == VK_SUCCESS, #call)
#define INFO(type, tag, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})

enum { SETS = 8, MOST = 64 };

static VkPhysicalDevice physical;
static VkDevice device;
static VkQueue queue;
static VkCommandPool pool;

static void require(int holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "peer: failed: %.60s\n", what);
    exit(1);
  }
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(getenv("PEER_CPU_TIME") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void open_device(void) {
  VkInstance instance;
  OK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
                           .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3)), NULL, &instance));
  require(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) >= 0 && physical != NULL, "finding a device");
  VkPhysicalDeviceVulkan13Features *newest = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = NULL);
  VkPhysicalDeviceFeatures2 *features = INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = newest);
  vkGetPhysicalDeviceFeatures2(physical, features);
  features->features.robustBufferAccess = newest->robustImageAccess = VK_FALSE;
  OK(vkCreateDevice(physical, INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                                             .pQueuePriorities = &(float){1})), NULL, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
  OK(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .flags = 0), NULL, &pool));
}

// A CPU's driver has one kind of memory.
static VkDeviceMemory allocate(VkMemoryRequirements needs) {
  VkDeviceMemory memory;
  OK(vkAllocateMemory(device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size), NULL, &memory));
  return memory;
}

typedef struct {
  VkBuffer buffer;
  void *data;
  size_t size;
} Buffer;

static Buffer new_buffer(size_t size) {
  Buffer b = {.size = size};
  VkMemoryRequirements needs;
  OK(vkCreateBuffer(device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = size, .usage = 0xff), NULL, &b.buffer));
  vkGetBufferMemoryRequirements(device, b.buffer, &needs);
  VkDeviceMemory memory = allocate(needs);
  OK(vkBindBufferMemory(device, b.buffer, memory, 0));
  OK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &b.data));
  return b;
}

static Buffer load(const char *path) {
  FILE *file = fopen(path, "rb");
  require(file != NULL && fseek(file, 0, SEEK_END) == 0, path);
  Buffer b = new_buffer((size_t)ftell(file));
  require(fseek(file, 0, SEEK_SET) == 0 && fread(b.data, 1, b.size, file) == b.size && fclose(file) == 0, path);
  return b;
}

static VkCommandBuffer begin(void) {
  VkCommandBuffer commands;
  OK(vkAllocateCommandBuffers(device, INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1), &commands));
  OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
  return commands;
}

static void submit(VkCommandBuffer commands) {
  OK(vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), NULL));
  OK(vkQueueWaitIdle(queue));
}

static void finish(VkCommandBuffer commands) {
  OK(vkEndCommandBuffer(commands));
  submit(commands);
}

typedef struct {
  VkImage image;
  VkImageView view;
  VkBufferImageCopy whole;
} Image;

static Image new_image(VkFormat format, uint32_t width, uint32_t height, VkImageUsageFlags usage) {
  const VkImageAspectFlags aspect = format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  const VkImageSubresourceRange range = {aspect, 0, 1, 0, 1};
  Image m = {.whole = {.imageSubresource = {aspect, 0, 0, 1}, .imageExtent = {width, height, 1}}};
  VkMemoryRequirements needs;
  OK(vkCreateImage(device, INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = format, .extent = m.whole.imageExtent,
                                .mipLevels = 1, .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT, .usage = usage), NULL, &m.image));
  vkGetImageMemoryRequirements(device, m.image, &needs);
  OK(vkBindImageMemory(device, m.image, allocate(needs), 0));
  OK(vkCreateImageView(device, INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = m.image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                    .format = format, .subresourceRange = range), NULL, &m.view));
  VkCommandBuffer commands = begin();
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                       INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = m.image, .subresourceRange = range));
  finish(commands);
  return m;
}

static VkDescriptorImageInfo new_texture(uint32_t width, uint32_t height, const char *path) {
  const Image m = new_image(VK_FORMAT_R8G8B8A8_UNORM, width, height, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  VkDescriptorImageInfo texture = {.imageView = m.view, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  VkCommandBuffer commands = begin();
  vkCmdCopyBufferToImage(commands, load(path).buffer, m.image, VK_IMAGE_LAYOUT_GENERAL, 1, &m.whole);
  finish(commands);
  OK(vkCreateSampler(device, INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR), NULL,
                     &texture.sampler));
  return texture;
}

static struct {
  uint32_t attribute_count, descriptor_count, is_solid;
  VkVertexInputAttributeDescription attributes[MOST];
  VkVertexInputBindingDescription streams[MOST];
  VkBuffer vertices[MOST];
  Buffer indices, push;
  struct {
    uint32_t set;
    VkDescriptorSetLayoutBinding layout;
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
  } descriptors[MOST];
} scene;

// Reads a number and the comma after it.
static uint32_t number(char **text) {
  const uint32_t n = (uint32_t)strtoul(*text, text, 10);
  require(*(*text)++ == ',', "reading an item");
  return n;
}

static void add_descriptor(VkDescriptorType type, char *text) {
  __auto_type d = &scene.descriptors[scene.descriptor_count++];
  d->set = number(&text);
  d->layout = (VkDescriptorSetLayoutBinding){number(&text), type, 1, VK_SHADER_STAGE_ALL, NULL};
  if (type != VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER) {
    d->buffer = (VkDescriptorBufferInfo){load(text).buffer, 0, VK_WHOLE_SIZE};
    return;
  }
  const uint32_t width = number(&text);
  const uint32_t height = number(&text);
  d->image = new_texture(width, height, text);
}

static void add_item(char *key) {
  char *text = key + strcspn(key, "=");
  if (*text != 0) {
    *text++ = 0;
  }
  if (strcmp(key, "attribute") == 0) {
    const uint32_t n = scene.attribute_count++;
    scene.attributes[n] = (VkVertexInputAttributeDescription){number(&text), n, VK_FORMAT_R32G32B32_SFLOAT, 0};
    scene.streams[n] = (VkVertexInputBindingDescription){n, 3 * sizeof(float), VK_VERTEX_INPUT_RATE_VERTEX};
    scene.vertices[n] = load(text).buffer;
  } else if (strcmp(key, "indices") == 0) {
    scene.indices = load(text);
  } else if (strcmp(key, "push") == 0) {
    scene.push = load(text);
  } else if (strcmp(key, "solid") == 0) {
    scene.is_solid = 1;
  } else if (strcmp(key, "texture") == 0) {
    add_descriptor(VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, text);
  } else {
    add_descriptor(strcmp(key, "uniform") == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, text);
  }
}

static VkPipelineLayout new_layout(VkDescriptorSet sets[SETS]) {
  VkDescriptorSetLayout layouts[SETS];
  for (uint32_t set = 0; set < SETS; set++) {
    VkDescriptorSetLayoutBinding bindings[MOST];
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene.descriptor_count; i++) {
      if (scene.descriptors[i].set == set) {
        bindings[count++] = scene.descriptors[i].layout;
      }
    }
    OK(vkCreateDescriptorSetLayout(device, INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = count,
                                                .pBindings = bindings), NULL, &layouts[set]));
  }
  const VkDescriptorPoolSize sizes[] = {
      {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, MOST}, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, MOST}, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MOST}};
  VkDescriptorPool descriptors;
  OK(vkCreateDescriptorPool(device, INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = SETS, .poolSizeCount = 3, .pPoolSizes = sizes),
                            NULL, &descriptors));
  OK(vkAllocateDescriptorSets(device, INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = descriptors,
                                           .descriptorSetCount = SETS, .pSetLayouts = layouts), sets));
  for (uint32_t i = 0; i < scene.descriptor_count; i++) {
    __auto_type d = &scene.descriptors[i];
    require(d->set < SETS, "a set's number");
    vkUpdateDescriptorSets(device, 1, INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = sets[d->set], .dstBinding = d->layout.binding,
                                           .descriptorCount = 1, .descriptorType = d->layout.descriptorType, .pImageInfo = &d->image,
                                           .pBufferInfo = &d->buffer), 0, NULL);
  }
  VkPipelineLayout layout;
  OK(vkCreatePipelineLayout(device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = SETS, .pSetLayouts = layouts,
                                         .pushConstantRangeCount = scene.push.size > 0,
                                         .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, (uint32_t)scene.push.size}), NULL, &layout));
  return layout;
}

static VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits which, const char *path) {
  const Buffer code = load(path);
  VkShaderModule module;
  OK(vkCreateShaderModule(device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = code.size, .pCode = code.data), NULL, &module));
  return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = which, .module = module, .pName = "main");
}

static VkPipeline new_pipeline(char **paths, VkRect2D area, VkPipelineLayout layout) {
  const VkPipelineShaderStageCreateInfo stages[] = {stage(VK_SHADER_STAGE_VERTEX_BIT, paths[0]), stage(VK_SHADER_STAGE_FRAGMENT_BIT, paths[1])};
  VkPipeline pipeline;
  OK(vkCreateGraphicsPipelines(device, NULL, 1, INFO(
      VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO, .stageCount = 2, .pStages = stages, .layout = layout,
      .pNext = INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
                    .pColorAttachmentFormats = &(VkFormat){VK_FORMAT_R8G8B8A8_UNORM},
                    .depthAttachmentFormat = scene.is_solid ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_UNDEFINED),
      .pVertexInputState = INFO(VkPipelineVertexInputStateCreateInfo, PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                .vertexBindingDescriptionCount = scene.attribute_count, .pVertexBindingDescriptions = scene.streams,
                                .vertexAttributeDescriptionCount = scene.attribute_count, .pVertexAttributeDescriptions = scene.attributes),
      .pInputAssemblyState = INFO(VkPipelineInputAssemblyStateCreateInfo, PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                  .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
      .pViewportState = INFO(VkPipelineViewportStateCreateInfo, PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1,
                             .pViewports = &(VkViewport){0, 0, (float)area.extent.width, (float)area.extent.height, 0, 1}, .pScissors = &area),
      .pRasterizationState = INFO(VkPipelineRasterizationStateCreateInfo, PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1,
                                  .cullMode = scene.is_solid ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE),
      .pMultisampleState = INFO(VkPipelineMultisampleStateCreateInfo, PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
      .pDepthStencilState = INFO(VkPipelineDepthStencilStateCreateInfo, PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, .depthTestEnable = scene.is_solid,
                                 .depthWriteEnable = scene.is_solid, .depthCompareOp = VK_COMPARE_OP_LESS),
      .pColorBlendState = INFO(VkPipelineColorBlendStateCreateInfo, PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
                               .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf})), NULL, &pipeline));
  return pipeline;
}

static VkCommandBuffer record(char **paths, VkRect2D area, VkImageView colour) {
  VkDescriptorSet sets[SETS];
  VkPipelineLayout layout = new_layout(sets);
  VkRenderingAttachmentInfo attachments[2];
  attachments[0] = attachments[1] = *INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO, .imageView = colour,
                                          .imageLayout = VK_IMAGE_LAYOUT_GENERAL, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR);
  if (scene.is_solid) {
    attachments[1].imageView = new_image(VK_FORMAT_D32_SFLOAT, area.extent.width, area.extent.height, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT).view;
    attachments[1].clearValue.depthStencil.depth = 1;
  }
  VkCommandBuffer commands = begin();
  vkCmdBeginRendering(commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea = area, .layerCount = 1, .colorAttachmentCount = 1,
                                     .pColorAttachments = attachments, .pDepthAttachment = scene.is_solid ? &attachments[1] : NULL));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, new_pipeline(paths, area, layout));
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, SETS, sets, 0, NULL);
  if (scene.push.size > 0) {
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, (uint32_t)scene.push.size, scene.push.data);
  }
  if (scene.indices.size > 0) {
    vkCmdBindVertexBuffers(commands, 0, scene.attribute_count, scene.vertices, (VkDeviceSize[MOST]){0});
    vkCmdBindIndexBuffer(commands, scene.indices.buffer, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, (uint32_t)(scene.indices.size / sizeof(uint32_t)), 1, 0, 0, 0);
  } else {
    vkCmdDraw(commands, 3, 1, 0, 0);
  }
  vkCmdEndRendering(commands);
  OK(vkEndCommandBuffer(commands));
  return commands;
}

int main(int argc, char **argv) {
  enum { FIRST_ITEM = 7 };
  require(argc >= FIRST_ITEM && argc < FIRST_ITEM + MOST, "reading the arguments");
  const VkRect2D area = {.extent = {(uint32_t)strtoul(argv[3], NULL, 10), (uint32_t)strtoul(argv[4], NULL, 10)}};
  open_device();
  for (int i = FIRST_ITEM; i < argc; i++) {
    add_item(argv[i]);
  }
  const Image colour =
      new_image(VK_FORMAT_R8G8B8A8_UNORM, area.extent.width, area.extent.height, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  VkCommandBuffer frame = record(argv + 1, area, colour.view);
  for (unsigned long left = strtoul(argv[5], NULL, 10); left > 0; left--) {
    const double start = milliseconds();
    submit(frame);
    printf("%f\n", milliseconds() - start);
  }
  const Buffer pixels = new_buffer((size_t)4 * area.extent.width * area.extent.height);
  VkCommandBuffer commands = begin();
  vkCmdCopyImageToBuffer(commands, colour.image, VK_IMAGE_LAYOUT_GENERAL, pixels.buffer, 1, &colour.whole);
  finish(commands);
  FILE *file = fopen(argv[6], "wb");
  require(file != NULL && fwrite(pixels.data, 1, pixels.size, file) == pixels.size && fclose(file) == 0, argv[6]);
  return 0;
}
