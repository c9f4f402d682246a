/* Small sums and extremes. Each row of a strip joins the running totals of all the output rows that
 * it touches, and the oldest is then done. */
#include "strip.cuh"

#include "fold.cuh"

struct GcvSlider {
  GcvTotal totals[GCV_WINDOWS][GCV_WINDOW_HEIGHT][GCV_LANES];
};

GCV_INLINE int gcv_taps_of_window(int window) {
  const int taps[] = GCV_WINDOW_TAPS;
  return taps[window];
}

/* Folds one row of a window's taps over the samples from `first` on. */
GCV_INLINE GcvTotal gcv_fold_row(const GcvArguments *a, int window, int row, GcvTotal total,
                                 const gcv_u32 *words, int first) {
#ifdef GCV_DOT
  /* The host has shifted the taps to each of the four bytes, so the samples stay where they are. */
  const gcv_u32 *taps = a->packed_taps[gcv_taps_of_window(window)][row][first % 4];
  GCV_EACH (k, (first % 4 + GCV_WINDOW_WIDTH + 3) / 4)
    total = GCV_DOT(words[first / 4 + k], taps[k], (gcv_u32)total);
#elif defined(GCV_DOTS_HALVES)
  const gcv_u32 *taps = a->packed_taps[gcv_taps_of_window(window)][row][first % 2];
  GCV_EACH (k, (first % 2 + GCV_WINDOW_WIDTH + 1) / 2)
    total = gcv_dot_halves(words[first / 2 + k], taps[k / 2], k % 2, (gcv_u32)total);
#elif GCV_SEPARABLE && GCV_ROUNDS_TO == 16
  /* Only the column needs 64 bits. */
  GCV_EACH (k, GCV_WINDOW_WIDTH)
    total = (gcv_u32)gcv_fold_sum_s32(total, gcv_lane_at(words, first + k),
                                      GCV_TAP(gcv_taps_of_window(window), k));
#else
  const gcv_u64 masks[] = GCV_MASKS;
  GCV_EACH (k, GCV_WINDOW_WIDTH)
    if (masks[gcv_taps_of_window(window)] >> (row * GCV_WINDOW_WIDTH + k) & 1)
      total =
          gcv_fold(total, gcv_lane_at(words, first + k),
                   GCV_TOTAL_OF(GCV_TAP(gcv_taps_of_window(window), row * GCV_WINDOW_WIDTH + k)));
#endif
  return total;
}

GCV_INLINE GcvTotal gcv_fold_down(const GcvArguments *a, int window, int row, GcvTotal total,
                                  GcvTotal across) {
#if GCV_SUMS_AS_FLOATS
  /* Whole numbers below 2^24, read as floats, are evenly spaced. So this is exact integer
   * arithmetic, on the units of which there are twice as many. */
  return __float_as_int(fmaf(__int_as_float(across),
                             GCV_TAP(gcv_taps_of_window(window), GCV_WINDOW_WIDTH + row),
                             __int_as_float(total)));
#else
  return gcv_fold(total, across,
                  GCV_TOTAL_OF(GCV_TAP(gcv_taps_of_window(window), GCV_WINDOW_WIDTH + row)));
#endif
}

GCV_INLINE void gcv_take_spans(const GcvArguments *a, struct GcvSlider *slider,
                               const gcv_u32 spans[GCV_TILES][GCV_SPAN_WORDS]) {
  GCV_EACH (w, GCV_WINDOWS) {
    const gcv_u32 *span = spans[gcv_tile_of_window(w)];
    GCV_EACH (lane, GCV_LANES) {
      const int first =
          GCV_WORDS_BEFORE * 4 / GCV_SAMPLE_SIZE - GCV_ANCHOR_X + GCV_PIXEL_OF_LANE(lane);
      const GcvTotal across = gcv_fold_row(a, w, 0, gcv_fold_start(), span, first);
      GCV_EACH (age, GCV_WINDOW_HEIGHT) {
        const int k = GCV_WINDOW_HEIGHT - 1 - age;
        const GcvTotal total = k > 0 ? slider->totals[w][k - 1][lane] : gcv_fold_start();
        slider->totals[w][k][lane] = GCV_SEPARABLE ? gcv_fold_down(a, w, k, total, across)
                                                   : gcv_fold_row(a, w, k, total, span, first);
      }
    }
  }
}

GCV_INLINE void gcv_give_results(const GcvArguments *a, struct GcvSlider *slider, int x, int y,
                                 bool has_output, GcvExchange *exchange) {
  GCV_EACH (w, GCV_WINDOWS)
    gcv_set_results(a, w, slider->totals[w][GCV_WINDOW_HEIGHT - 1], exchange);
}

#if GCV_IS_LAST_PART
GCV_KERNEL {
  GCV_BEGIN_EARLY(a);
  int top;
  const int rows = gcv_strip_rows(a, &top);
  gcv_prefetch_strip_0(a, top, rows);
  gcv_await_frames();
  if (rows <= 0)
    return;
#if GCV_PART == 1
  /* The first window leaves the rows that the second needs in shared memory, each lane its own. */
  const int reach = GCV_MAX(GCV_ANCHOR_Y, GCV_WINDOW_HEIGHT - 1 - GCV_ANCHOR_Y);
  const int first = max(top - reach, 0);
  struct GcvSlider_0 before = {};
  gcv_slide_0(a, &before, first, min(top + rows + reach, a->launch.height) - first);
#endif
  struct GcvSlider slider = {};
  gcv_slide(a, &slider, top, rows);
}
#endif
