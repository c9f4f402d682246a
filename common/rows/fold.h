/* Loops that fold several rows into one. */
#pragma once

#include "common/graph/window.h"

/* One tap, and the row of samples under it. */
typedef struct {
  const void *samples;
  double weight;
} GcvTerm;

/* If it continues, the terms go into the totals that are there. */
typedef void (*GcvFoldFunc)(void *totals, gboolean continues, const GcvTerm *terms, int count,
                            int n);

/* Totals have the depth of the samples, or are s32 sums of 16-bit ones. 16-bit sums wrap. */
GcvFoldFunc gcv_fold_choose(GcvFold fold, GcvDepth samples, GcvDepth totals);
/* Sums of s32, read as unsigned, in u64. */
GcvFoldFunc gcv_fold_into_u64(void);
/* Rounds as the window's shape says. Totals for u8 may be u16 in place of s32. */
void gcv_fold_round(const GcvWindow *window, void *out, const void *totals, GcvDepth depth, int n);

/* Sums u16 rows and rounds them to bytes in one pass, without leaving 16 bits. */

/* Adds, and then twice keeps the top half of a product. */
typedef struct {
  gcv_u16 offset, multipliers[2];
} GcvShortRounding;

/* One that equals a window's GCV_ROUND_TO_U8 for all totals up to the highest, or else zeros. */
GcvShortRounding gcv_fold_shorten_rounding(const GcvWindow *window, int highest);
/* Returns FALSE, having done nothing, for a rounding of zeros or where it is not quicker. */
gboolean gcv_fold_into_bytes(GcvShortRounding rounding, guint8 *out, const GcvTerm *terms,
                             int count, int n);
