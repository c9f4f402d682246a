/* Which samples a warp reads around a position, and how it weighs them. */
#pragma once

#ifndef __CUDACC__
#include <string.h>
#endif

#include "routine.h"
#include "warp-map.h"
#include "window.h"

/* A number with 64 fractional bits. */
typedef struct {
  gcv_s64 head; /* with 32 of them */
  gcv_u32 tail;
} GcvFixed;

/* A row of an affine matrix, for cards whose double precision is slow. */
typedef struct {
  GcvFixed per_column, per_row;
  gcv_u64 origin; /* the bits of a biased coordinate */
} GcvFixedRow;

/* Along one axis, the output's sample i lies at i * spacing + start + share of an operand map. */
typedef struct {
  int spacing, start;
  gcv_f32 share;
  gcv_f32 input_site, input_density; /* as in the input's GcvSiting; density is 1 / spacing */
} GcvMapAxis;

typedef struct {
  GcvMap map;
  int taps;                  /* a side: 1, 2 or 4 */
  int block_rows, box_bytes; /* on a GPU */
  bool is_upright;           /* on a GPU: neighbours in a row read about the same row */
  bool is_relative;          /* an operand holds offsets */
  union {
    GcvFixedRow affine[2];
    GcvMapAxis operand[2];
  } axes;
} GcvWarp;

/* With this added, a coordinate's low word is its fraction, and its high word counts pixels. */
#define GCV_WARP_BIAS 1572864.
#define GCV_WARP_BIAS_WORD 0x41380000U
/* Coordinates beyond this, which is far outside any frame, stop here. */
#define GCV_WARP_REACH 500000.

typedef struct {
  int first;
  gcv_u32 fraction;
} GcvWarpTaps;

GCV_INLINE GcvWarpTaps gcv_warp_taps_at(int taps, gcv_u32 whole, gcv_u32 fraction) {
  const bool rounds_up = taps == 1 && (fraction | (whole & 1)) > 1U << 31;
  const GcvWarpTaps found = {(int)(whole + rounds_up - (taps == 4)), fraction};
  return found;
}

GCV_INLINE GcvWarpTaps gcv_warp_taps_of_bits(int taps, gcv_u64 bits) {
  return gcv_warp_taps_at(taps, (gcv_u32)(bits >> 32) - GCV_WARP_BIAS_WORD, (gcv_u32)bits);
}

/* Of a biased coordinate. Beyond the reach, the first tap is anything but a place in a frame. */
GCV_INLINE GcvWarpTaps gcv_warp_taps(int taps, gcv_f64 coordinate) {
  const union {
    gcv_f64 real;
    gcv_u64 bits;
  } number = {coordinate};
  return gcv_warp_taps_of_bits(taps, number.bits);
}

/* Also takes infinity and NaN, which a divisor of 0 gives. */
GCV_INLINE GcvWarpTaps gcv_warp_far_taps(int taps, gcv_f64 coordinate) {
  const gcv_f64 raised = GCV_MAX(GCV_WARP_BIAS - GCV_WARP_REACH, coordinate);
  return gcv_warp_taps(taps, GCV_MIN(GCV_WARP_BIAS + GCV_WARP_REACH, raised));
}

/* Of a coordinate with no bias, which may be anything. */
GCV_INLINE GcvWarpTaps gcv_warp_single_taps(int taps, gcv_f32 coordinate) {
  const gcv_f32 reach = (gcv_f32)GCV_WARP_REACH, raised = GCV_MAX(-reach, coordinate);
  const gcv_f32 near = GCV_MIN(reach, raised), whole = floorf(near);
  /* Just below 0, the difference rounds to 1. */
  const gcv_f32 fraction = GCV_MIN(0x1.fffffep-1F, near - whole);
  return gcv_warp_taps_at(taps, (gcv_u32)(int)whole, (gcv_u32)(fraction * 0x1p32F));
}

typedef struct {
  gcv_f32 x, y;
} GcvMapEntry;

GCV_INLINE GcvMapEntry gcv_warp_make_absolute(const GcvWarp *warp, GcvMapEntry entry, int x,
                                              int y) {
  entry.x += warp->is_relative ? (gcv_f32)x : 0;
  entry.y += warp->is_relative ? (gcv_f32)y : 0;
  return entry;
}

/* Pixels past the map's edge repeat it. */
GCV_INLINE GcvMapEntry gcv_warp_map_entry(const GcvWarp *warp, const GcvLookup *map, int x, int y) {
  x = GCV_MIN(x, map->width - 1);
  y = GCV_MIN(y, map->height - 1);
  const gcv_u8 *at = (const gcv_u8 *)gcv_lookup_sample(map, x, y);
  GcvMapEntry entry;
#ifdef __CUDA_ARCH__
  if ((gcv_u64)at % sizeof entry == 0) {
    const float2 both = *(const float2 *)at;
    entry.x = both.x, entry.y = both.y;
  } else
#endif
    memcpy(&entry, at, sizeof entry);
  return gcv_warp_make_absolute(warp, entry, x, y);
}

