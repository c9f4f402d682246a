/* Makes each channel's table, and then looks the samples up in it. */
#if GCV_NUMBER == 0
#define GCV_WANTS_SUM 0
#include "scan.cuh"

GCV_INLINE void gcv_make_table(const GcvArguments *a, int channel, gcv_u16 *table) {
  gcv_u32 darkest;
  GcvScan scan = gcv_scan_start(a, channel, 0xffffffff, &darkest);
  const GcvEqualization equalization = gcv_equalization(darkest, scan.all.count, GCV_BINS);
  for (int chunk = 0; chunk < GCV_CHUNKS; chunk++) {
    const GcvBins bins = gcv_scan_next(&scan, chunk);
    gcv_u32 entries[4];
    GCV_EACH (k, 4)
      entries[k] = gcv_equalized(equalization, bins.bin + k, bins.sums[k].count);
    gcv_store_entries(table + bins.bin, entries);
  }
}
#else
typedef struct {
  const gcv_u16 *tables;
} GcvMapper;
#include "tone-map.cuh"

__shared__ gcv_u8 gcv_byte_tables[GCV_TILES * GCV_FEW_BINS];

GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  mapper->tables = gcv_survey_table(&a->parameters, a->routine.workspace, 0);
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
