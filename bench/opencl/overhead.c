// Times what an OpenCL driver adds to a launch, and shows whether the process grows with use.
// usage: overhead [PROGRAMS]

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "../measure.h"

static cl_context context;
static cl_command_queue queue;

static void check(cl_int status) {
  if (status != CL_SUCCESS) {
    printf("OpenCL error %d\n", status);
    exit(1);
  }
}

static double microseconds(void) { return milliseconds() * 1e3; }

static cl_kernel build(void) {
  const char *source = "kernel void empty() {}";
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "empty", &status);
  check(status);
  check(clReleaseProgram(program));
  return kernel;
}

// launch returns the time of each, up to the end of all.
static double launch(cl_kernel kernel, int count) {
  const size_t size = 1;
  double start = microseconds();
  for (int i = 0; i < count; i++) {
    cl_event event = NULL;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, &event));
    check(clReleaseEvent(event));
  }
  check(clFinish(queue));
  return (microseconds() - start) / count;
}

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

static double median_launch(cl_kernel kernel, int count) {
  enum { rounds = 101 };
  double times[rounds];
  for (int i = 0; i < rounds; i++) {
    times[i] = launch(kernel, count);
  }
  qsort(times, rounds, sizeof *times, ascending);
  return times[rounds / 2];
}

static void cycle_programs(long count) {
  for (long i = 0; i < count; i++) {
    cl_kernel kernel = build();
    launch(kernel, 1);
    check(clReleaseKernel(kernel));
  }
}

int main(int argc, char **argv) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_kernel kernel = build();
  printf("by the thousand: %.2f us\n", median_launch(kernel, 1000));
  printf("singly: %.2f us\n", median_launch(kernel, 1));
  if (argc < 2) {
    return 0;
  }
  double before = resident_mebibytes();
  launch(kernel, 1000000);
  printf("a million launches: %.1f to %.1f MiB\n", before, resident_mebibytes());
  cycle_programs(200);
  before = resident_mebibytes();
  cycle_programs(strtol(argv[1], NULL, 10));
  printf("%s programs: %.1f to %.1f MiB\n", argv[1], before, resident_mebibytes());
}
