#include <spirv2ll.h>

#include <cstdio>

#include "scale.h"

int main() {
  spirv2ll_bytes output;
  spirv2ll_error *error = spirv2ll_translate({"OpNonsense", 10}, nullptr, &output);
  std::puts(error != nullptr && error->kind == SPIRV2LL_MALFORMED ? "malformed" : "something else");
  spirv2ll_free(error);
}
