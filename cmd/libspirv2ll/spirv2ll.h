/* spirv2ll's C API: SPIR-V to LLVM IR or machine code, and kernels and shaders on the CPU, from memory to memory.
 *
 * A function returns NULL, or an error. None prints, exits or aborts, and all may be called from any thread.
 * Options are the command's flags, as an array of strings that ends with NULL. NULL in its place means none.
 * A module is a SPIR-V binary or assembly text. */

#ifndef SPIRV2LL_API_H
#define SPIRV2LL_API_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spirv2ll_error_kind {
  SPIRV2LL_FAILED = 1,     /* for any cause but those below */
  SPIRV2LL_MALFORMED,      /* the module breaks a rule of SPIR-V */
  SPIRV2LL_UNSUPPORTED,    /* it uses something that is not implemented */
  SPIRV2LL_OVER_LIMIT,     /* it is larger than a documented limit */
  SPIRV2LL_WRONG_CALL,     /* a flag or another argument has no meaning */
  SPIRV2LL_WRONG_BINDING,  /* a parameter is unbound, unknown or given the wrong thing */
  SPIRV2LL_WRONG_LAUNCH,   /* an entry point, workgroup size, count or offset cannot be run */
  SPIRV2LL_NO_LLVM,        /* the message says what to install */
  SPIRV2LL_TRAPPED,        /* an invocation ended the dispatch */
  SPIRV2LL_CHECKS_FAILED,  /* the dispatch ran, and --check or --bounds report found faults */
  SPIRV2LL_FORKED          /* the library cannot be used in the child of a fork */
} spirv2ll_error_kind;

typedef struct spirv2ll_error {
  spirv2ll_error_kind kind;
  const char *message; /* with the place */
  uint32_t word;       /* the offset of the instruction at fault, or 0 */
  uint32_t line;       /* its line in assembly text, or that of a finding in the source, or 0 */
} spirv2ll_error;

/* Data that the library returns has a zero byte after its size, so text is a C string. */
typedef struct spirv2ll_bytes {
  const void *data;
  size_t size;
} spirv2ll_bytes;

/* Frees an error, or the data of an output. It takes NULL too. */
void spirv2ll_free(const void *error_or_data);

/* Names this build. */
spirv2ll_error *spirv2ll_version(spirv2ll_bytes *text);

/* Compiles a source to a SPIR-V binary, in the language that its name shows, as in "shaders/blur.comp". Its includes are found
 * in that folder. Takes -D, -I, -x, --compile-options, --target-env, --cl-options, --producer, --entry and -g. */
spirv2ll_error *spirv2ll_from_source(const char *name, spirv2ll_bytes text, const char *const *flags, spirv2ll_bytes *module);

/* Takes --emit, and the flags of "spirv2ll translate" that name no file and show nothing. */
spirv2ll_error *spirv2ll_translate(spirv2ll_bytes module, const char *const *flags, spirv2ll_bytes *output);

/* Gives what "spirv2ll reflect --json" does. Takes --entry and --spec. */
spirv2ll_error *spirv2ll_reflect(spirv2ll_bytes module, const char *const *flags, spirv2ll_bytes *json);

/* Gives one SPIR-V binary. Takes --keep-unresolved. */
spirv2ll_error *spirv2ll_link(const spirv2ll_bytes *modules, size_t count, const char *const *flags, spirv2ll_bytes *linked);

/* A program is a module with its program-scope variables. A function is an entry point's code, and lasts as long
 * as its program. A call is a function with what is bound to it. */
typedef struct spirv2ll_program spirv2ll_program;
typedef struct spirv2ll_function spirv2ll_function;
typedef struct spirv2ll_call spirv2ll_call;

/* Receives what a dispatch has printed, when it ends. */
typedef void spirv2ll_printer(void *context, const char *text, size_t size);

/* Copies the module; spirv2ll_compile reports its faults. With no printer, kernels print nothing.
 * Takes --spec, --cpu, --lanes, --barrier, --bounds, --check, --tune, --disable-pass, -O and --no-cache. */
spirv2ll_error *spirv2ll_open(spirv2ll_bytes module, const char *const *flags, spirv2ll_printer *printer, void *context,
                              spirv2ll_program **program);

/* Waits for the program's dispatches, runs its finalizers, and frees it with its functions. It takes NULL too. */
spirv2ll_error *spirv2ll_close(spirv2ll_program *program);

/* Takes --entry, --local, and --global-offset, which lets dispatches have one. */
spirv2ll_error *spirv2ll_compile(spirv2ll_program *program, const char *const *flags, spirv2ll_function **function);

typedef enum spirv2ll_place {
  SPIRV2LL_NAMED,     /* the variable, block or argument called name */
  SPIRV2LL_AT,        /* a shader's resource, by set and number */
  SPIRV2LL_ARGUMENT,  /* an OpenCL kernel's argument, by number from 0 */
  SPIRV2LL_PUSH,      /* the push constants */
  SPIRV2LL_SHARED     /* HIP's extern __shared__ memory, by size */
} spirv2ll_place;

