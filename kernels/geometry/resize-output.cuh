/* How both kinds of resize kernel end. */
#pragma once

#include "pixels.cuh"

GCV_INLINE const GcvResizeEntry *gcv_entries(const GcvArguments *a, int offset) {
  return (const GcvResizeEntry *)a->routine.table + offset;
}

GCV_INLINE GCV_RESULT gcv_result_of_total(const GcvArguments *a, GcvReal total) {
  return GCV_FROM_REAL(GCV_OF_REAL(gcv_resize_finish)(&a->parameters, GCV_METHOD, total));
}

GCV_INLINE void gcv_emit_padded(const GcvArguments *a, int x, int y, GcvExchange *exchange) {
  GCV_EACH (i, GCV_HAS_PADDING ? GCV_RUN : 0) {
    const bool is_inside =
        gcv_resize_reaches(&a->parameters.x, x + i) & gcv_resize_reaches(&a->parameters.y, y);
    GCV_EACH (c, GCV_TILES)
      exchange->results[c][i] = is_inside ? exchange->results[c][i] : gcv_border_result(a, c);
  }
  gcv_emit(a, x, y, exchange);
}
