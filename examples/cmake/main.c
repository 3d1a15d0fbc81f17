// Runs one shader that the build has compiled twice, with different macros.
#include <stdio.h>

#include "cube.h"
#include "square.h"

int main(void) {
  float values[] = {1, 2, 3};
  const spirv2ll_launch launch = {.groups = {1}};
  if (square_main_dispatch(&(square_main_args){.values = values, .values_count = 3}, &launch) != SPIRV2LL_OK ||
      cube_main_dispatch(&(cube_main_args){.values = values, .values_count = 3}, &launch) != SPIRV2LL_OK) {
    return 1;
  }
  printf("%g %g %g\n", values[0], values[1], values[2]);
  return 0;
}
