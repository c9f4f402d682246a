/* Canny's arithmetic, as OpenCV has it. */
#pragma once

#include "labels.h"

#ifndef __CUDACC__
#include <stdlib.h>
#endif

#define GCV_MAX_CANNY_WINDOW 7

/* A GPU's tile is as wide as a strip of strip.cuh, and each of four warps slides down a part. */
#define GCV_CANNY_RUN 4
#define GCV_CANNY_TILE_WIDTH (30 * GCV_CANNY_RUN)
#define GCV_CANNY_WARP_ROWS 8
#define GCV_CANNY_TILE_HEIGHT (4 * GCV_CANNY_WARP_ROWS)
#define GCV_CANNY_OPEN_PIECES GCV_MAX_OPEN_PIECES(GCV_CANNY_TILE_WIDTH, GCV_CANNY_TILE_HEIGHT)

/* On a GPU, all known edges share a label. It is the lowest, and so the root of whatever it joins.
 * The weak, open pieces of each tile follow. */
#define GCV_STRONG_LABEL GCV_FIRST_LABEL
#define GCV_FIRST_WEAK_LABEL (GCV_STRONG_LABEL + 1)

/* A note is a label that counts within its tile. */
GCV_INLINE gcv_u32 gcv_canny_label(gcv_u32 tile, gcv_u32 note) {
  return note + (note >= GCV_FIRST_WEAK_LABEL ? tile * GCV_CANNY_OPEN_PIECES : 0);
}

/* A stretch of a weak, open piece. */
typedef struct __attribute__((aligned(4))) {
  gcv_u16 start;
  gcv_u8 length, note;
} GcvUndecided;

/* What a tile can tell by itself. */
typedef struct {
  gcv_u32 edges[GCV_CANNY_TILE_HEIGHT * GCV_ROW_WORDS];
  gcv_u32 n_undecided;
  GcvUndecided undecided[GCV_CANNY_TILE_HEIGHT * GCV_MAX_STRETCHES];
} GcvVerdicts;

typedef struct {
  int ksize, is_l2;
  int low, high; /* in the units of gcv_gradient() */

  GcvLabels labels;
  gcv_u64 verdicts_at; /* of each tile */
} GcvCanny;

typedef struct {
  gcv_s32 dx, dy, magnitude;
} GcvGradient;

/* Sobel's taps that smooth (order 0) or derive (order 1), and 0 outside the window. Both back ends
 * unroll their loops, so these end up as constants. */
GCV_INLINE int gcv_canny_tap(int ksize, int order, int index) {
  const int taps[3][2][GCV_MAX_CANNY_WINDOW] = {
      {{1, 2, 1}, {-1, 0, 1}},
      {{1, 4, 6, 4, 1}, {-1, -2, 0, 2, 1}},
      {{1, 6, 15, 20, 15, 6, 1}, {-1, -4, -5, 0, 5, 4, 1}}};
  return index >= 0 && index < ksize ? taps[ksize / 2 - 1][order][index] : 0;
}

/* Of Sobel's sums, so that they fit 16 bits and gcv_is_peak() does not overflow. */
GCV_INLINE int gcv_canny_dropped_bits(int ksize, int sample_size) {
  if (sample_size == 1)
    return ksize == GCV_MAX_CANNY_WINDOW ? 4 : 0;
  return ksize == 3 ? 4 : ksize == 5 ? 7 : 11;
}

/* With ties to even. */
GCV_INLINE gcv_s32 gcv_shrink_derivative(gcv_s32 sum, int bits) {
  return bits ? (sum + (1 << bits) / 2 - 1 + (sum >> bits & 1)) >> bits : sum;
}

/* From Sobel's sums. An L2 magnitude stays squared. */
GCV_INLINE GcvGradient gcv_gradient(gcv_s32 across, gcv_s32 down, int dropped_bits, bool is_l2) {
  const gcv_s32 dx = gcv_shrink_derivative(across, dropped_bits),
                dy = gcv_shrink_derivative(down, dropped_bits);
  const GcvGradient gradient = {dx, dy, is_l2 ? dx * dx + dy * dy : abs(dx) + abs(dy)};
  return gradient;
}

/* Whether a pixel is above `low` and its two neighbours along the gradient. Each pointer is to the
 * magnitude in the pixel's column. Of two equal pixels in a row or column, the first wins. */
GCV_INLINE bool gcv_is_peak(gcv_s32 dx, gcv_s32 dy, const gcv_s32 *above, const gcv_s32 *row,
                            const gcv_s32 *below, gcv_s32 low) {
  /* The tangents of 22.5 and 67.5 degrees, with 15 fractional bits. */
  const gcv_s32 shallow = 13573, steep = shallow + (2 << 15);
  const gcv_s32 run = abs(dx), rise = abs(dy) << 15;
  const gcv_s32 across = GCV_MAX(row[-1], row[1] - 1), down = GCV_MAX(above[0], below[0] - 1);
  const gcv_s32 rising = GCV_MAX(above[1], below[-1]), falling = GCV_MAX(above[-1], below[1]);
  const gcv_s32 diagonal = (dx ^ dy) < 0 ? rising : falling;
  const gcv_s32 rival = rise < run * shallow ? across : rise > run * steep ? down : diagonal;
  return row[0] > GCV_MAX(rival, low);
}
