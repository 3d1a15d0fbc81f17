#version 450
#extension GL_EXT_null_initializer : require
layout(local_size_x = 40) in;
layout(set = 1, binding = 0) buffer Out { int results[]; };
layout(binding = 3) readonly buffer Row { int items[]; } rows[2];
layout(binding = 1) uniform Scale { int scale; };
layout(push_constant) uniform Push { int base; int steps[3]; };
shared int total = {};

void main() {
  int i = int(gl_LocalInvocationIndex);
  atomicAdd(total, i);
  barrier();
  results[gl_GlobalInvocationID.x] = base + steps[i % 3] + scale * rows[i % 2].items[i] + 10000 * rows[i % 2].items.length() + 100000 * total;
}
