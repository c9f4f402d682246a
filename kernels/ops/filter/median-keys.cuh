/* Between samples and the integers by which a median orders them. */
#pragma once

#include "median.h"

#define GCV_IS_SIGNED ((GCV_TILE_SAMPLE)-1 < 0)

/* gcv_key_of_TYPE() and gcv_TYPE_of_key(), for the widened types. */
GCV_INLINE gcv_s32 gcv_key_of_gcv_s32(gcv_s32 sample) {
  return sample;
}

GCV_INLINE gcv_s32 gcv_key_of_gcv_f32(gcv_f32 sample) {
  return gcv_order_32(__float_as_int(sample));
}

GCV_INLINE gcv_s64 gcv_key_of_gcv_f64(gcv_f64 sample) {
  return gcv_order_64(__double_as_longlong(sample));
}

GCV_INLINE gcv_s32 gcv_s32_of_key(gcv_s32 key) {
  return key;
}

GCV_INLINE gcv_f32 gcv_f32_of_key(gcv_s32 key) {
  return __int_as_float(gcv_order_32(key));
}

GCV_INLINE gcv_f64 gcv_f64_of_key(gcv_s64 key) {
  return __longlong_as_double(gcv_order_64(key));
}

#define gcv_key_of GCV_PASTE(gcv_key_of_, GCV_RESULT)
#define gcv_result_of_key GCV_PASTE(GCV_RESULT, _of_key)
