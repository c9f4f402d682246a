/* The way out of a kernel that has no loads to start early. */
#pragma once

#if GCV_RUN
/* Hands a run of results to the steps after the window, if it lies in the frame. */
GCV_INLINE void gcv_emit(const GcvArguments *a, int x, int y, GcvExchange *exchange) {
  if (x < a->launch.width && y < a->launch.height) {
    GcvFetched fetched;
    gcv_fetch(a, x, y, &fetched);
    gcv_finish(a, x, y, &fetched, exchange);
  }
}
#endif
