// A host that exits while the driver specialises a kernel in the background, and whose exit is slow enough to show it.
// usage: exit main|thread, which makes the calls

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define OK(call) assert((call) == CL_SUCCESS)

static const char *source =
    "#define F(s) s s s\n"
    "kernel void k(global float *x, int n) { for (int i = 0; i < n; i++) { F(F(x[get_global_id(0)] = sin(x[i % 64]);)) } }";

static cl_program program;
static cl_kernel kernel;

// It runs after LLVM's destructors, since it was added before them.
static void release(void) {
  usleep(500000);
  OK(clReleaseKernel(kernel));
  OK(clReleaseProgram(program));
}

static double timed_launch(cl_command_queue queue) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){64}, NULL, 0, NULL, NULL));
  OK(clFinish(queue));
  clock_gettime(CLOCK_MONOTONIC, &end);
  return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

static void *work(void *unused) {
  cl_device_id device;
  OK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 256, (float[64]){0}, NULL);
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  kernel = clCreateKernel(program, "k", NULL);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  OK(clSetKernelArg(kernel, 1, sizeof(int), &(int){1000}));
  // Specialising starts once launches have taken as long as the first compile, and takes as long again.
  for (double left = 1.3 * timed_launch(queue); left > 0;) {
    left -= timed_launch(queue);
  }
  return unused;
}

int main(int argc, char **argv) {
  pthread_t thread;
  atexit(release);
  if (argc > 1 && strcmp(argv[1], "thread") == 0) {
    assert(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
  } else {
    work(NULL);
  }
}
