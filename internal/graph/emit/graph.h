#ifndef SPIRV2LL_GRAPH_VERSION
#define SPIRV2LL_GRAPH_VERSION 1

typedef enum spirv2ll_target { SPIRV2LL_TARGET_CPU, SPIRV2LL_TARGET_NVPTX, SPIRV2LL_TARGET_AMDGPU } spirv2ll_target;

/* One row of a graph's launch table. */
typedef struct spirv2ll_graph_launch {
  const char *node, *symbol;
  spirv2ll_target target;
  uint32_t dimensions, groups[3], local[3], slot_count;
  uint64_t arena_bytes;
} spirv2ll_graph_launch;

/* Runs row number index to its end, and returns 0 if it could. The kernel is null for a GPU. */
typedef int spirv2ll_graph_launcher(void *context, uint32_t index, spirv2ll_kernel *kernel, spirv2ll_slot *slots);

/* Runs a row whose target is the CPU. */
static inline spirv2ll_status spirv2ll_graph_dispatch(const spirv2ll_graph_launch *row, spirv2ll_kernel *kernel,
                                                      spirv2ll_slot *slots, uint32_t threads) {
  spirv2ll_job_ job;
  if (!kernel) return SPIRV2LL_BAD_LAUNCH;
  memset(&job, 0, sizeof job);
  job.dispatch.version = SPIRV2LL_ABI_VERSION;
  job.dispatch.dimensions = row->dimensions;
  memcpy(job.dispatch.groups, row->groups, sizeof row->groups);
  memcpy(job.dispatch.local, row->local, sizeof row->local);
  job.dispatch.print = fprintf;
  job.dispatch.print_context = stdout;
  job.end = (uint64_t)row->groups[0] * row->groups[1] * row->groups[2];
  job.arena_bytes = row->arena_bytes;
  return spirv2ll_run_(&job, kernel, slots, threads);
}

#endif
