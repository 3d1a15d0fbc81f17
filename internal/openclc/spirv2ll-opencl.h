// Clang reads this before a program. It declares the builtins of Intel's
// subgroup extensions, which clang has only in a header that is slow to parse.

// Clang's own header, which came before, would have taken this to mean every extension.
#define __SPIRV__ 1

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define __BUILTIN __attribute__((overloadable, convergent))

#define __SHUFFLES(T) \
  T __BUILTIN intel_sub_group_shuffle(T, uint); \
  T __BUILTIN intel_sub_group_shuffle_xor(T, uint); \
  T __BUILTIN intel_sub_group_shuffle_up(T, T, uint); \
  T __BUILTIN intel_sub_group_shuffle_down(T, T, uint);
#define __BROADCAST(T) T __BUILTIN intel_sub_group_broadcast(T, uint);
#define __EACH_LENGTH(F, T) F(T) F(T##2) F(T##3) F(T##4) F(T##8) F(T##16)

#define __COMBINATION(T, NAME) \
  T __BUILTIN intel_sub_group_reduce_##NAME(T); \
  T __BUILTIN intel_sub_group_scan_inclusive_##NAME(T); \
  T __BUILTIN intel_sub_group_scan_exclusive_##NAME(T);
#define __NARROW(T) \
  __EACH_LENGTH(__SHUFFLES, T) __EACH_LENGTH(__BROADCAST, T) __COMBINATION(T, add) __COMBINATION(T, min) __COMBINATION(T, max)

__EACH_LENGTH(__SHUFFLES, int) __EACH_LENGTH(__SHUFFLES, uint) __EACH_LENGTH(__SHUFFLES, float)
__SHUFFLES(long) __SHUFFLES(ulong) __SHUFFLES(half) __SHUFFLES(double)
__NARROW(char) __NARROW(uchar) __NARROW(short) __NARROW(ushort)

#define __IMAGE_READ(ACCESS, T, NAME) T __BUILTIN intel_sub_group_block_read##NAME(ACCESS image2d_t, int2);
#define __IMAGE_WRITE(ACCESS, T, NAME) void __BUILTIN intel_sub_group_block_write##NAME(ACCESS image2d_t, int2, T);
#if __OPENCL_C_VERSION__ >= 200
#define __READ_WRITE_BLOCK(T, NAME) __IMAGE_READ(__read_write, T, NAME) __IMAGE_WRITE(__read_write, T, NAME)
#else
#define __READ_WRITE_BLOCK(T, NAME)
#endif
#define __BUFFER_BLOCK(SPACE, ELEMENT, T, NAME) \
  T __BUILTIN intel_sub_group_block_read##NAME(const SPACE ELEMENT *); \
  void __BUILTIN intel_sub_group_block_write##NAME(SPACE ELEMENT *, T);
#define __BLOCK(ELEMENT, T, NAME) \
  __BUFFER_BLOCK(__global, ELEMENT, T, NAME) __BUFFER_BLOCK(__local, ELEMENT, T, NAME) \
  __IMAGE_READ(__read_only, T, NAME) __IMAGE_WRITE(__write_only, T, NAME) __READ_WRITE_BLOCK(T, NAME)
#define __BLOCKS(T, NAME) __BLOCK(T, T, NAME) __BLOCK(T, T##2, NAME##2) __BLOCK(T, T##4, NAME##4) __BLOCK(T, T##8, NAME##8)

__BLOCKS(uint, ) __BLOCKS(uchar, _uc) __BLOCKS(ushort, _us) __BLOCKS(uint, _ui) __BLOCKS(ulong, _ul)
__BLOCK(uchar, uchar16, _uc16) __BLOCK(ushort, ushort16, _us16)

#undef __BUILTIN
#undef __SHUFFLES
#undef __BROADCAST
#undef __EACH_LENGTH
#undef __COMBINATION
#undef __NARROW
#undef __IMAGE_READ
#undef __IMAGE_WRITE
#undef __READ_WRITE_BLOCK
#undef __BUFFER_BLOCK
#undef __BLOCK
#undef __BLOCKS

#pragma OPENCL EXTENSION all : disable
