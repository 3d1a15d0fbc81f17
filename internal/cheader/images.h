/* A texel format: one of the constants below. */
typedef struct spirv2ll_format {
  uint32_t bytes, numeric, channels[4][2], declared, order, data_type;
} spirv2ll_format;

/* Texels lie without gaps: samples vary fastest, then x, y, z, layers and levels. */
typedef struct spirv2ll_image {
  const void *data;                          /* a multiple of 4 */
  uint32_t size[3], layers, levels, samples; /* none is 0; a cube has 6 layers */
  spirv2ll_format format;
  uint32_t level_offset[16]; /* in bytes from data */
} spirv2ll_image;

typedef enum spirv2ll_filter { SPIRV2LL_NEAREST, SPIRV2LL_LINEAR } spirv2ll_filter;

typedef enum spirv2ll_address_mode {
  SPIRV2LL_REPEAT,
  SPIRV2LL_MIRRORED_REPEAT,
  SPIRV2LL_CLAMP_TO_EDGE,
  SPIRV2LL_CLAMP_TO_BORDER,
  SPIRV2LL_MIRROR_CLAMP_TO_EDGE
} spirv2ll_address_mode;

/* All zeros takes the nearest texel of level 0, and repeats. */
typedef struct spirv2ll_sampler {
  spirv2ll_filter mag, min, mip;
  spirv2ll_address_mode address[3];
  uint32_t unnormalized; /* 1 if coordinates count texels */
  uint32_t compare;      /* a VkCompareOp */
  float lod_bias, min_lod, max_lod, border[4];
} spirv2ll_sampler;

/* An image of one level and one layer, under 2 GiB. A texel buffer has a height and a depth of 1. */
static inline spirv2ll_image spirv2ll_make_image(spirv2ll_format format, const void *texels, uint32_t width,
                                                 uint32_t height, uint32_t depth) {
  const uint32_t skew = (uint32_t)((uintptr_t)texels % 4);
  spirv2ll_image image = {(const void *)((uintptr_t)texels - skew), {width, height, depth}, 1, 1, 1, format, {skew}};
  return image;
}
