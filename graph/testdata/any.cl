// The twin of any.comp, with only the indices that stay in range.
static uint place(uint how, uint x, uint y, uint width, uint height, global const float *a) {
  uint i = y * width + x, n = width * height;
  if (how == 1) return n - 1 - i;
  if (how == 2) return i + 1;
  if (how == 3) return 2 * i;
  if (how == 4) return x * height + y;
  if (how == 5) return i / 7 * 7 + i % 7;
  if (how == 6) return i + n;
  if (how == 7) return (get_local_id(0) * get_num_groups(0) + get_group_id(0)) * height + y;
  if (how == 10) return 0;
  if (how == 11) return i / 2;
  if (how == 12) return x;
  if (how == 13) return (uint)(fabs(a[i]) * 5.0f) % n;
  return i;
}

kernel void twin(global const float *a, global const float *b, global float *c, uint width, uint height,
                 uint fromA, uint fromB, uint to, uint guard, uint limit, uint work, float gain) {
  int x = get_global_id(0), y = get_global_id(1);
  uint i = y * width + x;
  if (x < width && y < height) {
    if ((guard == 1 && i >= limit) || (guard == 2 && x < 3)) return;
    float u = a[place(fromA, x, y, width, height, a)], v = b[place(fromB, x, y, width, height, a)];
    if ((guard == 3 && u > 0.25f) || (guard == 4 && (i & 1) == 1)) return;
    global float *at = c + place(to, x, y, width, height, a);
    if (work == 0) *at = u * gain;
    else if (work == 1) *at = u + v;
    else if (work == 2) *at += u * 0.5f;
    else if (work == 3) { if (u < v) *at = gain * gain + u; else *at = sin(v); }
    else if (work == 4) vstore2((float2)(u, v * gain), i, c);
    else if (work == 5) *at = u - a[2 * i + 1];
    else {
      float sum = u * v;
      for (uint k = 0; k < limit % 4; k++) sum += gain;
      *at = clamp(sum, -4.0f, 4.0f);
    }
  }
}
