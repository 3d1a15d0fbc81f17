// Runs library.cl as two workgroups of four threads, and writes its buffers to standard output.
// It defines what libclc leaves to a device: the workgroup's ids, sizes and barrier.
#include <pthread.h>
#include <stdio.h>

#define BUILTIN __attribute__((overloadable))

enum { GROUPS = 2, SIZE = 4, INVOCATIONS = GROUPS * SIZE, COLUMNS = 16 };

void probe(const float *in, int *rows, int *counters, int *shared);

static _Thread_local size_t id;
static pthread_barrier_t barriers[GROUPS];
static float in[INVOCATIONS + 3];
static int rows[INVOCATIONS * COLUMNS], counters[] = {0, 0, 0, 105, 0}, shared[GROUPS][SIZE];

BUILTIN size_t get_local_id(unsigned axis) { return axis ? 0 : id % SIZE; }
BUILTIN size_t get_local_size(unsigned axis) { return axis ? 1 : SIZE; }
BUILTIN size_t get_group_id(unsigned axis) { return axis ? 0 : id / SIZE; }
BUILTIN size_t get_num_groups(unsigned axis) { return axis ? 1 : GROUPS; }
BUILTIN size_t get_global_offset(unsigned axis) { return 0; }
BUILTIN void barrier(unsigned flags) { pthread_barrier_wait(&barriers[id / SIZE]); }

static void *invoke(void *number) {
  id = (size_t)number;
  probe(in, rows, counters, shared[id / SIZE]);
  return NULL;
}

int main(void) {
  pthread_t threads[INVOCATIONS];
  for (int i = 0; i < INVOCATIONS + 3; i++) in[i] = 0.75f * i - 3.5f;
  for (int i = 0; i < GROUPS; i++) pthread_barrier_init(&barriers[i], NULL, SIZE);
  for (size_t i = 0; i < INVOCATIONS; i++) pthread_create(&threads[i], NULL, invoke, (void *)i);
  for (int i = 0; i < INVOCATIONS; i++) pthread_join(threads[i], NULL);
  fwrite(rows, sizeof rows, 1, stdout);
  fwrite(counters, sizeof counters, 1, stdout);
}
