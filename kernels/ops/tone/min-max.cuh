/* Finds the extremes of all channels, and then scales the samples in the type GCV_WORK. */
#define GCV_STRETCH(a) ((GcvStretch *)(a)->routine.workspace)

#if GCV_NUMBER == GCV_PASS_STATS
typedef struct {
  GCV_WIDE least, greatest;
} GcvVisitor;
#include "tile-stats.cuh"

/* NaN never wins a comparison. */
GCV_INLINE void gcv_visit(const GcvArguments *a, GcvVisitor *visitor,
                          gcv_u32 words[][GCV_RUN_WORDS], int counted) {
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (i, GCV_TILE_RUN)
      if (counted >> i & 1) {
        const GCV_WIDE sample = GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE);
        visitor->least = GCV_MIN(visitor->least, sample);
        visitor->greatest = GCV_MAX(visitor->greatest, sample);
      }
}

/* Keys are in the order of their numbers. */
GCV_INLINE gcv_u64 gcv_key_of(gcv_f64 number) {
  const gcv_s64 bits = __double_as_longlong(number);
  return bits < 0 ? ~bits : bits | 1ULL << 63;
}

GCV_INLINE gcv_f64 gcv_number_of(gcv_u64 key) {
  return __longlong_as_double(key >> 63 ? key ^ 1ULL << 63 : ~key);
}

GCV_KERNEL {
  GCV_BEGIN_EARLY(a);
  gcv_await_share(a);
  GcvVisitor visitor = {GCV_HIGHEST, -GCV_HIGHEST - 1};
  gcv_visit_area(a, &visitor, a->parameters.area);
  const gcv_u64 least = gcv_least_of_block(gcv_key_of(visitor.least));
  const gcv_u64 greatest = ~gcv_least_of_block(~gcv_key_of(visitor.greatest));

  /* Both are kept as maxima, which start from 0. */
  gcv_u64 *keys = GCV_STRETCH(a)->keys;
  if (GCV_THREAD == 0) {
    atomicMax(&keys[0], ~least);
    atomicMax(&keys[1], greatest);
  }
  if (gcv_is_last_block(a) && GCV_THREAD == 0) {
    gcv_stretch(gcv_number_of(~keys[0]), gcv_number_of(keys[1]), GCV_TOP, GCV_GIVES_F32,
                GCV_STRETCH(a)->values);
    keys[0] = keys[1] = 0;
  }
}
#else
typedef GcvValues GcvMapper;
#include "tone-map.cuh"

GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  GCV_EACH (i, 2)
    mapper->GCV_WORK[i] = GCV_STRETCH(a)->values[i];
}

GCV_STRETCHING GCV_RESULT gcv_stretched(GcvValues values, GCV_WIDE sample) {
  return GCV_SATURATE(GCV_PASTE(gcv_scale_, GCV_WORK)(&values, GCV_WIDEN(sample), 0, 0));
}

GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y) {
  return gcv_stretched(*mapper, sample);
}
#endif
