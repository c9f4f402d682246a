/* Finds each channel's level, which is its table's first entry, and gives it for every pixel. */
#if GCV_NUMBER != GCV_PASS_MAP
#define GCV_WANTS_SUM 1
#define GCV_WANTS_DARKEST 0
#include "table.cuh"

typedef struct {
  gcv_f64 score;
  gcv_u32 level;
} GcvSplit;

GCV_INLINE GcvSplit gcv_better_split(GcvSplit lower, GcvSplit higher) {
  return higher.score > lower.score ? higher : lower;
}

/* The bits of positive numbers are in their order. */
GCV_INLINE GcvSplit gcv_best_of_warp(GcvSplit split) {
  const gcv_f64 best = __longlong_as_double(~gcv_least_of_warp(~__double_as_longlong(split.score)));
  const GcvSplit first = {best, gcv_warp_min(split.score == best ? split.level : GCV_BINS)};
  return first;
}

GCV_INLINE void gcv_make_entries(const GcvArguments *a, int table, const GcvBins *bins) {
  gcv_u16 *entries = gcv_tile_stats_table(&a->parameters, a->routine.workspace, table);
  GcvSplit best = {0, 0};
  GCV_EACH (k, GCV_LANE_BINS) {
    const GcvSplit split = {gcv_otsu_score(bins->sums[k], bins->all.sums),
                            (gcv_u32)bins->first + k};
    best = gcv_better_split(best, split);
  }
  best = gcv_best_of_warp(best);

  /* The rest of the table has room for each segment's best. */
  if (GCV_SEGMENTS > 1) {
    GcvSplit *splits = (GcvSplit *)entries + 1;
    splits[bins->first / GCV_FEW_BINS] = best;
    if (!gcv_is_last_block(a))
      return;
    best = splits[GCV_LANE];
    GCV_EACH (k, GCV_SEGMENTS / 32 - 1)
      best = gcv_better_split(best, splits[32 * (k + 1) + GCV_LANE]);
    best = gcv_best_of_warp(best);
  }
  entries[0] = best.level;
}
#else
typedef struct {
  int levels[GCV_TILES];
} GcvMapper;
#include "tone-map.cuh"

GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  GCV_EACH (c, GCV_TILES)
    mapper->levels[c] = *gcv_tile_stats_table(&a->parameters, a->routine.workspace, c);
}

GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y) {
  return mapper->levels[channel];
}
#endif
