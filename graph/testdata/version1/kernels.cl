kernel void sum(global const float *in, global float *out, int n) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += in[i];
  out[get_global_id(0)] = sum + get_global_id(0);
}

kernel void swap(global float *values, local float *tile) {
  tile[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = tile[get_local_id(0) ^ 1];
}
