/* Steps alone. A thread takes a run in each of GCV_ROWS rows, and loads them all before using any.
 */

GCV_KERNEL {
  GCV_BEGIN_EARLY(a);
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN;
  /* The shuffle shows the compiler that the warp takes every branch together. */
  const int warp = GCV_STORES_BY_WARP ? __shfl_sync(GCV_ALL_LANES, threadIdx.y, 0) : threadIdx.y;
  const int y = (blockIdx.y * GCV_BLOCK_Y + warp) * GCV_ROWS;
  GCV_EACH (row, GCV_STARTS_EARLY ? GCV_ROWS : 0)
    gcv_prefetch_run(a, x, min(y + row, a->launch.height - 1));
  gcv_await_frames();
  if ((!GCV_STORES_BY_WARP && x >= a->launch.width) ||
      (GCV_ALL_ROWS_INSIDE && y >= a->launch.height))
    return;

  /* Only this form of y + row shows the compiler that two rows have one row of chroma. */
  GcvFetched fetched[GCV_ROWS];
  GCV_EACH (row, GCV_ROWS)
    gcv_fetch(a, x,
              GCV_ALL_ROWS_INSIDE ? (y & -GCV_ROWS) | row : min(y + row, a->launch.height - 1),
              &fetched[row]);
  GCV_EACH (row, GCV_ROWS)
    if (GCV_ALL_ROWS_INSIDE || y + row < a->launch.height)
      gcv_finish(a, x, y + row, &fetched[row], 0);
}
