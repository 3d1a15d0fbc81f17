// Each sort of thing that has a symbol: a table, a variable, a function that stays one, workgroup memory and a kernel.
constant int table[3] = {1, 2, 3};
global int counter;
struct pair { int first, second; };
int count(int n) { return n < 1 ? counter : count(n - 1) * table[n % 3]; }
kernel void named(global int *values, struct pair p) {
  local int shared[4];
  shared[p.first] = count(p.second);
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = shared[1];
}
