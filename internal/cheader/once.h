#ifndef SPIRV2LL_ONCE
#define SPIRV2LL_ONCE

/* Runs an initializer or a finalizer, as one workgroup. */
static inline spirv2ll_status spirv2ll_once_(spirv2ll_kernel *kernel, const spirv2ll_info *info,
                                             uint64_t fingerprint, void *instance) {
  const spirv2ll_launch launch = {{1, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0, 0, 0, NULL};
  spirv2ll_job_ job;
  const spirv2ll_status status = spirv2ll_plan_(&job, info, fingerprint, &launch);
  job.dispatch.instance = instance;
  return status == SPIRV2LL_OK ? spirv2ll_run_(&job, kernel, NULL, 1) : status;
}

#endif
