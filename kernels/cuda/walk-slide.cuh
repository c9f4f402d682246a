/* Small windows, whose size is a constant. A thread slides down its columns of the tile. Each row
 * joins the running totals of all the output rows that it touches, and the oldest is then done. */
#include "tile.cuh"

#include "fold.cuh"

/* The pixels that a thread reads on either side of its run. */
#define GCV_BEFORE ((GCV_ANCHOR_X + GCV_RUN - 1) / GCV_RUN * GCV_RUN)
#define GCV_AFTER ((GCV_WINDOW_WIDTH - GCV_ANCHOR_X + GCV_RUN - 2) / GCV_RUN * GCV_RUN)
#define GCV_RUN_BYTES (GCV_RUN * GCV_SAMPLE_SIZE)
#define GCV_RUNS_READ ((GCV_BEFORE + GCV_AFTER) / GCV_RUN + 1)

/* Folds one row of a window's taps over the samples from `first` on. */
GCV_INLINE GcvTotal gcv_fold_row(const GcvArguments *a, int window, int row, GcvTotal total,
                                 const gcv_u32 *words, int first) {
#ifdef GCV_DOT
  /* The host has shifted the taps to each of the four bytes, so the samples stay where they are. */
  const gcv_u32 *taps = a->packed[window][row][first % 4];
  GCV_EACH (k, (first % 4 + GCV_WINDOW_WIDTH + 3) / 4)
    total = GCV_DOT(words[first / 4 + k], taps[k], (gcv_u32)total);
#else
  const gcv_u64 masks[] = GCV_MASKS;
  GCV_EACH (k, GCV_WINDOW_WIDTH)
    if (masks[window] >> (row * GCV_WINDOW_WIDTH + k) & 1)
      total = gcv_fold(total, gcv_lane_at(words, first + k),
                       GCV_TAP(window, row * GCV_WINDOW_WIDTH + k));
#endif
  return total;
}

GCV_INLINE void gcv_take_row(const GcvArguments *a, const GcvTile *tile, int column, int row,
                             GcvTotal totals[GCV_WINDOWS][GCV_WINDOW_HEIGHT][GCV_LANES]) {
  GCV_EACH (w, GCV_WINDOWS) {
    gcv_u32 words[GCV_RUNS_READ * GCV_RUN_BYTES / 4];
    const GCV_TILE_SAMPLE *from =
        gcv_tile_at(tile, gcv_tile_of_window(w), column - GCV_BEFORE, row);
    GCV_EACH (k, GCV_RUNS_READ)
      gcv_read_run(from + k * GCV_RUN, GCV_RUN_BYTES, words + k * GCV_RUN_BYTES / 4);

    GCV_EACH (lane, GCV_LANES) {
      const int first = GCV_BEFORE - GCV_ANCHOR_X + GCV_PIXEL_OF_LANE(lane);
      const GcvTotal across = gcv_fold_row(a, w, 0, gcv_fold_start(), words, first);
      GCV_EACH (age, GCV_WINDOW_HEIGHT) {
        const int k = GCV_WINDOW_HEIGHT - 1 - age;
        const GcvTotal total = k > 0 ? totals[w][k - 1][lane] : gcv_fold_start();
        totals[w][k][lane] = GCV_SEPARABLE
                                 ? gcv_fold(total, across, GCV_TAP(w, GCV_WINDOW_WIDTH + k))
                                 : gcv_fold_row(a, w, k, total, words, first);
      }
    }
  }
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const int rows = a->launch.rows / GCV_BLOCK_Y, top = blockIdx.y * a->launch.rows;
  GcvTile tile = gcv_tile_of_block(a, GCV_BLOCK_X * GCV_RUN, GCV_MARGIN,
                                   GCV_TILES * (GCV_BLOCK_X * GCV_RUN + 2 * GCV_MARGIN));
  tile.y = top - GCV_ANCHOR_Y;
  tile.rows = min(a->launch.rows, a->launch.height - top) + GCV_WINDOW_HEIGHT - 1;
  gcv_load_tile(a, &tile);

  const int column = GCV_MARGIN + threadIdx.x * GCV_RUN, first_row = threadIdx.y * rows;
  const int end_row = min(first_row + rows, a->launch.height - top);
  if (first_row >= end_row || tile.x + column >= a->launch.width)
    return;

  GcvTotal totals[GCV_WINDOWS][GCV_WINDOW_HEIGHT][GCV_LANES] = {{{0}}};
  GCV_EACH (k, GCV_WINDOW_HEIGHT - 1)
    gcv_take_row(a, &tile, column, first_row + k, totals);
#pragma unroll 1
  for (int row = first_row; row < end_row; row++) {
    GcvFetched fetched;
    gcv_fetch(a, tile.x + column, top + row, &fetched);
    gcv_take_row(a, &tile, column, row + GCV_WINDOW_HEIGHT - 1, totals);
    GcvExchange exchange;
    GCV_EACH (w, GCV_WINDOWS)
      gcv_set_results(a, w, totals[w][GCV_WINDOW_HEIGHT - 1], &exchange);
    gcv_finish(a, tile.x + column, top + row, &fetched, &exchange);
  }
}
