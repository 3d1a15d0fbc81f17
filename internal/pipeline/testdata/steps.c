#include <stdint.h>
#include <stdio.h>

void steps_main(const void *slots, const void *dispatch, void *arena, uint64_t first, uint64_t count);

int main(void) {
  static _Alignas(128) char arena[1 << 16];
  float v[4] = {1, 2, 3, 4};
  struct { void *address; uint64_t size; } slots[] = {{v, sizeof v}};
  _Alignas(8) uint32_t dispatch[64] = {1, 1, 1, 1, 1, 4, 1, 1};
  steps_main(slots, dispatch, arena, 0, 1);
  printf("%g %g %g %g\n", v[0], v[1], v[2], v[3]);
}
