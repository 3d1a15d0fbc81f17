// Times what a Vulkan driver adds to small dispatches and to pipelines, and shows whether the process grows with use.
// usage: overhead KERNEL.spv [SUBMISSIONS], where the module is kernel.comp's

#include "../../cmd/libspirv2ll/testdata/vulkan.h"
#include "../measure.h"

static VkPipelineLayout layout;
static VkBuffer buffer;

static VkCommandBuffer dispatches(VkPipeline pipeline, int count) {
  VkCommandBuffer commands = begin(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  push_buffer(commands, layout, buffer);
  for (int i = 0; i < count; i++) {
    vkCmdDispatch(commands, 1, 1, 1);
    barrier(commands);
  }
  return commands;
}

static void run_again(VkCommandBuffer commands, int times) {
  for (int i = 0; i < times; i++) {
    submit(commands);
    OK(vkQueueWaitIdle(queue));
  }
}

int main(int argc, char **argv) {
  uint32_t *words = NULL;
  VkPipeline pipeline = VK_NULL_HANDLE;
  assert(argc >= 2);
  open_device(1);
  layout = new_layout(1, (VkDescriptorSetLayout[]){new_push_layout(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)});
  buffer = new_buffer(&words);
  VkShaderModule module = read_module(argv[1]);

  double start = milliseconds();
  for (uint32_t i = 1; i <= 1000; i++) {
    pipeline = new_pipeline(module, layout, i, NULL);
    if (i % 100 == 0) {
      OK(run(dispatches(pipeline, 1)));
    }
  }
  printf("a thousand pipelines, of which ten are used: %.0f ms\n", milliseconds() - start);

  start = milliseconds();
  for (int i = 0; i < 20; i++) {
    OK(run(dispatches(pipeline, 1000)));
  }
  printf("a thousand dispatches, recorded and submitted at once: %.2f ms\n", (milliseconds() - start) / 20);

  VkCommandBuffer one = dispatches(pipeline, 1);
  OK(run(one));
  start = milliseconds();
  run_again(one, 20000);
  printf("a thousand dispatches, submitted and awaited singly: %.2f ms\n", (milliseconds() - start) / 20);
  if (argc > 2) {
    double before = resident_mebibytes();
    run_again(one, (int)strtol(argv[2], NULL, 10));
    printf("%s submissions: %.1f to %.1f MiB\n", argv[2], before, resident_mebibytes());
  }
}
