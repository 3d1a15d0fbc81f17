#include <setjmp.h>
#include <stdio.h>

typedef float float2 __attribute__((vector_size(8)));
typedef float float4 __attribute__((vector_size(16)));

float2 uv;
float4 colour, __spirv_BuiltInFragCoord = {0.5f, 4.5f};
float scale = 3, *picture = &scale;
static jmp_buf ended;
void shade(void);

void terminate(void) __asm__("_Z27__spirv_TerminateInvocationv");
void terminate(void) { longjmp(ended, 1); }

void demote(void) __asm__("_Z32__spirv_DemoteToHelperInvocationv");
void demote(void) { printf("demoted "); }

float derivative(float) __asm__("_Z12__spirv_DPdxf");
float derivative(float x) { return x / 4; }

float4 sample(float *, float2) __asm__("_Z30__spirv_ImageSampleImplicitLodPU3AS141__spirv_SampledImage__float_1_0_0_0_1_0_0Dv2_f");
float4 sample(float *image, float2 at) { return (float4){*image * at[0], *image * at[1]}; }

static void run(float u, float v) {
  uv = (float2){u, v};
  colour = (float4){0};
  if (setjmp(ended))
    printf("terminated ");
  else
    shade();
  printf("%g %g %g %g\n", colour[0], colour[1], colour[2], colour[3]);
}

int main(void) {
  run(1, 2);
  run(-1, 2);
  run(2, -1);
}
