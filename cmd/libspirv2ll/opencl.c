//go:build linux

// The OpenCL driver as the ICD loader sees it.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "_cgo_export.h"
#include "host.h"

enum returns { returnsStatus, returnsWithCode, returnsPlain };

static word call(int entry, enum returns returns, int count, words arguments) {
  enum { CL_DEVICE_NOT_AVAILABLE = -2 };
  host_state state;
  if (enter(&state)) {
    word result = callOpenCL(entry, arguments);
    leave(&state);
    return result;
  }
  if (returns == returnsWithCode && arguments[count - 1] != 0) {
    *(int32_t *)arguments[count - 1] = CL_DEVICE_NOT_AVAILABLE;
  }
  return returns == returnsStatus ? (word)CL_DEVICE_NOT_AVAILABLE : 0;
}

struct named_function {
  const char *name;
  function address;
};

static function GetExtensionFunctionAddress(const char *name);

static function GetExtensionFunctionAddressForPlatform(void *platform, const char *name) {
  return platform == NULL ? NULL : GetExtensionFunctionAddress(name);
}

#include "opencl_gen.h"

static function GetExtensionFunctionAddress(const char *name) {
  for (size_t i = 0; name != NULL && i < sizeof by_name / sizeof *by_name; i++) {
    if (strcmp(name, by_name[i].name) == 0) {
      return by_name[i].address;
    }
  }
  return NULL;
}

uintptr_t opencl_dispatch_table(void) { return (uintptr_t)dispatch_table; }

EXPORTED function clGetExtensionFunctionAddress(const char *name) { return GetExtensionFunctionAddress(name); }

EXPORTED word clIcdGetPlatformIDsKHR(word count, word platforms, word total) { return GetPlatformIDs(count, platforms, total); }
