//go:build linux

#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Go needs the default rounding, denormals, and no traps.
#if defined(__x86_64__)
enum { default_float_control = 0x1f80, float_flags = 0x3f };
static uint64_t get_float_control(void) { return __builtin_ia32_stmxcsr(); }
static void set_float_control(uint64_t bits) { __builtin_ia32_ldmxcsr((unsigned)bits); }
#elif defined(__aarch64__)
enum { default_float_control = 0, float_flags = 0 };
static uint64_t get_float_control(void) {
  uint64_t bits;
  __asm__ volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
static void set_float_control(uint64_t bits) { __asm__ volatile("msr fpcr, %0" : : "r"(bits)); }
#else
#error "the library is for x86-64 and AArch64"
#endif

static bool is_forked;

static void note_fork(void) { is_forked = true; }

// Go's runtime starts between these two constructors, and its threads inherit the state of that moment. So they
// take none of the host's signals, and have none of its float modes.
static sigset_t loader_mask;
static uint64_t loader_float_control;

__attribute__((constructor(101))) static void before_go(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &loader_mask);
  loader_float_control = get_float_control();
  set_float_control(default_float_control);
}

__attribute__((constructor)) static void after_go(void) {
  pthread_sigmask(SIG_SETMASK, &loader_mask, NULL);
  set_float_control(loader_float_control);
  pthread_atfork(NULL, NULL, note_fork);
}

// A host's thread runs Go code on a small stack, which a signal handler would overrun. Go moves the handlers that it
// finds at its start to the alternate stack. This moves later ones, and looks once in each tick of the coarse clock.
static void move_handlers(void) {
  static _Atomic long last_tick;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  if (atomic_load_explicit(&last_tick, memory_order_relaxed) == now.tv_nsec) {
    return;
  }
  atomic_store_explicit(&last_tick, now.tv_nsec, memory_order_relaxed);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
        !(action.sa_flags & SA_ONSTACK)) {
      action.sa_flags |= SA_ONSTACK;
      sigaction(number, &action, NULL);
    }
  }
}

static atomic_bool is_exiting;
static atomic_int in_llvm;
static _Thread_local int in_go;

// A thread that exits from inside a call might be waiting for itself, and a forked child has no other threads.
static void wait_for_llvm(void) {
  is_exiting = true;
  while (in_llvm > 0 && in_go == 0 && !is_forked) {
    usleep(1000);
  }
}

// Exit handlers run from the newest, and LLVM adds one for each table that it first uses. So ours is added again from time to time.
bool enter_llvm(void) {
  static atomic_ulong entries;
  in_llvm++;
  if (is_exiting) {
    in_llvm--;
    return false;
  }
  unsigned long before = entries++;
  if ((before & (before + 1)) == 0) {
    (void)atexit(wait_for_llvm);
  }
  return true;
}

void leave_llvm(void) { in_llvm--; }

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's names
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library) __attribute__((weak));
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void on_main_thread_exit(void *unused) { wait_for_llvm(); }

// The main thread's own destructors run before any exit handler, even one that the compile under way has added.
static void watch_main_thread(void) {
  static _Thread_local bool is_seen;
  if (!is_seen && __cxa_thread_atexit_impl != NULL && syscall(SYS_gettid) == getpid()) {
    __cxa_thread_atexit_impl(on_main_thread_exit, NULL, (void *)&__dso_handle);
  }
  is_seen = true;
}

static bool is_default(uint64_t float_control) { return (float_control & ~(uint64_t)float_flags) == default_float_control; }

bool enter(host_state *state) {
  if (is_forked) {
    return false;
  }
  move_handlers();
  watch_main_thread();
  in_go++;
  state->float_control = get_float_control();
  if (!is_default(state->float_control)) {
    set_float_control(default_float_control);
  }
  return true;
}

void leave(const host_state *state) {
  in_go--;
  if (!is_default(state->float_control)) {
    set_float_control(state->float_control);
  }
}
