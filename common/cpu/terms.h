/* The cheapest terms and types that give a window's exact result. */
#pragma once

#include "common/rows/fold.h"

/* A sample at level k stands for this to the power of k neighbours in a row, already folded. */
#define GCV_LEVEL_RADIX 3

typedef struct {
  int row, level, column;
  double weight;
} GcvTap;

typedef struct {
  GcvWindow window; /* without taps, and with their common factor in the multiplier */
  GcvDepth work;    /* of the samples, and of a separable window's row totals */
  GcvDepth total;
  GcvShortRounding short_rounding; /* all 0 unless it gives the same as the window's */
  int n_levels;
  /* Whether the rows fold in blocks, at a cost that does not grow with the height. */
  gboolean folds_blocks;
  GArray *across; /* GcvTap: those of a separable window's row */
  GArray *down;   /* GcvTap: those of its column, or of a whole area */
} GcvTerms;

void gcv_terms_init(GcvTerms *terms, const GcvNode *node);
void gcv_terms_clear(GcvTerms *terms);
