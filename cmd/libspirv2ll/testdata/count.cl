kernel void count(global int *total, local int *scratch, int step) {
  scratch[get_local_id(0)] = step * get_global_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    *total = scratch[0] + scratch[1];
    printf("total %d", *total);
  }
}
