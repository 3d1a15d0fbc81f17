#ifndef SPIRV2LL_ABI_VERSION
#define SPIRV2LL_ABI_VERSION 1

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__GNUC__) && !defined(_WIN32) && !defined(SPIRV2LL_NO_THREADS)
#include <pthread.h>
#define SPIRV2LL_THREADS 1
#endif

#ifdef __GNUC__
#define SPIRV2LL_EXTENSION __extension__
#else
#define SPIRV2LL_EXTENSION
#endif

#ifdef __cplusplus
#define SPIRV2LL_ALIGNED alignas(128)
#else
#define SPIRV2LL_ALIGNED _Alignas(128)
#endif

typedef enum spirv2ll_status {
  SPIRV2LL_OK,
  SPIRV2LL_MISMATCH,     /* the header and the object are of different interfaces */
  SPIRV2LL_BAD_ARGUMENT, /* a null pointer, too few elements or too many bytes */
  SPIRV2LL_BAD_LAUNCH,   /* a size, an offset or a range that cannot be run */
  SPIRV2LL_NO_MEMORY,
  SPIRV2LL_FAULTY /* code made with --bounds report or --check found faults, and printed them */
} spirv2ll_status;

/* How much to run. Start from all zeros. */
typedef struct spirv2ll_launch {
  uint32_t groups[3];    /* workgroups; zeros at the end leave dimensions out */
  uint32_t local[3];     /* the workgroup size, unless the kernel has its own */
  uint64_t offset[3];    /* added to the global id */
  uint32_t threads;      /* 0 or 1 keeps the work on the calling thread */
  uint64_t first, count; /* only these workgroups, x fastest; a count of 0 is the rest */
  FILE *output;          /* for printf; null is stdout */
} spirv2ll_launch;

/* A parameter as the kernel gets it, and an element of a descriptor array. */
typedef struct spirv2ll_slot {
  const void *address;
  uint64_t size;
} spirv2ll_slot;

/* A place where a fault can happen. The format takes a finding's details. */
typedef struct spirv2ll_site {
  const char *format, *file;
  uint32_t kind, line, word;
} spirv2ll_site;

typedef struct spirv2ll_finding {
  const spirv2ll_site *site;
  long long details[2];
  uint32_t group[3], invocation;
} spirv2ll_finding;

enum { SPIRV2LL_FINDINGS = 16 };

typedef struct spirv2ll_dispatch {
  uint32_t version, dimensions, groups[3], local[3];
  uint64_t offset[3];
  void *instance;
  int (*print)(FILE *, const char *, ...);
  FILE *print_context;
  spirv2ll_finding *findings; /* null, or SPIRV2LL_FINDINGS of them that start as zeros */
} spirv2ll_dispatch;

enum { SPIRV2LL_SHADER = 1, SPIRV2LL_NO_GLOBAL_OFFSET = 2 };

typedef struct spirv2ll_info {
  uint32_t version, lanes, local[3], flags;
  uint64_t fingerprint, workgroup_bytes, subgroup_bytes;
} spirv2ll_info;

typedef void spirv2ll_kernel(const spirv2ll_slot *slots, const spirv2ll_dispatch *dispatch,
                             void *arena, uint64_t first, uint64_t count);

/* What follows serves the dispatch functions, and may change. */

typedef struct spirv2ll_job_ {
  spirv2ll_kernel *kernel;
  spirv2ll_slot *slots;
  spirv2ll_dispatch dispatch;
  uint64_t next, end, chunk, arena_bytes;
  spirv2ll_status status;
  spirv2ll_finding findings[SPIRV2LL_FINDINGS];
} spirv2ll_job_;

static inline spirv2ll_status spirv2ll_plan_(spirv2ll_job_ *job, const spirv2ll_info *info,
                                             uint64_t fingerprint, const spirv2ll_launch *launch) {
  spirv2ll_dispatch *d = &job->dispatch;
  uint64_t total = 1, invocations = 1;
  memset(job, 0, sizeof *job);
  if (info->version != SPIRV2LL_ABI_VERSION || info->fingerprint != fingerprint) return SPIRV2LL_MISMATCH;
  d->version = SPIRV2LL_ABI_VERSION;
  d->dimensions = launch->groups[2] ? 3 : launch->groups[1] ? 2 : 1;
  for (uint32_t i = 0; i < 3; i++) {
    uint32_t given = launch->local[i] || i == 0 ? launch->local[i] : 1;
    d->groups[i] = i < d->dimensions ? launch->groups[i] : 1;
    d->local[i] = info->local[i] ? info->local[i] : given;
    d->offset[i] = launch->offset[i];
    invocations *= d->local[i];
    if (invocations == 0 || invocations > 1024 || (launch->local[0] && given != d->local[i]) ||
        (info->flags & SPIRV2LL_NO_GLOBAL_OFFSET && d->offset[i]) ||
        (info->flags & SPIRV2LL_SHADER && (uint64_t)d->groups[i] * d->local[i] > UINT64_C(1) << 32) ||
        (d->groups[i] && total > INT64_MAX / d->groups[i]))
      return SPIRV2LL_BAD_LAUNCH;
    total *= d->groups[i];
  }
  for (uint32_t i = d->dimensions; i < 3; i++)
    if (d->local[i] > 1) d->dimensions = i + 1;
  if (launch->first > total || launch->count > total - launch->first) return SPIRV2LL_BAD_LAUNCH;
  d->print = fprintf;
  d->findings = job->findings;
  d->print_context = launch->output ? launch->output : stdout;
  job->next = launch->first;
  job->end = launch->count ? launch->first + launch->count : total;
  job->arena_bytes = info->workgroup_bytes +
                     info->subgroup_bytes * ((d->local[0] + info->lanes - 1) / info->lanes) * d->local[1] * d->local[2];
  return SPIRV2LL_OK;
}

