/* Copies a piece of the frame, and fills its boxes from the workspace on the way. So the output is
 * written once, and never holds what a box hides. */
#include "input.cuh"

#include "boxes.cuh"

/* Bytes stay where they lie in their words, so that copying them takes no work. */
#define GCV_IS_PACKED (GCV_SAMPLE_SIZE == 1 && (GCV_TILE_SAMPLE)-1 > 0)

GCV_INLINE void gcv_unpack_run(const gcv_u32 *words, GCV_RESULT *results) {
  GCV_EACH (i, GCV_RUN)
    results[i] = GCV_IS_PACKED ? words[i / 4] : GCV_TILE_GET(words, i * GCV_SAMPLE_SIZE);
}

/* A mean is always in range, and adding 1.5 * 2^23 rounds quicker than the instruction for it. */
GCV_INLINE GCV_RESULT gcv_round_mean(GcvReal mean, int i) {
  if (GCV_SAMPLE_SIZE > 2)
    return gcv_saturate(mean);
  const gcv_u32 bits = __float_as_uint(mean + 12582912.F);
  return GCV_IS_PACKED ? (GCV_RESULT)(bits << i % 4 * 8) : (GCV_TILE_SAMPLE)bits;
}

GCV_INLINE void gcv_make_run(const GcvArguments *a, const GcvBlurBox *box, int x, int y,
                             GcvExchange *made) {
  if (GCV_FILL == GCV_FILL_WINDOW) {
    GCV_EACH (c, GCV_TILES) {
      gcv_u32 words[GCV_TILE_RUN_BYTES / 4];
      gcv_read_run(gcv_window_result_at(a, c, x, y), GCV_TILE_RUN_BYTES, words);
      gcv_unpack_run(words, made->results[c]);
    }
    return;
  }
  GcvReal samples[GCV_RUN * GCV_TILES];
  if (GCV_FILL != GCV_FILL_WHITE)
    GCV_TYPED(gcv_fill_from_cells)
  (&a->parameters, box, GCV_FILL == GCV_FILL_SPLINE, (const GcvReal *)a->routine.workspace,
   GCV_TILES, x, y, GCV_RUN, samples);
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_RUN)
      made->results[c][i] =
          gcv_round_mean(GCV_FILL == GCV_FILL_WHITE ? 255 : samples[i * GCV_TILES + c], i);
}

GCV_INLINE bool gcv_overlaps(const GcvEdges *edges, int x, int y, int width, int height) {
  return x < edges->right && x + width > edges->left && y < edges->bottom &&
         y + height > edges->top;
}

/* `near` has a bit for each box that the block meets. */
GCV_INLINE void gcv_fill_boxes(const GcvArguments *a, gcv_u64 near, int x, int y,
                               GcvExchange *exchange) {
  while (near) {
    const int weakest = 63 - __clzll(near);
    const GcvBlurBox *box = &a->parameters.list[weakest];
    near ^= 1ULL << weakest;
    if (!gcv_overlaps(&box->edges, x, y, GCV_RUN, 1))
      continue;
    GcvExchange made;
    gcv_make_run(a, box, x, y, &made);
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (i, GCV_RUN)
        if (x + i >= box->edges.left && x + i < box->edges.right)
          exchange->results[c][i] = made.results[c][i];
  }
}

GCV_INLINE void gcv_copy_run(const GcvArguments *a, gcv_u64 near, int x, int y,
                             const GcvFetchedTile *input, const GcvFetched *fetched) {
  gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
  gcv_finish_tile(a, x, y, input, words);
  GcvExchange exchange;
  GCV_EACH (c, GCV_TILES)
    gcv_unpack_run(words[c], exchange.results[c]);
  gcv_fill_boxes(a, near, x, y, &exchange);
  gcv_finish(a, x, y, fetched, &exchange);
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvBoxes *boxes = &a->parameters;
  const int width = GCV_BLOCK_X * GCV_RUN, height = GCV_BLOCK_Y * GCV_ROWS;
  const int left = boxes->piece.left + blockIdx.x * width, x = left + threadIdx.x * GCV_RUN;
  const int top = boxes->piece.top + blockIdx.y * height, y = top + threadIdx.y;
  const int last_row = boxes->piece.bottom - 1;
  GcvFetchedTile inputs[GCV_ROWS];
  GcvFetched fetched[GCV_ROWS];
  GCV_EACH (k, GCV_ROWS) {
    gcv_fetch_tile(a, x, min(y + k * GCV_BLOCK_Y, last_row), &inputs[k]);
    gcv_fetch(a, x, min(y + k * GCV_BLOCK_Y, last_row), &fetched[k]);
  }

  __shared__ gcv_u32 halves[2];
  if (GCV_THREAD < 64)
    halves[GCV_THREAD / 32] =
        __ballot_sync(~0U, GCV_THREAD < boxes->count && gcv_overlaps(&boxes->list[GCV_THREAD].edges,
                                                                     left, top, width, height));
  __syncthreads();
  const gcv_u64 near = (gcv_u64)halves[1] << 32 | halves[0];
  if (x >= boxes->piece.right)
    return;
  if (!near) {
    GCV_EACH (k, GCV_ROWS)
      if (y + k * GCV_BLOCK_Y <= last_row)
        gcv_copy_run(a, 0, x, y + k * GCV_BLOCK_Y, &inputs[k], &fetched[k]);
    return;
  }
#pragma unroll 1
  for (int row = y; row < top + height && row <= last_row; row += GCV_BLOCK_Y) {
    gcv_copy_run(a, near, x, row, &inputs[0], &fetched[0]);
    GCV_EACH (k, GCV_ROWS - 1) {
      inputs[k] = inputs[k + 1];
      fetched[k] = fetched[k + 1];
    }
  }
}
