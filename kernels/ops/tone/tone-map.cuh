/* The pass after the statistics: each sample becomes what gcv_map() makes of it. */
#include "input.cuh"

/* By all threads, while the first loads are on their way. */
GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper);
GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y);

GCV_KERNEL {
  GCV_BEGIN(a);
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN;
  const int top = (blockIdx.y * GCV_BLOCK_Y + threadIdx.y) * GCV_ROWS;
  GcvFetchedTile inputs[GCV_ROWS];
  GcvFetched others[GCV_ROWS];
  GCV_EACH (row, GCV_ROWS) {
    gcv_fetch_tile(a, x, min(top + row, a->launch.height - 1), &inputs[row]);
    gcv_fetch(a, x, min(top + row, a->launch.height - 1), &others[row]);
  }
  GcvMapper mapper;
  gcv_prepare_map(a, &mapper);

  GCV_EACH (row, GCV_ROWS) {
    if (x >= a->launch.width || top + row >= a->launch.height)
      return;
    gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
    gcv_finish_tile(a, x, top + row, &inputs[row], words);
    GcvExchange exchange;
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (i, GCV_RUN)
        exchange.results[c][i] =
            gcv_map(a, &mapper, c, GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE), x + i, top + row);
    gcv_finish(a, x, top + row, &others[row], &exchange);
  }
}
