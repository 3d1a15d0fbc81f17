// What the Vulkan tests and benchmark share: a device, and short ways to make its objects.

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define OK(call) assert((call) == VK_SUCCESS)
#define INFO(type, tag, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})

static VkInstance instance;
static VkPhysicalDevice physical;
static VkDevice device;
static VkQueue queue;
static VkCommandPool pool;

static inline void open_device(uint32_t queues) {
  OK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
                           .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3)), NULL, &instance));
  OK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
  const void *features = INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = 1, .bufferDeviceAddress = 1,
                              .pNext = INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .synchronization2 = 1,
                                            .inlineUniformBlock = 1, .subgroupSizeControl = 1));
  const char *extensions[] = {"VK_KHR_push_descriptor", "VK_EXT_external_memory_host"};
  OK(vkCreateDevice(physical, INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features, .enabledExtensionCount = 2,
                                   .ppEnabledExtensionNames = extensions, .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = queues,
                                                             .pQueuePriorities = (float[]){1, 1})), NULL, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
  OK(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO), NULL, &pool));
}

static inline VkDeviceMemory allocate(VkDeviceSize size, const void *next) {
  VkDeviceMemory memory = VK_NULL_HANDLE;
  OK(vkAllocateMemory(device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .pNext = next, .allocationSize = size), NULL, &memory));
  return memory;
}

enum { buffer_bytes = 4096 };

// new_buffer makes one of zeros, over the host's own memory.
static inline VkBuffer new_buffer(uint32_t **words) {
  const VkExternalMemoryHandleTypeFlagBits host = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  VkBuffer buffer = VK_NULL_HANDLE;
  *words = aligned_alloc(buffer_bytes, buffer_bytes);
  for (int i = 0; i < buffer_bytes / 4; i++) {
    (*words)[i] = 0;
  }
  OK(vkCreateBuffer(device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = buffer_bytes, .usage = 0x13f | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                                 .pNext = INFO(VkExternalMemoryBufferCreateInfo, EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = host)), NULL, &buffer));
  const void *import = INFO(VkImportMemoryHostPointerInfoEXT, IMPORT_MEMORY_HOST_POINTER_INFO_EXT, .handleType = host, .pHostPointer = *words,
                            .pNext = INFO(VkMemoryAllocateFlagsInfo, MEMORY_ALLOCATE_FLAGS_INFO, .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT));
  OK(vkBindBufferMemory(device, buffer, allocate(buffer_bytes, import), 0));
  return buffer;
}

static inline VkDescriptorSetLayout new_set_layout(VkDescriptorSetLayoutCreateFlags flags, uint32_t count, const VkDescriptorSetLayoutBinding *bindings) {
  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  OK(vkCreateDescriptorSetLayout(device, INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .flags = flags,
                                              .bindingCount = count, .pBindings = bindings), NULL, &layout));
  return layout;
}

static inline VkDescriptorSetLayout new_push_layout(VkDescriptorType type) {
  return new_set_layout(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1,
                        &(VkDescriptorSetLayoutBinding){0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL});
}

static inline VkPipelineLayout new_layout(uint32_t count, const VkDescriptorSetLayout *sets) {
  VkPipelineLayout layout = VK_NULL_HANDLE;
  OK(vkCreatePipelineLayout(device, INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = count, .pSetLayouts = sets,
                                         .pushConstantRangeCount = 1, .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 8}),
                            NULL, &layout));
  return layout;
}

static inline VkShaderModule read_module(const char *path) {
  static uint32_t code[1 << 16];
  VkShaderModule module = VK_NULL_HANDLE;
  FILE *file = fopen(path, "rb");
  assert(file != NULL);
  size_t size = fread(code, 1, sizeof code, file);
  fclose(file);
  OK(vkCreateShaderModule(device, INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code), NULL, &module));
  return module;
}

// new_pipeline sets the spec constant 3. It gives null if the driver refuses the shader.
static inline VkPipeline new_pipeline(VkShaderModule module, VkPipelineLayout layout, uint32_t constant, const void *stage_next) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkSpecializationInfo specs = {1, &(VkSpecializationMapEntry){3, 0, 4}, 4, &constant};
  vkCreateComputePipelines(device, VK_NULL_HANDLE, 1,
                           INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .layout = layout, .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
                                .stage = *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, .pNext = stage_next, .module = module,
                                               .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main", .pSpecializationInfo = &specs)), NULL, &pipeline);
  return pipeline;
}

static inline VkCommandBuffer begin(VkCommandBufferLevel level) {
  VkCommandBuffer commands = VK_NULL_HANDLE;
  OK(vkAllocateCommandBuffers(device, INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .level = level,
                                           .commandBufferCount = 1), &commands));
  OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO,
                                         .pInheritanceInfo = INFO(VkCommandBufferInheritanceInfo, COMMAND_BUFFER_INHERITANCE_INFO))));
  return commands;
}

static inline void push(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t set, const VkWriteDescriptorSet *write) {
  PFN_vkCmdPushDescriptorSetKHR push_set = (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(device, "vkCmdPushDescriptorSetKHR");
  push_set(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, set, 1, write);
}

static inline void push_buffer(VkCommandBuffer commands, VkPipelineLayout layout, VkBuffer buffer) {
  push(commands, layout, 0, INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .descriptorCount = 1, .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                 .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}));
}

static inline void barrier(VkCommandBuffer commands) {
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                       INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT), 0, NULL, 0, NULL);
}

static inline void submit(VkCommandBuffer commands) {
  OK(vkQueueSubmit(queue, 1, INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands), VK_NULL_HANDLE));
}

static inline VkResult run(VkCommandBuffer commands) {
  OK(vkEndCommandBuffer(commands));
  submit(commands);
  return vkQueueWaitIdle(queue);
}
