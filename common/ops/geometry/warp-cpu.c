#include <string.h>

#include "common/ops/geometry/warp.h"
#include "common/rows/samples.h"
#include "common/rows/vectorized.h"

/* Pixels are mapped this many at a time, and tiles this tall keep a turned input in the cache. */
#define STRETCH 64
#define TILE_ROWS 32
#define MAX_TAPS 16

/* Some pixels of one row. */
typedef struct {
  GcvWarpTaps x[STRETCH], y[STRETCH];
  /* For each tap by rows, its bytes into any of the planes, or -1 for the border's constant. */
  gssize offsets[MAX_TAPS][STRETCH];
  gboolean is_outside[STRETCH], touches_constant;
} Stretch;

GCV_INLINE void map_as(const GcvWarp *warp, int kind, int x, int y, Stretch *restrict stretch) {
  const GcvWarp copy = *warp;
  for (int i = 0; i < STRETCH; i++) {
    const GcvPoint source = gcv_map_point(&copy.map, kind, (GcvPoint){x + i, y}, GCV_WARP_BIAS);
    stretch->x[i] = gcv_warp_far_taps(copy.taps, source.x);
    stretch->y[i] = gcv_warp_far_taps(copy.taps, source.y);
  }
}

GCV_VECTORIZED static void map_stretch(const GcvWarp *warp, int x, int y, Stretch *stretch) {
  if (warp->map.kind == GCV_MAP_AFFINE)
    map_as(warp, GCV_MAP_AFFINE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_PERSPECTIVE)
    map_as(warp, GCV_MAP_PERSPECTIVE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_PINHOLE)
    map_as(warp, GCV_MAP_PINHOLE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_FULL_PINHOLE)
    map_as(warp, GCV_MAP_FULL_PINHOLE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_FISHEYE)
    map_as(warp, GCV_MAP_FISHEYE, x, y, stretch);
  else if (warp->map.kind == GCV_MAP_RECTIFIED_PINHOLE)
    map_as(warp, GCV_MAP_RECTIFIED_PINHOLE, x, y, stretch);
  else
    map_as(warp, GCV_MAP_RECTIFIED_FISHEYE, x, y, stretch);
}

GCV_VECTORIZED static void read_stretch(const GcvWarp *warp, const GcvLookup *map, int x, int y,
                                        Stretch *restrict stretch) {
  const gboolean is_subsampled = gcv_warp_is_subsampled(warp);
  GcvMapEntry entries[STRETCH];
  for (int i = 0; i < STRETCH; i++)
    entries[i] = is_subsampled ? gcv_warp_sited_entry(warp, map, x + i, y)
                               : gcv_warp_map_entry(warp, map, x + i, y);
  for (int i = 0; i < STRETCH; i++) {
    stretch->x[i] = gcv_warp_single_taps(warp->taps, entries[i].x);
    stretch->y[i] = gcv_warp_single_taps(warp->taps, entries[i].y);
  }
}

GCV_VECTORIZED static void locate_taps(const GcvRoutine *routine, int taps, int pitch,
                                       Stretch *restrict stretch) {
  const int width = routine->inputs[0]->width, height = routine->inputs[0]->height;
  const int size = gcv_depths[routine->depth].size, border = routine->extent.border;
  int n_near_edge = 0;
  for (int i = 0; i < STRETCH; i++) {
    const int x = stretch->x[i].first, y = stretch->y[i].first;
    n_near_edge += (x < 0) | (y < 0) | (x + taps > width) | (y + taps > height);
    stretch->offsets[0][i] = (gssize)y * pitch + x * size;
  }
  stretch->touches_constant = n_near_edge && border == GCV_BORDER_CONSTANT;
  for (int k = 1; !n_near_edge && k < taps * taps; k++) {
    const int step = k / taps * pitch + k % taps * size;
    for (int i = 0; i < STRETCH; i++)
      stretch->offsets[k][i] = stretch->offsets[0][i] + step;
  }
  for (int i = 0; n_near_edge && i < STRETCH; i++) {
    int xs[4], ys[4];
    for (int k = 0; k < taps; k++) {
      xs[k] = gcv_warp_border_index(border, stretch->x[i].first + k, width);
      ys[k] = gcv_warp_border_index(border, stretch->y[i].first + k, height);
    }
    for (int j = 0; j < taps; j++)
      for (int k = 0; k < taps; k++)
        stretch->offsets[j * taps + k][i] =
            (xs[k] | ys[j]) < 0 ? -1 : (gssize)ys[j] * pitch + xs[k] * size;
  }
  for (int i = 0; stretch->touches_constant && i < STRETCH; i++)
    stretch->is_outside[i] = gcv_warp_misses(taps, stretch->x[i].first, width) ||
                             gcv_warp_misses(taps, stretch->y[i].first, height);
}

GCV_INLINE void gather_as(int size, const Stretch *stretch, int tap, const guint8 *plane,
                          const void *constant, guint8 *restrict out) {
  const gssize *offsets = stretch->offsets[tap];
  const gboolean checks = stretch->touches_constant;
  for (int i = 0; !checks && i < STRETCH; i++)
    memcpy(out + i * size, plane + offsets[i], size);
  for (int i = 0; checks && i < STRETCH; i++)
    memcpy(out + i * size, offsets[i] < 0 ? constant : plane + offsets[i], size);
}

