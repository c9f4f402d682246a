/* A resize of up to four taps a side. A thread keeps the taps of some columns in registers, and
 * walks down some rows. Where output rows share input rows, those come from a box, and each is
 * filtered across once. Elsewhere a thread gathers its own pixels. */

#include "box.cuh"
#include "resize-shared.cuh"

/* Pairs of three-byte pixels take three loads and not four. */
#if GCV_METHOD == GCV_RESIZE_BYTES && GCV_TAPS == 2 && GCV_PLAIN_STEP == 3
#define GCV_GATHERS_SPANS 1
#else
#define GCV_GATHERS_SPANS 0
#endif

typedef struct {
  int columns[GCV_TAPS][GCV_RUN]; /* bytes into a row of the box, or else of the input's pixels */
  gcv_u32 weights[GCV_TAPS][GCV_RUN];
} GcvColumns;

typedef struct {
  GcvTotal totals[GCV_TILES][GCV_RUN];
} GcvFilteredRow;

GCV_INLINE GcvFootprint gcv_find_box(const GcvArguments *a, int top, int bottom) {
  const GcvResizeAxis *x = &a->parameters.x, *y = &a->parameters.y;
  const GcvResizeEntry *columns = gcv_entries(a, blockIdx.x * GCV_BLOCK_X * GCV_RUN);
  const int left = columns[0].s32, right = columns[GCV_BLOCK_X * GCV_RUN - 1].s32 + GCV_TAPS - 1;
  const int first = gcv_entries(a, y->offset + top)->s32;
  const int rows = gcv_entries(a, y->offset + bottom - 1)->s32 + GCV_TAPS - first;
  return gcv_box_around(gcv_resize_clamp(x, left), gcv_resize_clamp(x, right), first, rows, true);
}

/* Those of the lane's columns. Where it gathers, they are a warp apart, so that loads coalesce. */
GCV_INLINE void gcv_read_entries(const GcvArguments *a, bool has_box, int offset,
                                 gcv_u32 *entries) {
  const GcvResizeEntry *block = gcv_entries(a, offset + blockIdx.x * GCV_BLOCK_X * GCV_RUN);
  GCV_EACH (i, has_box ? 0 : GCV_RUN)
    entries[i] = (block + threadIdx.x)[i * GCV_BLOCK_X].s32;
  if (has_box)
    gcv_read_run(block + threadIdx.x * GCV_RUN, 4 * GCV_RUN, entries);
}

/* Trades results that are a warp apart for a run of neighbours. */
GCV_INLINE void gcv_collect_run(GcvExchange *exchange) {
  __shared__ __align__(16) GcvPixel rows[GCV_BLOCK_Y][32 * GCV_RUN];
  GcvPixel *row = rows[threadIdx.y], run[GCV_RUN];
  __syncwarp();
  GCV_EACH (i, GCV_RUN) {
    GcvPiece pieces[4 * GCV_PIXEL_WORDS] = {};
    GCV_EACH (c, GCV_TILES) {
      GCV_TILE_PUT(pieces, c, exchange->results[c][i]);
      pieces[c].at = GCV_RESULT_BYTE(i);
    }
    gcv_pack(pieces, GCV_SAMPLE_SIZE, sizeof(GcvPixel), row[i * 32 + threadIdx.x].words);
  }
  __syncwarp();
  gcv_read_run(row + threadIdx.x * GCV_RUN, sizeof run, (gcv_u32 *)run);
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_RUN)
      exchange->results[c][i] = GCV_RESULT_BYTE(i) ? (GCV_RESULT)(run[i].words[0] << 8 * (3 - c))
                                                   : gcv_sample_of(&run[i], c);
}

GCV_INLINE GcvColumns gcv_read_columns(const GcvArguments *a, bool has_box,
                                       const GcvFootprint *box) {
  const GcvResizeAxis *axis = &a->parameters.x;
  GcvColumns taps;
  gcv_u32 firsts[GCV_RUN];
  gcv_read_entries(a, has_box, 0, firsts);
  GCV_EACH (k, GCV_TAPS) {
    gcv_read_entries(a, has_box, gcv_resize_weights(axis, k), taps.weights[k]);
    GCV_EACH (i, GCV_RUN) {
      const int column = gcv_resize_clamp(axis, firsts[i] + k);
      taps.columns[k][i] = has_box ? gcv_box_column(box, column - box->x) : column;
    }
  }
  return taps;
}

GCV_INLINE GcvTotal gcv_weigh_across(const GcvColumns *taps, int i, const GcvPixel *pixels, int c) {
#if GCV_METHOD == GCV_RESIZE_COPY
  return gcv_sample_of(pixels, c);
#elif GCV_METHOD == GCV_RESIZE_BYTES
  const int inner = GCV_TAPS / 2 - 1, last = GCV_TAPS - 1;
  gcv_s32 total = gcv_weigh_pair(&pixels[inner], &pixels[inner + 1], c,
                                 taps->weights[inner][i] + (taps->weights[inner + 1][i] << 16), 0);
  /* A cubic's outer weights are never positive. */
  if (GCV_TAPS == 4)
    total -= gcv_weigh_pair(&pixels[0], &pixels[last], c,
                            -taps->weights[0][i] - (taps->weights[last][i] << 16), 0);
  return gcv_resize_bytes_across(GCV_TAPS, total);
#else
  GcvReal total = 0;
  GCV_EACH (k, GCV_TAPS)
    total = gcv_add_across(k, total, pixels[k].words, c * GCV_SAMPLE_SIZE,
                           __uint_as_float(taps->weights[k][i]));
  return total;
#endif
}

