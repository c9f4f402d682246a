/* A block finds the marks that touch its tile, and each thread paints those on its own samples. In
 * place, it neither loads nor stores any others. */
#include "emit.cuh"
#include "input.cuh"

#define GCV_ACROSS (1 << GCV_X_SHIFT)
#define GCV_DOWN (1 << GCV_Y_SHIFT)

typedef gcv_s32 GcvSamples[GCV_ROWS][GCV_TILES][GCV_RUN];

GCV_INLINE bool gcv_touches_samples(const GcvMark *mark, int x, int y, int columns, int rows) {
  return gcv_mark_touches(mark, x * GCV_ACROSS, y * GCV_DOWN, (x + columns) * GCV_ACROSS,
                          (y + rows) * GCV_DOWN);
}

/* Adds one of each sample's pixels. With no branch, so that all loads are in flight at once. */
GCV_INLINE void gcv_take_ink(int kind, const GcvArguments *a, const GcvMark *mark, int left,
                             int top, gcv_s32 inks[GCV_ROWS][GCV_RUN][4]) {
  GCV_EACH (k, GCV_ROWS * GCV_RUN) {
    const int x = left + k % GCV_RUN * GCV_ACROSS, y = top + k / GCV_RUN * GCV_DOWN;
    const gcv_u32 color = gcv_mark_color(kind, mark, a->routine.atlas, x, y);
    GCV_EACH (part, 4)
      inks[k / GCV_RUN][k % GCV_RUN][part] +=
          gcv_ink_part(gcv_bounds_hold(mark->bounds, x, y, x + 1, y + 1) ? color : 0, part);
  }
}

GCV_INLINE void gcv_paint_mark(const GcvArguments *a, GcvMark mark, int x, int y,
                               GcvSamples samples) {
  gcv_s32 inks[GCV_ROWS][GCV_RUN][4] = {};
  _Pragma("unroll 1") for (int pixel = 0; pixel < GCV_ACROSS * GCV_DOWN; pixel++) {
    const int left = x * GCV_ACROSS + pixel % GCV_ACROSS, top = y * GCV_DOWN + pixel / GCV_ACROSS;
    GCV_EACH (kind, GCV_MARK_PICTURE + 1)
      if (mark.kind == kind)
        gcv_take_ink(kind, a, &mark, left, top, inks);
  }
  GCV_EACH (k, GCV_ROWS * GCV_RUN)
    GCV_EACH (c, GCV_TILES) {
      gcv_s32 *sample = &samples[k / GCV_RUN][c][k % GCV_RUN];
      *sample = gcv_paint_sample(&a->parameters, a->parameters.from_rgb[c], *sample,
                                 inks[k / GCV_RUN][k % GCV_RUN]);
    }
}

GCV_INLINE void gcv_load_samples(const GcvArguments *a, int x, int y, GcvSamples samples) {
  GcvFetchedTile fetched[GCV_ROWS];
  GCV_EACH (row, GCV_ROWS)
    gcv_fetch_tile(a, x, min(y + row, a->launch.height - 1), &fetched[row]);
  GCV_EACH (row, GCV_ROWS) {
    gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
    gcv_finish_tile(a, x, min(y + row, a->launch.height - 1), &fetched[row], words);
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (i, GCV_RUN)
        samples[row][c][i] = GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE);
  }
}

GCV_INLINE void gcv_store_samples(const GcvArguments *a, int x, int y, GcvSamples samples) {
  GCV_EACH (row, GCV_ROWS) {
    GcvExchange exchange;
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (i, GCV_RUN)
        exchange.results[c][i] = samples[row][c][i];
    gcv_emit(a, x, y + row, &exchange);
  }
}

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ GcvMark marks[GCV_THREADS];
  __shared__ gcv_u32 hits[GCV_WARPS];
  const int left = blockIdx.x * GCV_BLOCK_X * GCV_RUN, top = blockIdx.y * GCV_BLOCK_Y * GCV_ROWS;
  const int x = left + threadIdx.x * GCV_RUN, y = top + threadIdx.y * GCV_ROWS;
  const bool is_inside = x < a->launch.width && y < a->launch.height;
  GcvSamples samples;
  bool is_loaded = is_inside && !a->parameters.is_in_place;
  if (is_loaded)
    gcv_load_samples(a, x, y, samples);

  _Pragma("unroll 1") for (int first = 0; first < a->parameters.n_marks; first += GCV_THREADS) {
    const int index = first + GCV_THREAD;
    const GcvMark own = gcv_marks_of(a->routine.frame_data)[min(index, a->parameters.n_marks - 1)];
    const bool is_hit =
        index < a->parameters.n_marks &&
        gcv_touches_samples(&own, left, top, GCV_BLOCK_X * GCV_RUN, GCV_BLOCK_Y * GCV_ROWS);
    if (!__syncthreads_or(is_hit))
      continue;
    hits[GCV_THREAD / 32] = __ballot_sync(GCV_ALL_LANES, is_hit);
    if (is_hit)
      marks[GCV_THREAD] = own;
    __syncthreads();
    _Pragma("unroll 1") for (int warp = 0; is_inside && warp < GCV_WARPS; warp++) {
      for (gcv_u32 bits = hits[warp]; bits; bits &= bits - 1) {
        const GcvMark *mark = &marks[32 * warp + __ffs(bits) - 1];
        if (!gcv_touches_samples(mark, x, y, GCV_RUN, GCV_ROWS))
          continue;
        if (!is_loaded)
          gcv_load_samples(a, x, y, samples);
        is_loaded = true;
        gcv_paint_mark(a, *mark, x, y, samples);
      }
    }
  }
  if (is_loaded)
    gcv_store_samples(a, x, y, samples);
}
