/* A lane takes a run in each of GCV_ROWS rows, and the rows above and below. The warp's outermost
 * lanes only lend their pixels. Blocks start at odd rows, so that each pixel's colour is a
 * constant. */
#include "emit.cuh"
#include "input.cuh"
#include "mosaic.h"

#define GCV_WARP_MASK 0xffffffff

#if GCV_IS_REAL
typedef gcv_f32 GcvSample;
GCV_DEFINE_DEMOSAIC(gcv_demosaic, f32, f32)
#else
typedef gcv_u32 GcvSample;
GCV_DEFINE_DEMOSAIC(gcv_demosaic, u32, u32)
#endif

/* The run, between the pixels before and after it. */
GCV_INLINE void gcv_unpack_row(const GcvArguments *a, int x, int y, const GcvFetchedTile *fetched,
                               GcvSample row[GCV_RUN + 2]) {
  gcv_u32 words[1][GCV_TILE_RUN_BYTES / 4];
  gcv_finish_tile(a, x, y, fetched, words);
  GCV_EACH (i, GCV_RUN)
    row[1 + i] = GCV_TILE_GET(words[0], i * GCV_SAMPLE_SIZE);
  row[0] = __shfl_up_sync(GCV_WARP_MASK, row[GCV_RUN], 1);
  row[GCV_RUN + 1] = __shfl_down_sync(GCV_WARP_MASK, row[1], 1);
}

/* The first and last columns repeat their neighbours. */
GCV_INLINE void gcv_repeat_columns(int x, int last, GCV_RESULT results[GCV_RUN]) {
  const GCV_RESULT before = __shfl_up_sync(GCV_WARP_MASK, results[GCV_RUN - 1], 1);
  GCV_EACH (i, GCV_RUN)
    results[i] = x + i != last ? results[i] : i > 0 ? results[GCV_MAX(i - 1, 0)] : before;
  results[0] = x == 0 ? results[1] : results[0];
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const int lane = threadIdx.x, last_x = a->launch.width - 1, last_y = a->launch.height - 1;
  const int x = ((int)blockIdx.x * GCV_OWN_LANES + lane - 1) * GCV_RUN;
  const int top =
      1 + (blockIdx.y * GCV_BLOCK_Y + __shfl_sync(GCV_WARP_MASK, threadIdx.y, 0)) * GCV_ROWS;
  const bool is_at_side = blockIdx.x == 0 || blockIdx.x == gridDim.x - 1;

  GcvFetchedTile fetched[GCV_ROWS + 2];
  GCV_EACH (r, GCV_ROWS + 2)
    gcv_fetch_tile(a, x, min(top - 1 + r, last_y), &fetched[r]);
  GcvSample rows[GCV_ROWS + 2][GCV_RUN + 2];
  GCV_EACH (r, 2)
    gcv_unpack_row(a, x, min(top - 1 + r, last_y), &fetched[r], rows[r]);

  GCV_EACH (r, GCV_ROWS) {
    const int y = top + r;
    if (y >= last_y)
      return;
    gcv_unpack_row(a, x, y + 1, &fetched[r + 2], rows[r + 2]);
    GcvExchange exchange;
    GCV_EACH (i, GCV_RUN) {
      GcvSample colors[4];
      gcv_demosaic(&rows[r][1 + i], &rows[r + 1][1 + i], &rows[r + 2][1 + i], i + GCV_RED_X,
                   1 + r + GCV_RED_Y, colors);
      GCV_EACH (c, GCV_WINDOWS)
        exchange.results[c][i] = colors[GCV_WINDOWS == 1 ? 3 : c];
    }
    if (is_at_side) {
      GCV_EACH (c, GCV_WINDOWS)
        gcv_repeat_columns(x, last_x, exchange.results[c]);
    }
    if (lane < 1 || lane > GCV_OWN_LANES)
      continue;
      /* So do the first and last rows. */
#pragma unroll 1
    for (int to = y - (y == 1); to <= y + (y + 1 == last_y); to++)
      gcv_emit(a, x, to, &exchange);
  }
}
