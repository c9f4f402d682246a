/* Makes a table for each tile and channel, and then mixes four entries for each sample. */
#if GCV_NUMBER == 0
#define GCV_WANTS_SUM 0
#include "scan.cuh"

GCV_INLINE void gcv_make_table(const GcvArguments *a, int channel, gcv_u16 *table) {
  GcvScan scan = gcv_scan_start(a, channel, a->parameters.clip_limit, 0);
  const GcvClaheCurve curve = gcv_clahe_curve(&a->parameters, scan.all.count, GCV_BINS);
  for (int chunk = 0; chunk < GCV_CHUNKS; chunk++) {
    const GcvBins bins = gcv_scan_next(&scan, chunk);
    gcv_u32 entries[4];
    GCV_EACH (k, 4)
      entries[k] = gcv_clahe_entry(curve, bins.bin + k, bins.sums[k].count);
    gcv_store_entries(table + bins.bin, entries);
  }
}
#else
typedef struct {
  const gcv_u16 *tables;
} GcvMapper;
#include "tone-map.cuh"

GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  mapper->tables = gcv_survey_table(&a->parameters, a->routine.workspace, 0);
}

GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y) {
  return gcv_clahe_sample(&a->parameters, mapper->tables + channel * GCV_BINS, GCV_TILES * GCV_BINS,
                          sample, x, y);
}
#endif
