typedef struct { int n; float x; } Pair;
kernel void floats(global float *x, float gain) { x[0] *= gain; }
kernel void longs(global int *x, long step) { x[0] += step; }
kernel void pairs(global Pair *x, Pair step) { x->n += step.n; x->x += step.x; }
kernel void bytes(global uchar *x) { x[1] += x[0]; }
kernel void anything(global uchar *x) { *(global float *)(x + 4) += *x; }
kernel void colour(read_only image2d_t t, global float4 *o) { *o = read_imagef(t, (int2)(0)); }
kernel void counts(read_only image2d_t t, global uint4 *o) { *o = read_imageui(t, (int2)(0)); }

kernel void punned(global ulong *p) { ((global ushort *)(p + get_global_id(0)))[0] = 9; }
kernel void negates(global float *x) { x[0] *= 2; ((global uint *)x)[1] ^= 1u << 31; }
kernel void offset(global char *x, int at) { *(global float *)(x + at) *= 2; }
