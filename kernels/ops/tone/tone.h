/* What Otsu's method, equalisation and normalisation make of tile statistics. */
#pragma once

#include "saturate.h"
#include "tile-stats.h"

/* Of the samples up to some value. */
typedef struct {
  gcv_u32 count;
  gcv_u64 sum;
} GcvSums;

/* Of 256 bins, or of all. */
typedef struct {
  GcvSums sums;
  gcv_u64 darkest; /* the first count that is not 0, below a key that orders the bins */
} GcvSegment;

/* In proportion to the variance between the two sides of a split. Like OpenCV, it passes over a
 * side whose share of the samples is below the precision of f32. */
GCV_INLINE gcv_f64 gcv_otsu_score(GcvSums below, GcvSums all) {
  const gcv_f64 lower = below.count, upper = all.count - below.count;
  if (GCV_MIN(lower, upper) * (1 << 23) < GCV_MAX(all.count, 1))
    return 0;
  const gcv_f64 gap = (gcv_f64)(all.sum - below.sum) * lower - (gcv_f64)below.sum * upper;
  return gap * gap / (lower * upper);
}

typedef struct {
  gcv_s32 darkest; /* how many samples have the least value */
  gcv_f32 scale;   /* 0 if that is all of them */
} GcvEqualization;

GCV_INLINE GcvEqualization gcv_equalization(gcv_u32 darkest, gcv_u32 total, int bins) {
  const GcvEqualization equalization = {
      (gcv_s32)darkest, darkest == total ? 0 : (gcv_f32)(bins - 1) / (gcv_f32)(total - darkest)};
  return equalization;
}

/* `rank` samples are at most this value. */
GCV_INLINE gcv_u16 gcv_equalized(GcvEqualization equalization, int value, gcv_u32 rank) {
  return equalization.scale == 0
             ? value
             : gcv_u16_from_f32((gcv_f32)((gcv_s32)rank - equalization.darkest) *
                                equalization.scale);
}

/* What CLAHE clips goes back evenly to all bins, and the remainder to every nth from the first. */
typedef struct {
  gcv_u32 each, remainder, nth;
  gcv_f32 scale;
} GcvClaheCurve;

GCV_INLINE GcvClaheCurve gcv_clahe_curve(const GcvTileStats *stats, gcv_u32 kept, gcv_u32 bins) {
  const gcv_u32 total = stats->area.width * stats->area.height, remainder = (total - kept) % bins;
  const GcvClaheCurve curve = {(total - kept) / bins, remainder, bins / GCV_MAX(remainder, 1),
                               (gcv_f32)(bins - 1) / (gcv_f32)total};
  return curve;
}

/* `rank` is the sum of the clipped counters up to this value. */
GCV_INLINE gcv_u16 gcv_clahe_entry(GcvClaheCurve curve, gcv_u32 value, gcv_u32 rank) {
  const gcv_u32 extra = GCV_MIN(value / curve.nth + 1, curve.remainder);
  return gcv_u16_from_f32((gcv_f32)(rank + curve.each * (value + 1) + extra) * curve.scale);
}

/* Where a column or a row lies among the tiles' centres. */
typedef struct {
  int before;    /* the tile, or -1 */
  gcv_f32 share; /* of the tile after it */
} GcvBetweenTiles;

GCV_INLINE GcvBetweenTiles gcv_between_tiles(const GcvTileStats *stats, int axis, int at) {
  const gcv_f32 position = (gcv_f32)at * stats->tiles_in_pixel[axis] - 0.5F;
  const GcvBetweenTiles between = {(int)floorf(position), position - floorf(position)};
  return between;
}

/* A tile's entry, or the nearest tile's. Each tile's table is `stride` after the one before. */
GCV_INLINE gcv_f32 gcv_tile_entry(const GcvTileStats *stats, const gcv_u16 *tables, int stride,
                                  int column, int row, int value) {
  return tables[gcv_clamp(row, 0, stats->tiles_y - 1) * stats->tiles_x * stride + value +
                gcv_clamp(column, 0, stats->tiles_x - 1) * stride];
}

/* The corners are in row order. */
GCV_INLINE gcv_s32 gcv_mix_corners(const gcv_f32 corners[4], gcv_f32 across, gcv_f32 down) {
  return gcv_s32_from_f32((corners[0] * (1 - across) + corners[1] * across) * (1 - down) +
                          (corners[2] * (1 - across) + corners[3] * across) * down);
}

GCV_INLINE gcv_s32 gcv_clahe_sample(const GcvTileStats *stats, const gcv_u16 *tables, int stride,
                                    int value, int x, int y) {
  const GcvBetweenTiles across = gcv_between_tiles(stats, 0, x);
  const GcvBetweenTiles down = gcv_between_tiles(stats, 1, y);
  gcv_f32 corners[4];
  GCV_UNROLL
  for (int i = 0; i < 4; i++)
    corners[i] =
        gcv_tile_entry(stats, tables, stride, across.before + i % 2, down.before + i / 2, value);
  return gcv_mix_corners(corners, across.share, down.share);
}

/* A scale step's values, which take least to 0 and greatest to top. For an output of f32, OpenCV
 * rounds the scale before it works out the delta. */
GCV_INLINE void gcv_stretch(gcv_f64 least, gcv_f64 greatest, gcv_f64 top, bool gives_f32,
                            gcv_f64 values[2]) {
  const gcv_f64 scale = greatest - least > 0x1p-52 ? top * (1 / (greatest - least)) : 0;
  values[0] = gives_f32 ? (gcv_f32)scale : scale;
  values[1] = gives_f32 ? (gcv_f32)(0 - least * values[0]) : 0 - least * scale;
}

/* Min-max's table: the values for its scale step, and on a GPU the extremes so far. */
typedef struct {
  gcv_f64 values[2];
  gcv_u64 keys[2];
} GcvStretch;
