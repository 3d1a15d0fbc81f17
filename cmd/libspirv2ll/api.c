//go:build linux

// The C API's entry points. Objects are numbers to Go, which must never take them for pointers.

#include <stdlib.h>

#include "_cgo_export.h"
#include "host.h"

static spirv2ll_error forked = {SPIRV2LL_FORKED, "spirv2ll cannot be used in the child of a fork", 0, 0};

#define IN_GO(call)               \
  host_state state;               \
  if (!enter(&state)) {           \
    return &forked;               \
  }                               \
  spirv2ll_error *error = (call); \
  leave(&state);                  \
  return error

EXPORTED void spirv2ll_free(const void *error_or_data) {
  if (error_or_data != &forked) {
    free((void *)error_or_data);
  }
}

EXPORTED spirv2ll_error *spirv2ll_version(spirv2ll_bytes *text) { IN_GO(apiVersion(text)); }

EXPORTED spirv2ll_error *spirv2ll_from_source(const char *name, spirv2ll_bytes text, const char *const *flags, spirv2ll_bytes *module) {
  IN_GO(apiFromSource((char *)name, text, (char **)flags, module));
}

EXPORTED spirv2ll_error *spirv2ll_translate(spirv2ll_bytes module, const char *const *flags, spirv2ll_bytes *output) {
  IN_GO(apiTranslate(module, (char **)flags, output));
}

EXPORTED spirv2ll_error *spirv2ll_reflect(spirv2ll_bytes module, const char *const *flags, spirv2ll_bytes *json) {
  IN_GO(apiReflect(module, (char **)flags, json));
}

EXPORTED spirv2ll_error *spirv2ll_link(const spirv2ll_bytes *modules, size_t count, const char *const *flags, spirv2ll_bytes *linked) {
  IN_GO(apiLink((spirv2ll_bytes *)modules, count, (char **)flags, linked));
}

EXPORTED spirv2ll_error *spirv2ll_open(spirv2ll_bytes module, const char *const *flags, spirv2ll_printer *printer, void *context,
                                       spirv2ll_program **program) {
  IN_GO(apiOpen(module, (char **)flags, (uintptr_t)printer, (uintptr_t)context, (uintptr_t *)program));
}

EXPORTED spirv2ll_error *spirv2ll_close(spirv2ll_program *program) { IN_GO(apiClose((uintptr_t)program)); }

EXPORTED spirv2ll_error *spirv2ll_compile(spirv2ll_program *program, const char *const *flags, spirv2ll_function **function) {
  IN_GO(apiCompile((uintptr_t)program, (char **)flags, (uintptr_t *)function));
}

EXPORTED spirv2ll_error *spirv2ll_bind(spirv2ll_function *function, const spirv2ll_binding *bindings, size_t count, spirv2ll_call **call) {
  IN_GO(apiBind((uintptr_t)function, (spirv2ll_binding *)bindings, count, (uintptr_t *)call));
}

EXPORTED spirv2ll_error *spirv2ll_unbind(spirv2ll_call *call) { IN_GO(apiUnbind((uintptr_t)call)); }

EXPORTED spirv2ll_error *spirv2ll_run(spirv2ll_call *call, const spirv2ll_grid *grid) {
  IN_GO(apiRun((uintptr_t)call, (spirv2ll_grid *)grid));
}

EXPORTED spirv2ll_error *spirv2ll_open_pipeline(spirv2ll_bytes vertex, spirv2ll_bytes fragment, const char *const *flags,
                                                spirv2ll_printer *printer, void *context, spirv2ll_pipeline **pipeline) {
  IN_GO(apiOpenPipeline(vertex, fragment, (char **)flags, (uintptr_t)printer, (uintptr_t)context, (uintptr_t *)pipeline));
}

EXPORTED spirv2ll_error *spirv2ll_close_pipeline(spirv2ll_pipeline *pipeline) { IN_GO(apiClosePipeline((uintptr_t)pipeline)); }

EXPORTED spirv2ll_error *spirv2ll_draw(spirv2ll_pipeline *pipeline, const spirv2ll_binding *bindings, size_t count,
                                       const spirv2ll_target *target, const spirv2ll_drawing *drawing) {
  IN_GO(apiDraw((uintptr_t)pipeline, (spirv2ll_binding *)bindings, count, (spirv2ll_target *)target, (spirv2ll_drawing *)drawing));
}

EXPORTED spirv2ll_error *spirv2ll_resolve(const char *format, uint32_t width, uint32_t height, spirv2ll_bytes samples, spirv2ll_memory pixels) {
  IN_GO(apiResolve((char *)format, width, height, samples, pixels));
}
