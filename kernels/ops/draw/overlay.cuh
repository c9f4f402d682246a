/* A thread takes a run in a few rows. */
#include "emit.cuh"
#include "input.cuh"

GCV_KERNEL {
  GCV_BEGIN(a);
  const int lookups[] = GCV_LOOKUPS;
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN;
  const int top = (blockIdx.y * GCV_BLOCK_Y + threadIdx.y) * GCV_ROWS;
  if (x >= a->launch.width)
    return;
  GcvFetchedTile fetched[GCV_ROWS];
  GCV_EACH (row, GCV_ROWS)
    gcv_fetch_tile(a, x, min(top + row, a->launch.height - 1), &fetched[row]);
  GCV_EACH (row, GCV_ROWS) {
    const int y = top + row;
    gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
    gcv_finish_tile(a, x, min(y, a->launch.height - 1), &fetched[row], words);
    GcvExchange exchange;
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (i, GCV_RUN)
        exchange.results[c][i] = GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE);
    if (gcv_overlay_touches(&a->parameters, a->lookups, x, y, GCV_RUN)) {
      GCV_EACH (c, GCV_TILES)
        GCV_EACH (i, GCV_RUN)
          exchange.results[c][i] = GCV_FROM_REAL(
              gcv_overlay_sample(&a->parameters, &a->lookups[lookups[c]], &a->lookups[GCV_ALPHA],
                                 lookups[c] == GCV_ALPHA, GCV_SAMPLE_SIZE, GCV_X_SHIFT, GCV_Y_SHIFT,
                                 (gcv_f32)exchange.results[c][i], x + i, y));
    }
    gcv_emit(a, x, y, &exchange);
  }
}
