//go:build linux

// The Vulkan driver as the loader sees it.

#include <stddef.h>
#include <stdint.h>

#include "_cgo_export.h"
#include "host.h"

enum { VK_ERROR_DEVICE_LOST = -4, VK_ERROR_INCOMPATIBLE_DRIVER = -9 };

static word call(int number, bool returns_result, words arguments) {
  host_state state;
  if (!enter(&state)) {
    return returns_result ? (word)VK_ERROR_DEVICE_LOST : 0;
  }
  word result = callVulkan(number, arguments);
  leave(&state);
  return result;
}

#include "vulkan_gen.h"

uintptr_t vulkan_functions(void) { return (uintptr_t)functions; }

// In version 5 the loader checks the version that a program asks for.
EXPORTED int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  if (*version < 5) {
    return VK_ERROR_INCOMPATIBLE_DRIVER;
  }
  *version = 5;
  return 0;
}

EXPORTED word vk_icdGetInstanceProcAddr(word instance, word name) { return GetInstanceProcAddr(instance, name); }

// The loader asks here for the functions that are newer than itself. This is no command, so it has the number 0.
EXPORTED word vk_icdGetPhysicalDeviceProcAddr(word instance, word name) { return call(0, false, (words){name}); }
