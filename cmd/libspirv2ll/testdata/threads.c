// Prints how many threads the OpenCL driver has. Given an argument, it keeps them busy, and prints whether they then rest.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <assert.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static void work(cl_device_id device) {
  const char *source = "kernel void waves(global float *x) { x[get_global_id(0)] = sin((float)get_global_id(0)); }";
  const size_t size = 1 << 20;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  assert(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
  cl_kernel kernel = clCreateKernel(program, "waves", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size * sizeof(float), NULL, NULL);
  assert(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) == CL_SUCCESS);
  for (int i = 0; i < 5; i++) {
    assert(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL) == CL_SUCCESS);
    assert(clFlush(queue) == CL_SUCCESS); // which gives the queue a thread of its own
  }
  assert(clFinish(queue) == CL_SUCCESS);
}

// rests waits for a fifth of a second in which the process runs for under 1% of the time.
static int rests(void) {
  for (int tries = 0; tries < 25; tries++) {
    const clock_t before = clock();
    usleep(200000);
    if (clock() - before < CLOCKS_PER_SEC / 500) {
      return 1;
    }
  }
  return 0;
}

int main(int argc, char **argv) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  cl_uint threads = 0;
  (void)argv;
  assert(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
  assert(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
  assert(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, NULL) == CL_SUCCESS);
  printf("%u threads\n", threads);
  if (argc > 1) {
    work(device);
    puts(rests() ? "rest" : "spin");
  }
}
