/* Counts a tile's samples into the workspace, by way of counters in shared memory. */

#define GCV_COUNTERS ((gcv_u32 *)gcv_shared)

typedef struct {
  gcv_u32 first;  /* the counter at which this round starts */
  gcv_u32 beyond; /* how far past the round's end the nearest sample lies */
} GcvVisitor;

#include "survey.cuh"

GCV_INLINE gcv_u32 *gcv_counters(const GcvArguments *a, int channel) {
  return gcv_survey_counters(&a->parameters, a->routine.workspace,
                             blockIdx.y * GCV_TILES + channel);
}

/* Unsigned samples come here only if each value has a bin. */
GCV_INLINE bool gcv_has_bin(const GcvArguments *a, gcv_u32 sample) {
  return GCV_SAMPLE_SIZE < 4 || sample < a->parameters.bins;
}

GCV_INLINE void gcv_visit_tile(const GcvArguments *a, GcvVisitor *visitor) {
  __syncthreads();
#if GCV_IS_TILED
  GcvTileWalk walk = gcv_tile_walk(&a->parameters, blockIdx.y);
  while (gcv_tile_walk_next(&walk, a->routine.input_width, a->routine.input_height))
    gcv_visit_area(a, visitor, walk.area);
#else
  gcv_visit_area(a, visitor, a->parameters.area);
#endif
  __syncthreads();
}

#if GCV_HAS_FEW_BINS
/* A bin has a counter in each bank. Lanes take the channels in different orders, so that no two
 * ever meet in a bank, whatever the picture. A third channel brings an idle fourth. */
#define GCV_TURNS (GCV_TILES == 3 ? 4 : GCV_TILES)

GCV_INLINE void gcv_visit(const GcvArguments *a, GcvVisitor *visitor,
                          gcv_u32 words[][GCV_RUN_WORDS], int counted) {
  gcv_u32 turns[GCV_TURNS][GCV_RUN_WORDS];
  GCV_EACH (w, GCV_RUN_WORDS) {
    gcv_u32 swapped[GCV_TURNS];
    GCV_EACH (t, GCV_TURNS)
      swapped[t] =
          GCV_LANE & 1 ? words[min(t ^ 1, GCV_TILES - 1)][w] : words[min(t, GCV_TILES - 1)][w];
    GCV_EACH (t, GCV_TURNS)
      turns[t][w] = GCV_LANE & 2 ? swapped[(t ^ 2) % GCV_TURNS] : swapped[t];
  }
  GCV_EACH (t, GCV_TURNS)
    GCV_EACH (i, GCV_TILE_RUN) {
      const gcv_u32 bin = GCV_TILE_GET(turns[t], i * GCV_SAMPLE_SIZE);
      if (counted >> i & 1 && gcv_has_bin(a, bin))
        atomicAdd(GCV_COUNTERS + (GCV_LANE ^ t) + 32 * bin, GCV_KNOB_ONE);
    }
}

GCV_INLINE void gcv_count(const GcvArguments *a) {
  gcv_visit_tile(a, 0);
  for (int i = GCV_THREAD; i < a->parameters.bins * GCV_TURNS; i += GCV_THREADS) {
    const int bin = (gcv_u32)i / GCV_TURNS, channel = i & (GCV_TURNS - 1);
    gcv_u32 count = 0;
    GCV_EACH (k, 32 / GCV_TURNS)
      count += GCV_COUNTERS[32 * bin + ((i + k * GCV_TURNS) & 31)];
    if (count && channel < GCV_TILES)
      atomicAdd(gcv_counters(a, channel) + bin, count);
  }
}
#else
/* The gaps keep values that are a power of two apart, as P010's are, out of one bank. */
GCV_INLINE gcv_u32 *gcv_counter_of_round(gcv_u32 index) {
  return GCV_COUNTERS + (index + __umulhi(index, 0xffffffff / 33));
}

GCV_INLINE void gcv_visit(const GcvArguments *a, GcvVisitor *visitor,
                          gcv_u32 words[][GCV_RUN_WORDS], int counted) {
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_TILE_RUN) {
      const gcv_u32 bin = GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE);
      const gcv_u32 index = c * a->parameters.bins + bin - visitor->first;
      if (!(counted >> i & 1 && gcv_has_bin(a, bin)))
        continue;
      visitor->beyond = min(visitor->beyond, index - GCV_ROUND_BINS);
      if (index < GCV_ROUND_BINS)
        atomicAdd(gcv_counter_of_round(index), 1);
    }
}

/* Each round reads the block's share again, and starts at the next counter that it needs. */
GCV_INLINE void gcv_count(const GcvArguments *a) {
  const gcv_u32 end = GCV_TILES * a->parameters.bins;
  for (gcv_u32 first = 0; first < end;) {
    GcvVisitor visitor = {first, end};
    gcv_visit_tile(a, &visitor);
    for (gcv_u32 i = GCV_THREAD; i < min(end - first, GCV_ROUND_BINS); i += GCV_THREADS) {
      const gcv_u32 count = *gcv_counter_of_round(i);
      if (count) {
        atomicAdd(gcv_counters(a, 0) + first + i, count);
        *gcv_counter_of_round(i) = 0;
      }
    }
    first += GCV_ROUND_BINS + (gcv_u32)gcv_least(visitor.beyond, GCV_WARPS);
  }
}
#endif

/* By all threads of a tile's last block. It must leave the counters at 0. */
GCV_INLINE void gcv_conclude(const GcvArguments *a);

GCV_KERNEL {
  for (int i = GCV_THREAD; i < GCV_SHARED_BYTES / 16; i += GCV_THREADS)
    gcv_shared[i] = make_uint4(0, 0, 0, 0);
  GCV_BEGIN(a);
  gcv_count(a);
  if (gcv_is_last_block(a))
    gcv_conclude(a);
}
