/* Steps alone. A thread takes a run in each of GCV_ROWS rows, and loads them all before using any.
 */

GCV_KERNEL {
  GCV_BEGIN(a);
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN;
  const int y = (blockIdx.y * GCV_BLOCK_Y + threadIdx.y) * GCV_ROWS;
  if (x >= a->launch.width)
    return;

  GcvFetched fetched[GCV_ROWS];
  GCV_EACH (row, GCV_ROWS)
    gcv_fetch(a, x, min(y + row, a->launch.height - 1), &fetched[row]);
  GCV_EACH (row, GCV_ROWS)
    if (y + row < a->launch.height)
      gcv_finish(a, x, y + row, &fetched[row], 0);
}
