/* The running statistics of one channel. */
#pragma once

#include "portable.h"

typedef enum {
  GCV_ACCUMULATOR_COUNT = 1 << 0,
  GCV_ACCUMULATOR_NONZERO = 1 << 1,
  GCV_ACCUMULATOR_SUM = 1 << 2,
  GCV_ACCUMULATOR_ABS_SUM = 1 << 3,
  GCV_ACCUMULATOR_SQR_SUM = 1 << 4,
  GCV_ACCUMULATOR_EXTREMES = 1 << 5,
  GCV_ACCUMULATOR_LOCATIONS = 1 << 6, /* needs the extremes */
} GcvAccumulatorWants;

/* Integer samples have exact, whole sums. */
typedef union {
  gcv_s64 whole;
  gcv_f64 real;
} GcvSum;

#define GCV_ACCUMULATOR_WORDS 10

typedef struct {
  gcv_s64 count, nonzero;
  GcvSum sum, abs_sum, sqr_sum;
  gcv_s64 sqr_sum_high; /* in units of 2^32: squares of 32-bit samples overflow 64 bits */
  gcv_f64 min, max;
  gcv_s64 min_at, max_at; /* y * width + x */
} GcvAccumulator;

#define GCV_NOWHERE 0x7fffffff

GCV_INLINE bool gcv_accumulator_uses_word(int wants, int word) {
  const int serves[GCV_ACCUMULATOR_WORDS] = {GCV_ACCUMULATOR_COUNT,     GCV_ACCUMULATOR_NONZERO,
                                             GCV_ACCUMULATOR_SUM,       GCV_ACCUMULATOR_ABS_SUM,
                                             GCV_ACCUMULATOR_SQR_SUM,   GCV_ACCUMULATOR_SQR_SUM,
                                             GCV_ACCUMULATOR_EXTREMES,  GCV_ACCUMULATOR_EXTREMES,
                                             GCV_ACCUMULATOR_LOCATIONS, GCV_ACCUMULATOR_LOCATIONS};
  return (wants & serves[word]) != 0;
}

GCV_INLINE void gcv_accumulator_init(GcvAccumulator *accumulator) {
  accumulator->count = accumulator->nonzero = accumulator->sqr_sum_high = 0;
  accumulator->sum.whole = accumulator->abs_sum.whole = accumulator->sqr_sum.whole = 0;
  accumulator->min = GCV_INFINITY;
  accumulator->max = -GCV_INFINITY;
  accumulator->min_at = accumulator->max_at = GCV_NOWHERE;
}

GCV_INLINE void gcv_sum_add(GcvSum *sum, GcvSum other, bool is_real) {
  if (is_real)
    sum->real += other.real;
  else
    sum->whole += other.whole;
}

GCV_INLINE void gcv_accumulator_merge(GcvAccumulator *accumulator, const GcvAccumulator *other,
                                      bool is_real) {
  accumulator->count += other->count;
  accumulator->nonzero += other->nonzero;
  gcv_sum_add(&accumulator->sum, other->sum, is_real);
  gcv_sum_add(&accumulator->abs_sum, other->abs_sum, is_real);
  gcv_sum_add(&accumulator->sqr_sum, other->sqr_sum, is_real);
  accumulator->sqr_sum_high += other->sqr_sum_high;
  if (other->min < accumulator->min ||
      (other->min == accumulator->min && other->min_at < accumulator->min_at))
    accumulator->min_at = other->min_at;
  if (other->max > accumulator->max ||
      (other->max == accumulator->max && other->max_at < accumulator->max_at))
    accumulator->max_at = other->max_at;
  accumulator->min = GCV_MIN(accumulator->min, other->min);
  accumulator->max = GCV_MAX(accumulator->max, other->max);
}

/* The longest run that gcv_accumulator_add_*() take, so that a run's sums fit its own type. */
#define GCV_ACCUMULATOR_RUN_BITS 8
#define GCV_ACCUMULATOR_MAX_RUN (1 << GCV_ACCUMULATOR_RUN_BITS)

/* One function for each size of sample, which may be a difference of two. */
#define GCV_ACCUMULATOR_ADD gcv_accumulator_add_8
#define GCV_SAMPLE gcv_s32
#define GCV_SQUARE gcv_u32
#include "accumulator-typed.h"

#define GCV_ACCUMULATOR_ADD gcv_accumulator_add_16
#define GCV_SAMPLE gcv_s32
#define GCV_SQUARE gcv_u64
#include "accumulator-typed.h"

#define GCV_ACCUMULATOR_ADD gcv_accumulator_add_32
#define GCV_SAMPLE gcv_s64
#define GCV_SQUARE gcv_u64
#include "accumulator-typed.h"

#define GCV_ACCUMULATOR_ADD gcv_accumulator_add_real
#define GCV_SAMPLE gcv_f64
#define GCV_SQUARE gcv_f64
#define GCV_IS_REAL
#include "accumulator-typed.h"
