#include "common/rows/fold.h"

#include "common/rows/vectorized.h"

/* Folds a few terms in each pass over the row, with their number a constant. */
#define DEFINE_FOLD(name, Sample, Total, Tap, start, fold)                                         \
  GCV_INLINE void pass_##name(Total *restrict totals, const GcvTerm *terms, int count,             \
                              gboolean is_first, int n) {                                          \
    const Sample *rows[7];                                                                         \
    Tap taps[7];                                                                                   \
    for (int t = 0; t < count; t++) {                                                              \
      rows[t] = terms[t].samples;                                                                  \
      taps[t] = (Tap)terms[t].weight;                                                              \
    }                                                                                              \
    for (int x = 0; x < n; x++) {                                                                  \
      Total total = is_first ? (start) : totals[x];                                                \
      for (int t = 0; t < count; t++)                                                              \
        total = fold(total, rows[t][x], taps[t]);                                                  \
      totals[x] = total;                                                                           \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  GCV_VECTORIZED static void fold_##name(void *totals, gboolean continues, const GcvTerm *terms,   \
                                         int count, int n) {                                       \
    int done = continues ? 0 : count >= 7 ? 7 : count >= 5 ? 5 : count >= 3 ? 3 : MIN(count, 1);   \
    if (done == 7)                                                                                 \
      pass_##name(totals, terms, 7, TRUE, n);                                                      \
    else if (done == 5)                                                                            \
      pass_##name(totals, terms, 5, TRUE, n);                                                      \
    else if (done == 3)                                                                            \
      pass_##name(totals, terms, 3, TRUE, n);                                                      \
    else if (done == 1)                                                                            \
      pass_##name(totals, terms, 1, TRUE, n);                                                      \
    else if (!continues)                                                                           \
      pass_##name(totals, terms, 0, TRUE, n);                                                      \
    for (; done + 6 <= count; done += 6)                                                           \
      pass_##name(totals, terms + done, 6, FALSE, n);                                              \
    for (; done + 2 <= count; done += 2)                                                           \
      pass_##name(totals, terms + done, 2, FALSE, n);                                              \
    if (done < count)                                                                              \
      pass_##name(totals, terms + done, 1, FALSE, n);                                              \
  }

#define FOLD_MIN(total, sample, tap) ((void)(tap), GCV_MIN(total, sample))
#define FOLD_MAX(total, sample, tap) ((void)(tap), GCV_MAX(total, sample))
#define DEFINE_EXTREMES(type, lowest, highest)                                                     \
  DEFINE_FOLD(min_##type, gcv_##type, gcv_##type, double, highest, FOLD_MIN)                       \
  DEFINE_FOLD(max_##type, gcv_##type, gcv_##type, double, lowest, FOLD_MAX)

DEFINE_FOLD(sum_16, gcv_s16, gcv_s16, gcv_s16, 0, (gcv_s16)gcv_fold_sum_s32)
DEFINE_FOLD(sum_from_u16, gcv_u16, gcv_s32, gcv_s32, 0, gcv_fold_sum_s32)
DEFINE_FOLD(sum_from_s16, gcv_s16, gcv_s32, gcv_s32, 0, gcv_fold_sum_s32)
DEFINE_FOLD(sum_s32, gcv_s32, gcv_s32, gcv_s32, 0, gcv_fold_sum_s32)
DEFINE_FOLD(sum_u64, gcv_u32, gcv_u64, gcv_u64, 0, gcv_fold_sum_u64)
DEFINE_FOLD(sum_f32, gcv_f32, gcv_f32, gcv_f32, 0, gcv_fold_sum_f32)
DEFINE_FOLD(sum_f64, gcv_f64, gcv_f64, gcv_f64, 0, gcv_fold_sum_f64)
DEFINE_EXTREMES(u8, 0, G_MAXUINT8)
DEFINE_EXTREMES(s32, G_MININT32, G_MAXINT32)
DEFINE_EXTREMES(f32, -INFINITY, INFINITY)
DEFINE_EXTREMES(f64, -INFINITY, INFINITY)

GcvFoldFunc gcv_fold_choose(GcvFold fold, GcvDepth samples, GcvDepth totals) {
  static const GcvFoldFunc folds[][GCV_N_DEPTHS] = {
      [GCV_FOLD_SUM] =
          {[GCV_U16] = fold_sum_16, fold_sum_16, fold_sum_s32, fold_sum_f32, fold_sum_f64},
      [GCV_FOLD_MIN] = {fold_min_u8, [GCV_S32] = fold_min_s32, fold_min_f32, fold_min_f64},
      [GCV_FOLD_MAX] = {fold_max_u8, [GCV_S32] = fold_max_s32, fold_max_f32, fold_max_f64},
  };
  if (samples == totals || totals != GCV_S32)
    return folds[fold][samples];
  return samples == GCV_U16 ? fold_sum_from_u16 : fold_sum_from_s16;
}

GcvFoldFunc gcv_fold_into_u64(void) {
  return fold_sum_u64;
}

GCV_VECTORIZED void gcv_fold_round(const GcvWindow *window, void *restrict out,
                                   const void *restrict totals, GcvDepth depth, int n) {
  const gcv_u32 multiplier = window->multiplier, offset = window->offset;
  if (window->shape.total == GCV_TOTAL_U64)
    for (int x = 0; x < n; x++)
      ((gcv_u16 *)out)[x] = gcv_round_to_u16_from_u64(((const gcv_u64 *)totals)[x]);
  else if (window->shape.rounding == GCV_ROUND_TO_U16)
    for (int x = 0; x < n; x++)
      ((gcv_u16 *)out)[x] = gcv_round_to_u16_from_s32(((const gcv_s32 *)totals)[x]);
  else if (depth == GCV_U16)
    for (int x = 0; x < n; x++)
      ((gcv_u8 *)out)[x] = gcv_round_to_u8(((const gcv_u16 *)totals)[x], multiplier, offset) >> 24;
  else
    for (int x = 0; x < n; x++)
      ((gcv_u8 *)out)[x] = gcv_round_to_u8(((const gcv_s32 *)totals)[x], multiplier, offset) >> 24;
}
