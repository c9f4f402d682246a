/* Where in the input a warp's kernel finds a pixel, by one of four ways. Each gives
 * gcv_locate(a, x, y), and gcv_locate_run(a, x, y, sources), whose taps beyond GCV_WARP_REACH are
 * anything outside the frame. */
#pragma once

#include "warp-cache.cuh"

/* The sources are in memory that earlier kernels write. */
#define GCV_LOADS_SOURCES (GCV_READS_OPERAND || (GCV_CACHED_WORDS && !GCV_DOUBLES_ARE_FAST))

#if GCV_READS_OPERAND
GCV_INLINE GcvSource gcv_source_of_entry(GcvMapEntry entry) {
  const GcvSource source = {gcv_warp_single_taps(GCV_TAPS, entry.x),
                            gcv_warp_single_taps(GCV_TAPS, entry.y)};
  return source;
}

GCV_INLINE GcvSource gcv_locate(const GcvArguments *a, int x, int y) {
  return gcv_source_of_entry(GCV_IS_SUBSAMPLED
                                 ? gcv_warp_sited_entry(&a->parameters, a->lookups, x, y)
                                 : gcv_warp_map_entry(&a->parameters, a->lookups, x, y));
}

GCV_INLINE void gcv_locate_run(const GcvArguments *a, int x, int y, GcvSource *sources) {
  const void *run = gcv_lookup_sample(a->lookups, x, y);
  if (GCV_IS_SUBSAMPLED || (gcv_u64)run % 16 || x + GCV_RUN > a->launch.width) {
    GCV_EACH (i, GCV_RUN)
      sources[i] = gcv_locate(a, x + i, y);
    return;
  }
  gcv_u32 words[2 * GCV_RUN];
  gcv_read_run(run, sizeof words, words);
  GCV_EACH (i, GCV_RUN) {
    const GcvMapEntry entry = {gcv_get_f32(words, 8 * i), gcv_get_f32(words, 8 * i + 4)};
    sources[i] = gcv_source_of_entry(gcv_warp_make_absolute(&a->parameters, entry, x + i, y));
  }
}

#elif GCV_DOUBLES_ARE_FAST
GCV_INLINE GcvSource gcv_locate_near(const GcvArguments *a, int x, int y) {
  const GcvPoint point = gcv_biased_source(a, x, y);
  const GcvSource source = {gcv_warp_taps(GCV_TAPS, point.x), gcv_warp_taps(GCV_TAPS, point.y)};
  return source;
}

GCV_INLINE GcvSource gcv_locate(const GcvArguments *a, int x, int y) {
  return GCV_MAP_KIND == GCV_MAP_AFFINE ? gcv_locate_near(a, x, y) : gcv_compute_source(a, x, y);
}

GCV_INLINE void gcv_locate_run(const GcvArguments *a, int x, int y, GcvSource *sources) {
  GCV_EACH (i, GCV_RUN)
    sources[i] = gcv_locate_near(a, x + i, y);
}

#elif GCV_CACHED_WORDS
GCV_INLINE GcvSource gcv_locate(const GcvArguments *a, int x, int y) {
  gcv_u32 words[3] = {};
  GCV_EACH (w, GCV_CACHED_WORDS)
    words[w] = *gcv_cache_word(a, w, min(x, gcv_cache_width(a) - 1), y);
  return gcv_unpack_source(words);
}

GCV_INLINE void gcv_locate_run(const GcvArguments *a, int x, int y, GcvSource *sources) {
  gcv_u32 planes[3][GCV_RUN] = {};
  GCV_EACH (w, GCV_CACHED_WORDS)
    gcv_read_run(gcv_cache_word(a, w, x, y), sizeof planes[w], planes[w]);
  GCV_EACH (i, GCV_RUN) {
    const gcv_u32 words[] = {planes[0][i], planes[1][i], planes[2][i]};
    sources[i] = gcv_unpack_source(words);
  }
}

#else
/* fma() on the bits of a biased coordinate, whose exponent never changes. Ties go to even. */
GCV_INLINE gcv_u64 gcv_fixed_fma(GcvFixed factor, gcv_u32 count, gcv_u64 total) {
  const gcv_u64 tail = (gcv_u64)factor.tail * count + (1U << 31);
  return (total + ((gcv_u64)factor.head * count + (tail >> 32))) & ~(gcv_u64)((gcv_u32)tail == 0);
}

GCV_INLINE GcvWarpTaps gcv_fixed_taps(const GcvFixedRow *row, int x, int y) {
  return gcv_warp_taps_of_bits(
      GCV_TAPS, gcv_fixed_fma(row->per_column, x, gcv_fixed_fma(row->per_row, y, row->origin)));
}

GCV_INLINE GcvSource gcv_locate(const GcvArguments *a, int x, int y) {
  const GcvFixedRow *rows = a->parameters.axes.affine;
  const GcvSource source = {gcv_fixed_taps(&rows[0], x, y), gcv_fixed_taps(&rows[1], x, y)};
  return source;
}

GCV_INLINE void gcv_locate_run(const GcvArguments *a, int x, int y, GcvSource *sources) {
  GCV_EACH (i, GCV_RUN)
    sources[i] = gcv_locate(a, x + i, y);
}
#endif

/* Starts a run's sources on their way, if they are in memory. */
GCV_INLINE void gcv_prefetch_sources(const GcvArguments *a, int x, int y) {
#if GCV_READS_OPERAND
  if (!GCV_IS_SUBSAMPLED)
    gcv_prefetch_line(gcv_lookup_sample(a->lookups, x, y));
#elif GCV_LOADS_SOURCES
  GCV_EACH (w, GCV_CACHED_WORDS)
    gcv_prefetch_line(gcv_cache_word(a, w, x, y));
#endif
}
