/* Canny's first kernel: from pixels to bits that mark the peaks of the gradient, and the strong
 * ones among them. The strip's window is two rows taller than Sobel's, as a peak has neighbours. */
#include "strip.cuh"

#define GCV_KSIZE GCV_WINDOW_WIDTH

struct GcvSlider {
  int y;         /* of the gradients that the next row completes */
  int n_columns; /* how many of the lane's are in the frame */
  gcv_s32 across[GCV_TILES][GCV_KSIZE][GCV_TILE_RUN], down[GCV_TILES][GCV_KSIZE][GCV_TILE_RUN];
  /* The newest row is last. Magnitudes have a neighbour's on either side. */
  gcv_s32 dx[2][GCV_TILE_RUN], dy[2][GCV_TILE_RUN], magnitudes[3][GCV_TILE_RUN + 2];
};

/* The taps move to the samples' bytes, so the samples stay where they are. */
GCV_INLINE gcv_s32 gcv_sum_row(const gcv_u32 *span, int first, int order) {
  gcv_s32 sum = 0;
  GCV_EACH (word, GCV_SPAN_WORDS) {
    gcv_u32 taps = 0;
    GCV_EACH (byte, 4)
      taps |= (gcv_u32)(gcv_u8)gcv_canny_tap(GCV_KSIZE, order, 4 * word + byte - first) << 8 * byte;
    if (taps)
      sum = gcv_dot_signed_taps(span[word], taps, sum);
  }
  return sum;
}

/* Adds a row's sum to the totals of all the rows that it touches, and returns the one it ends. */
GCV_INLINE gcv_s32 gcv_sum_column(gcv_s32 totals[GCV_KSIZE][GCV_TILE_RUN], int i, gcv_s32 row,
                                  int order) {
  GCV_EACH (age, GCV_KSIZE) {
    const int k = GCV_KSIZE - 1 - age;
    totals[k][i] = (k > 0 ? totals[k - 1][i] : 0) + row * gcv_canny_tap(GCV_KSIZE, order, k);
  }
  return totals[GCV_KSIZE - 1][i];
}

GCV_INLINE GcvGradient gcv_steepest_channel(struct GcvSlider *slider,
                                            const gcv_u32 spans[GCV_TILES][GCV_SPAN_WORDS], int i) {
  const int first = 4 * GCV_WORDS_BEFORE - GCV_ANCHOR_X + i;
  GcvGradient steepest = {0, 0, 0};
  GCV_EACH (c, GCV_TILES) {
    const GcvGradient gradient =
        gcv_gradient(gcv_sum_column(slider->across[c], i, gcv_sum_row(spans[c], first, 1), 0),
                     gcv_sum_column(slider->down[c], i, gcv_sum_row(spans[c], first, 0), 1),
                     GCV_KSIZE, GCV_IS_L2);
    if (c == 0 || gradient.magnitude > steepest.magnitude)
      steepest = gradient;
  }
  return steepest;
}

GCV_INLINE void gcv_take_spans(const GcvArguments *a, struct GcvSlider *slider,
                               const gcv_u32 spans[GCV_TILES][GCV_SPAN_WORDS]) {
  gcv_s32 *newest = slider->magnitudes[2];
  GCV_EACH (i, GCV_TILE_RUN + 2) {
    slider->magnitudes[0][i] = slider->magnitudes[1][i];
    slider->magnitudes[1][i] = newest[i];
  }
  GCV_EACH (i, GCV_TILE_RUN) {
    const GcvGradient gradient = gcv_steepest_channel(slider, spans, i);
    slider->dx[0][i] = slider->dx[1][i], slider->dx[1][i] = gradient.dx;
    slider->dy[0][i] = slider->dy[1][i], slider->dy[1][i] = gradient.dy;
    newest[1 + i] = gradient.magnitude;
  }
  const int n_inside = (gcv_u32)slider->y++ < (gcv_u32)a->launch.height ? slider->n_columns : 0;
  if (__any_sync(GCV_ALL_LANES, n_inside < GCV_TILE_RUN)) {
    GCV_EACH (i, GCV_TILE_RUN)
      newest[1 + i] = i < n_inside ? newest[1 + i] : 0;
  }
  newest[0] = __shfl_up_sync(GCV_ALL_LANES, newest[GCV_TILE_RUN], 1);
  newest[GCV_TILE_RUN + 1] = __shfl_down_sync(GCV_ALL_LANES, newest[1], 1);
}

GCV_INLINE void gcv_give_results(const GcvArguments *a, struct GcvSlider *slider, int x, int y,
                                 bool has_output, GcvExchange *exchange) {
  const GcvCanny *canny = &a->parameters;
  const gcv_s32 *row = slider->magnitudes[1] + 1;
  gcv_s32 largest = 0;
  GCV_EACH (i, GCV_TILE_RUN)
    largest = max(largest, row[i]);

  gcv_u32 bits = 0;
  if (has_output && largest > canny->low) {
    GCV_EACH (i, GCV_TILE_RUN)
      if (gcv_is_peak(slider->dx[0][i], slider->dy[0][i], slider->magnitudes[0] + 1 + i, row + i,
                      slider->magnitudes[2] + 1 + i, canny->low))
        bits |= 1 << i;
    /* A difference's sign is shifted in. */
    gcv_u32 strong = 0;
    GCV_EACH (i, GCV_TILE_RUN)
      strong = __funnelshift_l(canny->high - row[GCV_TILE_RUN - 1 - i], strong, 1);
    bits |= (bits & strong) << 8;
  }
  if (GCV_TILE_RUN == 4)
    bits |= __shfl_down_sync(GCV_ALL_LANES, bits, 1) << 4;
  const gcv_u32 pitch = canny->labels.tiles_across * GCV_LABEL_TILE_WIDTH / 8;
  if (has_output && x % 8 == 0)
    GCV_WORKSPACE(gcv_u16, peaks_at)[y * pitch + (gcv_u32)x / 8] = bits;
}

GCV_KERNEL {
  GCV_BEGIN(a);
  int top = 0;
  const int rows = gcv_strip_rows(a, &top);
  if (rows <= 0)
    return;
  const int x = gcv_strip_left() + threadIdx.x * GCV_TILE_RUN;
  struct GcvSlider slider = {top - GCV_KSIZE, x < 0 ? 0 : a->launch.width - x};
  gcv_slide(a, &slider, top, rows);
}
