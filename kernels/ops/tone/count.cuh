/* Counts a tile's samples into the workspace, by way of counters in shared memory. A block
 * has at least a thread for each of GCV_FEW_BINS in each turn. */

#define GCV_COUNTERS ((gcv_u32 *)gcv_shared)

typedef struct {
  gcv_u32 first;  /* the counter at which this round starts */
  gcv_u32 beyond; /* how far past the round's end the nearest sample lies */
} GcvVisitor;

#include "tile-stats.cuh"

GCV_INLINE gcv_u32 *gcv_counters(const GcvArguments *a, int channel) {
  return gcv_tile_stats_counters(&a->parameters, a->routine.workspace,
                                 blockIdx.y * GCV_TILES + channel);
}

/* It touches no frame, so it can come before the wait for them. */
GCV_INLINE void gcv_clear_counters(void) {
  GCV_EACH (k, GCV_SHARED_BYTES / 16 / GCV_THREADS + 1)
    gcv_shared[min(k * GCV_THREADS + GCV_THREAD, GCV_SHARED_BYTES / 16 - 1)] =
        make_uint4(0, 0, 0, 0);
}

/* Samples that are not counted go to a spare counter, which is quicker than a branch. */
GCV_INLINE void gcv_increment(gcv_u32 offset) {
  atomicAdd((gcv_u32 *)((gcv_u8 *)gcv_shared + offset), 1);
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
      const gcv_u32 bank = 4 * (GCV_LANE ^ t), spare = 128 * GCV_FEW_BINS + bank;
      const gcv_u32 offset = GCV_SAMPLE_SIZE == 1
                                 ? gcv_dot_bytes(turns[t][i / 4], 128U << i % 4 * 8, bank)
                                 : 128 * min(turns[t][i % GCV_RUN_WORDS], GCV_FEW_BINS) + bank;
      gcv_increment(counted >> i & 1 ? offset : spare);
    }
}

/* Returns the block's own counts, GCV_FEW_BINS to a channel. */
GCV_INLINE const gcv_u32 *gcv_count_in_block(const GcvArguments *a) {
  __shared__ gcv_u32 counts[GCV_TURNS * GCV_FEW_BINS];
  gcv_visit_tile(a, 0);
  const gcv_u32 bin = GCV_THREAD / GCV_TURNS;
  if (bin < GCV_FEW_BINS) {
    gcv_u32 count = 0;
    GCV_EACH (k, 32 / GCV_TURNS)
      count += GCV_COUNTERS[32 * bin + (GCV_THREAD + k * GCV_TURNS) % 32];
    counts[GCV_THREAD % GCV_TURNS * GCV_FEW_BINS + bin] = count;
  }
  __syncthreads();
  return counts;
}

GCV_INLINE void gcv_count(const GcvArguments *a) {
  const gcv_u32 *counts = gcv_count_in_block(a);
  if (GCV_THREAD < GCV_TILES * GCV_FEW_BINS && counts[GCV_THREAD])
    atomicAdd(gcv_counters(a, 0) + GCV_THREAD, counts[GCV_THREAD]);
}
#else
/* The gaps keep values that are a power of two apart, as P010's are, out of one bank. */
GCV_INLINE gcv_u32 gcv_spread(gcv_u32 index) {
  return index + __umulhi(index, 0xffffffff / 33);
}

GCV_INLINE void gcv_visit(const GcvArguments *a, GcvVisitor *visitor,
                          gcv_u32 words[][GCV_RUN_WORDS], int counted) {
  GCV_EACH (c, GCV_TILES) {
    gcv_u32 indices[GCV_TILE_RUN], nearest = GCV_ROUND_BINS;
    GCV_EACH (i, GCV_TILE_RUN) {
      const gcv_u32 bin = GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE);
      const bool counts = counted >> i & 1 && (GCV_SAMPLE_SIZE < 4 || bin < a->parameters.bins);
      indices[i] = counts ? c * a->parameters.bins + bin - visitor->first : 0xffffffff;
      nearest = min(nearest, indices[i]);
      visitor->beyond = min(visitor->beyond, indices[i] - GCV_ROUND_BINS);
    }
    if (nearest < GCV_ROUND_BINS) {
      GCV_EACH (i, GCV_TILE_RUN)
        gcv_increment(4 * gcv_spread(min(indices[i], GCV_ROUND_BINS)));
    }
  }
}

/* Each round reads the block's share again, and starts at the next counter that it needs. */
GCV_INLINE void gcv_count(const GcvArguments *a) {
  const gcv_u32 end = GCV_TILES * a->parameters.bins;
  for (gcv_u32 first = 0; first < end;) {
    GcvVisitor visitor = {first, end};
    gcv_visit_tile(a, &visitor);
    for (gcv_u32 i = GCV_THREAD; i < min(end - first, GCV_ROUND_BINS); i += GCV_THREADS) {
      const gcv_u32 count = GCV_COUNTERS[gcv_spread(i)];
      if (count) {
        atomicAdd(gcv_counters(a, 0) + first + i, count);
        GCV_COUNTERS[gcv_spread(i)] = 0;
      }
    }
    first += GCV_ROUND_BINS + (gcv_u32)gcv_least_of_block(visitor.beyond);
  }
}
#endif