/* Texels lie without gaps: samples vary fastest, then x, y, z, layers and levels. A zero counts as 1, except that
 * with no width this is a texel buffer. */
typedef struct spirv2ll_texture {
  const char *format; /* Vulkan's name without VK_FORMAT_, such as R8G8B8A8_UNORM */
  uint32_t width, height, depth, layers, levels, samples;
} spirv2ll_texture;

/* As a VkSampler, with Vulkan's numbers for filters, address modes and comparisons. */
typedef struct spirv2ll_sampling {
  uint32_t mag, min, mip, address[3], unnormalized, compare;
  float lod_bias, min_lod, max_lod, border[4];
} spirv2ll_sampling;

/* A buffer's or an image's data is used in place, and must last as long as the call. Values and push constants are
 * copied. Workgroup memory has only a size. */
typedef struct spirv2ll_binding {
  spirv2ll_place place;
  const char *name;
  uint32_t set, number;
  void *data;
  size_t size;
  const spirv2ll_texture *texture;   /* makes the data an image */
  const spirv2ll_sampling *sampling; /* alone or with an image */
  /* For a descriptor array. The elements' places are not read. */
  const struct spirv2ll_binding *elements;
  size_t element_count;
} spirv2ll_binding;

spirv2ll_error *spirv2ll_bind(spirv2ll_function *function, const spirv2ll_binding *bindings, size_t count, spirv2ll_call **call);

/* Frees a call. It takes NULL too. */
spirv2ll_error *spirv2ll_unbind(spirv2ll_call *call);

typedef struct spirv2ll_grid {
  uint32_t dimensions; /* 1 to 3 */
  uint32_t groups[3];
  uint64_t offset[3]; /* added to the global id */
  uint32_t threads;   /* the most that take part, or 0 for one a core */
} spirv2ll_grid;

/* Returns when the workgroups are done. */
spirv2ll_error *spirv2ll_run(spirv2ll_call *call, const spirv2ll_grid *grid);

/* A pipeline is a vertex and a fragment shader, with the state that Vulkan's has. */
typedef struct spirv2ll_pipeline spirv2ll_pipeline;

/* Copies the modules, and checks them against each other. With no vertex shader a draw covers the viewport, and with no
 * fragment shader it has only depth and stencil. Takes the flags of spirv2ll_open, and those of "spirv2ll render" from
 * --vertex-entry to --stencil. With no --format there is one attachment of rgba8. */
spirv2ll_error *spirv2ll_open_pipeline(spirv2ll_bytes vertex, spirv2ll_bytes fragment, const char *const *flags,
                                       spirv2ll_printer *printer, void *context, spirv2ll_pipeline **pipeline);

/* Frees a pipeline. It takes NULL too. */
spirv2ll_error *spirv2ll_close_pipeline(spirv2ll_pipeline *pipeline);

typedef struct spirv2ll_memory {
  void *data;
  size_t size;
} spirv2ll_memory;

/* Texels lie without gaps: samples vary fastest, then x, then y from the top. */
typedef struct spirv2ll_target {
  uint32_t width, height;
  spirv2ll_memory colours[8]; /* one for each --format */
  spirv2ll_memory depth;
} spirv2ll_target;

typedef struct spirv2ll_clear {
  double colours[8][4];
  float depth;
  uint32_t stencil;
} spirv2ll_clear;

typedef struct spirv2ll_scissor {
  int32_t x, y;
  uint32_t width, height;
} spirv2ll_scissor;

/* Zeros are the defaults. */
typedef struct spirv2ll_drawing {
  /* One for each --attribute. With none of those, one for each location that the shader reads, in its own type. */
  const spirv2ll_bytes *vertices;
  size_t attribute_count;
  spirv2ll_bytes indices;
  uint32_t index_bytes;  /* 1, 2 or 4 */
  int32_t vertex_offset; /* added to each index */
  uint32_t first, count; /* of the vertices, or of the indices */
  uint32_t first_instance, instances;
  float viewport[6]; /* x, y, width, height, and the depths of 0 and 1 */
  const spirv2ll_scissor *scissor;
  const spirv2ll_clear *clear; /* for the whole target, first */
  uint32_t threads;
} spirv2ll_drawing;

/* Returns when the target is done. The drawing may be NULL for a pipeline with no vertex shader. */
spirv2ll_error *spirv2ll_draw(spirv2ll_pipeline *pipeline, const spirv2ll_binding *bindings, size_t count,
                              const spirv2ll_target *target, const spirv2ll_drawing *drawing);

/* Makes one texel of the four samples of each pixel. */
spirv2ll_error *spirv2ll_resolve(const char *format, uint32_t width, uint32_t height, spirv2ll_bytes samples, spirv2ll_memory pixels);

#ifdef __cplusplus
}
#endif

#endif