GCV_INLINE GcvMapEntry gcv_warp_entry_between(GcvMapEntry from, GcvMapEntry to, gcv_f32 share) {
  from.x += (to.x - from.x) * share;
  from.y += (to.y - from.y) * share;
  return from;
}

/* For a subsampled channel, whose sample lies between these of the map's pixels, given by rows. */
GCV_INLINE GcvMapEntry gcv_warp_blend_entries(const GcvWarp *warp, const GcvMapEntry around[4]) {
  const GcvMapAxis *across = &warp->axes.operand[0], *down = &warp->axes.operand[1];
  GcvMapEntry entry = gcv_warp_entry_between(
      gcv_warp_entry_between(around[0], around[1], across->share),
      gcv_warp_entry_between(around[2], around[3], across->share), down->share);
  entry.x = (entry.x - across->input_site) * across->input_density;
  entry.y = (entry.y - down->input_site) * down->input_density;
  return entry;
}

/* Of the map's two pixels around a sample, where side 1 is the later. They may be the same. */
GCV_INLINE int gcv_warp_pixel_beside(const GcvMapAxis *axis, int sample, int side) {
  return sample * axis->spacing + axis->start + (side && axis->share > 0);
}

GCV_INLINE GcvMapEntry gcv_warp_sited_entry(const GcvWarp *warp, const GcvLookup *map, int x,
                                            int y) {
  GcvMapEntry around[4];
  GCV_UNROLL
  for (int k = 0; k < 4; k++)
    around[k] =
        gcv_warp_map_entry(warp, map, gcv_warp_pixel_beside(&warp->axes.operand[0], x, k % 2),
                           gcv_warp_pixel_beside(&warp->axes.operand[1], y, k / 2));
  return gcv_warp_blend_entries(warp, around);
}

GCV_INLINE bool gcv_warp_is_subsampled(const GcvWarp *warp) {
  return warp->axes.operand[0].spacing * warp->axes.operand[1].spacing > 1;
}

/* An odd multiple of 8 words, so that a warp's four rows of 32 bytes fill the banks exactly. */
GCV_INLINE int gcv_warp_upright_pitch(int bytes) {
  return ((bytes + 31) & ~63) + 32;
}

GCV_INLINE bool gcv_warp_misses(int taps, int first, int length) {
  return (gcv_u32)(first + taps - 1) >= (gcv_u32)(length + taps - 1);
}

/* gcv_border_index(), in bounded time at any distance. */
GCV_INLINE int gcv_warp_border_index(int border, int index, int length) {
  const bool reflects = border == GCV_BORDER_REFLECT || border == GCV_BORDER_REFLECT_101;
  if (reflects && length > 1 && (gcv_u32)(index + length) >= 3U * length)
    index %= 2 * (length - (border == GCV_BORDER_REFLECT_101));
  return gcv_border_index(border, index, length);
}

/* For linear interpolation of bytes: the left and right weights of each row, in the halves of a
 * word. They add up to 65535, and a total that starts at GCV_WARP_HALF has its result in byte 2. */
#define GCV_WARP_HALF 0x8000U
GCV_INLINE void gcv_warp_byte_weights(GcvWarpTaps x, GcvWarpTaps y, gcv_u32 rows[2]) {
  const gcv_u32 right = x.fraction >> 16, lower = y.fraction >> 16;
  /* Rounding this up keeps the opposite corner's weight from falling below 0. */
  const gcv_u32 corner = (right * lower + 0xffff) >> 16;
  rows[1] = corner * 0xffff + lower;
  rows[0] = right * 0xffff + (0xffff - rows[1]);
}

/* gcv_warp_weigh_TYPE(): the samples come by rows. */
#define GCV_DEFINE_WARP_REALS(type)                                                                \
  GCV_INLINE gcv_##type gcv_warp_weigh_##type(int taps, GcvWarpTaps x, GcvWarpTaps y,              \
                                              const gcv_##type *samples) {                         \
    gcv_##type across[4], down[4], total = 0;                                                      \
    gcv_weights_##type(taps, (gcv_##type)x.fraction * 0x1p-32F, across);                           \
    gcv_weights_##type(taps, (gcv_##type)y.fraction * 0x1p-32F, down);                             \
    GCV_UNROLL                                                                                     \
    for (int row = 0; row < taps; row++) {                                                         \
      gcv_##type sum = 0;                                                                          \
      GCV_UNROLL                                                                                   \
      for (int k = 0; k < taps; k++)                                                               \
        sum = gcv_fold_sum_##type(sum, samples[row * taps + k], across[k]);                        \
      total = gcv_fold_sum_##type(total, sum, down[row]);                                          \
    }                                                                                              \
    return total;                                                                                  \
  }

GCV_DEFINE_WARP_REALS(f32)
GCV_DEFINE_WARP_REALS(f64)
