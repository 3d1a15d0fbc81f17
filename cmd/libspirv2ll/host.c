//go:build linux

#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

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

static bool is_default(uint64_t float_control) { return (float_control & ~(uint64_t)float_flags) == default_float_control; }

bool enter(host_state *state) {
  if (is_forked) {
    return false;
  }
  move_handlers();
  state->float_control = get_float_control();
  if (!is_default(state->float_control)) {
    set_float_control(default_float_control);
  }
  return true;
}

void leave(const host_state *state) {
  if (!is_default(state->float_control)) {
    set_float_control(state->float_control);
  }
}
