/*!
[config]
build_options: -D SCALE=2
global_size: 4 0 0

[test]
name: vectors of three, through local memory
kernel_name: reverse
local_size: 4 0 0
arg_in: 0 buffer short3[4] 1 2 3  4 5 6 \ # a comment
                           7 8 9  10 11 12
arg_in: 1 buffer short3[4] NULL
arg_in: 2 short3 0 0 -1
arg_out: 0 buffer short3[4] 20 22 23  14 16 17  8 10 11  2 4 5 #!

[test]
name: special values, at an offset
kernel_name: divide
global_offset: 1 0 0
arg_in: 1 buffer float[4] 0 1 -1 1
arg_in: 2 buffer float[4] 0 0 0 3
arg_out: 0 buffer float[4] nan inf -inf 0.33333334 #!
!*/

kernel void reverse(global short3 *values, local short3 *scratch, short3 bias) {
  scratch[3 - get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = scratch[get_local_id(0)] * (short)SCALE + bias;
}

kernel void divide(global float *out, global float *a, global float *b) {
  size_t i = get_global_id(0) - 1;
  out[i] = a[i] / b[i];
}
