/* Leaves the means of the boxes' cells in the workspace. A group of threads adds up each cell, in
 * an order that depends on nothing but the cell, so boxes that share it write the same number. */
#include "cursor.cuh"
#include "input.cuh"

#include "boxes.cuh"

#if GCV_IS_NARROW
typedef gcv_s64 GcvCellSum;
typedef gcv_s32 GcvRunSum;
#define gcv_plus(a, b) ((a) + (b))
#define gcv_widen(sample) (sample)
#define gcv_f64_from_sum gcv_f64_from_s64
#else
typedef gcv_f64 GcvCellSum, GcvRunSum;
GCV_IN_DOUBLES gcv_f64 gcv_plus(gcv_f64 a, gcv_f64 b) {
  return gcv_f64_add(a, b);
}
#define gcv_widen(sample)                                                                          \
  (GCV_SAMPLE_SIZE == 8 ? (sample)                                                                 \
   : GCV_HAS_REALS      ? gcv_f64_from_f32(sample)                                                 \
                        : gcv_f64_from_s32(sample))
#define gcv_f64_from_sum(sum) (sum)
#endif

GCV_IN_DOUBLES GcvReal gcv_mean_of(GcvCellSum sum, int area) {
  return GCV_PASTE(GCV_PASTE(gcv_, GCV_WORK),
                   _from_f64)(gcv_f64_divide(gcv_f64_from_sum(sum), gcv_f64_from_s32(area)));
}

GCV_INLINE void gcv_add_cell(const GcvArguments *a, const GcvEdges *cell, int thread, int threads,
                             GcvCellSum sums[GCV_TILES]) {
  const int left = cell->left & -GCV_TILE_RUN, rows = cell->bottom - cell->top;
  GcvRunCursor cursor =
      gcv_cursor_start(thread, threads, (cell->right - left + GCV_TILE_RUN - 1) / GCV_TILE_RUN);
  while (cursor.row < rows) {
    GcvFetchedTile fetched[GCV_TILE_LOADS];
    int xs[GCV_TILE_LOADS], ys[GCV_TILE_LOADS];
    GCV_EACH (k, GCV_TILE_LOADS) {
      xs[k] = left + cursor.column * GCV_TILE_RUN;
      ys[k] = cell->top + cursor.row;
      gcv_fetch_tile(a, xs[k], min(ys[k], cell->bottom - 1), &fetched[k]);
      gcv_cursor_advance(&cursor);
    }
    GCV_EACH (k, GCV_TILE_LOADS) {
      if (ys[k] >= cell->bottom)
        break;
      gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
      gcv_finish_tile(a, xs[k], ys[k], &fetched[k], words);
      const gcv_u32 inside =
          ~0U << max(cell->left - xs[k], 0) & (1U << min(cell->right - xs[k], GCV_TILE_RUN)) - 1;
      GCV_EACH (c, GCV_TILES) {
        GcvRunSum sum = 0;
        GCV_EACH (i, GCV_TILE_RUN)
          sum = gcv_plus(
              sum, inside >> i & 1 ? gcv_widen(GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE)) : 0);
        sums[c] = gcv_plus(sums[c], sum);
      }
    }
  }
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvBoxes *boxes = &a->parameters;
  int block;
  const GcvBlurBox *box = gcv_box_of_block(boxes, &block);
  const GcvCellRange across = gcv_cells_of_box(boxes, box, 0),
                     down = gcv_cells_of_box(boxes, box, 1);
  const int threads = gcv_threads_of_cell(box), thread = GCV_THREAD & (threads - 1);
  const gcv_u32 index = (gcv_u32)(block * GCV_THREADS + GCV_THREAD) >> (__ffs(threads) - 1);
  const int column = across.first + index % across.count, row = down.first + index / across.count;
  const GcvEdges cell = {(gcv_u16)gcv_cell_start(boxes, box, 0, column),
                         (gcv_u16)gcv_cell_start(boxes, box, 1, row),
                         (gcv_u16)gcv_cell_start(boxes, box, 0, column + 1),
                         (gcv_u16)gcv_cell_start(boxes, box, 1, row + 1)};
  const int area =
      row < down.first + down.count ? (cell.right - cell.left) * (cell.bottom - cell.top) : 0;

  GcvCellSum sums[GCV_TILES] = {};
  if (area > 0)
    gcv_add_cell(a, &cell, thread, threads, sums);
  for (int away = 1; away < min(threads, 32); away *= 2) {
    GCV_EACH (c, GCV_TILES)
      sums[c] = gcv_plus(sums[c], __shfl_xor_sync(~0U, sums[c], away));
  }
  __shared__ GcvCellSum warps[GCV_BLOCK_Y][GCV_TILES];
  if (threadIdx.x == 0) {
    GCV_EACH (c, GCV_TILES)
      warps[threadIdx.y][c] = sums[c];
  }
  __syncthreads();
  if (thread > 0 || area == 0)
    return;
  const int at = box->first_cell + row * box->n_cells[0] + column;
#pragma unroll 1
  for (int warp = 1; warp < threads / 32; warp++) {
    GCV_EACH (c, GCV_TILES)
      sums[c] = gcv_plus(sums[c], warps[threadIdx.y + warp][c]);
  }
  GCV_EACH (c, GCV_TILES) {
    ((GcvReal *)a->routine.workspace)[at * GCV_TILES + c] = gcv_mean_of(sums[c], area);
  }
}
