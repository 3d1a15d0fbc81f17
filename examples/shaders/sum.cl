// Adds up each workgroup's values as a tree. The workgroup size is a power of two.
kernel void sum(global const float *values, global float *sums, local float *scratch) {
  size_t lane = get_local_id(0);
  scratch[lane] = values[get_global_id(0)];
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < step) scratch[lane] += scratch[lane + step];
  }
  if (lane == 0) sums[get_group_id(0)] = scratch[0];
}
