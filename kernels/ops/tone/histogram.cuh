/* Counts, and hands the counters to the host. */
#include "count.cuh"

#if GCV_HAS_FEW_BINS
/* A word holds two bins of 28 bits, and how many blocks have added to it. So the last one knows the
 * totals from its own addition, and no fence is needed. A bin can reach 2^28, but only then. */
GCV_INLINE void gcv_report(const GcvArguments *a) {
  const gcv_u32 *counts = gcv_count_in_block(a), mask = (1 << 28) - 1;
  const gcv_u32 channel = 2 * GCV_THREAD / GCV_FEW_BINS, bin = 2 * GCV_THREAD % GCV_FEW_BINS;
  if (channel >= GCV_TILES || bin >= a->parameters.bins)
    return;
  const gcv_u64 even = counts[2 * GCV_THREAD], odd = counts[2 * GCV_THREAD + 1];
  const gcv_u32 index = (channel * a->parameters.bins + bin) / 2;
  gcv_u64 *word = (gcv_u64 *)gcv_counters(a, 0) + index;
  const gcv_u64 before = atomicAdd(word, even + (odd << 28) + (1ULL << 56));
  if (before >> 56 == gridDim.x - 1) {
    const gcv_u64 low = (before & mask) + even, high = (before >> 28 & mask) + odd;
    ((gcv_u64 *)a->routine.result)[index] = high << 32 | low;
    *word = 0;
  }
}
#else
GCV_INLINE void gcv_report(const GcvArguments *a) {
  gcv_count(a);
  if (!gcv_is_last_block(a))
    return;
  uint2 *counters = (uint2 *)gcv_counters(a, 0);
#pragma unroll 1
  for (int i = GCV_THREAD; i < GCV_TILES * a->parameters.bins / 2; i += GCV_THREADS) {
    ((uint2 *)a->routine.result)[i] = counters[i];
    counters[i] = make_uint2(0, 0);
  }
}
#endif

GCV_KERNEL {
  gcv_clear_counters();
  GCV_BEGIN_EARLY(a);
  gcv_await_share(a);
  gcv_report(a);
}
