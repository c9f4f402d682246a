/* Makes each channel's table, and then looks the samples up in it. */
#if GCV_NUMBER != GCV_PASS_MAP
#define GCV_WANTS_SUM 0
#define GCV_WANTS_DARKEST 1
#include "table.cuh"

GCV_INLINE void gcv_make_entries(const GcvArguments *a, int table, const GcvBins *bins) {
  const GcvEqualization equalization =
      gcv_equalization((gcv_u32)bins->all.darkest, bins->all.sums.count, GCV_BINS);
  gcv_u32 entries[GCV_LANE_BINS];
  GCV_EACH (k, GCV_LANE_BINS)
    entries[k] = gcv_equalized(equalization, bins->first + k, bins->sums[k].count);
  gcv_store_entries(a, table, bins->first, entries);
}
#else
typedef struct {
  const gcv_u16 *tables;
} GcvMapper;
#include "tone-map.cuh"

__shared__ gcv_u8 gcv_byte_tables[GCV_TILES * GCV_FEW_BINS];

GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  mapper->tables = gcv_tile_stats_table(&a->parameters, a->routine.workspace, 0);
  if (GCV_HAS_FEW_BINS) {
    GCV_EACH (k, GCV_TILES * GCV_FEW_BINS / GCV_THREADS)
      gcv_byte_tables[k * GCV_THREADS + GCV_THREAD] = mapper->tables[k * GCV_THREADS + GCV_THREAD];
    __syncthreads();
  }
}

GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y) {
  const int index = channel * GCV_BINS + (sample & (GCV_BINS - 1));
  return GCV_HAS_FEW_BINS ? gcv_byte_tables[index] : mapper->tables[index];
}
#endif
