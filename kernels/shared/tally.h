/* The running statistics of one channel. */
#pragma once

#include "portable.h"

typedef enum {
  GCV_TALLY_COUNT = 1 << 0,
  GCV_TALLY_NONZERO = 1 << 1,
  GCV_TALLY_SUM = 1 << 2,
  GCV_TALLY_ABS_SUM = 1 << 3,
  GCV_TALLY_SQR_SUM = 1 << 4,
  GCV_TALLY_EXTREMES = 1 << 5,
  GCV_TALLY_LOCATIONS = 1 << 6, /* needs the extremes */
} GcvTallyWants;

/* Integer samples have exact, whole sums. */
typedef union {
  gcv_s64 whole;
  gcv_f64 real;
} GcvSum;

#define GCV_TALLY_WORDS 10

typedef struct {
  gcv_s64 count, nonzero;
  GcvSum sum, abs_sum, sqr_sum;
  gcv_s64 sqr_sum_high; /* in units of 2^32: squares of 32-bit samples overflow 64 bits */
  gcv_f64 min, max;
  gcv_s64 min_at, max_at; /* y * width + x */
} GcvTally;

#define GCV_NOWHERE 0x7fffffff

GCV_INLINE bool gcv_tally_uses_word(int wants, int word) {
  const int serves[GCV_TALLY_WORDS] = {GCV_TALLY_COUNT,    GCV_TALLY_NONZERO,  GCV_TALLY_SUM,
                                       GCV_TALLY_ABS_SUM,  GCV_TALLY_SQR_SUM,  GCV_TALLY_SQR_SUM,
                                       GCV_TALLY_EXTREMES, GCV_TALLY_EXTREMES, GCV_TALLY_LOCATIONS,
                                       GCV_TALLY_LOCATIONS};
  return (wants & serves[word]) != 0;
}

GCV_INLINE void gcv_tally_init(GcvTally *tally) {
  tally->count = tally->nonzero = tally->sqr_sum_high = 0;
  tally->sum.whole = tally->abs_sum.whole = tally->sqr_sum.whole = 0;
  tally->min = GCV_INFINITY;
  tally->max = -GCV_INFINITY;
  tally->min_at = tally->max_at = GCV_NOWHERE;
}

GCV_INLINE void gcv_sum_add(GcvSum *sum, GcvSum other, bool is_real) {
  if (is_real)
    sum->real += other.real;
  else
    sum->whole += other.whole;
}

GCV_INLINE void gcv_tally_merge(GcvTally *tally, const GcvTally *other, bool is_real) {
  tally->count += other->count;
  tally->nonzero += other->nonzero;
  gcv_sum_add(&tally->sum, other->sum, is_real);
  gcv_sum_add(&tally->abs_sum, other->abs_sum, is_real);
  gcv_sum_add(&tally->sqr_sum, other->sqr_sum, is_real);
  tally->sqr_sum_high += other->sqr_sum_high;
  if (other->min < tally->min || (other->min == tally->min && other->min_at < tally->min_at))
    tally->min_at = other->min_at;
  if (other->max > tally->max || (other->max == tally->max && other->max_at < tally->max_at))
    tally->max_at = other->max_at;
  tally->min = GCV_MIN(tally->min, other->min);
  tally->max = GCV_MAX(tally->max, other->max);
}

/* The longest run that gcv_tally_add_*() take, so that a run's sums fit its own type. */
#define GCV_TALLY_RUN_BITS 8
#define GCV_TALLY_MAX_RUN (1 << GCV_TALLY_RUN_BITS)

/* One function for each size of sample, which may be a difference of two. */
#define GCV_TALLY_ADD gcv_tally_add_8
#define GCV_SAMPLE gcv_s32
#define GCV_SQUARE gcv_u32
#include "tally-typed.h"

#define GCV_TALLY_ADD gcv_tally_add_16
#define GCV_SAMPLE gcv_s32
#define GCV_SQUARE gcv_u64
#include "tally-typed.h"

#define GCV_TALLY_ADD gcv_tally_add_32
#define GCV_SAMPLE gcv_s64
#define GCV_SQUARE gcv_u64
#include "tally-typed.h"

#define GCV_TALLY_ADD gcv_tally_add_real
#define GCV_SAMPLE gcv_f64
#define GCV_SQUARE gcv_f64
#define GCV_IS_REAL
#include "tally-typed.h"
