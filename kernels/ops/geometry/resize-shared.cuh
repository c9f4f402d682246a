/* What both kinds of resize kernel share. */
#pragma once

#include "pixels.cuh"

#if GCV_METHOD == GCV_RESIZE_COPY
typedef GCV_RESULT GcvTotal;
#elif GCV_METHOD == GCV_RESIZE_BYTES
typedef gcv_s32 GcvTotal;
#else
typedef GcvReal GcvTotal;
#endif

GCV_INLINE const GcvResizeEntry *gcv_entries(const GcvArguments *a, int offset) {
  return (const GcvResizeEntry *)a->routine.table + offset;
}

/* Integers have no NaN to guard against. */
GCV_INLINE GcvReal gcv_add_tap(int tap, GcvReal total, GcvReal sample, gcv_f32 weight) {
  return GCV_OF_REAL(gcv_resize_add)(GCV_IS_REAL ? GCV_METHOD : GCV_RESIZE_REALS, tap, total,
                                     sample, weight);
}

GCV_INLINE GcvReal gcv_add_across(int tap, GcvReal total, const gcv_u32 *words, int at,
                                  gcv_f32 weight) {
  if (!GCV_IS_UNSIGNED)
    return gcv_add_tap(tap, total, gcv_real_at(words, at), weight);
  /* The product, rounded once, with no instruction spent on the conversion's bias. */
  const gcv_f32 biased = gcv_get_biased(words, at, GCV_SAMPLE_SIZE);
  return gcv_add_tap(tap, total, fmaf(biased, weight, -GCV_FLOAT_BIAS * weight), 1);
}

/* A mean of bytes needs no saturating, and a bias rounds it into the low byte of a float. */
GCV_INLINE GCV_RESULT gcv_result_of_total(const GcvArguments *a, GcvReal total) {
  if (GCV_IS_UNSIGNED && GCV_SAMPLE_SIZE == 1)
    return __float_as_int(fmaf(total, a->parameters.scale, a->parameters.bias) + GCV_FLOAT_BIAS);
  return GCV_FROM_REAL(GCV_OF_REAL(gcv_resize_finish)(&a->parameters, GCV_RESIZE_MEAN, total));
}

GCV_INLINE void gcv_emit_padded(const GcvArguments *a, int x, int y, GcvExchange *exchange) {
  GCV_EACH (i, GCV_HAS_PADDING ? GCV_RUN : 0) {
    const bool is_inside =
        gcv_resize_reaches(&a->parameters.x, x + i) & gcv_resize_reaches(&a->parameters.y, y);
    GCV_EACH (c, GCV_TILES)
      exchange->results[c][i] = is_inside ? exchange->results[c][i] : gcv_border_result(a, c);
  }
  gcv_emit(a, x, y, exchange);
}
