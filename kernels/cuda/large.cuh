/* What the area and doubling walks share: a thread keeps the totals of GCV_ROWS runs while the
 * window's rows pass through shared memory in bands. */
#pragma once

#include "tile.cuh"

#include "fold.cuh"

#define GCV_BLOCK_ROWS (GCV_BLOCK_Y * GCV_ROWS)

typedef struct {
  GcvTotal lanes[GCV_ROWS][GCV_WINDOWS][GCV_LANES];
} GcvTotals;

GCV_INLINE void gcv_start_totals(GcvTotals *totals) {
  GCV_EACH (r, GCV_ROWS)
    GCV_EACH (w, GCV_WINDOWS)
      GCV_EACH (lane, GCV_LANES)
        totals->lanes[r][w][lane] = gcv_fold_start();
}

GCV_INLINE void gcv_emit_totals(const GcvArguments *a, const GcvTotals *totals) {
  GCV_EACH (r, GCV_ROWS) {
    GcvExchange exchange;
    GCV_EACH (w, GCV_WINDOWS)
      gcv_set_results(a, w, totals->lanes[r][w], &exchange);
    gcv_emit(a, (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN,
             blockIdx.y * GCV_BLOCK_ROWS + threadIdx.y * GCV_ROWS + r, &exchange);
  }
}
