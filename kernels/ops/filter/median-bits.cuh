/* Large medians of one channel, found bit by bit from the top. The tile is turned into planes of
 * bits, so that a row of a window is one word, and the cost grows only with the window's height. A
 * thread keeps a word for each row, of the samples that match the median so far. */
#include "tile.cuh"

#include "median-keys.cuh"

#define GCV_BITS (8 * GCV_SAMPLE_SIZE)
#define GCV_COLUMNS 64
#define GCV_MARGIN 16
#define GCV_TILE_ROWS (GCV_ROWS + GCV_MOST_ROWS - 1)
#define GCV_SIGN_BIT ((GCV_KEY)((gcv_u64)GCV_IS_SIGNED << (GCV_BITS - 1)))

/* Sizes share a kernel, which leaves out the later rows two at a time. */
#define GCV_EACH_WINDOW_ROW(row)                                                                   \
  GCV_UNROLL for (int row = 0; row < GCV_MOST_ROWS;                                                \
                  row++) if (row <= GCV_MOST_ROWS / 2 + 1 ||                                       \
                             ((row - 1) | 1) < launch->window_height)

typedef uint2 GcvBitPlanes[GCV_BITS][GCV_TILE_ROWS];

/* The shuffle shows the compiler that the warp takes every branch together. */
GCV_INLINE int gcv_warp(void) {
  return __shfl_sync(~0U, threadIdx.y, 0);
}

GCV_INLINE void gcv_slice_tile(const GcvTile *tile, GcvBitPlanes planes) {
  for (int row = gcv_warp(); row < tile->rows; row += GCV_BLOCK_Y) {
    const GCV_KEY left = gcv_key_of(*gcv_tile_at(tile, 0, threadIdx.x, row)) ^ GCV_SIGN_BIT;
    const GCV_KEY right = gcv_key_of(*gcv_tile_at(tile, 0, 32 + threadIdx.x, row)) ^ GCV_SIGN_BIT;
#pragma unroll 8
    for (int bit = 0; bit < GCV_BITS; bit++) {
      const uint2 bits =
          make_uint2(__ballot_sync(~0U, left >> bit & 1), __ballot_sync(~0U, right >> bit & 1));
      if (threadIdx.x == 0)
        planes[bit][row] = bits;
    }
  }
}

GCV_INLINE GCV_KEY gcv_select_median(const GcvLaunch *launch, const GcvBitPlanes planes, int top) {
  const int first_column = GCV_MARGIN + threadIdx.x - launch->anchor_x;
  gcv_u32 matching[GCV_MOST_ROWS];
  GCV_EACH (row, GCV_MOST_ROWS)
    matching[row] = row < launch->window_height ? (1U << launch->window_width) - 1 : 0;

  int rank = launch->window_width * launch->window_height / 2;
  gcv_u64 median = 0;
#pragma unroll 1
  for (int bit = GCV_BITS - 1; bit >= 0; bit--) {
    gcv_u32 zeros[GCV_MOST_ROWS];
    int count = 0;
    GCV_EACH_WINDOW_ROW (row) {
      const uint2 bits = planes[bit][top + row];
      zeros[row] = matching[row] & ~(gcv_u32)(((gcv_u64)bits.y << 32 | bits.x) >> first_column);
      count += __popc(zeros[row]);
    }
    const bool is_one = count <= rank;
    rank -= is_one ? count : 0;
    median = 2 * median + is_one;
    GCV_EACH_WINDOW_ROW (row)
      matching[row] = zeros[row] ^ (matching[row] & -(gcv_u32)is_one);
  }
  const GCV_KEY key = (GCV_KEY)median ^ GCV_SIGN_BIT;
  return GCV_SAMPLE_SIZE < 4 ? (GCV_KEY)(GCV_TILE_SAMPLE)key : key;
}

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ GcvBitPlanes planes;
  GcvTile tile = gcv_tile_of_block(a, 32, GCV_MARGIN, GCV_COLUMNS);
  tile.y = blockIdx.y * GCV_ROWS - a->launch.anchor_y;
  tile.rows = GCV_ROWS + a->launch.window_height - 1;
  gcv_load_tile(a, &tile);
  gcv_slice_tile(&tile, planes);
  __syncthreads();

#pragma unroll 1
  for (int row = gcv_warp(); row < GCV_ROWS; row += GCV_BLOCK_Y) {
    const GCV_KEY median = gcv_select_median(&a->launch, planes, row);
    GcvExchange exchange;
    GCV_EACH (i, GCV_RUN)
      exchange.results[0][i] = gcv_result_of_key(__shfl_down_sync(~0U, median, i));
    if (threadIdx.x % GCV_RUN == 0)
      gcv_emit(a, blockIdx.x * 32 + threadIdx.x, blockIdx.y * GCV_ROWS + row, &exchange);
  }
}
