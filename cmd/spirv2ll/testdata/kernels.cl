kernel void add(global int *values, int step) { values[get_global_id(0)] += step; }
kernel void greet(void) { printf("%d\n", (int)get_global_id(0)); }
kernel void wild(global int *values) { values[1 << 18] = 1; }
kernel void endless(volatile global int *values) { while (*values) {} }
