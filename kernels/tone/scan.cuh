/* Counts, and then gives running sums of the counters to whatever makes a channel's table. A team
 * makes one: a warp for 8 bits, else the block. A warp takes its bins in chunks, four to a lane. */
#include "count.cuh"

#define GCV_TEAM_WARPS (GCV_HAS_FEW_BINS ? 1 : GCV_WARPS)
#define GCV_CHUNKS (GCV_BINS / GCV_TEAM_WARPS / 128)

typedef struct {
  uint4 *counters; /* the lane's next four */
  uint4 ahead;
  int bin;
  gcv_u32 limit;
  GcvSums before, all;
} GcvScan;

/* Four bins, from `bin` on. */
typedef struct {
  int bin;
  gcv_u32 counts[4];
  GcvSums sums[4];
} GcvBins;

GCV_INLINE GcvSums gcv_add_sums(GcvSums a, GcvSums b) {
  const GcvSums total = {a.count + b.count, a.sum + b.sum};
  return total;
}

GCV_INLINE GcvSums gcv_sums_of_lane(GcvSums sums, int lane) {
  const GcvSums other = {__shfl_sync(0xffffffff, sums.count, lane & 31),
                         GCV_WANTS_SUM ? __shfl_sync(0xffffffff, sums.sum, lane & 31) : 0};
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

GCV_INLINE GcvBins gcv_sum_bins(uint4 counters, int bin, gcv_u32 limit, GcvSums before) {
  GcvBins bins = {bin, {counters.x, counters.y, counters.z, counters.w}};
  GCV_EACH (k, 4) {
    const gcv_u32 count = min(bins.counts[k], limit);
    const GcvSums own = {count, (gcv_u64)count * (gcv_u32)(bin + k)};
    bins.sums[k] = before = gcv_add_sums(before, own);
  }
  return bins;
}

/* Counters are clipped to the limit. `darkest` gets the first that is not 0, if it is not NULL. */
GCV_INLINE GcvScan gcv_scan_start(const GcvArguments *a, int channel, gcv_u32 limit,
                                  gcv_u32 *darkest) {
  const int warp = GCV_WARP % GCV_TEAM_WARPS, bin = 128 * GCV_CHUNKS * warp + 4 * GCV_LANE;
  uint4 *counters = (uint4 *)(gcv_counters(a, channel) + bin);
  GcvScan scan = {counters, *counters, bin, limit};
  GcvSums own = {0, 0};
  gcv_u64 first = 0xffffffff00000000;
#pragma unroll 8
  for (int chunk = GCV_CHUNKS - 1; chunk >= 0; chunk--) {
    const GcvBins bins = gcv_sum_bins(counters[32 * chunk], bin + 128 * chunk, limit, own);
    own = bins.sums[3];
    GCV_EACH (k, 4)
      first = bins.counts[3 - k] ? (gcv_u64)bins.bin << 32 | bins.counts[3 - k] : first;
  }
  if (darkest)
    *darkest = (gcv_u32)gcv_least(first, GCV_TEAM_WARPS);
  gcv_scan_lanes(own, &scan.all);

  if (GCV_TEAM_WARPS > 1) {
    __shared__ GcvSums of_warps[32];
    const GcvSums none = {0, 0};
    __syncthreads();
    of_warps[warp] = scan.all;
    __syncthreads();
    scan.before = gcv_sums_of_lane(
        gcv_scan_lanes(GCV_LANE < GCV_WARPS ? of_warps[GCV_LANE] : none, &scan.all), warp);
  }
  return scan;
}

/* Takes a chunk, and clears its counters for the next frame. */
GCV_INLINE GcvBins gcv_scan_next(GcvScan *scan, int chunk) {
  const uint4 counters = scan->ahead;
  if (chunk + 1 < GCV_CHUNKS)
    scan->ahead = scan->counters[32 * (chunk + 1)];
  if (counters.x | counters.y | counters.z | counters.w)
    scan->counters[32 * chunk] = make_uint4(0, 0, 0, 0);

  const int bin = scan->bin + 128 * chunk;
  GcvSums of_chunk = {0, 0};
  const GcvSums own = gcv_sum_bins(counters, bin, scan->limit, of_chunk).sums[3];
  const GcvSums before = gcv_add_sums(scan->before, gcv_scan_lanes(own, &of_chunk));
  scan->before = gcv_add_sums(scan->before, of_chunk);
  return gcv_sum_bins(counters, bin, scan->limit, before);
}

GCV_INLINE void gcv_store_entries(gcv_u16 *to, const gcv_u32 entries[4]) {
  *(uint2 *)to = make_uint2(entries[0] | entries[1] << 16, entries[2] | entries[3] << 16);
}

GCV_INLINE void gcv_make_table(const GcvArguments *a, int channel, gcv_u16 *table);

GCV_INLINE void gcv_conclude(const GcvArguments *a) {
  for (int c = GCV_WARP / GCV_TEAM_WARPS; c < GCV_TILES; c += GCV_WARPS / GCV_TEAM_WARPS)
    gcv_make_table(
        a, c, gcv_survey_table(&a->parameters, a->routine.workspace, blockIdx.y * GCV_TILES + c));
}
