constant float fmaf[3] = {1, 2, 3};
kernel void fuse(global float *values) { values[0] = fma(values[0], values[1], fmaf[(int)values[2]]); }
int descend(int n, global int *last) { return n == *last ? 0 : descend(n + 2, last) * n + 1; }
kernel void deep(global int *values) { values[0] = descend(2, values); }
kernel void stray(volatile global int *values) { for (int i = 1; values[0]; i += 1024) values[0] = values[i] | 1; }
kernel void spin(volatile global int *values) { while (*values) {} values[0] = 1; }
