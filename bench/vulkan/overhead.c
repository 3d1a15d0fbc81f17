// Times what a Vulkan driver adds to small dispatches and to pipelines, and shows whether the process grows with use.
// usage: overhead KERNEL.spv PRODUCT.spv [SUBMISSIONS], where the modules are those of kernel.comp and product.comp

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

// make_pipelines returns the last.
static VkPipeline make_pipelines(const char *path, const char *kind) {
  VkShaderModule module = read_module(path);
  VkPipeline pipeline = VK_NULL_HANDLE;
  double start = milliseconds();
  for (uint32_t i = 1; i <= 1000; i++) {
    pipeline = new_pipeline(module, layout, i, NULL);
    if (i % 100 == 0) {
      OK(run(dispatches(pipeline, 1)));
    }
  }
  printf("a thousand pipelines of %s, of which ten are used: %.0f ms\n", kind, milliseconds() - start);
  return pipeline;
}

int main(int argc, char **argv) {
  uint32_t *words = NULL;
  assert(argc >= 3);
  open_device(1);
  layout = new_layout(1, (VkDescriptorSetLayout[]){new_push_layout(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)});
  buffer = new_buffer(&words);
  VkPipeline pipeline = make_pipelines(argv[1], "a tiny shader");
  make_pipelines(argv[2], "a tiled product");

  double start = milliseconds();
  for (int i = 0; i < 20; i++) {
    OK(run(dispatches(pipeline, 1000)));
  }
  printf("a thousand dispatches, recorded and submitted at once: %.2f ms\n", (milliseconds() - start) / 20);

  VkCommandBuffer one = dispatches(pipeline, 1);
  OK(run(one));
  start = milliseconds();
  run_again(one, 20000);
  printf("a thousand dispatches, submitted and awaited singly: %.2f ms\n", (milliseconds() - start) / 20);
  if (argc > 3) {
    double before = resident_mebibytes();
    run_again(one, (int)strtol(argv[3], NULL, 10));
    printf("%s submissions: %.1f to %.1f MiB\n", argv[3], before, resident_mebibytes());
  }
}
