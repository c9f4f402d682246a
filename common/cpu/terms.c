#include "common/cpu/terms.h"

static void add_tap(GArray *taps, GcvTap tap) {
  g_array_append_val(taps, tap);
}

/* Covers a run of equal taps. Minima and maxima may count a sample twice, which takes fewer. */
static void add_run(GcvTerms *terms, GArray *taps, GcvTap tap, int length) {
  const gboolean may_overlap = terms->window.shape.fold != GCV_FOLD_SUM;
  const int end = tap.column + length;
  while (tap.column < end) {
    int span = 1;
    const int limit = may_overlap ? length : end - tap.column;
    for (tap.level = 0; span * GCV_LEVEL_RADIX <= limit; tap.level++)
      span *= GCV_LEVEL_RADIX;
    terms->n_levels = MAX(terms->n_levels, tap.level + 1);
    tap.column = MIN(tap.column, end - span);
    add_tap(taps, tap);
    tap.column += span;
  }
}

static void add_row(GcvTerms *terms, GArray *taps, const GcvWindow *window, int row,
                    gboolean joins_runs) {
  const int width = window->shape.extent.width;
  for (int x = 0, length = 0; x < width; x += length) {
    const double weight = gcv_window_tap(window, row * width + x);
    for (length = 1; joins_runs && x + length < width; length++)
      if (gcv_window_tap(window, row * width + x + length) != weight)
        break;
    if (weight != 0)
      add_run(terms, taps, (GcvTap){row, 0, x, weight}, length);
  }
}

/* Halves whole taps for as long as they stay whole. Returns the factor taken out. */
static gcv_u32 reduce(GArray *taps) {
  gcv_u32 bits = 0;
  for (guint i = 0; i < taps->len; i++)
    bits |= (gcv_u32)(gcv_s32)g_array_index(taps, GcvTap, i).weight;
  const gcv_u32 factor = bits ? bits & -bits : 1;
  for (guint i = 0; i < taps->len; i++)
    g_array_index(taps, GcvTap, i).weight /= factor;
  return factor;
}

typedef struct {
  double low, high;
} Range;

static Range range_of_sum(const GArray *taps, Range samples) {
  Range sum = {0, 0};
  for (guint i = 0; i < taps->len; i++) {
    const GcvTap *tap = &g_array_index(taps, GcvTap, i);
    const double weight = tap->weight * pow(GCV_LEVEL_RADIX, tap->level);
    sum.low += MIN(weight * samples.low, weight * samples.high);
    sum.high += MAX(weight * samples.low, weight * samples.high);
  }
  return sum;
}

static GcvDepth depth_for(Range range) {
  if (range.low >= 0 && range.high <= G_MAXUINT16)
    return GCV_U16;
  return range.low >= G_MININT16 && range.high <= G_MAXINT16 ? GCV_S16 : GCV_S32;
}

/* Sums of bytes mostly fit 16 bits, of which a vector holds twice as many. */
static void narrow_sums(GcvTerms *terms) {
  const gboolean is_rounded = terms->window.shape.rounding == GCV_ROUND_TO_U8;
  if (is_rounded)
    terms->window.multiplier *= reduce(terms->across) * reduce(terms->down);
  const Range bytes = {0, G_MAXUINT8};
  const Range rows = terms->across->len ? range_of_sum(terms->across, bytes) : bytes;
  terms->work = depth_for(rows);
  const Range totals = range_of_sum(terms->down, rows);
  terms->total = depth_for(totals);
  if (terms->work == GCV_S32 || (is_rounded && terms->total == GCV_S16))
    terms->total = GCV_S32;
  if (terms->total == GCV_S32 && (terms->folds_blocks || !terms->across->len))
    terms->work = GCV_S32;
  if (is_rounded && terms->total == GCV_U16)
    terms->short_rounding = gcv_fold_shorten_rounding(&terms->window, (int)totals.high);
}

void gcv_terms_init(GcvTerms *terms, const GcvNode *node) {
  const GcvWindow *window = node->window;
  const GcvWindowShape *shape = &window->shape;
  const GcvDepth input = node->inputs[0]->depth;
  const gboolean is_separable = shape->form == GCV_WINDOW_SEPARABLE;
  *terms = (GcvTerms){.window = *window,
                      .n_levels = 1,
                      .across = g_array_new(FALSE, FALSE, sizeof(GcvTap)),
                      .down = g_array_new(FALSE, FALSE, sizeof(GcvTap))};
  terms->window.taps = NULL;
  terms->work = terms->total =
      shape->fold != GCV_FOLD_SUM && input == GCV_U8 ? GCV_U8 : gcv_window_work_depth(shape, input);

  /* Reals must fold in the same order on every back end. */
  const gboolean takes_any_order =
      !gcv_depth_is_real(terms->work) && (shape->is_flat || shape->fold != GCV_FOLD_SUM);
  const gboolean joins_runs = takes_any_order && shape->extent.width > GCV_SMALL_WINDOW;
  terms->folds_blocks = takes_any_order && shape->is_flat &&
                        shape->extent.height > GCV_SMALL_WINDOW &&
                        (is_separable || shape->extent.width == 1);

  if (is_separable)
    add_row(terms, terms->across, window, 0, joins_runs);
  for (int row = 0; row < shape->extent.height; row++) {
    if (!is_separable)
      add_row(terms, terms->down, window, row, joins_runs);
    else if (gcv_window_tap(window, shape->extent.width + row) != 0)
      add_tap(terms->down,
              (GcvTap){row, .weight = gcv_window_tap(window, shape->extent.width + row)});
  }
  if (input == GCV_U8 && shape->fold == GCV_FOLD_SUM && shape->total == GCV_TOTAL_S32)
    narrow_sums(terms);
}

void gcv_terms_clear(GcvTerms *terms) {
  g_array_unref(terms->across);
  g_array_unref(terms->down);
}
