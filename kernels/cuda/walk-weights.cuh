/* Sums of bytes with any whole weights, on the integer matrix units. Each row of the window is a
 * product with a band of its taps, for each of their GCV_DIGITS signed bytes.
 *
 * A warp takes a strip 16 pixels wide, in GCV_ROWS squares at a time, which share the bands. */
#include "tile.cuh"

#include "fold.cuh"

/* For each digit, and each pair of a lane's four columns. */
typedef struct {
  gcv_s32 sums[GCV_DIGITS][2][4];
} GcvSquare;

GCV_INLINE void gcv_weigh(const gcv_u32 bands[GCV_DIGITS][4], const gcv_u8 *from, int pitch,
                          GcvSquare *square) {
  gcv_u32 samples[4];
  GCV_EACH (k, 4)
    samples[k] = *(const gcv_u32 *)(from + k % 2 * 8 * pitch + k / 2 * 16);
  GCV_EACH (digit, GCV_DIGITS)
    GCV_EACH (pair, 2)
      gcv_multiply_signed(square->sums[digit][pair], samples, bands[digit] + 2 * pair);
}

GCV_INLINE void gcv_emit_squares(const GcvArguments *a, int x, int y, const GcvSquare *squares) {
  GCV_EACH (half, 2) {
    GcvExchange exchange;
    GCV_EACH (w, GCV_WINDOWS) {
      GCV_EACH (i, 4) {
        gcv_u32 total = 0;
        GCV_EACH (digit, GCV_DIGITS)
          total += (gcv_u32)squares[w].sums[digit][i / 2][2 * half + i % 2] << 8 * digit;
        exchange.results[w][i] = (gcv_s32)total;
      }
    }
    gcv_emit(a, x, y + 8 * half, &exchange);
  }
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvLaunch *launch = &a->launch;
  const int lane = threadIdx.x, x = threadIdx.y * 16 + lane % 4 * 4;
  const int top = blockIdx.y * launch->rows, rows = min(launch->rows, launch->height - top);
  GcvTile tile = gcv_tile_of_block(a, GCV_BLOCK_Y * 16, GCV_MARGIN, GCV_PITCH);
  tile.y = top - launch->anchor_y;
  tile.rows = rows + launch->window_height - 1;
  gcv_load_tile(a, &tile);

  const int column = GCV_MARGIN + x - (launch->anchor_x + 3) / 4 * 4;
#pragma unroll 1
  for (int row = 0; row < rows; row += 16 * GCV_ROWS) {
    GcvSquare squares[GCV_ROWS][GCV_WINDOWS] = {};
    const uint4 *table = (const uint4 *)launch->table + lane;
#pragma unroll 1
    for (int step = 0; step < launch->tap_chunks; step++) {
#pragma unroll 2
      for (int y = 0; y < launch->window_height; y++, table += 32 * GCV_DIGITS) {
        gcv_u32 bands[GCV_DIGITS][4];
        GCV_EACH (digit, GCV_DIGITS)
          gcv_read_run(table + 32 * digit, 16, bands[digit]);
        GCV_EACH (r, GCV_ROWS)
          GCV_EACH (w, GCV_WINDOWS)
            gcv_weigh(bands,
                      gcv_tile_at(&tile, gcv_tile_of_window(w), column + 32 * step,
                                  row + 16 * r + y + lane / 4),
                      tile.pitch, &squares[r][w]);
      }
    }
    GCV_EACH (r, GCV_ROWS)
      gcv_emit_squares(a, tile.x + tile.margin + x, top + row + 16 * r + lane / 4, squares[r]);
  }
}
