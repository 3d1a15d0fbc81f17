typedef struct { char tag; long wide; } Record;

kernel void arguments(global int *out, char small, int3 triple, Record record, short middle, local int *first, local int *second, float scale) {
  int i = get_local_id(0), last = get_local_size(0) - 1;
  first[i] = i, second[i] = 100 * i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = small + triple.z + record.tag + record.wide + middle + first[last - i] + second[last - i] + (int)(scale * get_num_groups(0));
}

kernel void collectives(global int *out) {
  local int copy[70];
  event_t copied = async_work_group_copy(copy, out, 70, 0);
  wait_group_events(1, &copied);
  int i = get_local_id(0), x = copy[69 - i];
  if (x % 2) x = sub_group_non_uniform_reduce_max(1);
  out[i] = work_group_scan_inclusive_add(x) + 10000 * work_group_broadcast(i, 50);
}

#define UPDATE(p, scope)                                                                  \
  atomic_fetch_sub_explicit(p, i, memory_order_relaxed, scope);                           \
  atomic_fetch_min_explicit(p + 1, 20 - i, memory_order_relaxed, scope);                  \
  atomic_fetch_max_explicit((global atomic_uint *)p + 2, 20 - i, memory_order_relaxed, scope); \
  atomic_fetch_xor_explicit(p + 3, i, memory_order_acq_rel, scope);

kernel void in_workgroup(global atomic_int *out) { int i = get_local_id(0); UPDATE(out, memory_scope_work_group) }
kernel void in_device(global atomic_int *out) { int i = get_local_id(0); UPDATE(out, memory_scope_device) }
kernel void in_system(global atomic_int *out) { int i = get_local_id(0); UPDATE(out, memory_scope_all_svm_devices) }

kernel void prints(global int *out) {
  if (get_global_id(0) == 3) out[0] = 7 + printf("%d: %s %.2f %ld%%\n", out[0] - 4, "four", 1.5f, 1L << 40);
}
