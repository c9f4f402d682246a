/* The kernel of the routine in contracts.c. */
#include "emit.cuh"

GCV_KERNEL {
  GCV_BEGIN(a);
  const int x = threadIdx.x * GCV_RUN, y = blockIdx.x, width = a->launch.width;
  const GcvLookup *tile = &a->lookups[0];
  GcvExchange exchange = {};
  for (int i = 0; i < GCV_RUN && x + i < width; i++) {
    gcv_s32 *total = (gcv_s32 *)a->routine.state + y * width + x + i;
    *total = (a->routine.age ? *total : 0) +
             ((const gcv_s32 *)a->routine.frame_data)[y * width + x + i] +
             *(const gcv_u8 *)gcv_lookup_sample(tile, (x + i) % tile->width, y % tile->height);
    exchange.results[0][i] = *total;
  }
  gcv_emit(a, x, y, &exchange);
}
