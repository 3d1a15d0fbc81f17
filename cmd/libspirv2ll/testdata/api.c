// Uses all of the C API. It prints nothing unless something is wrong.
// usage: api SCALE.spv COUNT.spv PLACE.spv TINT.spv

#include <assert.h>
#include <pthread.h>
#include <spirv2ll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FLAGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static spirv2ll_bytes scale, count;

static spirv2ll_bytes read_file(const char *path) {
  enum { room = 1 << 16 };
  void *data = malloc(room);
  return (spirv2ll_bytes){data, fread(data, 1, room, fopen(path, "rb"))};
}

static void ok(spirv2ll_error *error) {
  if (error != NULL) {
    puts(error->message);
    exit(1);
  }
}

static void fails(spirv2ll_error *error, spirv2ll_error_kind kind, const char *part) {
  assert(error != NULL);
  if (error->kind != kind || strstr(error->message, part) == NULL) {
    printf("kind %d: %s; want kind %d with %s\n", error->kind, error->message, kind, part);
  }
  spirv2ll_free(error);
}

static void has(spirv2ll_bytes *text, const char *part) {
  assert(strstr(text->data, part) != NULL);
  spirv2ll_free(text->data);
}

static void translate(void) {
  spirv2ll_bytes out, linked;
  ok(spirv2ll_translate(scale, NULL, &out));
  has(&out, "define ");
  ok(spirv2ll_translate(count, FLAGS("--target", "nvptx", "--emit=asm"), &out));
  has(&out, ".entry count");
  ok(spirv2ll_translate(scale, FLAGS("--target=cpu", "--emit=obj"), &out));
  has(&out, "ELF");
  ok(spirv2ll_link(&count, 1, NULL, &linked));
  ok(spirv2ll_reflect(linked, FLAGS("--entry=count"), &out));
  has(&out, "\"name\":\"step\"");
  spirv2ll_free(linked.data);
  ok(spirv2ll_version(&out));
  assert(out.size > 0);

  static char long_flag[(2 << 20) + 1];
  memset(long_flag, '-', sizeof long_flag - 1);
  fails(spirv2ll_reflect(count, FLAGS(long_flag), &out), SPIRV2LL_WRONG_CALL, "at most 2097152 bytes");

  const char text[] = "OpCapability Shader\nOpNonsense\n";
  spirv2ll_error *error = spirv2ll_translate((spirv2ll_bytes){text, sizeof text - 1}, NULL, &out);
  assert(error->line == 2 && out.data == NULL);
  fails(error, SPIRV2LL_MALFORMED, "OpNonsense");
  fails(spirv2ll_translate(scale, FLAGS("--help"), &out), SPIRV2LL_WRONG_CALL, "help");
  fails(spirv2ll_translate(scale, FLAGS("--target=gpu"), &out), SPIRV2LL_WRONG_CALL, "nvptx");
  fails(spirv2ll_translate(scale, NULL, NULL), SPIRV2LL_WRONG_CALL, "null");
  fails(spirv2ll_translate((spirv2ll_bytes){NULL, 8}, NULL, &out), SPIRV2LL_WRONG_CALL, "null");
}

static void *run_shader(void *program) {
  spirv2ll_function *function;
  spirv2ll_call *call;
  float values[] = {1, 2, 3, 4}, factor = 2, gains[] = {4, 6};
  const spirv2ll_binding bindings[] = {
      {.name = "values", .data = values, .size = sizeof values},
      {.place = SPIRV2LL_PUSH, .data = &factor, .size = sizeof factor},
      {.place = SPIRV2LL_AT, .number = 1, .data = gains, .size = sizeof gains,
       .texture = &(spirv2ll_texture){.format = "R32_SFLOAT", .width = 2}, .sampling = &(spirv2ll_sampling){.mag = 1}},
  };
  ok(spirv2ll_compile(program, NULL, &function));
  fails(spirv2ll_bind(function, bindings, 2, &call), SPIRV2LL_WRONG_BINDING, "gains");
  ok(spirv2ll_bind(function, bindings, 3, &call));
  ok(spirv2ll_run(call, &(spirv2ll_grid){.dimensions = 1, .groups = {1}}));
  assert(values[0] == 10.5F && values[3] == 40.5F);
  fails(spirv2ll_run(call, &(spirv2ll_grid){.dimensions = 1, .groups = {2}}), SPIRV2LL_CHECKS_FAILED, "invocation");
  ok(spirv2ll_unbind(call));
  fails(spirv2ll_unbind(call), SPIRV2LL_WRONG_CALL, "freed");
  return NULL;
}

