// What keeps Go's runtime and the host program from harming each other.

#include <stdbool.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

// A driver's entry points take every argument as a word. No function of either API has more than 14.
typedef uintptr_t word;
typedef word words[14];
typedef void (*function)(void);

// host_state is what the calling thread had, and gets back.
typedef struct {
  uint64_t float_control;
} host_state;

// enter comes before each call into Go. It is false in the child of a fork, where Go cannot run.
bool enter(host_state *state);

// leave comes after the call.
void leave(const host_state *state);

// enter_llvm comes before work in LLVM, which exit then waits for. It is false once the host has begun to exit.
bool enter_llvm(void);

// leave_llvm comes after the work.
void leave_llvm(void);
