#include "common/cpu/stage.h"

#include "common/rows/samples.h"
#include "common/rows/vectorized.h"

typedef union {
  gcv_s32 s32[GCV_ACCUMULATOR_MAX_RUN];
  gcv_f64 f64[GCV_ACCUMULATOR_MAX_RUN];
} Run;

GCV_VECTORIZED static void add_run(GcvAccumulator *accumulator, int wants, GcvDepth depth,
                                   Run *samples, const Run *subtracted, const gcv_s32 *counted,
                                   int n, int position) {
  if (gcv_depth_is_real(depth)) {
    for (int x = 0; x < n; x++)
      samples->f64[x] -= subtracted->f64[x];
    gcv_accumulator_add_real(accumulator, wants, samples->f64, counted, n, position);
  } else if (depth == GCV_S32) {
    gcv_s64 differences[GCV_ACCUMULATOR_MAX_RUN];
    for (int x = 0; x < n; x++)
      differences[x] = (gcv_s64)samples->s32[x] - subtracted->s32[x];
    gcv_accumulator_add_32(accumulator, wants, differences, counted, n, position);
  } else {
    for (int x = 0; x < n; x++)
      samples->s32[x] -= subtracted->s32[x];
    if (gcv_depths[depth].size == 1)
      gcv_accumulator_add_8(accumulator, wants, samples->s32, counted, n, position);
    else
      gcv_accumulator_add_16(accumulator, wants, samples->s32, counted, n, position);
  }
}

void gcv_cpu_measure(GcvAccumulator *accumulator, int wants, GcvDepth depth, const void *samples,
                     const void *subtracted, const guint8 *where, int n, int position) {
  const GcvDepth work = gcv_depth_is_real(depth) ? GCV_F64 : GCV_S32;
  Run run, subtracted_run = {.f64 = {0}};
  gcv_s32 counted[GCV_ACCUMULATOR_MAX_RUN];
  gcv_samples_fill(counted, &(gcv_s32){1}, sizeof(gcv_s32), GCV_ACCUMULATOR_MAX_RUN);

  for (int x = 0; x < n; x += GCV_ACCUMULATOR_MAX_RUN) {
    const int length = MIN(n - x, GCV_ACCUMULATOR_MAX_RUN);
    const gsize offset = (gsize)x * gcv_depths[depth].size;
    gcv_samples_convert(&run, work, (const guint8 *)samples + offset, depth, length);
    if (subtracted)
      gcv_samples_convert(&subtracted_run, work, (const guint8 *)subtracted + offset, depth,
                          length);
    if (where)
      gcv_samples_convert(counted, GCV_S32, where + x, GCV_U8, length);
    add_run(accumulator, wants, depth, &run, &subtracted_run, counted, length, position + x);
  }
}
