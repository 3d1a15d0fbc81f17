#version 450
layout(local_size_x = 4) in;
layout(constant_id = 0) const int STEP = 1;
layout(push_constant) uniform Push { float factor; };
layout(binding = 0) buffer Values { float values[]; };
layout(binding = 1) buffer Summary { int count; vec2 ends; } summary;

void main() {
  uint i = gl_GlobalInvocationID.x;
  values[i] *= factor;
  atomicAdd(summary.count, STEP);
  if (i == 0) summary.ends = vec2(values[0], values.length());
}
