#include <string.h>

#include "common/cpu/samples.h"
#include "common/cpu/vectorized.h"
#include "common/geometry/warp.h"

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
  else
    map_as(warp, GCV_MAP_FISHEYE, x, y, stretch);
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
  for (int k = n_near_edge ? 0 : 1; k < taps * taps; k++) {
    const int across = k % taps, down = k / taps;
    for (int i = 0; !n_near_edge && i < STRETCH; i++)
      stretch->offsets[k][i] = stretch->offsets[0][i] + down * pitch + across * size;
    for (int i = 0; n_near_edge && i < STRETCH; i++) {
      const int x = gcv_warp_border_index(border, stretch->x[i].first + across, width);
      const int y = gcv_warp_border_index(border, stretch->y[i].first + down, height);
      stretch->offsets[k][i] = (x | y) < 0 ? -1 : (gssize)y * pitch + x * size;
    }
  }
  for (int i = 0; stretch->touches_constant && i < STRETCH; i++)
    stretch->is_outside[i] = gcv_warp_misses(taps, stretch->x[i].first, width) ||
                             gcv_warp_misses(taps, stretch->y[i].first, height);
}

GCV_INLINE void gather_as(int size, const Stretch *stretch, int tap, const guint8 *plane,
                          const void *constant, guint8 *restrict out) {
  const gssize *offsets = stretch->offsets[tap];
  for (int i = 0; !stretch->touches_constant && i < STRETCH; i++)
    memcpy(out + i * size, plane + offsets[i], size);
  for (int i = 0; stretch->touches_constant && i < STRETCH; i++)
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

#define WEIGH_REALS(type, count)                                                                   \
  for (int i = 0; i < STRETCH; i++) {                                                              \
    gcv_##type samples[count * count];                                                             \
    for (int k = 0; k < count * count; k++)                                                        \
      samples[k] = reals[k].type[i];                                                               \
    totals.type[i] = gcv_warp_weigh_##type(count, stretch->x[i], stretch->y[i], samples);          \
  }

GCV_VECTORIZED static void weigh_reals(const Stretch *stretch, int count, GcvDepth depth,
                                       const Samples *taps, Samples *out) {
  const GcvDepth work = gcv_weighing_depth(depth);
  Samples reals[MAX_TAPS], totals;
  for (int k = 0; k < count * count; k++)
    gcv_samples_convert(&reals[k], work, &taps[k], depth, STRETCH);
  if (work == GCV_F32 && count == 2) {
    WEIGH_REALS(f32, 2)
  } else if (work == GCV_F32) {
    WEIGH_REALS(f32, 4)
  } else if (count == 2) {
    WEIGH_REALS(f64, 2)
  } else {
    WEIGH_REALS(f64, 4)
  }
  gcv_samples_convert(out, depth, &totals, work, STRETCH);
}

static void warp_stretch(const GcvRoutine *routine, const GcvCpuRun *run, const double *constants,
                         int x, int y) {
  const GcvWarp *warp = routine->parameters;
  const int size = gcv_depths[routine->depth].size;
  Stretch stretch;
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
