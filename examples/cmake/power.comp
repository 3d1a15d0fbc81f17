#version 460
#include "power.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  values[i] = power(values[i], EXPONENT);
}
