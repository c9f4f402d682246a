/* Where double precision is slow, this kernel works a map out once and keeps it in the workspace,
 * as planes of words. Each word has a half for either axis: of the first tap, then of the high half
 * of the fraction and of the low, as far as the warp reads them. */
#pragma once

#define GCV_DOUBLES_ARE_FAST GCV_HAS_FAST_DOUBLES(__CUDA_ARCH__ / 10)

typedef struct {
  GcvWarpTaps x, y;
} GcvSource;

GCV_INLINE GcvPoint gcv_biased_source(const GcvArguments *a, gcv_f64 x, gcv_f64 y) {
  const GcvPoint point = {x, y};
  return gcv_map_point(&a->parameters.map, GCV_MAP_KIND, point, GCV_WARP_BIAS);
}

GCV_INLINE GcvSource gcv_compute_source(const GcvArguments *a, int x, int y) {
  const GcvPoint point = gcv_biased_source(a, x, y);
  const GcvSource source = {gcv_warp_far_taps(GCV_TAPS, point.x),
                            gcv_warp_far_taps(GCV_TAPS, point.y)};
  return source;
}

/* Rows hold whole runs. */
GCV_INLINE int gcv_cache_width(const GcvArguments *a) {
  return (a->launch.width + 3) & ~3;
}

GCV_INLINE gcv_u32 *gcv_cache_word(const GcvArguments *a, int plane, int x, int y) {
  return (gcv_u32 *)a->routine.workspace +
         ((gcv_u32)(y * GCV_CACHED_WORDS + plane) * gcv_cache_width(a) + x);
}

GCV_INLINE GcvSource gcv_unpack_source(const gcv_u32 words[3]) {
  const GcvSource source = {{(gcv_s16)words[0], __byte_perm(words[2], words[1], 0x5410)},
                            {(int)words[0] >> 16, __byte_perm(words[2], words[1], 0x7632)}};
  return source;
}

#if GCV_FILLS_CACHE
/* A first tap of 16 bits that reads the same samples. */
GCV_INLINE int gcv_narrow_first(int first, int length) {
  if (GCV_BORDER == GCV_BORDER_CONSTANT || GCV_BORDER == GCV_BORDER_REPLICATE || length == 1)
    return gcv_clamp(first, -GCV_TAPS, length);
  return first % (2 * (length - (GCV_BORDER == GCV_BORDER_REFLECT_101)));
}

GCV_KERNEL {
#if !GCV_DOUBLES_ARE_FAST
  GCV_BEGIN(a);
  const int x = blockIdx.x * GCV_BLOCK_X + threadIdx.x, y = blockIdx.y * GCV_BLOCK_Y + threadIdx.y;
  if (x >= gcv_cache_width(a) || y >= a->launch.height)
    return;
  const GcvSource source = gcv_compute_source(a, x, y);
  const gcv_u32 words[] = {__byte_perm(gcv_narrow_first(source.x.first, a->routine.input_width),
                                       gcv_narrow_first(source.y.first, a->routine.input_height),
                                       0x5410),
                           __byte_perm(source.x.fraction, source.y.fraction, 0x7632),
                           __byte_perm(source.x.fraction, source.y.fraction, 0x5410)};
  GCV_EACH (w, GCV_CACHED_WORDS)
    *gcv_cache_word(a, w, x, y) = words[w];
#endif
}
#endif
