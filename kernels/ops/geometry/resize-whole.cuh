/* Area means of bytes whose weights are small whole numbers, as at 3:1 or 5:2. Exact sums allow any
 * order, so this goes down first, with two samples in each word, and then across what is left. */
#pragma once

#include "box.cuh"
#include "resize-shared.cuh"

#ifdef GCV_PLAIN_INPUT
#define GCV_WHOLE_LOADS 4
#else
#define GCV_WHOLE_LOADS 2
#endif
#define GCV_SUM_SIZE (2 * GCV_PIXEL_SIZE)

GCV_INLINE gcv_u32 gcv_whole_weight(const GcvArguments *a, const GcvResizeAxis *axis, int tap,
                                    int position) {
  const gcv_u32 at = a->parameters.whole.offset + gcv_resize_weights(axis, tap) + position;
  return ((const gcv_u32 *)a->routine.table)[at];
}

/* For a run of the input's columns. */
GCV_INLINE void gcv_sum_down(const GcvArguments *a, int x, int y, gcv_u32 *sums) {
  const GcvResizeAxis *axis = &a->parameters.y;
  const int first = gcv_entries(a, axis->offset + y)->s32;
  _Pragma("unroll 1") for (int k = 0; k < axis->taps; k += GCV_WHOLE_LOADS) {
    GcvFetchedPixels fetched[GCV_WHOLE_LOADS];
    gcv_u32 weights[GCV_WHOLE_LOADS];
    GCV_EACH (i, GCV_WHOLE_LOADS) {
      if (i > 0 && k + i >= axis->taps)
        break;
      gcv_fetch_pixels(a, x, min(first + k + i, axis->last_source), &fetched[i]);
      weights[i] = gcv_whole_weight(a, axis, k + i, y);
    }
    GCV_EACH (i, GCV_WHOLE_LOADS) {
      if (i > 0 && k + i >= axis->taps)
        return;
      gcv_u32 words[GCV_BOX_RUN_WORDS];
      gcv_finish_pixels(a, x, min(first + k + i, axis->last_source), &fetched[i], words);
      GCV_EACH (w, 2 * GCV_BOX_RUN_WORDS)
        sums[w] += __byte_perm(words[w / 2], 0, w % 2 ? 0x4342 : 0x4140) * weights[i];
    }
  }
}

/* The row would hold the input's column 0 at its start. */
GCV_INLINE void gcv_sum_across(const GcvArguments *a, const gcv_u8 *row, int x,
                               GcvExchange *exchange) {
  const GcvResizeAxis *axis = &a->parameters.x;
  gcv_u32 firsts[GCV_RUN], weights[GCV_RUN], totals[GCV_RUN][GCV_WORDS(GCV_SUM_SIZE)] = {};
  const GcvResizeEntry *entries = gcv_entries(a, x);
  gcv_read_run(entries, sizeof firsts, firsts);
  entries += (gcv_u32)a->parameters.whole.offset;
  _Pragma("unroll 1") for (int k = 0; k < axis->taps; k++, row += GCV_SUM_SIZE) {
    entries += (gcv_u32)axis->length;
    gcv_read_run(entries, sizeof weights, weights);
    GCV_EACH (i, GCV_RUN) {
      gcv_u32 sums[GCV_WORDS(GCV_SUM_SIZE)];
      gcv_read_run(row + (int)firsts[i] * GCV_SUM_SIZE, GCV_SUM_SIZE, sums);
      GCV_EACH (w, GCV_WORDS(GCV_SUM_SIZE))
        totals[i][w] += sums[w] * weights[i];
    }
  }
  /* The product, rounded once, and then rounded into the low byte. */
  const gcv_f32 scale = a->parameters.whole.scale;
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_RUN)
      exchange->results[c][i] =
          __float_as_int(fmaf(gcv_get_biased(totals[i], 2 * c, 2), scale, -GCV_FLOAT_BIAS * scale) +
                         GCV_FLOAT_BIAS);
}

GCV_INLINE void gcv_resize_by_whole_weights(const GcvArguments &arguments) {
  const GcvResizeTable *table = &arguments.parameters;
  const int left = blockIdx.x << table->whole.columns_shift, top = blockIdx.y * table->block_rows;
  const int rows = min(table->block_rows, arguments.launch.height - top);
  const GcvResizeEntry *firsts = gcv_entries(&arguments, left);
  const int start = firsts[0].s32 & -GCV_TILE_RUN;
  const int last = min(firsts[(1 << table->whole.columns_shift) - 1].s32 + table->x.taps - 1,
                       table->x.last_source);
  const int runs = (gcv_u32)(last - start) / GCV_TILE_RUN + 1;
  const gcv_u32 inverse = gcv_inverse_of(runs);
  gcv_u8 *tile = (gcv_u8 *)gcv_shared;
  const GcvResizeEntry *tops = gcv_entries(&arguments, table->y.offset + top);
  gcv_prefetch_box(&arguments, start, tops->s32, last + 1 - start,
                   tops[rows - 1].s32 + table->y.taps - tops->s32, 3 * GCV_PIXEL_SIZE);

  GCV_BEGIN(a);
  _Pragma("unroll 1") for (int index = GCV_THREAD; index < rows * runs; index += GCV_THREADS) {
    const int row = gcv_divide_by_inverse(index, inverse),
              column = (index - row * runs) * GCV_TILE_RUN;
    gcv_u32 sums[2 * GCV_BOX_RUN_WORDS] = {};
    gcv_sum_down(a, start + column, top + row, sums);
    gcv_write_run(tile + row * table->whole.pitch + column * GCV_SUM_SIZE, sizeof sums, sums);
  }
  __syncthreads();

  const int shift = table->whole.columns_shift;
  const int x = left + (GCV_THREAD * GCV_RUN & (1 << shift) - 1);
  _Pragma("unroll 1") for (int row = GCV_THREAD * GCV_RUN >> shift; row < rows;
                           row += GCV_THREADS * GCV_RUN >> shift) {
    GcvExchange exchange;
    gcv_sum_across(a, tile + (row * table->whole.pitch - start * GCV_SUM_SIZE), x, &exchange);
    gcv_emit_padded(a, x, top + row, &exchange);
  }
}
