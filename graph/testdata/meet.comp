#version 450
// Barriers in a loop and outside, with values, a private array and workgroup memory that live across them.
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform P { uint width, height, fromA, fromB, to, guard, limit, work; float gain; };
const uint size = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
shared float tile[size];

void main() {
  uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, i = y * width + x, own = gl_LocalInvocationIndex;
  bool inside = x < width && y < height;
  float u = 0.0, history[12];
  if (inside) u = a[i];
  for (uint k = 0; k < 12; k++) history[k] = u + float(k);
  bool small = u < 0.25;
  tile[own] = u;
  barrier();
  float v = tile[own + 1] + tile[size - 1 - own]; // the last one is out of range
  for (uint k = 0; k < limit % 3; k++) {
    barrier();
    tile[own] = v;
    barrier();
    v = tile[(own + 3) % size] * 0.5;
  }
  barrier();
  if (inside) c[i] = (small ? v * gain : u) + 0.125 * history[uint(abs(b[i]) * 9.0) % 14];
}
