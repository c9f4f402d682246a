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

GCV_INLINE GcvMapEntry gcv_find_entry(const GcvArguments *a, int x, int y) {
  return GCV_IS_SUBSAMPLED ? gcv_warp_sited_entry(&a->parameters, a->lookups, x, y)
                           : gcv_warp_map_entry(&a->parameters, a->lookups, x, y);
}

GCV_INLINE GcvSource gcv_locate(const GcvArguments *a, int x, int y) {
  return gcv_source_of_entry(gcv_find_entry(a, x, y));
}

GCV_INLINE void gcv_read_entries(const GcvArguments *a, int x, int y, int count,
                                 GcvMapEntry *entries) {
  gcv_u32 words[4 * GCV_RUN];
  gcv_read_run(gcv_lookup_sample(a->lookups, x, y), count * sizeof *entries, words);
  GCV_EACH (i, count) {
    const GcvMapEntry entry = {gcv_get_f32(words, 8 * i), gcv_get_f32(words, 8 * i + 4)};
    entries[i] = gcv_warp_make_absolute(&a->parameters, entry, x + i, y);
  }
}

/* Wide loads serve all but odd layouts and the right edge. */
GCV_INLINE void gcv_locate_run(const GcvArguments *a, int x, int y, GcvSource *sources) {
  const GcvMapAxis *across = &a->parameters.axes.operand[0], *down = &a->parameters.axes.operand[1];
  const GcvLookup *map = a->lookups;
  const int spacing = 1 + GCV_IS_SUBSAMPLED;
  GcvMapEntry entries[GCV_RUN] = {};
  if (((gcv_u64)map->plane.data | map->plane.pitch) % 16 || across->spacing != spacing ||
      (x + GCV_RUN) * spacing > map->width) {
    _Pragma("unroll 1") for (int i = 0; i < GCV_RUN; i++) {
      GCV_EACH (k, GCV_RUN - 1)
        entries[k] = entries[k + 1];
      entries[GCV_RUN - 1] = gcv_find_entry(a, x + i, y);
    }
  } else if (GCV_IS_SUBSAMPLED) {
    GcvMapEntry rows[2][2 * GCV_RUN];
    GCV_EACH (r, 2)
      gcv_read_entries(a, 2 * x, min(gcv_warp_pixel_beside(down, y, r), map->height - 1),
                       2 * GCV_RUN, rows[r]);
    GCV_EACH (i, GCV_RUN) {
      GcvMapEntry around[4];
      GCV_EACH (k, 4)
        around[k] = k % 2 && across->share > 0 ? rows[k / 2][2 * i + 1] : rows[k / 2][2 * i];
      entries[i] = gcv_warp_blend_entries(&a->parameters, around);
    }
  } else {
    gcv_read_entries(a, x, y, GCV_RUN, entries);
  }
  GCV_EACH (i, GCV_RUN)
    sources[i] = gcv_source_of_entry(entries[i]);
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
