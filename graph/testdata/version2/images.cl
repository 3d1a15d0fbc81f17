constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void twice(global float *from, global float *to) { to[get_global_id(0)] = 2 * from[get_global_id(0)]; }

kernel void paint(global float *from, write_only image2d_t to) {
  int x = get_global_id(0);
  write_imagef(to, (int2)(x, 0), x == 0 ? vload2(0, from).x : vload2(0, from).y);
}

kernel void sample(read_only image2d_t from, sampler_t how, global float *to) {
  int x = get_global_id(0);
  to[x] = read_imagef(from, how, (float2)(x + 1, 0.5f)).x + 100 * read_imagef(from, nearest, (int2)(x, 0)).x;
}
