/* A resize as a table of taps for each axis, and the arithmetic that applies them. */
#pragma once

#include "interpolation.h"

/* Methods. The kernels test them in the preprocessor. */
#define GCV_RESIZE_COPY 0
#define GCV_RESIZE_BYTES 1 /* in fixed point */
#define GCV_RESIZE_REALS 2
#define GCV_RESIZE_MEAN 3 /* as REALS, but weights may be spare, and the total is scaled */

/* Of lanczos. */
#define GCV_RESIZE_MAX_BYTE_TAPS 8
#define GCV_RESIZE_ONE 2048
#define GCV_RESIZE_HALF (GCV_RESIZE_ONE * GCV_RESIZE_ONE / 2) /* after both passes */
#define GCV_RESIZE_DOWN_SHIFT 6

typedef union {
  gcv_s32 s32;
  gcv_f32 f32;
} GcvResizeEntry;

/* Its entries are the first sample of every position, then every first weight, and so on. Taps
 * outside the source read its ends, and positions outside the target repeat its ends' entries. */
typedef struct {
  int offset, length, taps;
  int first_source, last_source, first_target, last_target;
} GcvResizeAxis;

/* Of the kernel for any number of taps: a block's columns, and the input rows that it can hold. */
#define GCV_RESIZE_TILE_COLUMNS 32
#define GCV_RESIZE_TILE_ROWS 40

typedef enum { GCV_RESIZE_BOTH_WAYS, GCV_RESIZE_ONLY_ACROSS, GCV_RESIZE_ONLY_DOWN } GcvResizePass;

/* Whole numbers that a GPU may take in place of a mean's weights, for the same results. */
typedef struct {
  int offset; /* from each weight's entry to theirs, or 0 if there are none */
  gcv_f32 scale;
  int columns_shift, pitch; /* of a block, and of its rows of sums */
} GcvWholeWeights;

typedef struct {
  GcvResizeAxis x, y;
  int method;
  gcv_f32 scale, bias;
  bool has_few_taps; /* 1, 2 or 4 on both axes. Otherwise those outside the source weigh nothing. */
  bool may_pad, may_be_whole; /* at other sizes, if not at these */
  GcvWholeWeights whole;
  int block_rows, box_bytes, pass; /* on a GPU */
} GcvResizeTable;

/* Where the weights of a tap start among the entries. */
GCV_INLINE int gcv_resize_weights(const GcvResizeAxis *axis, int tap) {
  return axis->offset + (tap + 1) * axis->length;
}

GCV_INLINE bool gcv_resize_reaches(const GcvResizeAxis *axis, int position) {
  return (position >= axis->first_target) & (position <= axis->last_target);
}

GCV_INLINE int gcv_resize_clamp(const GcvResizeAxis *axis, int sample) {
  const int raised = GCV_MAX(sample, axis->first_source);
  return GCV_MIN(raised, axis->last_source);
}

/* The sample before a position's centre, and how far past it that lies. */
GCV_INLINE int gcv_resize_locate(double step, double shift, int position, gcv_f32 *fraction) {
  const gcv_f32 centre = (gcv_f32)((position + 0.5) * step - 0.5 + shift), before = floorf(centre);
  *fraction = centre - before;
  return (int)before;
}

/* Past the top and the bottom, OpenCV weighs one row twice, which rounds differently. */
GCV_INLINE void gcv_resize_weigh_two(bool is_across, int first, int last, gcv_f32 fraction,
                                     gcv_f32 *weights) {
  gcv_weights_f32(2, is_across && (first < 0 || first >= last) ? 0 : fraction, weights);
}

GCV_INLINE gcv_s32 gcv_resize_fixed_weight(gcv_f32 weight, int shift) {
  return gcv_s32_from_f32(weight * GCV_RESIZE_ONE) * (1 << shift);
}

GCV_INLINE gcv_s32 gcv_resize_bytes_across(int taps, gcv_s32 total) {
  return taps == 2 ? total >> 4 : total;
}

/* Of a total that started at GCV_RESIZE_HALF. */
GCV_INLINE gcv_s32 gcv_resize_byte_of(gcv_s32 total) {
  return gcv_clamp(total >> 22, 0, 255);
}

/* Of two taps, OpenCV cuts each product down to two fractional bits. Their weights come shifted, so
 * that the result is the top byte. Of more, it is the whole word. */
GCV_INLINE gcv_u32 gcv_resize_bytes_down(int taps, const gcv_s32 *rows, const gcv_s32 *weights) {
  if (taps == 2)
    return (((gcv_u32)rows[0] * (gcv_u32)weights[0] + (1U << 23)) & ~0U << 22) +
           (gcv_u32)rows[1] * (gcv_u32)weights[1];
  gcv_s32 total = GCV_RESIZE_HALF;
  GCV_UNROLL
  for (int k = 0; k < taps; k++)
    total += rows[k] * weights[k];
  return gcv_resize_byte_of(total);
}

/* gcv_resize_add_TYPE() is not fused, as OpenCV's is not. A spare tap must not spread a NaN. */
#define GCV_DEFINE_RESIZE_REALS(type)                                                              \
  GCV_INLINE gcv_##type gcv_resize_add_##type(int method, int tap, gcv_##type total,               \
                                              gcv_##type sample, gcv_f32 weight) {                 \
    const gcv_##type term = sample * weight;                                                       \
    return tap == 0 ? term : method == GCV_RESIZE_MEAN && weight == 0 ? total : total + term;      \
  }                                                                                                \
                                                                                                   \
  GCV_INLINE gcv_##type gcv_resize_finish_##type(const GcvResizeTable *table, int method,          \
                                                 gcv_##type total) {                               \
    return method == GCV_RESIZE_MEAN ? total * table->scale + table->bias : total;                 \
  }

GCV_DEFINE_RESIZE_REALS(f32)
GCV_DEFINE_RESIZE_REALS(f64)
