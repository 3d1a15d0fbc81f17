constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void mirror(read_only image2d_t from, sampler_t how, local float *own, local float *between, float gain, global float *to) {
  int x = get_local_id(0);
  own[x] = read_imagef(from, nearest, (int2)(x, 0)).x;
  between[x] = read_imagef(from, how, (float2)(x + 1, 0.5f)).x;
  barrier(CLK_LOCAL_MEM_FENCE);
  to[x] = own[1 - x] * gain + between[1 - x];
}
