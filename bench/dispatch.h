// What the two programs share that run a workload on a peer. suites/workloads.py gives them their arguments.

#include <stdbool.h>
#include <string.h>

#include "measure.h"

typedef struct {
  void *data;
  size_t size;
} Bytes;

static _Noreturn void die(const char *what, long code) {
  printf("%s failed with %ld\n", what, code);
  fflush(stdout);
  _Exit(1); // a driver's exit handlers may wait for work that will never end
}

static bool is(const char *word, const char *other) { return strcmp(word, other) == 0; }

static Bytes read_file(const char *path) {
  FILE *file = fopen(path, "rb");
  if (file == NULL || fseek(file, 0, SEEK_END) != 0) {
    die(path, -1);
  }
  const long size = ftell(file);
  if (size <= 0 || fseek(file, 0, SEEK_SET) != 0) {
    die(path, size);
  }
  Bytes bytes = {malloc(size), size};
  if (fread(bytes.data, 1, size, file) != bytes.size) {
    die(path, size);
  }
  fclose(file);
  return bytes;
}

// save writes a result beside the file that gave the buffer its first contents.
static void save(const char *source, const void *data, size_t size) {
  char *path = NULL;
  FILE *file = asprintf(&path, "%s.out", source) < 0 ? NULL : fopen(path, "wb");
  if (file == NULL || fwrite(data, 1, size, file) != size || fclose(file) != 0) {
    die(source, -1);
  }
  free(path);
}

static void restore(void *mapped, Bytes first) {
  memcpy(mapped, first.data, first.size); // NOLINT(clang-analyzer-security.insecureAPI.*): glibc has no memcpy_s
}

// read_sizes takes X[,Y[,Z]], and returns how many there were.
static unsigned read_sizes(char *text, size_t sizes[3]) {
  unsigned count = 0;
  for (char *word = strtok(text, ","); word != NULL && count < 3; word = strtok(NULL, ",")) {
    sizes[count++] = strtoul(word, NULL, 10);
  }
  return count;
}

static _Noreturn void report(double first_ms, double least_ms) {
  printf("{\"ms\": %.4f, \"first_ms\": %.4f}\n", least_ms, first_ms);
  fflush(stdout);
  _Exit(0); // the driver's threads are still alive
}
