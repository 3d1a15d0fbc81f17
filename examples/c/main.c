// Runs two shaders, both called main, one after the other on the same memory.
#include <stdio.h>

#include "histogram.h"
#include "saxpy.h"

enum { COUNT = 1000, WORKGROUP = 64 };

int main(void) {
  static float x[COUNT], y[COUNT];
  for (int i = 0; i < COUNT; i++) {
    x[i] = i;
    y[i] = 1;
  }
  // The last workgroup runs past the end, where a store is dropped.
  const spirv2ll_launch launch = {.groups = {(COUNT + WORKGROUP - 1) / WORKGROUP}, .threads = 2};

  const saxpy_main_args scale = {.x = x, .x_count = COUNT, .y = y, .y_count = COUNT, .push = {.a = 2}};
  spirv2ll_status status = saxpy_main_dispatch(&scale, &launch);

  histogram_main_Histogram result = {{0}};
  const histogram_main_args count = {.values = y, .values_count = COUNT, .histogram = &result, .push = {.low = 0, .high = 1024}};
  if (status == SPIRV2LL_OK) status = histogram_main_dispatch(&count, &launch);

  if (status != SPIRV2LL_OK) {
    fprintf(stderr, "a dispatch failed with status %d\n", status);
    return 1;
  }
  printf("y: %g %g ... %g\n", y[0], y[1], y[COUNT - 1]);
  printf("bins: %u %u %u %u\n", result.bins[0], result.bins[1], result.bins[2], result.bins[3]);
  return 0;
}
