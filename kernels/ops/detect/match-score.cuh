/* A thread slides a window's sums down a strip of one column, and scores each place. The last block
 * to finish writes the best to the host. */
#include "together.cuh"

GCV_INLINE void gcv_add_row(const GcvArguments *a, int x, int y, int sign, GcvMatchSums *window) {
  const GcvMatch *match = &a->parameters;
  const gcv_u32 *sums = GCV_MATCH_AT(gcv_u32, row_sums_at) + (gcv_u64)y * match->pitch + x;
  const gcv_u64 plane_size = (gcv_u64)match->pitch * match->height;
  GCV_EACH (c, GCV_CHANNELS)
    window->sums[c] += sign * (int)__ldg(sums + c * plane_size);
  window->squares += sign * (int)__ldg(sums + GCV_CHANNELS * plane_size);
}

GCV_INLINE gcv_u64 gcv_score_strip(const GcvArguments *a, int column, int top) {
  const GcvMatch *match = &a->parameters;
  const int x = match->skew + column;
  const GcvMatchSums pattern = GCV_MATCH_AT(GcvMatchTotals, totals_at)->of_template;
  GcvMatchSums window = {};
  _Pragma("unroll 8") for (int row = 0; row < match->template_height - 1; row++)
      gcv_add_row(a, x, top + row, 1, &window);
  gcv_u64 best = 0;
  _Pragma("unroll 4") for (int y = top; y < min(top + GCV_MATCH_STRIP, match->rows); y++) {
    const gcv_u64 at = (gcv_u64)y * match->pitch;
    gcv_s64 products = 0;
    for (int plane = 0; plane < GCV_CHANNELS * match->n_chunks; plane++)
      products += __ldg(GCV_MATCH_AT(gcv_u32, products_at) +
                        (gcv_u64)plane * match->pitch * match->rows + at + x);
    gcv_add_row(a, x, y + match->template_height - 1, 1, &window);
    const gcv_f32 score = gcv_match_score(match, GCV_CHANNELS, products, &window, &pattern);
    gcv_add_row(a, x, y, -1, &window);
    GCV_MATCH_AT(gcv_f32, scores_at)[at + column] = score;
    best = GCV_MAX(best, gcv_match_key(match, score, column, y));
  }
  return best;
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvMatch *match = &a->parameters;
  GcvMatchTotals *totals = GCV_MATCH_AT(GcvMatchTotals, totals_at);
  const int column = blockIdx.x * GCV_THREADS + GCV_THREAD;
  const gcv_u64 key =
      column < match->columns ? gcv_score_strip(a, column, blockIdx.y * GCV_MATCH_STRIP) : 0;
  const gcv_u32 merit = key >> 32, place = (gcv_u32)key;
  const bool has_best_merit = merit == gcv_warp_max(merit);
  /* The lane with the best key sends its own: CUDA 12.0 miscompiles joining two reductions. */
  if (place == gcv_warp_max(has_best_merit ? place : 0) && has_best_merit && key)
    atomicMax(&totals->best_key, key);
  __syncthreads();
  if (GCV_THREAD > 0 || !gcv_arrives_last(&totals->n_finished, gridDim.x * gridDim.y))
    return;

  GcvMatchResult result = gcv_match_result(match, atomicExch(&totals->best_key, 0),
                                           GCV_MATCH_AT(gcv_f32, scores_at), match->pitch);
  totals->of_template = GcvMatchSums();
  totals->result = result;
  /* The place goes last and as one word, which tells the host that the rest is there. */
  GCV_EACH (word, sizeof result / 4)
    if (word >= 2)
      ((gcv_u32 *)a->routine.result)[word] = ((const gcv_u32 *)&result)[word];
  __threadfence_system();
  *(volatile gcv_u64 *)a->routine.result = (gcv_u64)result.y << 32 | result.x;
}