static inline spirv2ll_slot spirv2ll_slot_(spirv2ll_job_ *job, int is_valid, const void *address, uint64_t size) {
  spirv2ll_slot slot = {address, size};
  if (!is_valid) job->status = SPIRV2LL_BAD_ARGUMENT;
  return slot;
}

/* A shader's buffer: head bytes, then count elements. */
static inline spirv2ll_slot spirv2ll_buffer_(spirv2ll_job_ *job, const void *address, uint64_t head,
                                             uint64_t count, uint64_t stride) {
  const uint64_t most = 0x7ff00000, size = head + count * stride;
  return spirv2ll_slot_(job, count <= most && size <= most && (address || !size), address, size);
}

static inline spirv2ll_slot spirv2ll_local_(spirv2ll_job_ *job, uint64_t size) {
  spirv2ll_slot slot = spirv2ll_slot_(job, size <= 256u << 20, (const void *)(uintptr_t)job->arena_bytes, size);
  job->arena_bytes += (size + 127) / 128 * 128;
  return slot;
}

static inline uint64_t spirv2ll_take_(spirv2ll_job_ *job) {
#ifdef SPIRV2LL_THREADS
  return __atomic_fetch_add(&job->next, job->chunk, __ATOMIC_RELAXED);
#else
  return (job->next += job->chunk) - job->chunk;
#endif
}

/* A thread that gets no memory leaves the work to the others. */
static inline void *spirv2ll_work_(void *context) {
  spirv2ll_job_ *job = (spirv2ll_job_ *)context;
  char *memory = (char *)malloc(job->arena_bytes + 128);
  for (uint64_t first; memory && (first = spirv2ll_take_(job)) < job->end;)
    job->kernel(job->slots, &job->dispatch, memory + (0 - (uintptr_t)memory) % 128, first,
                job->end - first < job->chunk ? job->end - first : job->chunk);
  free(memory);
  return NULL;
}

static inline spirv2ll_status spirv2ll_tell_(const spirv2ll_job_ *job) {
  for (const spirv2ll_finding *f = job->findings; f < job->findings + SPIRV2LL_FINDINGS && f->site; f++) {
    if (f->site->line) fprintf(stderr, "%s:%u: ", f->site->file, (unsigned)f->site->line);
    else fprintf(stderr, "word %u: ", (unsigned)f->site->word);
    job->dispatch.print(stderr, f->site->format, f->details[0], f->details[1]);
    fprintf(stderr, " (workgroup %u,%u,%u, invocation %u)\n", (unsigned)f->group[0], (unsigned)f->group[1],
            (unsigned)f->group[2], (unsigned)f->invocation);
  }
  return job->findings[0].site ? SPIRV2LL_FAULTY : SPIRV2LL_OK;
}

static inline spirv2ll_status spirv2ll_run_(spirv2ll_job_ *job, spirv2ll_kernel *kernel, spirv2ll_slot *slots,
                                            uint32_t threads) {
  const uint64_t total = job->end - job->next;
  if (job->status != SPIRV2LL_OK || total == 0) return job->status;
  job->kernel = kernel;
  job->slots = slots;
  job->chunk = threads > 1 ? total / threads / 16 + 1 : total;
#ifdef SPIRV2LL_THREADS
  pthread_t helpers[255];
  uint32_t started = 0;
  while (started < 255 && started + 1 < threads && started + 1 < total &&
         pthread_create(&helpers[started], NULL, spirv2ll_work_, job) == 0)
    started++;
  spirv2ll_work_(job);
  while (started > 0) pthread_join(helpers[--started], NULL);
#else
  spirv2ll_work_(job);
#endif
  return job->next < job->end ? SPIRV2LL_NO_MEMORY : spirv2ll_tell_(job);
}

#endif
