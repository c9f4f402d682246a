/* Steps and statistics. A few blocks stride over the frame. The last to finish adds up their
 * accumulators, in an order that never varies, and writes the total straight to the host. */
#include "cursor.cuh"
#include "together.cuh"

/* Not an unnamed member of GcvAccumulator, which NVRTC takes only from 12.8. */
typedef union {
  GcvAccumulator accumulator;
  gcv_u64 words[GCV_ACCUMULATOR_WORDS];
} GcvAccumulatorWords;

#define GCV_WORDS_OF(accumulator) (((GcvAccumulatorWords *)(accumulator))->words)

GCV_INLINE void gcv_measure_run(const GcvArguments *a, int x, int y, const GcvFetched *fetched,
                                GcvAccumulator *accumulators) {
  GcvExchange exchange;
  gcv_finish(a, x, y, fetched, &exchange);
  const int position = y * a->launch.width + x, left = a->launch.width - x;
  GCV_EACH (m, GCV_MEASURES) {
    gcv_s32 *counted = exchange.counted[m];
    GCV_EACH (i, GCV_RUN)
      counted[i] = !GCV_HAS_PARTIAL_RUNS || i < left ? counted[i] : 0;
    GCV_ACCUMULATOR_RUN(&accumulators[m], GCV_WANTS, exchange.samples[m], counted, GCV_RUN,
                        position);
  }
}

/* Leaves the total of the first `lanes` lanes in lane 0. */
GCV_INLINE void gcv_merge_lanes(GcvAccumulator *accumulator, int lanes) {
  GCV_UNROLL
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    GcvAccumulator other;
    gcv_accumulator_init(&other);
    GCV_EACH (w, GCV_ACCUMULATOR_WORDS)
      if (gcv_accumulator_uses_word(GCV_WANTS, w))
        GCV_WORDS_OF(&other)
    [w] = __shfl_down_sync(GCV_ALL_LANES, GCV_WORDS_OF(accumulator)[w], distance);
    gcv_accumulator_merge(accumulator, &other, GCV_MEASURES_REALS);
  }
}

GCV_INLINE void gcv_share_accumulator(const GcvAccumulator *accumulator, GcvAccumulator *shared) {
  GCV_EACH (w, GCV_ACCUMULATOR_WORDS)
    if (gcv_accumulator_uses_word(GCV_WANTS, w))
      GCV_WORDS_OF(shared)[w] = GCV_WORDS_OF(accumulator)[w];
}

/* By one warp, whose first lane has the block's accumulator of one channel. */
GCV_INLINE void gcv_publish(const GcvArguments *a, int channel, GcvAccumulator *accumulator) {
  GcvBlockAccumulators *blocks = (GcvBlockAccumulators *)a->launch.table + channel;
  const int lane = GCV_THREAD % 32;
  int is_last = 0;
  if (lane == 0) {
    GCV_EACH (w, GCV_ACCUMULATOR_WORDS)
      if (gcv_accumulator_uses_word(GCV_WANTS, w))
        blocks->words[w][blockIdx.x] = GCV_WORDS_OF(accumulator)[w];
    is_last = gcv_arrives_last(&blocks->n_finished);
  }
  if (!__shfl_sync(GCV_ALL_LANES, is_last, 0))
    return;

  GcvAccumulator parts[GCV_MAX_MEASURING_BLOCKS / 32];
  GCV_EACH (k, GCV_MAX_MEASURING_BLOCKS / 32) {
    gcv_accumulator_init(&parts[k]);
    GCV_EACH (w, GCV_ACCUMULATOR_WORDS)
      if (gcv_accumulator_uses_word(GCV_WANTS, w) && 32 * k + lane < gridDim.x)
        GCV_WORDS_OF(&parts[k])[w] = *(volatile gcv_u64 *)&blocks->words[w][32 * k + lane];
  }
  GCV_EACH (k, GCV_MAX_MEASURING_BLOCKS / 32 - 1)
    gcv_accumulator_merge(&parts[0], &parts[k + 1], GCV_MEASURES_REALS);
  gcv_merge_lanes(&parts[0], 32);

  /* A word a lane, so that they cross the bus together. */
  gcv_u64 word = 0;
  GCV_EACH (w, GCV_ACCUMULATOR_WORDS) {
    if (!gcv_accumulator_uses_word(GCV_WANTS, w))
      continue;
    const gcv_u64 first = __shfl_sync(GCV_ALL_LANES, GCV_WORDS_OF(&parts[0])[w], 0);
    word = lane == w ? first : word;
  }
  if (lane < GCV_ACCUMULATOR_WORDS)
    GCV_WORDS_OF((GcvAccumulator *)a->launch.results + channel)[lane] = word;
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const int height = a->launch.height;
  GcvAccumulator accumulators[GCV_MEASURES];
  GCV_EACH (m, GCV_MEASURES)
    gcv_accumulator_init(&accumulators[m]);

  GcvRunCursor cursor =
      gcv_cursor_start(blockIdx.x * GCV_THREADS + GCV_THREAD, gridDim.x * GCV_THREADS,
                       (a->launch.width + GCV_RUN - 1) / GCV_RUN);
  while (cursor.row < height) {
    GcvFetched fetched[GCV_ROWS];
    GcvRunCursor ahead = cursor;
    GCV_EACH (k, GCV_ROWS) {
      gcv_fetch(a, ahead.column * GCV_RUN, min(ahead.row, height - 1), &fetched[k]);
      gcv_cursor_advance(&ahead);
    }
    GCV_EACH (k, GCV_ROWS) {
      if (cursor.row < height)
        gcv_measure_run(a, cursor.column * GCV_RUN, cursor.row, &fetched[k], accumulators);
      gcv_cursor_advance(&cursor);
    }
  }

  __shared__ GcvAccumulator of_warps[GCV_MEASURES][GCV_WARPS];
  const int warp = GCV_THREAD / 32, lane = GCV_THREAD % 32;
  GCV_EACH (m, GCV_MEASURES) {
    gcv_merge_lanes(&accumulators[m], 32);
    if (lane == 0)
      gcv_share_accumulator(&accumulators[m], &of_warps[m][warp]);
  }
  __syncthreads();
  if (warp >= GCV_MEASURES)
    return;

  GcvAccumulator total;
  gcv_accumulator_init(&total);
  gcv_share_accumulator(&of_warps[warp][lane % GCV_WARPS], &total);
  gcv_merge_lanes(&total, GCV_WARPS);

  gcv_publish(a, warp, &total);
}
