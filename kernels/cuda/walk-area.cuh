/* Weighted sums of any size. The host pads each row of taps to chunks of four that start on a
 * multiple of four pixels; a single column has chunks of one. */
#include "large.cuh"

#define GCV_CHUNK (GCV_IS_COLUMN ? 1 : 4)
#define GCV_SPAN (GCV_IS_COLUMN ? GCV_RUN : GCV_RUN + 4)
#define GCV_TAP_SIZE ((int)sizeof(GCV_TAP_TYPE))

/* `row` counts from the top of the window of the thread's first output. */
GCV_INLINE void gcv_take_chunk(const GcvArguments *a, const GcvTile *tile, int column, int tile_row,
                               int row, int chunk, bool serves_all, GcvTotals *totals) {
  gcv_u32 taps[GCV_ROWS][GCV_CHUNK * GCV_TAP_SIZE / 4];
  GCV_EACH (r, GCV_ROWS) {
    const int tap_row =
        serves_all ? row - r : min((gcv_u32)(row - r), (gcv_u32)a->launch.window_height - 1);
    gcv_read_run((const GCV_TAP_TYPE *)a->launch.table +
                     (tap_row * a->launch.tap_chunks + chunk) * GCV_CHUNK,
                 GCV_CHUNK * GCV_TAP_SIZE, taps[r]);
  }

  GcvTotal samples[GCV_WINDOWS][GCV_SPAN];
  GCV_EACH (w, GCV_WINDOWS) {
    gcv_u32 words[GCV_SPAN * GCV_SAMPLE_SIZE / 4];
    GCV_EACH (k, GCV_SPAN / 4)
      gcv_read_run(gcv_tile_at(tile, gcv_tile_of_window(w), column + 4 * (chunk + k), tile_row),
                   4 * GCV_SAMPLE_SIZE, words + k * GCV_SAMPLE_SIZE);
    GCV_EACH (i, GCV_SPAN)
      samples[w][i] = gcv_lane_at(words, i);
  }

  GCV_EACH (r, GCV_ROWS) {
    if (!serves_all && (gcv_u32)(row - r) >= (gcv_u32)a->launch.window_height)
      continue;
    GCV_EACH (k, GCV_CHUNK) {
      const GcvTotal tap = GCV_TOTAL_OF(GCV_TAP_GET(taps[r], k * GCV_TAP_SIZE));
      /* Padding must not reach an infinity or a NaN beyond the window. */
      if ((GCV_TILE_SAMPLE)0.5 != 0 && tap == 0)
        continue;
      GCV_EACH (w, GCV_WINDOWS)
        GCV_EACH (i, GCV_RUN)
          totals->lanes[r][w][i] = gcv_fold(totals->lanes[r][w][i], samples[w][i + k], tap);
    }
  }
}

GCV_INLINE void gcv_take_area_row(const GcvArguments *a, const GcvTile *tile, int column,
                                  int tile_row, int row, bool serves_all, GcvTotals *totals) {
#pragma unroll 1
  for (int chunk = 0; chunk < (GCV_IS_COLUMN ? 1 : a->launch.tap_chunks); chunk++)
    gcv_take_chunk(a, tile, column, tile_row, row, chunk, serves_all, totals);
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvLaunch *launch = &a->launch;
  GcvTile tile = gcv_tile_of_block(a, GCV_BLOCK_X * GCV_RUN, launch->margin, launch->pitch);
  const int column = launch->margin + threadIdx.x * GCV_RUN - (launch->anchor_x + 3) / 4 * 4;
  const int first_row = threadIdx.y * GCV_ROWS;
  const int all_rows = GCV_BLOCK_ROWS + launch->window_height - 1;
  GcvTotals totals;
  gcv_start_totals(&totals);

  for (int band = 0; band < all_rows; band += launch->band_rows) {
    tile.y = blockIdx.y * GCV_BLOCK_ROWS - launch->anchor_y + band;
    tile.rows = min(launch->band_rows, all_rows - band);
    if (band > 0)
      __syncthreads();
    gcv_load_tile(a, &tile);

    const int end = min(band + tile.rows, first_row + GCV_ROWS + launch->window_height - 1);
#pragma unroll 1
    for (int row = max(band, first_row); row < end; row++) {
      /* Most rows lie in the windows of all the thread's outputs, and need no branches. */
      const int own_row = row - first_row;
      if (own_row >= GCV_ROWS - 1 && own_row < launch->window_height)
        gcv_take_area_row(a, &tile, column, row - band, own_row, true, &totals);
      else
        gcv_take_area_row(a, &tile, column, row - band, own_row, false, &totals);
    }
  }
  gcv_emit_totals(a, &totals);
}
