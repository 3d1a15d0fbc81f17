#ifndef SPIRV2LL_STAGES
#define SPIRV2LL_STAGES

/* The pixels to shade, within a picture of up to 16384 by 16384. Start from all zeros. */
typedef struct spirv2ll_tile {
  uint32_t x, y, width, height;
  size_t pitch;            /* the pixels from one row of an output to the next; 0 is the width */
  uint32_t picture_height; /* only for a shader with OriginLowerLeft */
  FILE *output;            /* for printf; null is stdout */
} spirv2ll_tile;

/* The vertices to shade. Start from all zeros. */
typedef struct spirv2ll_vertices {
  uint32_t first, count, instance;
  FILE *output;
} spirv2ll_vertices;

/* What follows serves the shading functions, and may change. */

/* A block has 64 vertices in each row. The varyings follow the position. */
enum { SPIRV2LL_POSITION_ROW_ = 6, SPIRV2LL_VARYING_ROW_ = 10, SPIRV2LL_REACH_ = 32768 };
typedef uint32_t spirv2ll_row_[64];

typedef struct spirv2ll_primitive_ {
  struct {
    int32_t x, y;
    float z, q, uq, vq;
  } corners[4];
  const uint32_t *vertices[3];
  uint32_t bounds[4], id, is_back;
  float depth_bias;
} spirv2ll_primitive_;

typedef struct spirv2ll_pixels_ {
  const spirv2ll_primitive_ **primitives;
  uint32_t count, height, bounds[4];
  float depth_range[2];
  struct {
    uintptr_t address;
    size_t pitch;
  } surfaces[9];
} spirv2ll_pixels_;

typedef struct spirv2ll_batch_ {
  const uint32_t *vertices, *instances;
  spirv2ll_row_ *rows;
  uint32_t count, base_vertex, base_instance;
  float viewport[6];
  struct {
    const void *address;
    uint32_t count, stride;
  } streams[32];
} spirv2ll_batch_;

static inline spirv2ll_status spirv2ll_plan_stage_(spirv2ll_job_ *job, const spirv2ll_info *info, uint64_t fingerprint, FILE *output) {
  const spirv2ll_launch launch = {{1, 0, 0}, {0, 0, 0}, {0, 0, 0}, 0, 0, 0, output};
  return spirv2ll_plan_(job, info, fingerprint, &launch);
}

/* A smooth input is a plane through the corners of one triangle that covers any picture. */
static inline void spirv2ll_plane_(uint32_t *row, float value, float dx, float dy) {
  const float corners[3] = {value, value + dx * (float)SPIRV2LL_REACH_, value + dy * (float)SPIRV2LL_REACH_};
  memcpy(row, corners, sizeof corners);
}

static inline void spirv2ll_flat_(uint32_t *row, const void *words, size_t n) {
  for (int corner = 0; corner < 3; corner++) memcpy(row + corner, (const char *)words + 4 * n, 4);
}

static inline void spirv2ll_colour_(spirv2ll_job_ *job, spirv2ll_pixels_ *pixels, const spirv2ll_tile *tile, int location, void *first) {
  const size_t pitch = 16 * (tile->pitch ? tile->pitch : tile->width);
  if (!first) job->status = SPIRV2LL_BAD_ARGUMENT;
  pixels->surfaces[location].pitch = pitch;
  pixels->surfaces[location].address = (uintptr_t)first - pitch * tile->y - (size_t)16 * tile->x;
}

static inline spirv2ll_status spirv2ll_cover_(spirv2ll_job_ *job, spirv2ll_kernel *kernel, spirv2ll_slot *slots, spirv2ll_pixels_ *pixels,
                                              const spirv2ll_tile *tile, spirv2ll_row_ *rows) {
  const uint32_t side = SPIRV2LL_REACH_ / 2, bounds[4] = {tile->x, tile->y, tile->x + tile->width, tile->y + tile->height};
  spirv2ll_primitive_ triangle;
  const spirv2ll_primitive_ *list = &triangle;
  if (tile->x > side || tile->y > side || tile->width > side - tile->x || tile->height > side - tile->y || (tile->pitch && tile->pitch < tile->width))
    return SPIRV2LL_BAD_LAUNCH;
  memset(&triangle, 0, sizeof triangle);
  for (int i = 0; i < 3; i++) {
    triangle.corners[i].q = 1;
    triangle.vertices[i] = &rows[0][i];
  }
  triangle.corners[1].x = triangle.corners[2].y = SPIRV2LL_REACH_ * 256;
  triangle.corners[1].uq = triangle.corners[2].vq = 1;
  spirv2ll_plane_(rows[SPIRV2LL_POSITION_ROW_ + 3], 1, 0, 0);
  memcpy(triangle.bounds, bounds, sizeof bounds);
  memcpy(pixels->bounds, bounds, sizeof bounds);
  pixels->primitives = &list;
  pixels->count = 1;
  pixels->height = tile->picture_height;
  slots[0].address = pixels;
  return spirv2ll_run_(job, kernel, slots, 1);
}

static inline void spirv2ll_stream_(spirv2ll_job_ *job, spirv2ll_batch_ *batch, const spirv2ll_vertices *vertices, int n,
                                    const void *address, uint32_t stride) {
  spirv2ll_buffer_(job, address, 0, (uint64_t)vertices->first + vertices->count, stride);
  batch->streams[n].address = address;
  batch->streams[n].count = vertices->first + vertices->count;
  batch->streams[n].stride = stride;
}

/* Shades up to a block of the vertices that follow those done. */
static inline spirv2ll_status spirv2ll_block_(spirv2ll_job_ *job, spirv2ll_kernel *kernel, spirv2ll_slot *slots, spirv2ll_batch_ *batch,
                                              const spirv2ll_vertices *vertices, uint32_t done, spirv2ll_row_ *rows) {
  spirv2ll_row_ indices, instances;
  if (vertices->count > UINT32_MAX - vertices->first) return SPIRV2LL_BAD_LAUNCH;
  batch->count = vertices->count - done < 64 ? vertices->count - done : 64;
  for (uint32_t i = 0; i < 64; i++) {
    indices[i] = vertices->first + done + (i < batch->count ? i : batch->count - 1);
    instances[i] = vertices->instance;
  }
  batch->vertices = indices;
  batch->instances = instances;
  batch->rows = rows;
  batch->base_vertex = vertices->first;
  slots[0].address = batch;
  job->next = 0;
  const spirv2ll_status status = spirv2ll_run_(job, kernel, slots, 1);
  batch->vertices = batch->instances = NULL;
  return status;
}

/* Copies some rows of a block to an array that has so many words for each vertex. */
static inline void spirv2ll_keep_(void *array, size_t first, uint32_t count, spirv2ll_row_ *rows, size_t words) {
  for (size_t i = 0; array && i < count * words; i++) memcpy((char *)array + 4 * (first * words + i), &rows[i % words][i / words], 4);
}

#endif
