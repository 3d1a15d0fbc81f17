// Valid as C and as C++.
#include "layout.h"
#include "state.h"

static void shader(void) {
  layout_main_Table table;
  memset(&table, 0, sizeof table);
  table.weights[2].value = 1000;
  table.frames[1][1].x = 200;

  layout_main_Cloud *cloud = (layout_main_Cloud *)calloc(1, sizeof *cloud + 2 * sizeof cloud->particles[0]);
  cloud->particles[1].position.z = 7;
  cloud->particles[1].mass = 30;

  const int32_t values[2] = {8, 9};
  const spirv2ll_slot parts[2] = {{&values[0], 4}, {&values[1], 4}};
  const uint8_t texels[8] = {0, 10, 0, 0, 0, 30, 0, 0};
  const spirv2ll_image photo = spirv2ll_make_image(SPIRV2LL_R8G8B8A8_UNORM, texels, 2, 1, 1);
  spirv2ll_sampler sampler;
  memset(&sampler, 0, sizeof sampler);
  sampler.mag = SPIRV2LL_LINEAR;

  layout_main_f32x3_in16 results[4];
  layout_main_args args;
  memset(&args, 0, sizeof args);
  args.table = &table, args.cloud = cloud, args.cloud_count = 2, args.parts = parts, args.parts_count = 2;
  args.photo = &photo, args.photo_sampler = &sampler, args.errno_ = results, args.errno_count = 4;
  args.push.shift.z = 60, args.push.delete_ = -4, args.push.turn[2].y = 500;

  spirv2ll_launch launch;
  memset(&launch, 0, sizeof launch);
  launch.groups[0] = 1;
  const float bias = 0.25f;
  for (int round = 0; round < 2; round++, args.BIAS = &bias) {
    const int status = layout_main_dispatch(&args, &launch);
    printf("%d: %u %g %g %.0f %g\n", status, cloud->count, results[2].z, results[3].x, results[3].y, results[3].z);
  }
  args.parts_count = 1;
  printf("too few parts: %d\n", layout_main_dispatch(&args, &launch) == SPIRV2LL_BAD_ARGUMENT);
  launch.local[0] = 3;
  printf("another size: %d\n", layout_main_dispatch(&args, &launch) == SPIRV2LL_BAD_LAUNCH);
  free(cloud);
}

static void kernels(void) {
  enum { LOCAL = 37, GROUPS = 50 };
  static int64_t values[LOCAL * GROUPS];
  for (int i = 0; i < LOCAL * GROUPS; i++) values[i] = i;
  state_spirv2ll_instance instance;
  state_spirv2ll_init(&instance);

  state_reverse_args args;
  memset(&args, 0, sizeof args);
  args.instance = &instance, args.values = values, args.scratch_bytes = LOCAL * sizeof(int64_t);
  args.rule.member0 = 2, args.rule.member1 = 5, args.scale.w = 10000;
  spirv2ll_launch launch;
  memset(&launch, 0, sizeof launch);
  launch.groups[0] = GROUPS, launch.local[0] = LOCAL, launch.threads = 3, launch.first = 1;
  const int status = state_reverse_dispatch(&args, &launch);
  int wrong = 0;
  for (int i = 0; i < LOCAL * GROUPS; i++)
    wrong += values[i] != (i < LOCAL ? i : (i / LOCAL * LOCAL + LOCAL - 1 - i % LOCAL) * 2 + 5 + 10000 * i);
  printf("%d: %d wrong\n", status, wrong);

  const state_report_args report = {&instance};
  launch.groups[0] = launch.local[0] = 1, launch.first = 0;
  state_report_dispatch(&report, &launch);
}

int main(void) {
  shader();
  kernels();
  return 0;
}
