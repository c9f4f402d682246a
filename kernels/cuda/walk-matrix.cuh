/* Large separable sums of bytes, exactly, on the integer matrix units. Each pass is a product with
 * a band of the taps, which the host has laid out for each lane.
 *
 * A warp takes a strip 4 * GCV_RUN pixels wide down the frame, 16 rows at a time. The row pass
 * leaves its sums transposed, which is how the column pass wants them, so they stay in registers:
 * the low bytes in one matrix and the high bytes in another. */
#include "tile.cuh"

#include "fold.cuh"

#define GCV_STRIP (4 * GCV_RUN)
#define GCV_QUADS (GCV_RUN / 4)

typedef struct {
  gcv_u32 across[GCV_QUADS][GCV_STEPS_ACROSS][4];
  gcv_u32 down[GCV_STEPS_DOWN][2];
} GcvBands;

/* The sums of 16 rows, for each pair of a lane's columns. */
typedef struct {
  gcv_u32 low[GCV_RUN / 2], high[GCV_RUN / 2];
} GcvRowSums;

GCV_INLINE GcvRowSums gcv_sum_across(const GcvBands *bands, const GCV_TILE_SAMPLE *from,
                                     int pitch) {
  gcv_s32 sums[2][GCV_QUADS][4] = {{{0}}};
  GCV_EACH (half, 2) {
    GCV_EACH (step, GCV_STEPS_ACROSS) {
      gcv_u32 samples[2];
      gcv_read_run(from + 8 * half * pitch + 32 * step, 8, samples);
      GCV_EACH (quad, GCV_QUADS)
        gcv_multiply_32(sums[half][quad], bands->across[quad][step], samples);
    }
  }

  GcvRowSums split;
  GCV_EACH (pair, GCV_RUN / 2) {
    const gcv_s32 *upper = sums[0][pair / 2] + pair % 2 * 2,
                  *lower = sums[1][pair / 2] + pair % 2 * 2;
    const gcv_u32 first = __byte_perm(upper[0], upper[1], 0x5140);
    const gcv_u32 second = __byte_perm(lower[0], lower[1], 0x5140);
    split.low[pair] = __byte_perm(first, second, 0x5410);
    split.high[pair] = __byte_perm(first, second, 0x7632);
  }
  return split;
}

/* Not gcv_multiply_32(): where half of its b lives on to the next 16 rows, CUDA 13.0's assembler
 * may put the product in that register. */
GCV_INLINE void gcv_sum_down(const GcvBands *bands, const GcvRowSums *rows,
                             GcvTotal totals[2][GCV_RUN]) {
  GCV_EACH (pair, GCV_RUN / 2) {
    gcv_s32 low[4] = {0}, high[4] = {0};
    GCV_EACH (step, GCV_STEPS_DOWN) {
      gcv_multiply_16(low, bands->down[step], rows[step].low[pair]);
      gcv_multiply_16(high, bands->down[step], rows[step].high[pair]);
    }
    GCV_EACH (k, 4)
      totals[k / 2][2 * pair + k % 2] = high[k] * 256 + low[k];
  }
}

GCV_KERNEL {
  GCV_BEGIN_EARLY(a);
  const GcvLaunch *launch = &a->launch;
  const int lane = threadIdx.x, strip = threadIdx.y * GCV_STRIP;
  GcvTile tile = gcv_tile_of_block(a, GCV_BLOCK_Y * GCV_STRIP, launch->margin, launch->pitch);
  /* A window that is small for its class has only zeros in the first steps down. */
  const int top = blockIdx.y * launch->rows, lag = (launch->window_height + 14) / 16 * 16;
  gcv_await_tile(a, &tile, top - launch->anchor_y, min(launch->band_rows, launch->rows + lag));

  GcvBands bands;
  GCV_EACH (k, (int)sizeof bands / 8)
    gcv_read_run((const uint2 *)launch->table + k * 32 + lane, 8, (gcv_u32 *)&bands + 2 * k);
  const int output_rows = min(launch->rows, launch->height - top);
  const int column = launch->margin + strip - (launch->anchor_x + 7) / 8 * 8 + lane % 4 * 8;
  GcvRowSums rows[GCV_WINDOWS][GCV_STEPS_DOWN] = {{{{0}}}};

  for (int band = 0; band < output_rows + lag; band += launch->band_rows) {
    tile.y = top - launch->anchor_y + band;
    tile.rows = min(launch->band_rows, output_rows + launch->window_height - 1 - band);
    tile.next_band = band + launch->band_rows < output_rows + lag ? launch->band_rows : 0;
    if (band > 0)
      __syncthreads();
    if (tile.rows > 0)
      gcv_load_tile(a, &tile);

#pragma unroll 1
    for (int row = band; row < min(band + launch->band_rows, output_rows + lag); row += 16) {
      GCV_EACH (w, GCV_WINDOWS) {
        GCV_EACH (step, GCV_STEPS_DOWN - 1)
          rows[w][step] = rows[w][step + 1];
        rows[w][GCV_STEPS_DOWN - 1] = gcv_sum_across(
            &bands, gcv_tile_at(&tile, gcv_tile_of_window(w), column, row - band + lane / 4),
            tile.pitch);
      }
      if (row < lag)
        continue;

      GcvExchange exchanges[2];
      GCV_EACH (w, GCV_WINDOWS) {
        GcvTotal totals[2][GCV_RUN];
        gcv_sum_down(&bands, rows[w], totals);
        GCV_EACH (half, 2)
          gcv_set_results(a, w, totals[half], &exchanges[half]);
      }
      GCV_EACH (half, 2)
        gcv_emit(a, tile.x + tile.margin + strip + lane % 4 * GCV_RUN,
                 top + row - lag + 8 * half + lane / 4, &exchanges[half]);
    }
  }
}
