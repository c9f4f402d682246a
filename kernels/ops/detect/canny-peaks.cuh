/* From a tile's pixels to bits that mark the peaks of the gradient, as weak or as edges.
 * The strip's window is two rows taller than Sobel's, as a peak has neighbours. */

#undef GCV_TILE_LOADS
#define GCV_TILE_LOADS 2
#include "strip.cuh"

#define GCV_KSIZE GCV_WINDOW_WIDTH

__shared__ gcv_u32 gcv_weak[GCV_THREADS], gcv_edges[GCV_THREADS];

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
  if (GCV_SAMPLE_SIZE == 2) {
    GCV_EACH (k, GCV_KSIZE)
      sum += gcv_get_u16(span, first + 2 * k) * gcv_canny_tap(GCV_KSIZE, order, k);
    return sum;
  }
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
  const int first = 4 * GCV_WORDS_BEFORE + (i - GCV_ANCHOR_X) * GCV_SAMPLE_SIZE;
  GcvGradient steepest = {0, 0, 0};
  GCV_EACH (c, GCV_TILES) {
    const GcvGradient gradient =
        gcv_gradient(gcv_sum_column(slider->across[c], i, gcv_sum_row(spans[c], first, 1), 0),
                     gcv_sum_column(slider->down[c], i, gcv_sum_row(spans[c], first, 0), 1),
                     gcv_canny_dropped_bits(GCV_KSIZE, GCV_SAMPLE_SIZE), GCV_IS_L2);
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
  if (!has_output || largest <= canny->low)
    return;

  gcv_u32 peaks = 0, strong = 0;
  GCV_EACH (i, GCV_TILE_RUN) {
    if (gcv_is_peak(slider->dx[0][i], slider->dy[0][i], slider->magnitudes[0] + 1 + i, row + i,
                    slider->magnitudes[2] + 1 + i, canny->low))
      peaks |= 1 << i;
    /* A difference's sign is shifted in. */
    strong = __funnelshift_l(canny->high - row[GCV_TILE_RUN - 1 - i], strong, 1);
  }
  const gcv_u32 column = (threadIdx.x - GCV_HALO_LANES) * GCV_TILE_RUN;
  const gcv_u32 word = (gcv_u32)y % GCV_CANNY_TILE_HEIGHT * GCV_ROW_WORDS + column / 32;
  atomicOr(&gcv_weak[word], (peaks & ~strong) << column % 32);
  atomicOr(&gcv_edges[word], (peaks & strong) << column % 32);
}

/* A warp's rows are its threads' own words, so it clears them without a barrier. */
GCV_INLINE void gcv_find_peaks(const GcvArguments *a) {
  gcv_weak[GCV_THREAD] = gcv_edges[GCV_THREAD] = 0;
  const int warp = __shfl_sync(GCV_ALL_LANES, threadIdx.y, 0), height = a->launch.height;
  const int top = blockIdx.y * GCV_CANNY_TILE_HEIGHT + warp * GCV_CANNY_WARP_ROWS;
  const int x = gcv_strip_left() + threadIdx.x * GCV_TILE_RUN;
  /* All of its rows are on their way at once. */
#pragma unroll 1
  for (int y = top; y < min(top + GCV_CANNY_WARP_ROWS, height); y++)
    gcv_prefetch_tile(a, x, y);
  gcv_await_frames();
  if (top >= height)
    return;
  __syncwarp();
  struct GcvSlider slider = {top - GCV_KSIZE, x < 0 ? 0 : a->launch.width - x};
  gcv_slide(a, &slider, top, GCV_CANNY_WARP_ROWS);
}
