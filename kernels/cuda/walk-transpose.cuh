/* A thread turns four columns of GCV_RUN rows of the tile into a run in each of four rows. */
#include "tile.cuh"

GCV_KERNEL {
  GCV_BEGIN(a);
  const int left = blockIdx.x * GCV_BLOCK_X * GCV_RUN, top = blockIdx.y * GCV_BLOCK_Y * 4;
  const GcvTile tile = {top,
                        left,
                        GCV_BLOCK_Y * 4,
                        min(GCV_BLOCK_X * GCV_RUN, a->launch.width - left),
                        a->launch.pitch,
                        0,
                        a->launch.height,
                        a->launch.width,
                        0};
  gcv_load_tile(a, &tile);

  gcv_u32 words[GCV_WINDOWS][GCV_RUN][GCV_SAMPLE_SIZE];
  GCV_EACH (w, GCV_WINDOWS)
    GCV_EACH (i, GCV_RUN)
      gcv_read_run(
          gcv_tile_at(&tile, gcv_tile_of_window(w), threadIdx.y * 4, threadIdx.x * GCV_RUN + i),
          4 * GCV_SAMPLE_SIZE, words[w][i]);
  GCV_EACH (row, 4) {
    GcvExchange exchange;
    GCV_EACH (w, GCV_WINDOWS)
      GCV_EACH (i, GCV_RUN)
        exchange.results[w][i] = GCV_TILE_GET(words[w][i], row * GCV_SAMPLE_SIZE);
    gcv_emit(a, left + threadIdx.x * GCV_RUN, top + threadIdx.y * 4 + row, &exchange);
  }
}
