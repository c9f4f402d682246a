/* Leaves a separable window's results for the boxes in the workspace. A block makes a square of
 * them, while the rows that it needs pass through shared memory in bands. Sums of whole numbers are
 * exact in the real type that the host picks. */
#include "tile.cuh"

#include "boxes.cuh"

#if GCV_SOFT_DOUBLES && GCV_HAS_WHOLE_DOUBLES
typedef gcv_s64 GcvTotal;
#define gcv_total_of_sample(sample) (sample)
#define gcv_total_of_tap (gcv_s32) gcv_s64_from_whole_f64
#define gcv_multiply_add(sample, tap, total) ((sample) * (tap) + (total))
#define gcv_real_of_total gcv_f64_from_s64
#else
typedef GcvReal GcvTotal;
GCV_INLINE GcvTotal gcv_total_of_sample(GCV_TILE_SAMPLE sample) {
  /* As in fold.cuh, the conversion instruction is slower. */
  return GCV_SAMPLE_SIZE == 1 ? __int_as_float(0x4b400000 + (int)sample) - 12582912.F
                              : (GcvReal)sample;
}
#define gcv_total_of_tap(tap) (tap)
#define gcv_multiply_add fma
#define gcv_real_of_total(total) (total)
#endif

/* Adds the samples that lie `at` taps into the window of the first of four outputs. */
GCV_INLINE void gcv_take_samples(const GcvReal *taps, int at, const GcvTotal samples[GCV_TILES],
                                 GcvTotal totals[GCV_TILES][4]) {
  GCV_EACH (i, 4) {
    const GcvTotal tap = gcv_total_of_tap(__ldg(taps + (at - i)));
    /* Padding must not reach an infinity or a NaN beyond the window. */
    if (GCV_HAS_REALS && tap == 0)
      continue;
    GCV_EACH (c, GCV_TILES)
      totals[c][i] = gcv_multiply_add(samples[c], tap, totals[c][i]);
  }
}

typedef GcvTotal GcvRowSums[GCV_TILES][GCV_BOX_TILE];

GCV_INLINE void gcv_sum_rows(const GcvArguments *a, const GcvTile *tile, const GcvReal *taps,
                             GcvRowSums *row_sums) {
  const int row = GCV_THREAD / (GCV_BOX_TILE / 4), column = GCV_THREAD % (GCV_BOX_TILE / 4) * 4;
  if (row >= tile->rows)
    return;
  GcvTotal totals[GCV_TILES][4] = {};
#pragma unroll 4
  for (int at = 0; at < a->launch.window_width + GCV_TAP_PADDING; at++) {
    GcvTotal samples[GCV_TILES];
    GCV_EACH (c, GCV_TILES)
      samples[c] = gcv_total_of_sample(
          gcv_tile_at(tile, c, tile->margin - a->launch.anchor_x + column, row)[at]);
    gcv_take_samples(taps, at, samples, totals);
  }
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, 4)
      row_sums[row][c][column + i] = totals[c][i];
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvLaunch *launch = &a->launch;
  const GcvBoxes *boxes = &a->parameters;
  int block;
  const GcvEdges *edges = &gcv_box_of_block(boxes, &block)->edges;
  const int left = (edges->left & ~3) + block % gcv_tiles_across(edges) * GCV_BOX_TILE;
  const int top = edges->top + block / gcv_tiles_across(edges) * GCV_BOX_TILE;
  const int margin = gcv_box_tile_margin(launch->window_width, launch->anchor_x);
  GcvTile tile = gcv_tile_of_block(a, GCV_BOX_TILE, margin, gcv_box_tile_pitch(GCV_TILES, margin));
  tile.x = left - margin;
  GcvRowSums *row_sums = (GcvRowSums *)gcv_tile_at(&tile, 0, 0, boxes->band_rows);
  const GcvReal *row_taps = (const GcvReal *)a->routine.table + GCV_TAP_PADDING;
  const GcvReal *column_taps = row_taps + launch->window_width + GCV_TAP_PADDING;

  const int rows = min(GCV_BOX_TILE, edges->bottom - top), first_row = 4 * threadIdx.y;
  const int all_rows = rows + launch->window_height - 1;
  GcvTotal totals[GCV_TILES][4] = {};
  for (int band = 0; band < all_rows; band += boxes->band_rows) {
    tile.y = top - launch->anchor_y + band;
    tile.rows = min(boxes->band_rows, all_rows - band);
    gcv_load_tile(a, &tile);
    gcv_sum_rows(a, &tile, row_taps, row_sums);
    __syncthreads();
    const int end = min(band + tile.rows - first_row, launch->window_height + GCV_TAP_PADDING);
#pragma unroll 4
    for (int at = max(band - first_row, 0); at < end; at++) {
      GcvTotal samples[GCV_TILES];
      GCV_EACH (c, GCV_TILES)
        samples[c] = row_sums[first_row + at - band][c][threadIdx.x];
      gcv_take_samples(column_taps, at, samples, totals);
    }
  }

  const int x = left + threadIdx.x;
  GCV_EACH (i, 4) {
    if (x < edges->right && first_row + i < rows) {
      GCV_EACH (c, GCV_TILES)
        *gcv_window_result_at(a, c, x, top + first_row + i) =
            gcv_saturate(GCV_TYPED(gcv_scale_total)(boxes, gcv_real_of_total(totals[c][i])));
    }
  }
}
