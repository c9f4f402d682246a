/* Gives the scores, or the part of the frame that matches best. */
#include "emit.cuh"

GCV_KERNEL {
  GCV_BEGIN(a);
#if GCV_RUN
  const GcvMatch *match = &a->parameters;
  const int x = (blockIdx.x * GCV_BLOCK_X + threadIdx.x) * GCV_RUN;
  const int y = blockIdx.y * GCV_BLOCK_Y + threadIdx.y;
  if (x >= a->launch.width || y >= a->launch.height)
    return;
  GcvExchange exchange;
  GCV_EACH (i, GCV_RUN) {
#if GCV_GIVES_MAP
    exchange.results[0][i] = GCV_MATCH_AT(gcv_f32, scores_at)[(gcv_u64)y * match->pitch + x + i];
#else
    const GcvMatchResult *best = &GCV_MATCH_AT(GcvMatchTotals, totals_at)->result;
    GCV_EACH (c, GCV_CHANNELS)
      exchange.results[c][i] =
          GCV_MATCH_BYTES(c, best->y - match->top + y)[best->x - match->left + match->skew + x + i];
#endif
  }
  gcv_emit(a, x, y, &exchange);
#endif
}