static void run_on_threads(void) {
  spirv2ll_program *program;
  pthread_t threads[8];
  ok(spirv2ll_open(scale, FLAGS("--spec=bias=0.5", "--bounds=report"), NULL, NULL, &program));
  for (int i = 0; i < 8; i++) {
    pthread_create(&threads[i], NULL, run_shader, program);
  }
  for (int i = 0; i < 8; i++) {
    pthread_join(threads[i], NULL);
  }
  ok(spirv2ll_close(program));
}

static void keep(void *context, const char *text, size_t size) { memcpy(context, text, size); }

static void run_kernel(void) {
  spirv2ll_program *program;
  spirv2ll_function *function;
  spirv2ll_call *call;
  char printed[32] = "";
  int total = 0, step = 3;
  const spirv2ll_binding bindings[] = {
      {.name = "total", .data = &total, .size = sizeof total},
      {.name = "scratch", .size = 8},
      {.place = SPIRV2LL_ARGUMENT, .number = 2, .data = &step, .size = sizeof step},
  };
  const spirv2ll_grid grid = {.dimensions = 1, .groups = {1}, .offset = {10}};
  ok(spirv2ll_open(count, NULL, keep, printed, &program));
  ok(spirv2ll_compile(program, FLAGS("--local=2", "--global-offset"), &function));
  ok(spirv2ll_bind(function, bindings, 3, &call));
  step = 0; // it was copied
  ok(spirv2ll_run(call, &grid));
  assert(total == 63 && strcmp(printed, "total 63") == 0);
  ok(spirv2ll_close(program));
  fails(spirv2ll_run(call, &grid), SPIRV2LL_WRONG_CALL, "closed");
  fails(spirv2ll_bind(function, bindings, 3, &call), SPIRV2LL_WRONG_CALL, "freed");
}

static void after_fork(void) {
  spirv2ll_bytes out;
  int status;
  if (fork() == 0) {
    _exit(spirv2ll_translate(scale, NULL, &out)->kind);
  }
  wait(&status);
  assert(WEXITSTATUS(status) == SPIRV2LL_FORKED);
}

static void draw(spirv2ll_bytes place, spirv2ll_bytes tint) {
  const float corners[] = {0, -9, 0, 9, -9, 0}, white[] = {1, 1, 1, 1};
  const spirv2ll_bytes vertices = {corners, sizeof corners};
  const spirv2ll_binding push = {.place = SPIRV2LL_PUSH, .data = (void *)white, .size = sizeof white};
  const spirv2ll_clear clear = {.colours = {{0.2}}};
  const spirv2ll_drawing drawing = {.vertices = &vertices, .attribute_count = 1, .count = 3, .clear = &clear};
  uint8_t samples[12], pixels[3];
  spirv2ll_target target = {.width = 3, .height = 1, .colours = {{samples, sizeof samples}}};
  spirv2ll_pipeline *pipeline;
  ok(spirv2ll_open_pipeline(place, tint, FLAGS("--format=r8", "--samples=4", "--attribute=0=rg32f"), NULL, NULL, &pipeline));
  ok(spirv2ll_draw(pipeline, &push, 1, &target, &drawing));
  ok(spirv2ll_resolve("r8", 3, 1, (spirv2ll_bytes){samples, sizeof samples}, (spirv2ll_memory){pixels, sizeof pixels}));
  assert(pixels[0] == 255 && pixels[1] == 153 && pixels[2] == 51);
  target.height++;
  fails(spirv2ll_draw(pipeline, &push, 1, &target, &drawing), SPIRV2LL_WRONG_CALL, "needs 24 bytes");
  ok(spirv2ll_close_pipeline(pipeline));
}

int main(int argc, char **argv) {
  assert(argc == 5);
  scale = read_file(argv[1]);
  count = read_file(argv[2]);
  translate();
  run_on_threads();
  run_kernel();
  draw(read_file(argv[3]), read_file(argv[4]));
  after_fork();
}