static void gather(int size, const Stretch *stretch, int tap, const guint8 *plane,
                   const void *constant, void *out) {
  if (size == 1)
    gather_as(1, stretch, tap, plane, constant, out);
  else if (size == 2)
    gather_as(2, stretch, tap, plane, constant, out);
  else if (size == 4)
    gather_as(4, stretch, tap, plane, constant, out);
  else
    gather_as(8, stretch, tap, plane, constant, out);
}

/* A row of samples for each tap, of any depth. */
typedef union {
  gcv_u8 u8[STRETCH];
  gcv_f32 f32[STRETCH];
  gcv_f64 f64[STRETCH];
} Samples;

GCV_VECTORIZED static void weigh_bytes(const Stretch *stretch, const Samples *taps,
                                       Samples *restrict out) {
  for (int i = 0; i < STRETCH; i++) {
    gcv_u32 weights[2], total = GCV_WARP_HALF;
    gcv_warp_byte_weights(stretch->x[i], stretch->y[i], weights);
    for (int k = 0; k < 4; k++)
      total += taps[k].u8[i] * (weights[k / 2] >> k % 2 * 16 & 0xffff);
    out->u8[i] = total >> 16;
  }
}

#define DEFINE_WEIGH(type, WORK)                                                                   \
  GCV_INLINE void weigh_##type(const Stretch *stretch, int count, GcvDepth depth,                  \
                               const Samples *taps, Samples *out) {                                \
    Samples reals[MAX_TAPS], totals;                                                               \
    for (int k = 0; k < count * count; k++)                                                        \
      gcv_samples_convert(&reals[k], WORK, &taps[k], depth, STRETCH);                              \
    for (int i = 0; i < STRETCH; i++) {                                                            \
      gcv_##type samples[MAX_TAPS];                                                                \
      for (int k = 0; k < count * count; k++)                                                      \
        samples[k] = reals[k].type[i];                                                             \
      totals.type[i] = gcv_warp_weigh_##type(count, stretch->x[i], stretch->y[i], samples);        \
    }                                                                                              \
    gcv_samples_convert(out, depth, &totals, WORK, STRETCH);                                       \
  }

DEFINE_WEIGH(f32, GCV_F32)
DEFINE_WEIGH(f64, GCV_F64)

GCV_VECTORIZED static void weigh_reals(const Stretch *stretch, int count, GcvDepth depth,
                                       const Samples *taps, Samples *out) {
  const gboolean is_single = gcv_weighing_depth(depth) == GCV_F32;
  if (is_single && count == 2)
    weigh_f32(stretch, 2, depth, taps, out);
  else if (is_single)
    weigh_f32(stretch, 4, depth, taps, out);
  else if (count == 2)
    weigh_f64(stretch, 2, depth, taps, out);
  else
    weigh_f64(stretch, 4, depth, taps, out);
}

static void warp_stretch(const GcvRoutine *routine, const GcvCpuRun *run, const double *constants,
                         int x, int y) {
  const GcvWarp *warp = routine->parameters;
  const int size = gcv_depths[routine->depth].size;
  Stretch stretch;
  if (warp->map.kind == GCV_MAP_OPERAND)
    read_stretch(warp, &run->lookups[0], x, y, &stretch);
  else
    map_stretch(warp, x, y, &stretch);
  locate_taps(routine, warp->taps, run->in[0].pitch, &stretch);
  for (int c = 0; c < routine->n_inputs; c++) {
    Samples taps[MAX_TAPS], results;
    for (int k = 0; k < warp->taps * warp->taps; k++)
      gather(size, &stretch, k, run->in[c].data, &constants[c],
             warp->taps == 1 ? &results : &taps[k]);
    if (gcv_warp_weighs_bytes(routine))
      weigh_bytes(&stretch, taps, &results);
    else if (warp->taps > 1)
      weigh_reals(&stretch, warp->taps, routine->depth, taps, &results);
    /* Real weights need not add up to exactly 1. */
    for (int i = 0; stretch.touches_constant && size > 1 && i < STRETCH; i++)
      if (stretch.is_outside[i])
        memcpy((guint8 *)&results + i * size, &constants[c], size);
    memcpy((guint8 *)gcv_plane_row(&run->out[c], y) + x * size, &results,
           MIN(STRETCH, routine->width - x) * size);
  }
}

void gcv_warp_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  double constants[GCV_MAX_CHANNELS] = {0};
  for (int c = 0; c < routine->n_inputs; c++)
    gcv_depth_store(routine->depth, routine->border_values[c], &constants[c]);
  for (int top = 0; top < routine->height; top += TILE_ROWS)
    for (int x = 0; x < routine->width; x += STRETCH)
      for (int y = top; y < MIN(top + TILE_ROWS, routine->height); y++)
        warp_stretch(routine, run, constants, x, y);
}
