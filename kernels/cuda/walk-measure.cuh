/* Steps and statistics. A few blocks stride over the frame. The last to finish adds up their
 * tallies, in an order that never varies, and writes the total straight to the host. */
#include "cursor.cuh"
#include "together.cuh"

/* Not an unnamed member of GcvTally, which NVRTC takes only from 12.8. */
typedef union {
  GcvTally tally;
  gcv_u64 words[GCV_TALLY_WORDS];
} GcvTallyWords;

#define GCV_WORDS_OF(tally) (((GcvTallyWords *)(tally))->words)

GCV_INLINE void gcv_measure_run(const GcvArguments *a, int x, int y, const GcvFetched *fetched,
                                GcvTally *tallies) {
  GcvExchange exchange;
  gcv_finish(a, x, y, fetched, &exchange);
  const int position = y * a->launch.width + x, left = a->launch.width - x;
  GCV_EACH (m, GCV_MEASURES) {
    gcv_s32 *counted = exchange.counted[m];
    GCV_EACH (i, GCV_RUN)
      counted[i] = !GCV_HAS_PARTIAL_RUNS || i < left ? counted[i] : 0;
    GCV_TALLY_RUN(&tallies[m], GCV_WANTS, exchange.samples[m], counted, GCV_RUN, position);
  }
}

/* Leaves the total of the first `lanes` lanes in lane 0. */
GCV_INLINE void gcv_merge_lanes(GcvTally *tally, int lanes) {
  GCV_UNROLL
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    GcvTally other;
    gcv_tally_init(&other);
    GCV_EACH (w, GCV_TALLY_WORDS)
      if (gcv_tally_uses_word(GCV_WANTS, w))
        GCV_WORDS_OF(&other)[w] = __shfl_down_sync(GCV_ALL_LANES, GCV_WORDS_OF(tally)[w], distance);
    gcv_tally_merge(tally, &other, GCV_MEASURES_REALS);
  }
}

GCV_INLINE void gcv_share_tally(const GcvTally *tally, GcvTally *shared) {
  GCV_EACH (w, GCV_TALLY_WORDS)
    if (gcv_tally_uses_word(GCV_WANTS, w))
      GCV_WORDS_OF(shared)[w] = GCV_WORDS_OF(tally)[w];
}

/* By one warp, whose first lane has the block's tally of one channel. */
GCV_INLINE void gcv_publish(const GcvArguments *a, int channel, GcvTally *tally) {
  GcvBlockTallies *blocks = (GcvBlockTallies *)a->launch.table + channel;
  const int lane = GCV_THREAD % 32;
  int is_last = 0;
  if (lane == 0) {
    GCV_EACH (w, GCV_TALLY_WORDS)
      if (gcv_tally_uses_word(GCV_WANTS, w))
        blocks->words[w][blockIdx.x] = GCV_WORDS_OF(tally)[w];
    is_last = gcv_arrives_last(&blocks->n_finished);
  }
  if (!__shfl_sync(GCV_ALL_LANES, is_last, 0))
    return;

  GcvTally parts[GCV_MAX_MEASURING_BLOCKS / 32];
  GCV_EACH (k, GCV_MAX_MEASURING_BLOCKS / 32) {
    gcv_tally_init(&parts[k]);
    GCV_EACH (w, GCV_TALLY_WORDS)
      if (gcv_tally_uses_word(GCV_WANTS, w) && 32 * k + lane < gridDim.x)
        GCV_WORDS_OF(&parts[k])[w] = *(volatile gcv_u64 *)&blocks->words[w][32 * k + lane];
  }
  GCV_EACH (k, GCV_MAX_MEASURING_BLOCKS / 32 - 1)
    gcv_tally_merge(&parts[0], &parts[k + 1], GCV_MEASURES_REALS);
  gcv_merge_lanes(&parts[0], 32);

  /* A word a lane, so that they cross the bus together. */
  gcv_u64 word = 0;
  GCV_EACH (w, GCV_TALLY_WORDS) {
    if (!gcv_tally_uses_word(GCV_WANTS, w))
      continue;
    const gcv_u64 first = __shfl_sync(GCV_ALL_LANES, GCV_WORDS_OF(&parts[0])[w], 0);
    word = lane == w ? first : word;
  }
  if (lane < GCV_TALLY_WORDS)
    GCV_WORDS_OF((GcvTally *)a->launch.findings + channel)[lane] = word;
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const int height = a->launch.height;
  GcvTally tallies[GCV_MEASURES];
  GCV_EACH (m, GCV_MEASURES)
    gcv_tally_init(&tallies[m]);

  GcvCursor cursor =
      gcv_cursor_start(blockIdx.x * GCV_THREADS + GCV_THREAD, gridDim.x * GCV_THREADS,
                       (a->launch.width + GCV_RUN - 1) / GCV_RUN);
  while (cursor.row < height) {
    GcvFetched fetched[GCV_ROWS];
    GcvCursor ahead = cursor;
    GCV_EACH (k, GCV_ROWS) {
      gcv_fetch(a, ahead.column * GCV_RUN, min(ahead.row, height - 1), &fetched[k]);
      gcv_cursor_advance(&ahead);
    }
    GCV_EACH (k, GCV_ROWS) {
      if (cursor.row < height)
        gcv_measure_run(a, cursor.column * GCV_RUN, cursor.row, &fetched[k], tallies);
      gcv_cursor_advance(&cursor);
    }
  }

  __shared__ GcvTally of_warps[GCV_MEASURES][GCV_WARPS];
  const int warp = GCV_THREAD / 32, lane = GCV_THREAD % 32;
  GCV_EACH (m, GCV_MEASURES) {
    gcv_merge_lanes(&tallies[m], 32);
    if (lane == 0)
      gcv_share_tally(&tallies[m], &of_warps[m][warp]);
  }
  __syncthreads();
  if (warp >= GCV_MEASURES)
    return;

  GcvTally total;
  gcv_tally_init(&total);
  gcv_share_tally(&of_warps[warp][lane % GCV_WARPS], &total);
  gcv_merge_lanes(&total, GCV_WARPS);

  gcv_publish(a, warp, &total);
}
