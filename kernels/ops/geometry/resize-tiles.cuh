/* A resize of any number of taps. OpenCV's order of additions allows no tree, so a thread makes
 * whole sums. A block filters the input rows of its tile across, into shared memory, and then those
 * down. Where they are too many, one launch does each way, with the workspace between them. */

#include "resize-shared.cuh"
#if GCV_MAY_BE_WHOLE
#include "resize-whole.cuh"
#endif

#define GCV_COLUMNS GCV_RESIZE_TILE_COLUMNS
#define GCV_RUNS (GCV_COLUMNS / GCV_RUN)
/* That a thread filters across at once. */
#define GCV_ROWS (GCV_RESIZE_TILE_ROWS / GCV_BLOCK_Y / 2)

typedef struct __align__(16) {
  GcvTotal totals[GCV_TILES][GCV_COLUMNS];
}
GcvFilteredRow;

GCV_INLINE GcvFilteredRow *gcv_workspace_rows(const GcvArguments *a) {
  return (GcvFilteredRow *)a->routine.workspace + blockIdx.x * a->routine.input_height;
}

/* Takes pixel i of each row's span. */
GCV_INLINE void gcv_weigh_across(bool is_first, const GcvSpan *spans, int i, GcvResizeEntry weight,
                                 GcvTotal totals[GCV_ROWS][GCV_TILES]) {
  GCV_EACH (r, GCV_ROWS)
    GCV_EACH (c, GCV_TILES) {
      const int at = i * GCV_SPAN_STEP + c * GCV_SAMPLE_SIZE;
#if GCV_METHOD == GCV_RESIZE_BYTES
      totals[r][c] = (is_first ? 0 : totals[r][c]) + gcv_get_u8(spans[r].words, at) * weight.s32;
#else
      totals[r][c] = gcv_add_across(!is_first, totals[r][c], spans[r].words, at, weight.f32);
#endif
    }
}

/* One span of taps, from tap k, of the thread's column. Spare rows repeat the last. */
GCV_INLINE void gcv_take_span(const GcvArguments *a, bool is_first, int first, int k, int row,
                              int last_row, GcvTotal totals[GCV_ROWS][GCV_TILES]) {
  const GcvResizeAxis *axis = &a->parameters.x;
  const int x = min(first + k, axis->last_source);
  const int end = min(first + axis->taps, axis->last_source + 1);
  GcvSpan spans[GCV_ROWS];
  GCV_EACH (r, GCV_ROWS)
    spans[r] = gcv_fetch_span(a, x, min(row + r, last_row), GCV_SPAN, end);
  const GcvResizeEntry *column = gcv_entries(a, blockIdx.x * GCV_COLUMNS + threadIdx.x);
  GcvResizeEntry weights[GCV_SPAN];
  GCV_EACH (i, GCV_SPAN)
    weights[i] = column[(gcv_u32)(min(k + i + 1, axis->taps) * axis->length)];
  GCV_EACH (r, GCV_ROWS)
    spans[r] = gcv_settle_span(spans[r], x);
  GCV_EACH (i, GCV_SPAN) {
    if (i > 0 && k + i >= axis->taps)
      return;
    gcv_weigh_across(is_first && i == 0, spans, i, weights[i], totals);
  }
}

GCV_INLINE void gcv_keep_rows(GcvFilteredRow *rows, int count,
                              const GcvTotal totals[GCV_ROWS][GCV_TILES]) {
  GCV_EACH (r, GCV_ROWS)
    GCV_EACH (c, GCV_TILES)
      if (r < count)
        rows[r].totals[c][threadIdx.x] = totals[r][c];
}

GCV_INLINE void gcv_weigh_down(bool is_first, const GcvFilteredRow *row, GcvResizeEntry weight,
                               GcvTotal totals[GCV_TILES][GCV_RUN]) {
  typedef struct __align__(16) {
    GcvTotal totals[GCV_RUN];
  }
  Run;
  GCV_EACH (c, GCV_TILES) {
    const Run run = ((const Run *)row->totals[c])[threadIdx.x % GCV_RUNS];
    GCV_EACH (i, GCV_RUN)
#if GCV_METHOD == GCV_RESIZE_BYTES
      totals[c][i] = (is_first ? GCV_RESIZE_HALF : totals[c][i]) + run.totals[i] * weight.s32;
#else
      totals[c][i] = gcv_add_tap(!is_first, totals[c][i], run.totals[i], weight.f32);
#endif
  }
}

