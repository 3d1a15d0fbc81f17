#define I get_global_id(0)

kernel void fill(global float *out) { out[I] = I + 1; }
kernel void fill_most(global float *out) { if (I < 50) out[I] = I + 1; }
kernel void fill_strided(global float *out, int n) { for (int i = I; i < n; i += get_global_size(0)) out[i] = i + 1; }
kernel void fill_scaled(global float *out, float gain) { out[I] = gain * I; }
kernel void fill_two(global float *out, global float *unused) { out[I] = I + 1; unused[I] = sin((float)I); }
kernel void copy(global const float *in, global float *out) { out[I] = in[I]; }
kernel void twice(global float *values) { values[I] *= 2; }
kernel void add(global const float *a, global const float *b, global float *out) { out[I] = a[I] + b[I]; }
kernel void next(global const float *in, global float *out) { out[I] = I < 63 ? in[I + 1] : 0; }
kernel void mirror(global const float *in, global float *out) { out[I] = in[63 - I]; }
kernel void first(global const float *in, global float *out) { out[I] = in[0]; }
kernel void wrap(global const float *in, global float *out) { out[I] = in[(uint)I * 0x8000000u / 0x8000000u]; }
kernel void chosen(global const float *in, global const float *other, global float *out) { out[I] = (other[0] == 0 ? in : other)[I]; }
kernel void low_bits(global const ushort *in, global float *out) { out[I] = in[2 * I + 1] >> 14; }
kernel void count(global const float *in, global int *total) { atomic_add(total, (int)in[I]); }
kernel void overwrite(global const float *in, global float *old, global float *out) { out[I] = in[I]; old[I] = -1; }
kernel void raw(global float *out, ulong address) { out[I] = ((global float *)address)[I]; }
kernel void say(global const float *in, global float *out) { if (in[I] < 0) printf("negative\n"); out[I] = in[I]; }

kernel void reverse(global const float *in, global float *out, local float *tile) {
  size_t own = get_local_id(0);
  float mine = tile[own] = in[I];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[I] = 100 * mine + tile[get_local_size(0) - 1 - own];
}

kernel void leave_early(global const float *in, global float *out) {
  if (in[I] < 0) return;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[I] = in[I];
}

kernel void sums(global const float *in, global float *out, int n) {
  float up = 1000, top = -1;
  int down = 0;
  for (int i = 0; i < n; i++) { up += in[i]; top = fmax(top, in[i]); }
  for (int i = n; i >= 3; i -= 3) if (I == 0) down += 2;
  out[3 * I] = up; out[3 * I + 1] = top; out[3 * I + 2] = down;
}

kernel void sum_last(global const float *in, global float *out, int n) {
  float sum = 0;
  int i = 0;
  do { sum += *in++; } while (++i != n);
  out[I] = sum;
}

kernel void horner(global const float *in, global float *out, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum = sum * 0.5f + in[i];
  out[I] = sum;
}

kernel void functions(global const float *in, global float *out) {
  float x = in[I];
  vstore8((float8)(exp(x), log(x), sin(-x), cos(x), tanh(x - 4), pow(x, 1.7f), exp2(-x), x / 3), I, out);
}
