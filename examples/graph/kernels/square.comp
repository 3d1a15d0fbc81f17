#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Result { float result[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < result.length()) result[i] = source[i] * source[i];
}
