/* Finds each channel's level, which is its table's first entry, and gives it for every pixel. */
#if GCV_NUMBER == 0
#define GCV_WANTS_SUM 1
#include "scan.cuh"

GCV_INLINE void gcv_make_table(const GcvArguments *a, int channel, gcv_u16 *table) {
  GcvScan scan = gcv_scan_start(a, channel, 0xffffffff, 0);
  gcv_f64 best = 0;
  gcv_u32 level = 0;
  for (int chunk = 0; chunk < GCV_CHUNKS; chunk++) {
    const GcvBins bins = gcv_scan_next(&scan, chunk);
    GCV_EACH (k, 4) {
      const gcv_f64 score = bins.counts[k] ? gcv_otsu_score(bins.sums[k], scan.all) : 0;
      level = score > best ? bins.bin + k : level;
      best = GCV_MAX(best, score);
    }
  }
  /* The bits of positive numbers are in their order. */
  const gcv_u64 key = ~(gcv_u64)__double_as_longlong(best);
  const bool is_best = key == gcv_least(key, GCV_TEAM_WARPS);
  level = (gcv_u32)gcv_least(is_best ? level : GCV_BINS, GCV_TEAM_WARPS);
  if (scan.bin == 0)
    table[0] = level;
}
#else
typedef struct {
  int levels[GCV_TILES];
} GcvMapper;
#include "tone-map.cuh"

GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  GCV_EACH (c, GCV_TILES)
    mapper->levels[c] = *gcv_survey_table(&a->parameters, a->routine.workspace, c);
}

GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y) {
  return mapper->levels[channel];
}
#endif
