/* Counts, and gives running sums of the counters to whatever makes a table of them. A warp takes a
 * segment of 256 bins. For bytes that is all, and the last block to count does it. For 16 bits, one
 * more kernel adds up each segment, and another makes the tables. */
#include "team.cuh"

#define GCV_SEGMENTS (GCV_BINS / GCV_FEW_BINS)
#define GCV_LANE_BINS (GCV_FEW_BINS / 32)
#define GCV_NO_SAMPLES 0xffffffff00000000

/* A lane's bins. The counts are clipped to the limit. */
typedef struct {
  int first;
  gcv_u32 counts[GCV_LANE_BINS];
  GcvSums sums[GCV_LANE_BINS];
  GcvSegment all;
} GcvBins;

/* By a warp. `table` counts tiles and channels. */
GCV_INLINE void gcv_make_entries(const GcvArguments *a, int table, const GcvBins *bins);

GCV_INLINE void gcv_store_entries(const GcvArguments *a, int table, int first,
                                  const gcv_u32 *entries) {
  gcv_u32 words[GCV_LANE_BINS / 2];
  GCV_EACH (w, GCV_LANE_BINS / 2)
    words[w] = entries[2 * w] | entries[2 * w + 1] << 16;
  gcv_write_run(gcv_tile_stats_table(&a->parameters, a->routine.workspace, table) + first,
                sizeof words, words);
}

GCV_INLINE GcvSums gcv_add_sums(GcvSums a, GcvSums b) {
  const GcvSums total = {a.count + b.count, a.sum + b.sum};
  return total;
}

GCV_INLINE GcvSums gcv_sums_of_lane(GcvSums sums, int lane) {
  const GcvSums other = {__shfl_sync(GCV_ALL_LANES, sums.count, lane & 31),
                         GCV_WANTS_SUM ? __shfl_sync(GCV_ALL_LANES, sums.sum, lane & 31) : 0};
  return other;
}

/* Returns the sums of the lanes before, and gives those of all. */
GCV_INLINE GcvSums gcv_scan_lanes(GcvSums own, GcvSums *all) {
  GcvSums sums = own;
  GCV_EACH (step, 5) {
    const GcvSums other = gcv_sums_of_lane(sums, GCV_LANE - (1 << step));
    if (GCV_LANE >= 1 << step)
      sums = gcv_add_sums(sums, other);
  }
  *all = gcv_sums_of_lane(sums, 31);
  const GcvSums before = {sums.count - own.count, sums.sum - own.sum};
  return before;
}

GCV_INLINE GcvSegment *gcv_segments(const GcvArguments *a, int table) {
  return (GcvSegment *)((gcv_u8 *)a->routine.workspace + a->parameters.segments_offset) +
         table * GCV_SEGMENTS;
}

GCV_INLINE gcv_u32 *gcv_lane_counters(const GcvArguments *a, int table, int segment) {
  return gcv_tile_stats_counters(&a->parameters, a->routine.workspace, table) +
         segment * GCV_FEW_BINS + GCV_LANE * GCV_LANE_BINS;
}

/* The sums start at the segment. */
GCV_INLINE GcvBins gcv_read_segment(const GcvArguments *a, int table, int segment) {
  GcvBins bins = {segment * GCV_FEW_BINS + GCV_LANE * GCV_LANE_BINS};
  gcv_read_run(gcv_lane_counters(a, table, segment), sizeof bins.counts, bins.counts);
  GcvSums own = {0, 0};
  gcv_u64 darkest = GCV_NO_SAMPLES;
  GCV_EACH (k, GCV_LANE_BINS) {
    const gcv_u32 count = bins.counts[k] = min(bins.counts[k], a->parameters.clip_limit);
    const GcvSums of_bin = {count, (gcv_u64)count * (gcv_u32)(bins.first + k)};
    darkest = own.count == 0 && count ? (gcv_u64)bins.first << 32 | count : darkest;
    bins.sums[k] = own = gcv_add_sums(own, of_bin);
  }
  const GcvSums before = gcv_scan_lanes(own, &bins.all.sums);
  GCV_EACH (k, GCV_LANE_BINS)
    bins.sums[k] = gcv_add_sums(bins.sums[k], before);
  bins.all.darkest = GCV_WANTS_DARKEST ? gcv_least_of_warp(darkest) : 0;
  return bins;
}

GCV_INLINE void gcv_add_other_segments(const GcvSegment *segments, int own, GcvBins *bins) {
  GcvSums before = {0, 0}, all = {0, 0};
  gcv_u64 darkest = GCV_NO_SAMPLES;
  GCV_EACH (k, GCV_SEGMENTS / 32) {
    const GcvSegment segment = segments[32 * k + GCV_LANE];
    all = gcv_add_sums(all, segment.sums);
    before = 32 * k + GCV_LANE < own ? all : before;
    darkest = min(darkest, segment.darkest);
  }
  gcv_scan_lanes(all, &bins->all.sums);
  gcv_scan_lanes(before, &before);
  GCV_EACH (k, GCV_LANE_BINS)
    bins->sums[k] = gcv_add_sums(bins->sums[k], before);
  bins->all.darkest = GCV_WANTS_DARKEST ? gcv_least_of_warp(darkest) : 0;
}

/* It also clears the counters for the next frame. */
GCV_INLINE void gcv_finish_segment(const GcvArguments *a, int table, int segment) {
  GcvBins bins = gcv_read_segment(a, table, segment);
  const gcv_u32 zeros[GCV_LANE_BINS] = {0};
  const bool has_counts = bins.all.sums.count > 0;
  if (GCV_SEGMENTS > 1)
    gcv_add_other_segments(gcv_segments(a, table), segment, &bins);
  if (has_counts)
    gcv_write_run(gcv_lane_counters(a, table, segment), sizeof zeros, zeros);
  gcv_make_entries(a, table, &bins);
}

#if GCV_NUMBER == GCV_PASS_STATS
#include "count.cuh"

GCV_INLINE void gcv_count_and_make_tables(const GcvArguments *a) {
  gcv_clear_counters();
  gcv_await_share(a);
  gcv_count(a);
  if (GCV_SEGMENTS == 1 && gcv_is_last_block(a) && GCV_WARP < GCV_TILES)
    gcv_finish_segment(a, blockIdx.y * GCV_TILES + GCV_WARP, 0);
}

#if !GCV_IS_ONE_PASS
GCV_KERNEL {
  GCV_BEGIN_EARLY(a);
  gcv_count_and_make_tables(a);
}
#endif
#else
GCV_KERNEL {
  GCV_BEGIN(a);
  const int segment = blockIdx.x * GCV_WARPS + GCV_WARP;
  if (GCV_NUMBER == GCV_PASS_TABLES) {
    gcv_finish_segment(a, blockIdx.y, segment);
    return;
  }
  const GcvSegment all = gcv_read_segment(a, blockIdx.y, segment).all;
  if (GCV_LANE == 0)
    gcv_segments(a, blockIdx.y)[segment] = all;
}
#endif
