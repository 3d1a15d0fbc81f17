#version 450
// A node whose constants choose its indices, its guard and its work. any.cl is its twin.
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer C { float c[]; };
layout(push_constant) uniform P { uint width, height, fromA, fromB, to, guard, limit, work; float gain; };

uint place(uint how, uint x, uint y) {
  uint i = y * width + x, n = width * height;
  switch (how) {
  case 1: return n - 1 - i;
  case 2: return i + 1;
  case 3: return 2 * i;
  case 4: return x * height + y;
  case 5: return i / 7 * 7 + i % 7;
  case 6: return i + n;
  case 7: return (gl_LocalInvocationID.x * gl_NumWorkGroups.x + gl_WorkGroupID.x) * height + y;
  case 8: return i - 1;
  case 9: return i * 0x40000001u;
  case 10: return 0;
  case 11: return i / 2;
  case 12: return x;
  case 13: return uint(abs(a[i]) * 5.0) % n;
  }
  return i;
}

void main() {
  uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y, i = y * width + x;
  if (x >= width || y >= height) return;
  if (guard == 1 && i >= limit || guard == 2 && x < 3) return;
  float u = a[place(fromA, x, y)], v = b[place(fromB, x, y)];
  if (guard == 3 && u > 0.25 || guard == 4 && (i & 1) == 1) return;
  uint at = place(to, x, y);
  if (work == 0) c[at] = u * gain;
  else if (work == 1) c[at] = u + v;
  else if (work == 2) c[at] += u * 0.5;
  else if (work == 3) { if (u < v) c[at] = gain * gain + u; else c[at] = sin(v); }
  else if (work == 4) { c[2 * i] = u; c[2 * i + 1] = v * gain; }
  else if (work == 5) c[at] = u - a[2 * i + 1];
  else {
    float sum = u * v;
    for (uint k = 0; k < limit % 4; k++) sum += gain;
    c[at] = clamp(sum, -4.0, 4.0);
  }
}
