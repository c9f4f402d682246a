/* Which samples a warp reads around a position, and how it weighs them. */
#pragma once

#include "warp-map.h"
#include "window.h"

typedef struct {
  GcvMap map;
  int taps;                  /* a side: 1, 2 or 4 */
  int block_rows, box_bytes; /* on a GPU */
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

/* Of a biased coordinate. Beyond the reach, the first tap is anything but a place in a frame. */
GCV_INLINE GcvWarpTaps gcv_warp_taps(int taps, gcv_f64 coordinate) {
  const union {
    gcv_f64 real;
    gcv_u64 bits;
  } number = {coordinate};
  const gcv_u32 whole = (gcv_u32)(number.bits >> 32) - GCV_WARP_BIAS_WORD,
                fraction = (gcv_u32)number.bits;
  const bool rounds_up = taps == 1 && (fraction | (whole & 1)) > 1U << 31;
  const GcvWarpTaps found = {(int)(whole + rounds_up - (taps == 4)), fraction};
  return found;
}

/* Also takes infinity and NaN, which a divisor of 0 gives. */
GCV_INLINE GcvWarpTaps gcv_warp_far_taps(int taps, gcv_f64 coordinate) {
  const gcv_f64 raised = GCV_MAX(GCV_WARP_BIAS - GCV_WARP_REACH, coordinate);
  return gcv_warp_taps(taps, GCV_MIN(GCV_WARP_BIAS + GCV_WARP_REACH, raised));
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
