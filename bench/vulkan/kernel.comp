#version 450
layout(local_size_x = 64) in;
layout(constant_id = 3) const uint factor = 1;
layout(binding = 0) buffer Data { float values[]; };
shared float tile[64];

void main() {
  uint i = gl_LocalInvocationID.x;
  tile[i] = exp(-abs(values[i])) * factor;
  barrier();
  float sum = 0;
  for (uint k = 0; k < 8; k++) sum += tile[(i + k) % 64];
  values[i] = sum;
}
