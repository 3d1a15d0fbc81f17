// One call of each builtin whose name or signature has a rule of its own.
struct pair { int first; float second; };

__attribute__((vec_type_hint(uint4), work_group_size_hint(8, 1, 1)))
kernel void all_kinds(float4 f, int4 i, uint4 u, uchar small, struct pair both, global int *gi, volatile global uint *gu,
                      local int *li, global half *gh, read_only image2d_t in, write_only image2d_t out, read_only pipe int p) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
  int n = get_global_id(0) + get_sub_group_eq_mask().x;
  isnan(f); signbit(f.x); any(i); dot(f, f); frexp(f.x, gi); upsample(n, u.x); max(u, u); mad_sat(i, i, i);
  vload3(1, gi); vload_half4(1, gh); vstore_half4_rtp(f, 1, gh);
  convert_uint4_sat_rtp(f); convert_char_sat(u.x); convert_float_rtz(n);
  barrier(CLK_LOCAL_MEM_FENCE); mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_min(gu, 1u); atomic_cmpxchg(li, 1, 2);
  event_t copied = async_work_group_copy(li, gi, 4, 0);
  wait_group_events(1, &copied);
  work_group_reduce_min(u.x); sub_group_shuffle(f.x, 1); sub_group_ballot_bit_count(u); sub_group_clustered_reduce_add(n, 2);
  to_global((generic int *)gi); to_local((generic int *)gi);
  read_imagef(in, nearest, f.xy); read_imageui(in, i.xy); write_imageui(out, i.xy, u); write_imagei(out, i.xy, i);
  get_image_width(in); read_pipe(p, &n);
  size_t sizes[2] = {4, 4};
  ndrange_1D(4); ndrange_2D(sizes);
  printf("%d %f\n", n, f.x);
}
