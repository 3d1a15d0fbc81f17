global int calls = 100;
typedef struct { char step; long base; } Rule;

kernel void reverse(global long *values, local long *scratch, Rule rule, float4 scale) {
  size_t lane = get_local_id(0);
  long mine = values[get_global_id(0)];
  scratch[lane] = mine;
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = scratch[get_local_size(0) - 1 - lane] * rule.step + rule.base + (long)scale.w * mine;
  atomic_inc(&calls);
}

kernel void report(void) { printf("%d calls\n", calls); }
