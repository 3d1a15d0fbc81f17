// What only a host in C can show of the OpenCL driver: callbacks, signals, float modes and a fork.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <assert.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define OK(call) assert((call) == CL_SUCCESS)

static const char *source =
    "kernel void add(global float *x) { *x += 0x1p-30f; x[1] += 1; }"
    "kernel void greet() { printf(\"from %d\\n\", (int)get_global_id(0)); }";

static cl_context context;
static cl_command_queue queue;
static cl_kernel add;
static cl_mem buffer;
static const size_t one = 1;
static atomic_int calls, ticks;

static void on_event(cl_event event, cl_int status, void *data) {
  assert(event != NULL && status == CL_COMPLETE && data == &calls);
  calls += 1;
}

static void on_destroy(cl_mem memory, void *data) {
  assert(memory == buffer && data == NULL);
  calls += 10;
}

static void native(void *block) { (*(float **)block)[1] *= 2; }

// The handler needs far more stack than a goroutine has to spare.
static void on_tick(int number) {
  volatile char deep[16 << 10];
  for (size_t i = 0; i < sizeof deep; i += 64) {
    deep[i] = (char)number;
  }
  ticks++;
}

static sigjmp_buf recovery;

static void on_fault(int number) { siglongjmp(recovery, number); }

static void run_under_signals(void) {
  signal(SIGALRM, on_tick);
  signal(SIGCHLD, SIG_IGN);
  usleep(20000);
  OK(clFlush(queue));
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  fesetround(FE_UPWARD);
  float count = 0, x[2];
  for (; ticks < 200 || count < 3000; count++) {
    OK(clEnqueueNDRangeKernel(queue, add, 1, NULL, &one, NULL, 0, NULL, NULL));
  }
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof x, x, 0, NULL, NULL));
  assert(x[0] == 1 && x[1] == count && fegetround() == FE_UPWARD);
  OK(clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 0, NULL, "-DANOTHER", NULL, NULL));
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
  signal(SIGCHLD, SIG_DFL);

  if (sigsetjmp(recovery, 1) == 0) {
    *(volatile int *)(uintptr_t)ticks = 0;
    assert(0);
  }
}

static void run_callbacks(void) {
  float x[2], before[2];
  cl_event done;
  cl_mem block = buffer;
  OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof before, before, 0, NULL, NULL));
  OK(clEnqueueNativeKernel(queue, native, &block, sizeof block, 1, &buffer, (const void *[]){&block}, 0, NULL, NULL));
  OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof x, x, 0, NULL, &done));
  OK(clSetMemObjectDestructorCallback(buffer, on_destroy, NULL));
  OK(clReleaseMemObject(buffer));
  OK(clSetEventCallback(done, CL_COMPLETE, on_event, &calls));
  OK(clFinish(queue));
  assert(calls == 11 && x[1] == 2 * before[1]);
}

static void after_fork(void) {
  int status;
  if (fork() == 0) {
    cl_int error;
    _exit(clFinish(queue) == CL_SUCCESS || clCreateBuffer(context, 0, 4, NULL, &error) != NULL || error == CL_SUCCESS);
  }
  wait(&status);
  assert(status == 0);
  OK(clFinish(queue));
}

int main(void) {
  cl_device_id device;
  signal(SIGSEGV, on_fault);
  OK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  add = clCreateKernel(program, "add", NULL);
  buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 8, (float[]){1, 0}, NULL);
  OK(clSetKernelArg(add, 0, sizeof buffer, &buffer));
  OK(clEnqueueNDRangeKernel(queue, clCreateKernel(program, "greet", NULL), 1, NULL, &one, NULL, 0, NULL, NULL));
  run_under_signals();
  run_callbacks();
  after_fork();
}
