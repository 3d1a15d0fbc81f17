#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer From { float from[]; };
layout(binding = 1) buffer To { float to[]; };
layout(push_constant) uniform Push { float weight; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  to[i] = (from[i] + from[(i + 1) % 64]) * weight;
}
