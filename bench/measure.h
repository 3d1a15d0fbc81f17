// The clock and the process's size, for the drivers' benchmarks.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double resident_mebibytes(void) {
  char line[128] = "";
  char *rest = line;
  FILE *file = fopen("/proc/self/statm", "r");
  if (file == NULL || fgets(line, sizeof line, file) == NULL) {
    abort();
  }
  fclose(file);
  strtol(line, &rest, 10);
  return (double)(strtol(rest, NULL, 10) * sysconf(_SC_PAGESIZE)) / (1 << 20);
}
