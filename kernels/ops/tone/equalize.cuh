/* Makes each channel's table, and then looks the samples up in it. For bytes one kernel does both,
 * since a second launch would cost more than the work. */

/* In one pass an entry says that it has been written, so that it needs no fence. */
#define GCV_ENTRY_IS_READY (GCV_IS_ONE_PASS ? 0x100 : 0)

#if GCV_NUMBER != GCV_PASS_MAP
#define GCV_WANTS_SUM 0
#define GCV_WANTS_DARKEST 1
#include "table.cuh"

GCV_INLINE void gcv_make_entries(const GcvArguments *a, int table, const GcvBins *bins) {
  const GcvEqualization equalization =
      gcv_equalization((gcv_u32)bins->all.darkest, bins->all.sums.count, GCV_BINS);
  gcv_u32 entries[GCV_LANE_BINS];
  GCV_EACH (k, GCV_LANE_BINS) {
    const gcv_u32 entry = gcv_equalized(equalization, bins->first + k, bins->sums[k].count);
    entries[k] = entry | GCV_ENTRY_IS_READY;
  }
  gcv_store_entries(a, table, bins->first, entries);
}
#endif

#if GCV_NUMBER == GCV_PASS_MAP || GCV_IS_ONE_PASS
typedef struct {
  const gcv_u16 *tables;
} GcvMapper;
#include "tone-map.cuh"

#if GCV_IS_ONE_PASS
/* These are by a warp. */
GCV_INLINE void gcv_await_table(const GcvArguments *a, int channel) {
  uint4 *entries = (uint4 *)gcv_tile_stats_table(&a->parameters, a->routine.workspace, channel);
  const gcv_u32 both = GCV_ENTRY_IS_READY * 0x10001;
  uint4 own;
  while (own = gcv_read_latest(entries + GCV_LANE),
         !__all_sync(GCV_ALL_LANES, (own.x & own.y & own.z & own.w & both) == both))
    __nanosleep(64);
  ((uint2 *)gcv_shared)[32 * channel + GCV_LANE] =
      make_uint2(__byte_perm(own.x, own.y, 0x6420), __byte_perm(own.z, own.w, 0x6420));
}

/* The last block to have read a table takes it back, for the next frame. */
GCV_INLINE void gcv_release_table(const GcvArguments *a, int channel) {
  uint4 *entries = (uint4 *)gcv_tile_stats_table(&a->parameters, a->routine.workspace, channel);
  /* Bytes have no use for their one segment. */
  gcv_u32 *n_readers = &gcv_segments(a, channel)->sums.count;
  const gcv_u32 last = gridDim.x - GCV_SHARES - 1;
  if (__any_sync(GCV_ALL_LANES, GCV_LANE == 0 && atomicInc(n_readers, last) == last))
    entries[GCV_LANE] = make_uint4(0, 0, 0, 0);
}

GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  if (GCV_WARP < GCV_TILES)
    gcv_await_table(a, GCV_WARP);
  __syncthreads();
  if (GCV_WARP < GCV_TILES)
    gcv_release_table(a, GCV_WARP);
}
#else
GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  mapper->tables = gcv_tile_stats_table(&a->parameters, a->routine.workspace, 0);
}
#endif

GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y) {
  const int index = channel * GCV_BINS + (sample & (GCV_BINS - 1));
  return GCV_IS_ONE_PASS ? ((const gcv_u8 *)gcv_shared)[index] : mapper->tables[index];
}
#endif
