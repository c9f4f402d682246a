/* Steps and statistics. A few blocks stride over the frame. The last one adds up their
 * accumulators, in an order that never varies, and writes the total straight to the host. */
#include "cursor.cuh"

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
    gcv_u64 *words = GCV_WORDS_OF(&other);
    GCV_EACH (w, GCV_ACCUMULATOR_WORDS)
      if (gcv_accumulator_uses_word(GCV_WANTS, w))
        words[w] = __shfl_down_sync(GCV_ALL_LANES, GCV_WORDS_OF(accumulator)[w], distance);
    gcv_accumulator_merge(accumulator, &other, GCV_MEASURES_REALS);
  }
}

GCV_INLINE void gcv_share_accumulator(const GcvAccumulator *accumulator, GcvAccumulator *shared) {
  GCV_EACH (w, GCV_ACCUMULATOR_WORDS)
    if (gcv_accumulator_uses_word(GCV_WANTS, w))
      GCV_WORDS_OF(shared)[w] = GCV_WORDS_OF(accumulator)[w];
}

#define GCV_SENT (1ULL << 32)
#define GCV_PARTS (GCV_MAX_MEASURING_BLOCKS / 32)

GCV_INLINE void gcv_write_halves(gcv_u64 *halves, gcv_u64 low, gcv_u64 high) {
  asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(halves), "l"(low), "l"(high));
}

/* No other block waits, so they all come. It leaves the flags clear for the next frame. */
GCV_INLINE void gcv_gather(GcvBlockAccumulators *blocks, int lane, GcvAccumulator *parts) {
  GCV_EACH (k, GCV_PARTS)
    gcv_accumulator_init(&parts[k]);
  for (gcv_u64 flags = 0; !__all_sync(GCV_ALL_LANES, flags != 0);) {
    flags = GCV_SENT;
    /* With no branch, so that all are in flight at once. */
    GCV_EACH (k, GCV_PARTS) {
      GCV_EACH (w, GCV_ACCUMULATOR_WORDS) {
        if (!gcv_accumulator_uses_word(GCV_WANTS, w))
          continue;
        gcv_u64 low, high;
        asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(low), "=l"(high)
                     : "l"(blocks->words[w][min(32 * k + lane, gridDim.x - 1)]));
        GCV_WORDS_OF(&parts[k])[w] = high << 32 | (gcv_u32)low;
        flags &= low & high;
      }
    }
  }
  GCV_EACH (k, GCV_PARTS)
    if (32 * k + lane >= gridDim.x)
      gcv_accumulator_init(&parts[k]);
  GCV_EACH (k, GCV_PARTS)
    GCV_EACH (w, GCV_ACCUMULATOR_WORDS)
      if (gcv_accumulator_uses_word(GCV_WANTS, w) && 32 * k + lane < gridDim.x)
        gcv_write_halves(blocks->words[w][32 * k + lane], 0, 0);
}

/* By one warp, whose first lane has the block's accumulator of one channel. */
GCV_INLINE void gcv_publish(const GcvArguments *a, int channel, GcvAccumulator *accumulator) {
  GcvBlockAccumulators *blocks = (GcvBlockAccumulators *)a->launch.table + channel;
  const int lane = GCV_THREAD % 32;
  GCV_EACH (w, GCV_ACCUMULATOR_WORDS) {
    const gcv_u64 word = GCV_WORDS_OF(accumulator)[w];
    if (gcv_accumulator_uses_word(GCV_WANTS, w) && lane == 0)
      gcv_write_halves(blocks->words[w][blockIdx.x], GCV_SENT | (gcv_u32)word,
                       GCV_SENT | word >> 32);
  }
  if (blockIdx.x != gridDim.x - 1)
    return;
  GcvAccumulator parts[GCV_PARTS];
  __syncwarp();
  gcv_gather(blocks, lane, parts);
  GCV_EACH (k, GCV_PARTS - 1)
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
  GCV_BEGIN_EARLY(a);
  const int height = a->launch.height;
  GcvAccumulator accumulators[GCV_MEASURES];
  GCV_EACH (m, GCV_MEASURES)
    gcv_accumulator_init(&accumulators[m]);

  GcvRunCursor cursor =
      gcv_cursor_start(blockIdx.x * GCV_THREADS + GCV_THREAD, gridDim.x * GCV_THREADS,
                       (a->launch.width + GCV_RUN - 1) / GCV_RUN);
  GcvRunCursor early = cursor;
#pragma unroll 1
  for (int k = 0; GCV_STARTS_EARLY && k < 8 && early.row < height; k++, gcv_cursor_advance(&early))
    gcv_prefetch_run(a, early.column * GCV_RUN, early.row);
  gcv_await_frames();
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
