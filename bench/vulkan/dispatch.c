// Times a compute shader on the first Vulkan driver.
// usage: dispatch MODULE.spv REPEATS GROUPS [KIND FILE]...
// KIND is buffer, result or uniform for the next binding of set 0, push, or spec for a word's id and value.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <math.h>

#include "../../cmd/libspirv2ll/testdata/vulkan.h"
#include "../dispatch.h"

enum { most = 16 };

static struct {
  const char *kind, *path;
  Bytes first;
  void *mapped;
  VkDescriptorBufferInfo range;
} buffers[most];
static VkDescriptorSetLayoutBinding bindings[most];
static VkSpecializationMapEntry spec_entries[most];
static uint32_t spec_values[most], spec_count, buffer_count;
static Bytes constants;
static VkPipelineLayout layout;
static VkDescriptorSet set;

// open_whole_device turns on every feature but robust access, which would slow a peer down.
static void open_whole_device(void) {
  OK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
                           .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3)), NULL, &instance));
  OK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
  VkPhysicalDeviceVulkan13Features *latest = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  VkPhysicalDeviceFeatures2 *all = INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2,
                                        .pNext = INFO(VkPhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                                      .pNext = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = latest)));
  vkGetPhysicalDeviceFeatures2(physical, all);
  all->features.robustBufferAccess = VK_FALSE;
  latest->robustImageAccess = VK_FALSE;
  OK(vkCreateDevice(physical, INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = all, .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                                             .pQueuePriorities = (float[]){1})), NULL, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
  OK(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &pool));
}

static void add_buffer(const char *kind, const char *path) {
  const uint32_t i = buffer_count++;
  const Bytes first = read_file(path);
  VkBuffer buffer = VK_NULL_HANDLE;
  VkMemoryRequirements needs;
  OK(vkCreateBuffer(device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = first.size,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT), NULL, &buffer));
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkDeviceMemory memory = allocate(needs.size, NULL);
  OK(vkBindBufferMemory(device, buffer, memory, 0));
  OK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &buffers[i].mapped));
  buffers[i].kind = kind;
  buffers[i].path = path;
  buffers[i].first = first;
  buffers[i].range = (VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE};
  const VkDescriptorType type = is(kind, "uniform") ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  bindings[i] = (VkDescriptorSetLayoutBinding){i, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
}

static void add_spec(const char *path) {
  uint32_t *words = read_file(path).data;
  spec_entries[spec_count] = (VkSpecializationMapEntry){words[0], 4 * spec_count, 4};
  spec_values[spec_count++] = words[1];
  free(words);
}

static void make_set(void) {
  VkDescriptorSetLayout set_layout = new_set_layout(0, buffer_count, bindings);
  VkDescriptorPool sets = VK_NULL_HANDLE;
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, most}, {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, most}};
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, constants.size};
  OK(vkCreatePipelineLayout(device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout,
                                         .pushConstantRangeCount = range.size > 0, .pPushConstantRanges = &range), NULL, &layout));
  OK(vkCreateDescriptorPool(device, INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 2,
                                         .pPoolSizes = sizes), NULL, &sets));
  OK(vkAllocateDescriptorSets(device, INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = sets,
                                           .descriptorSetCount = 1, .pSetLayouts = &set_layout), &set));
  for (uint32_t i = 0; i < buffer_count; i++) {
    vkUpdateDescriptorSets(device, 1, INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .dstBinding = i, .descriptorCount = 1,
                                           .descriptorType = bindings[i].descriptorType, .pBufferInfo = &buffers[i].range), 0, NULL);
  }
}

static VkPipeline compile(const char *path) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkSpecializationInfo specs = {spec_count, spec_entries, sizeof spec_values, spec_values};
  const VkPipelineShaderStageCreateInfo *stage = INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .module = read_module(path),
                                                      .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main", .pSpecializationInfo = &specs);
  OK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .layout = layout,
                                                              .stage = *stage), NULL, &pipeline));
  return pipeline;
}

static VkCommandBuffer record(VkPipeline pipeline, const size_t groups[3]) {
  VkCommandBuffer commands = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
  if (constants.size > 0) {
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, constants.size, constants.data);
  }
  vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT, .dstAccessMask = VK_ACCESS_HOST_READ_BIT),
                       0, NULL, 0, NULL);
  OK(vkEndCommandBuffer(commands));
  return commands;
}

static void run_recorded(VkCommandBuffer commands) {
  submit(commands);
  OK(vkQueueWaitIdle(queue));
}

int main(int argc, char **argv) {
  if (argc < 4 || (argc - 4) / 2 > most) {
    die("counting the arguments", argc);
  }
  size_t groups[3] = {1, 1, 1};
  read_sizes(argv[3], groups);
  open_whole_device();
  for (int i = 4; i + 1 < argc; i += 2) {
    if (is(argv[i], "push")) {
      constants = read_file(argv[i + 1]);
    } else if (is(argv[i], "spec")) {
      add_spec(argv[i + 1]);
    } else {
      add_buffer(argv[i], argv[i + 1]);
    }
  }
  make_set();

  // lavapipe generates machine code at the first dispatch, even one of no workgroups.
  double start = milliseconds();
  VkPipeline pipeline = compile(argv[1]);
  run_recorded(record(pipeline, (size_t[3]){0}));
  const double compiling = milliseconds() - start;

  VkCommandBuffer commands = record(pipeline, groups);
  double least = INFINITY;
  for (long repeat = 0; repeat < strtol(argv[2], NULL, 10); repeat++) {
    for (uint32_t i = 0; i < buffer_count; i++) {
      restore(buffers[i].mapped, buffers[i].first);
    }
    start = milliseconds();
    run_recorded(commands);
    const double took = milliseconds() - start;
    least = took < least ? took : least;
  }
  for (uint32_t i = 0; i < buffer_count; i++) {
    if (is(buffers[i].kind, "result")) {
      save(buffers[i].path, buffers[i].mapped, buffers[i].first.size);
    }
  }
  report(compiling, least);
}
