/* Counts, and hands the counters to the host. */
#include "count.cuh"

GCV_INLINE void gcv_conclude(const GcvArguments *a) {
  gcv_u32 *counters = gcv_counters(a, 0);
#pragma unroll 1
  for (int i = GCV_THREAD; i < GCV_TILES * a->parameters.bins; i += GCV_THREADS) {
    ((gcv_u32 *)a->routine.result)[i] = counters[i];
    counters[i] = 0;
  }
  __syncthreads();
  if (GCV_THREAD == 0)
    gcv_finish_result(&a->routine);
}
