// Each invocation fills a row with results that a wrong overload or order of operands would change.
kernel void probe(global const float *in, global int *rows, global int *counters, local int *shared) {
  int id = get_global_id(0), place = get_local_id(0), size = get_local_size(0);
  global int *row = rows + 16 * id;
  float4 v = vload4(0, in + id);
  int n = id - 4, exponent;

  shared[place] = 10 * id;
  barrier(CLK_LOCAL_MEM_FENCE);
  row[0] = shared[size - 1 - place];
  row[1] = 100 * get_group_id(0) + get_global_size(0);
  row[2] = max(n, 1);
  row[3] = max((uint)n, 1u);
  row[4] = mul_hi((uint)n, 16u);
  row[5] = upsample((short)n, (ushort)0x8001);
  row[6] = convert_uchar_sat(100 * n);
  row[7] = convert_int_rtp(v.x);
  row[8] = dot(v, (float4)(4, 8, 12, 16));
  row[9] = 4 * clamp(v.x, -1.0f, 0.5f);
  row[10] = convert_int_rte(1000 * sin(v).y);
  frexp(v.w, &exponent);
  row[11] = exponent;
  row[12] = signbit(v).x + 10 * all(signbit(v));
  vstore3(rotate((int3)(n), (int3)(1, 8, 31)), 0, row + 13);

  atomic_sub(counters, id);
  atomic_min(counters + 1, n);
  atomic_max((global uint *)counters + 2, (uint)n);
  atomic_cmpxchg(counters + 3, 100 + id, 7 * id);
  atomic_inc(counters + 4);
}
