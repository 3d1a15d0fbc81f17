// One piece of work on width × height floats, in the ways that people write it. styles.comp has more.
#define KERNEL(name) kernel void name(global const float *in, global float *out, int width, int height, float gain)
#define N (width * height)
#define WORK(i) out[i] = in[i] * gain + 1

KERNEL(guarded) { int i = get_global_id(0); if (i < N) WORK(i); }
KERNEL(wide) { size_t i = get_global_id(0); if (i >= N) return; WORK(i); }
KERNEL(by_hand) { uint i = get_group_id(0) * get_local_size(0) + get_local_id(0); if (i < N) WORK(i); }
KERNEL(pointers) { size_t i = get_global_id(0); in += i; out += i; if (i < N) WORK(0); }
KERNEL(clamped) { int i = get_global_id(0); if (i < N) out[i] = in[clamp(i, 0, N - 1)] * gain + 1; }
KERNEL(divided) { int i = get_global_id(0), y = i / width, x = i % width; if (y < height) WORK(y * width + x); }
KERNEL(nested) {
  int i = get_global_id(0), w = width / 4, x = i % w, c = i / w % 2, d = i / (2 * w) % 2, y = i / width;
  if (y < height) WORK(((y * 2 + d) * 2 + c) * w + x);
}
KERNEL(image) { int x = get_global_id(0), y = get_global_id(1); if (x < width && y < height) WORK(mad24(y, width, x)); }
KERNEL(rows) { size_t x = get_global_id(0), y = get_global_id(1); if (x >= width || y >= height) return; in += y * width; out += y * width; WORK(x); }
KERNEL(strided) { for (int i = get_global_id(0); i < N; i += get_global_size(0)) WORK(i); }
KERNEL(strided_wide) { for (size_t i = get_global_id(0); i < N; i += get_global_size(0)) WORK(i); }
KERNEL(strided_by_hand) {
  uint size = get_local_size(0);
  for (uint i = get_group_id(0) * size + get_local_id(0); i <= N - 1; i += size * get_num_groups(0)) WORK(i);
}
KERNEL(tiled) {
  local float tile[64];
  int i = get_global_id(0), own = get_local_id(0);
  tile[own] = i < N ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i < N) out[i] = tile[own] * gain + tile[own ^ 1];
}

KERNEL(vectors) { int i = get_global_id(0); if (i < N / 4) ((global float4 *)out)[i] = ((global const float4 *)in)[i].wzyx * gain; }
KERNEL(vector_loads) { size_t i = get_global_id(0); if (4 * i + 3 < N) vstore4(vload4(i, in) * gain, i, out); }
KERNEL(fours) { int i = get_global_id(0) << 2; if (i < N) for (int j = 0; j < 4; j++) WORK(i | j); }
KERNEL(strided_vectors) { for (int i = get_global_id(0); i < N / 4; i += get_global_size(0)) vstore4(vload4(i, in) * gain, i, out); }

// An iteration of these needs the one before it.
KERNEL(carried) { float sum = 0; for (int i = get_global_id(0); i < N; i += get_global_size(0)) out[i] = sum += in[i]; }
KERNEL(chained) {
  int step = get_global_size(0);
  for (int i = get_global_id(0); i < N; i += step) out[i] = in[i] + (i < step ? gain : out[i - step]);
}
KERNEL(stopped) { for (int i = get_global_id(0); i < N && in[i] != 1.5f; i += get_global_size(0)) WORK(i); }
KERNEL(skipping) { for (int i = get_global_id(0); i < N; i += 2 * get_global_size(0)) WORK(i); }
KERNEL(owned) { for (int i = get_global_id(0); i < N; i += get_global_size(0)) out[i] = in[i] + get_global_id(0); }
KERNEL(late) { if (get_global_id(0) > 2) for (int i = get_global_id(0); i < N; i += get_global_size(0)) WORK(i); }
KERNEL(halved) { int i = get_global_id(0); if (i < N) out[i] = in[i >> 1] + in[i & ~3] + in[min(i + 1, N - 1)]; }
KERNEL(permuted) { int i = get_global_id(0), w = width / 4; if (i < N) out[i] = in[(i / width * 4 + 3 - i / w % 4) * w + i % w]; }
KERNEL(below_zero) { int i = get_global_id(0), j = i - 5; if (i < N) out[i] = in[abs((j >> 1) * 2 + j % 2 + 5) % N] + in[max(j / 2 * 2 + (j & 1), 0)]; }
KERNEL(transposed) { int x = get_global_id(0), y = get_global_id(1); if (x < width && y < height) out[y * width + x] = in[x * height + y]; }
