/* Blocks share out an area's runs. A block's x is its share, and its y the tile. The file that
 * includes this defines gcv_visit(). */
#include "cursor.cuh"
#include "input.cuh"
#include "team.cuh"

#define GCV_RUN_WORDS (GCV_TILE_RUN_BYTES / 4)
#define GCV_WHOLE_RUN ((1 << GCV_TILE_RUN) - 1)
#define GCV_LOADS (sizeof(GcvFetchedTile) <= 24 ? 4 : sizeof(GcvFetchedTile) <= 48 ? 2 : 1)

/* `counted` has a bit for each of the run's pixels that is in the area. */
GCV_INLINE void gcv_visit(const GcvArguments *a, GcvVisitor *visitor,
                          gcv_u32 words[][GCV_RUN_WORDS], int counted);

GCV_INLINE void gcv_visit_run(const GcvArguments *a, GcvVisitor *visitor, GcvArea area, int x,
                              int y, const GcvFetchedTile *fetched) {
  gcv_u32 words[GCV_TILES][GCV_RUN_WORDS];
  gcv_finish_tile(a, x, y, fetched, words);
  const int before = area.x - x, after = x + GCV_TILE_RUN - (area.x + area.width);
  if (before <= 0 && after <= 0)
    gcv_visit(a, visitor, words, GCV_WHOLE_RUN);
  else
    gcv_visit(a, visitor, words, GCV_WHOLE_RUN << max(before, 0) & GCV_WHOLE_RUN >> max(after, 0));
}

GCV_INLINE GcvRunCursor gcv_start_share(const GcvArguments *a, GcvArea area) {
  return gcv_cursor_start(blockIdx.x * GCV_THREADS + GCV_THREAD, GCV_SHARES * GCV_THREADS,
                          (gcv_u32)(area.x % GCV_TILE_RUN + area.width + GCV_TILE_RUN - 1) /
                              GCV_TILE_RUN);
}

/* Waits for the frames, with the thread's first runs on their way. */
GCV_INLINE void gcv_await_share(const GcvArguments *a) {
  if (GCV_STARTS_EARLY) {
    const GcvArea area = a->parameters.area;
    const GcvTileWalk tile = gcv_tile_walk(&a->parameters, GCV_IS_TILED ? blockIdx.y : 0);
    const int left = tile.x, top = tile.y;
    const int rows = min(area.height, a->routine.input_height - top);
    GcvRunCursor cursor = gcv_start_share(a, area);
#pragma unroll 1
    for (int k = 0; k < 8 && cursor.row < rows; k++, gcv_cursor_advance(&cursor))
      gcv_prefetch_tile(a, (left & -GCV_TILE_RUN) + cursor.column * GCV_TILE_RUN, top + cursor.row);
  }
  gcv_await_previous();
  if (!GCV_IS_ONE_PASS)
    gcv_let_next_start();
}

GCV_INLINE void gcv_visit_area(const GcvArguments *a, GcvVisitor *visitor, GcvArea area) {
  const int left = area.x & -GCV_TILE_RUN;
  GcvRunCursor cursor = gcv_start_share(a, area);
  while (cursor.row < area.height) {
    GcvFetchedTile fetched[GCV_LOADS];
    int xs[GCV_LOADS], rows[GCV_LOADS];
    GCV_EACH (k, GCV_LOADS) {
      xs[k] = left + cursor.column * GCV_TILE_RUN;
      rows[k] = cursor.row;
      gcv_fetch_tile(a, xs[k], area.y + min(rows[k], area.height - 1), &fetched[k]);
      gcv_cursor_advance(&cursor);
    }
    GCV_EACH (k, GCV_LOADS)
      if (rows[k] < area.height)
        gcv_visit_run(a, visitor, area, xs[k], area.y + rows[k], &fetched[k]);
  }
}
