// Times a module's one kernel on the first OpenCL driver.
// usage: dispatch MODULE.spv REPEATS GROUPS LOCAL [KIND FILE]...
// There is a pair for each argument. KIND is buffer, result, value, or local for memory of the file's size.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <math.h>

#include "../dispatch.h"

#define CHECK(function, ...) check(function(__VA_ARGS__), #function)

enum { most_arguments = 16 };

static cl_context context;
static cl_command_queue queue;
static struct {
  const char *kind, *path;
  Bytes first;
  cl_mem buffer;
} arguments[most_arguments];

static void check(cl_int status, const char *function) {
  if (status != CL_SUCCESS) {
    die(function, status);
  }
}

static void open_device(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  cl_int status = CL_SUCCESS;
  CHECK(clGetPlatformIDs, 1, &platform, NULL);
  CHECK(clGetDeviceIDs, platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "clCreateContext");
  queue = clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, &status);
  check(status, "clCreateCommandQueueWithProperties");
}

static cl_kernel build(Bytes module) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = NULL;
  cl_program program = clCreateProgramWithIL(context, module.data, module.size, &status);
  check(status, "clCreateProgramWithIL");
  CHECK(clBuildProgram, program, 0, NULL, "", NULL, NULL);
  CHECK(clCreateKernelsInProgram, program, 1, &kernel, NULL);
  return kernel;
}

static void set_argument(cl_kernel kernel, int i, const char *kind, const char *path) {
  const Bytes first = read_file(path);
  cl_int status = CL_SUCCESS;
  arguments[i].kind = kind;
  arguments[i].path = path;
  arguments[i].first = first;
  if (is(kind, "value") || is(kind, "local")) {
    CHECK(clSetKernelArg, kernel, i, first.size, is(kind, "value") ? first.data : NULL);
    return;
  }
  arguments[i].buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, first.size, NULL, &status);
  check(status, "clCreateBuffer");
  CHECK(clSetKernelArg, kernel, i, sizeof(cl_mem), &arguments[i].buffer);
}

static void *map(int i, cl_map_flags flags) {
  cl_int status = CL_SUCCESS;
  void *mapped = clEnqueueMapBuffer(queue, arguments[i].buffer, CL_TRUE, flags, 0, arguments[i].first.size, 0, NULL, NULL, &status);
  check(status, "clEnqueueMapBuffer");
  return mapped;
}

static void restore_buffers(void) {
  for (int i = 0; i < most_arguments; i++) {
    if (arguments[i].buffer != NULL) {
      void *mapped = map(i, CL_MAP_WRITE_INVALIDATE_REGION);
      restore(mapped, arguments[i].first);
      CHECK(clEnqueueUnmapMemObject, queue, arguments[i].buffer, mapped, 0, NULL, NULL);
      CHECK(clFinish, queue);
    }
  }
}

// running_time is the part of a launch in which the driver says that the kernel ran.
static double running_time(cl_event event) {
  cl_ulong from = 0;
  cl_ulong to = 0;
  CHECK(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, sizeof from, &from, NULL);
  CHECK(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL);
  return (double)(to - from) / 1e6;
}

int main(int argc, char **argv) {
  const int count = (argc - 5) / 2;
  if (argc < 5 || count > most_arguments) {
    die("counting the arguments", argc);
  }
  size_t global[3] = {1, 1, 1};
  size_t local[3] = {1, 1, 1};
  const unsigned dimensions = read_sizes(argv[3], global);
  read_sizes(argv[4], local);
  for (int i = 0; i < 3; i++) {
    global[i] *= local[i];
  }
  const Bytes module = read_file(argv[1]);
  open_device();
  double start = milliseconds();
  cl_kernel kernel = build(module);
  double compiling = milliseconds() - start;
  free(module.data);
  for (int i = 0; i < count; i++) {
    set_argument(kernel, i, argv[5 + 2 * i], argv[6 + 2 * i]);
  }

  double least = INFINITY;
  for (long repeat = 0; repeat < strtol(argv[2], NULL, 10); repeat++) {
    cl_event event = NULL;
    restore_buffers();
    start = milliseconds();
    CHECK(clEnqueueNDRangeKernel, queue, kernel, dimensions, NULL, global, local, 0, NULL, &event);
    CHECK(clWaitForEvents, 1, &event);
    double took = milliseconds() - start;
    if (repeat == 0) { // PoCL generates machine code inside the first launch
      compiling += took - running_time(event);
      took = running_time(event);
    }
    least = took < least ? took : least;
    CHECK(clReleaseEvent, event);
  }
  for (int i = 0; i < count; i++) {
    if (is(arguments[i].kind, "result")) {
      save(arguments[i].path, map(i, CL_MAP_READ), arguments[i].first.size);
    }
  }
  report(compiling, least);
}