/* The row is the box's, or else the input's. */
GCV_INLINE GcvFilteredRow gcv_filter_row(const GcvArguments *a, bool has_box,
                                         const GcvFootprint *box, const GcvColumns *taps, int row) {
  GcvFilteredRow filtered;
  GCV_EACH (i, GCV_RUN) {
    GcvPixel pixels[GCV_TAPS];
    if (GCV_GATHERS_SPANS && !has_box) {
      const int x = taps->columns[0][i];
      const GcvSpan span = gcv_settle_span(
          gcv_fetch_span(a, x, row, GCV_TAPS, taps->columns[GCV_TAPS - 1][i] + 1), x);
      GCV_EACH (k, GCV_TAPS)
        pixels[k].words[0] = gcv_word_at(span.words, sizeof span, k * GCV_SPAN_STEP);
    }
    GCV_EACH (k, GCV_GATHERS_SPANS && !has_box ? 0 : GCV_TAPS)
      pixels[k] = has_box ? gcv_box_pixel(gcv_box_row(box, row) + taps->columns[k][i])
                          : gcv_gather_pixel(a, taps->columns[k][i], row);
    GCV_EACH (c, GCV_TILES)
      filtered.totals[c][i] = gcv_weigh_across(taps, i, pixels, c);
  }
  return filtered;
}

GCV_INLINE GCV_RESULT gcv_weigh_down(const GcvArguments *a, const GcvTotal *column,
                                     const gcv_s32 *weights) {
#if GCV_METHOD == GCV_RESIZE_COPY
  return column[0];
#elif GCV_METHOD == GCV_RESIZE_BYTES
  return gcv_resize_bytes_down(GCV_TAPS, column, weights);
#else
  GcvReal total = 0;
  GCV_EACH (k, GCV_TAPS)
    total = gcv_add_tap(k, total, column[k], __uint_as_float(weights[k]));
  return gcv_result_of_total(a, total);
#endif
}

GCV_INLINE void gcv_resize(const GcvArguments &arguments, bool has_box) {
  /* The table is no frame, so it can be read while the kernel before this one still runs. */
  const GcvResizeAxis *axis = &arguments.parameters.y;
  const int warp_rows = (gcv_u32)arguments.parameters.block_rows / GCV_BLOCK_Y,
            height = arguments.launch.height;
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN;
  const int block_top = blockIdx.y * GCV_BLOCK_Y * warp_rows,
            top = block_top + threadIdx.y * warp_rows;
  const GcvFootprint box =
      gcv_find_box(&arguments, block_top, min(block_top + GCV_BLOCK_Y * warp_rows, height));
  const GcvColumns taps = gcv_read_columns(&arguments, has_box, &box);
  /* Each lane holds the entries of one of the warp's rows. */
  gcv_s32 entries[1 + GCV_TAPS];
  GCV_EACH (k, 1 + GCV_TAPS)
    entries[k] = gcv_entries(&arguments, gcv_resize_weights(axis, k - 1) +
                                             min(top + (int)threadIdx.x, height - 1))
                     ->s32;

  GCV_BEGIN(a);
  if (has_box)
    gcv_load_box(a, &box, axis->first_source, axis->last_source, GCV_NO_BORDER);

  GcvFilteredRow rows[GCV_TAPS] = {};
  int next = box.y;
  _Pragma("unroll 1") for (int lane = 0; lane < warp_rows; lane++) {
    const int y = top + lane;
    const int first = __shfl_sync(~0U, entries[0], lane);
    gcv_s32 weights[GCV_TAPS];
    GCV_EACH (k, GCV_METHOD == GCV_RESIZE_COPY ? 0 : GCV_TAPS)
      weights[k] = __shfl_sync(~0U, entries[1 + k], lane);

    const bool is_picture = !GCV_HAS_PADDING || gcv_resize_reaches(axis, y);
    if (is_picture && has_box) {
      _Pragma("unroll 1") for (next = max(next, first); next < first + GCV_TAPS; next++) {
        GCV_EACH (k, GCV_TAPS - 1)
          rows[k] = rows[k + 1];
        rows[GCV_TAPS - 1] = gcv_filter_row(a, has_box, &box, &taps, next - box.y);
      }
    } else if (is_picture) {
      GCV_EACH (k, GCV_TAPS)
        rows[k] = gcv_filter_row(a, has_box, &box, &taps, gcv_resize_clamp(axis, first + k));
    }

    GcvExchange exchange;
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (i, GCV_RUN) {
        GcvTotal column[GCV_TAPS];
        GCV_EACH (k, GCV_TAPS)
          column[k] = rows[k].totals[c][i];
        exchange.results[c][i] = gcv_weigh_down(a, column, weights);
      }
    if (!has_box)
      gcv_collect_run(&exchange);
    gcv_emit_padded(a, x, y, &exchange);
  }
}

GCV_KERNEL {
  if (arguments.parameters.box_bytes)
    gcv_resize(arguments, true);
  else
    gcv_resize(arguments, false);
}
