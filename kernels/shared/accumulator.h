/* The running statistics of one channel. */
#pragma once

#include "doubles.h"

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
  gcv_s64 sqr_sum_high;   /* in units of 2^32: squares of 32-bit samples overflow 64 bits */
  gcv_s64 min, max;       /* of reals, their ranks: see gcv_accumulated_extreme() */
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
  accumulator->min = GCV_F64_INFINITY_BITS;
  accumulator->max = -GCV_F64_INFINITY_BITS;
  accumulator->min_at = accumulator->max_at = GCV_NOWHERE;
}

GCV_INLINE gcv_f64 gcv_accumulated_extreme(gcv_s64 extreme, bool is_real) {
  return is_real ? gcv_f64_of_rank(extreme) : (gcv_f64)extreme;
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

#if GCV_SOFT_DOUBLES
typedef struct {
  gcv_f64 sum, abs_sum, sqr_sum;
} GcvRealSums;

/* The sums of gcv_accumulator_add_real() for a GPU's run of four, rounded at the same points. They
 * come from f32, so they can stay unpacked, and only an infinite sample makes them infinite. */
GCV_IN_DOUBLES GcvRealSums gcv_add_four_reals(GcvRealSums sums, int wants, gcv_f64 first,
                                              gcv_f64 second, gcv_f64 third, gcv_f64 fourth) {
  const gcv_f64 samples[] = {first, second, third, fourth};
  gcv_f64 totals[] = {sums.sum, sums.abs_sum, sums.sqr_sum};
  GCV_UNROLL
  for (int which = 0; which < 3; which++) {
    if (!(wants & GCV_ACCUMULATOR_SUM << which))
      continue;
    GcvUnpacked run;
    bool is_finite = gcv_f64_is_finite(totals[which]);
    GCV_UNROLL
    for (int i = 0; i < 4; i++) {
      GcvUnpacked term = gcv_unpack_f64(samples[i]);
      term.is_negative &= which == 0;
      term = which == 2 ? gcv_unpacked_round(gcv_unpacked_multiply(term, term)) : term;
      run = i ? gcv_unpacked_round(gcv_unpacked_add(run, term)) : term;
      is_finite &= gcv_f64_is_finite(samples[i]);
    }
    if (__builtin_expect(is_finite, 1)) {
      totals[which] = gcv_pack_f64(gcv_unpacked_add(gcv_unpack_f64(totals[which]), run));
      continue;
    }
    gcv_f32 kind = gcv_kind_of_f64(totals[which]);
    GCV_UNROLL
    for (int i = 0; i < 4; i++)
      kind += which ? fabsf(gcv_kind_of_f64(samples[i])) : gcv_kind_of_f64(samples[i]);
    totals[which] = gcv_f64_from_f32(kind);
  }
  const GcvRealSums added = {totals[0], totals[1], totals[2]};
  return added;
}
#endif

GCV_IN_DOUBLES gcv_f64 gcv_real_difference(gcv_f64 sample, gcv_f64 subtracted) {
  return gcv_f64_subtract(sample, subtracted);
}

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
