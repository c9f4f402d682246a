/* Area means of many taps. OpenCV's order of additions allows no tree, so each pass gives a thread
 * one sum: first across every input row, into the workspace, and then down. */

#include "resize-shared.cuh"

GCV_INLINE GcvReal *gcv_row_totals(const GcvArguments *a, int channel, int x, int y) {
  return (GcvReal *)a->routine.workspace +
         ((gcv_u64)(y * GCV_TILES + channel) * a->parameters.x.length + x);
}

#if GCV_NUMBER == 0
GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvResizeAxis *axis = &a->parameters.x;
  const int x = blockIdx.x * GCV_BLOCK_X + threadIdx.x;
  const int y = blockIdx.y * GCV_BLOCK_Y + threadIdx.y + a->parameters.y.first_source;
  if (x >= axis->length || y > a->parameters.y.last_source)
    return;

  const int first = gcv_entries(a, x)->s32;
  GcvReal totals[GCV_TILES] = {};
  _Pragma("unroll 4") for (int k = 0; k < axis->taps; k++) {
    const GcvPixel pixel = gcv_gather_pixel(a, gcv_resize_clamp(axis, first + k), y);
    const gcv_f32 weight = gcv_entries(a, gcv_resize_weights(axis, k) + x)->f32;
    GCV_EACH (c, GCV_TILES)
      totals[c] = gcv_add_across(k, totals[c], &pixel, c, weight);
  }
  GCV_EACH (c, GCV_TILES)
    *gcv_row_totals(a, c, x, y) = totals[c];
}
#else
typedef struct __align__(16) {
  GcvReal totals[GCV_RUN];
}
GcvRunTotals;

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvResizeAxis *axis = &a->parameters.y;
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN;
  const int y = blockIdx.y * GCV_BLOCK_Y + threadIdx.y;
  if (x >= a->launch.width || y >= a->launch.height)
    return;

  const int first = gcv_entries(a, axis->offset + y)->s32;
  GcvReal totals[GCV_TILES][GCV_RUN] = {};
  _Pragma("unroll 4") for (int k = 0; k < axis->taps; k++) {
    const gcv_f32 weight = gcv_entries(a, gcv_resize_weights(axis, k) + y)->f32;
    GCV_EACH (c, GCV_TILES) {
      const GcvRunTotals run =
          *(const GcvRunTotals *)gcv_row_totals(a, c, x, gcv_resize_clamp(axis, first + k));
      GCV_EACH (i, GCV_RUN)
        totals[c][i] = gcv_add_tap(k, totals[c][i], run.totals[i], weight);
    }
  }
  GcvExchange exchange;
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_RUN)
      exchange.results[c][i] = gcv_result_of_total(a, totals[c][i]);
  gcv_emit_padded(a, x, y, &exchange);
}
#endif
