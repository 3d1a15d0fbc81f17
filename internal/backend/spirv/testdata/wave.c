#include <stdio.h>

_Alignas(16) float position[4] = {1, 2, 3}, camera[16] = {1, 0, 0, 10, 0, 0, 1, 20, 0, 1, 0, 30, 0, 0, 0, 1};
_Alignas(16) float gl_PerVertex[16], uv[2];
int serial, __spirv_BuiltInVertexIndex = 7;
void shade(void);

int main(void) {
  shade();
  printf("%g %g %g %g; %d; %g %g\n", gl_PerVertex[0], gl_PerVertex[1], gl_PerVertex[2], gl_PerVertex[3], serial, uv[0], uv[1]);
}
