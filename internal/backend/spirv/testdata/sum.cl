kernel void sum(global const float *in, global float *out) {
  local float partial[8];
  size_t i = get_local_id(0);
  partial[i] = sqrt(in[get_global_id(0)]);
  for (size_t step = 4; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < step) partial[i] += partial[i + step];
  }
  if (i == 0) out[get_group_id(0)] = partial[0];
}
