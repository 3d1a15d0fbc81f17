// Compiles a shader as the program runs, with the C library, and runs it on an array.
#include <spirv2ll.h>
#include <stdio.h>
#include <stdlib.h>

static const char source[] =
    "#version 460\n"
    "layout(local_size_x = 64) in;\n"
    "layout(binding = 0) buffer Values { float values[]; };\n"
    "void main() { values[gl_GlobalInvocationID.x] *= FACTOR; }\n";

static void check(spirv2ll_error *error) {
  if (error) {
    fprintf(stderr, "%s\n", error->message);
    exit(1);
  }
}

int main(void) {
  float values[] = {1, 2, 3};
  const char *flags[] = {"-DFACTOR=2.5", NULL};
  spirv2ll_bytes module;
  spirv2ll_program *program;
  spirv2ll_function *function;
  spirv2ll_call *call;
  check(spirv2ll_from_source("scale.comp", (spirv2ll_bytes){source, sizeof source - 1}, flags, &module));
  check(spirv2ll_open(module, NULL, NULL, NULL, &program));
  spirv2ll_free(module.data);
  check(spirv2ll_compile(program, NULL, &function));
  check(spirv2ll_bind(function, &(spirv2ll_binding){.name = "values", .data = values, .size = sizeof values}, 1, &call));
  check(spirv2ll_run(call, &(spirv2ll_grid){.dimensions = 1, .groups = {1}}));
  check(spirv2ll_unbind(call));
  check(spirv2ll_close(program));
  printf("%g %g %g\n", values[0], values[1], values[2]);
  return 0;
}