/* The rows start with the input's `first_row`. */
GCV_INLINE void gcv_filter_down(const GcvArguments *a, const GcvFilteredRow *rows, int first_row,
                                int y, GcvTotal totals[GCV_TILES][GCV_RUN]) {
  const GcvResizeAxis *axis = &a->parameters.y;
  const GcvResizeEntry *entry = gcv_entries(a, axis->offset + y);
  const int first = entry->s32, taps = min(axis->taps, axis->last_source + 1 - first);
  rows += first - first_row;
  entry += (gcv_u32)axis->length;
  gcv_weigh_down(true, rows, *entry, totals);
#if GCV_METHOD == GCV_RESIZE_BYTES
  /* Spare taps weigh nothing. */
  GCV_EACH (k, GCV_RESIZE_MAX_BYTE_TAPS - 1)
    gcv_weigh_down(false, rows + min(k + 1, taps - 1), entry[(gcv_u32)((k + 1) * axis->length)],
                   totals);
#else
  _Pragma("unroll 1") for (int k = 1; k < taps; k++) {
    entry += (gcv_u32)axis->length;
    gcv_weigh_down(false, rows + k, *entry, totals);
  }
#endif
}

GCV_KERNEL {
#if GCV_MAY_BE_WHOLE
  if (arguments.parameters.whole.offset) {
    gcv_resize_by_whole_weights(arguments);
    return;
  }
#endif
  GcvFilteredRow *tile = (GcvFilteredRow *)gcv_shared;
  /* The table is no frame, so it can be read while the kernel before this one still runs. */
  const GcvResizeAxis *axis = &arguments.parameters.y;
  const int pass = arguments.parameters.pass, block_rows = arguments.parameters.block_rows;
  const int top = blockIdx.y * block_rows, bottom = min(top + block_rows, arguments.launch.height);
  const int first = gcv_entries(&arguments, blockIdx.x * GCV_COLUMNS + threadIdx.x)->s32;
  int first_row = axis->first_source + top, end_row = 0;
  if (pass == GCV_RESIZE_BOTH_WAYS) {
    first_row = gcv_entries(&arguments, axis->offset + top)->s32;
    end_row = gcv_entries(&arguments, axis->offset + bottom - 1)->s32 + axis->taps;
  } else if (pass == GCV_RESIZE_ONLY_ACROSS) {
    end_row = first_row + block_rows;
  }
  const int last_row = min(end_row - 1, axis->last_source);
  const int ahead = __shfl_sync(GCV_ALL_LANES, first, threadIdx.x % 4 * 8 + 4);
  if (pass == GCV_RESIZE_BOTH_WAYS)
    gcv_prefetch_pixel(&arguments, ahead,
                       max(last_row - (int)((gcv_u32)GCV_THREAD / 4), first_row));

  GCV_BEGIN(a);
  _Pragma("unroll 1") for (int row = first_row + threadIdx.y * GCV_ROWS; row <= last_row;
                           row += GCV_BLOCK_Y * GCV_ROWS) {
    GcvTotal totals[GCV_ROWS][GCV_TILES] = {};
    gcv_take_span(a, true, first, 0, row, last_row, totals);
    _Pragma("unroll 1") for (int k = GCV_SPAN; k < a->parameters.x.taps; k += GCV_SPAN)
        gcv_take_span(a, false, first, k, row, last_row, totals);
    if (pass == GCV_RESIZE_BOTH_WAYS)
      gcv_keep_rows(tile + (row - first_row), GCV_ROWS, totals);
    else
      gcv_keep_rows(gcv_workspace_rows(a) + row, last_row + 1 - row, totals);
  }
  if (pass == GCV_RESIZE_ONLY_ACROSS)
    return;
  __syncthreads();

  const int x = blockIdx.x * GCV_COLUMNS + threadIdx.x % GCV_RUNS * GCV_RUN;
  _Pragma("unroll 1") for (int y = top + (gcv_u32)GCV_THREAD / GCV_RUNS; y < bottom;
                           y += GCV_THREADS / GCV_RUNS) {
    GcvTotal totals[GCV_TILES][GCV_RUN] = {};
    if (pass == GCV_RESIZE_BOTH_WAYS)
      gcv_filter_down(a, tile, first_row, y, totals);
    else
      gcv_filter_down(a, gcv_workspace_rows(a), 0, y, totals);
    GcvExchange exchange;
    GCV_EACH (c, GCV_TILES)
      GCV_EACH (i, GCV_RUN)
#if GCV_METHOD == GCV_RESIZE_BYTES
        exchange.results[c][i] = gcv_resize_byte_of(totals[c][i]);
#else
        exchange.results[c][i] = gcv_result_of_total(a, totals[c][i]);
#endif
    gcv_emit_padded(a, x, y, &exchange);
  }
}
