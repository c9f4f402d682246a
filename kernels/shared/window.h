/* The arithmetic of windows: borders, folding a sample into a total, and fixed-point rounding. */
#pragma once

#include "portable.h"

/* Numbered as cv::BorderTypes. */
typedef enum {
  GCV_BORDER_CONSTANT = 0,
  GCV_BORDER_REPLICATE = 1,
  GCV_BORDER_REFLECT = 2,
  GCV_BORDER_REFLECT_101 = 4,
} GcvBorder;

/* The index whose sample stands at index, or -1 where the border's constant does. */
GCV_INLINE int gcv_border_index(int border, int index, int length) {
  if (index >= 0 && index < length)
    return index;
  if (border == GCV_BORDER_CONSTANT)
    return -1;
  if (border == GCV_BORDER_REPLICATE || length == 1)
    return index < 0 ? 0 : length - 1;
  const int skipped = border == GCV_BORDER_REFLECT_101;
  do
    index = index < 0 ? skipped - 1 - index : 2 * length - 1 - skipped - index;
  while (index < 0 || index >= length);
  return index;
}

/* gcv_FOLD_TYPE(total, sample, tap). Every back end folds a row from left to right and rows from
 * top to bottom, so real sums agree to the bit. */
GCV_INLINE gcv_s32 gcv_fold_sum_s32(gcv_s32 total, gcv_s32 sample, gcv_s32 tap) {
  return (gcv_s32)((gcv_u32)total + (gcv_u32)sample * (gcv_u32)tap);
}

GCV_INLINE gcv_u64 gcv_fold_sum_u64(gcv_u64 total, gcv_u64 sample, gcv_u64 tap) {
#ifdef __CUDA_ARCH__
  /* One instruction, where the compiler would pick four. */
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(total) : "r"((gcv_u32)sample), "r"((gcv_u32)tap));
  return total;
#else
  return total + (gcv_u64)(gcv_u32)sample * (gcv_u32)tap;
#endif
}

GCV_INLINE gcv_f32 gcv_fold_sum_f32(gcv_f32 total, gcv_f32 sample, gcv_f32 tap) {
  return fmaf(sample, tap, total);
}

GCV_INLINE gcv_f64 gcv_fold_sum_f64(gcv_f64 total, gcv_f64 sample, gcv_f64 tap) {
  return fma(sample, tap, total);
}

/* The result is the top byte. */
GCV_INLINE gcv_u32 gcv_round_to_u8(gcv_s32 total, gcv_u32 multiplier, gcv_u32 offset) {
  return (gcv_u32)total * multiplier + offset;
}

/* Drops 32 fractional bits. */
GCV_INLINE gcv_u16 gcv_round_to_u16_from_u64(gcv_u64 total) {
  return (gcv_u16)((total + 0x80000000U) >> 32);
}

/* Drops 16, of a total that has wrapped past the sign bit. */
GCV_INLINE gcv_u16 gcv_round_to_u16_from_s32(gcv_s32 total) {
  return (gcv_u16)(((gcv_u32)total + 0x8000U) >> 16);
}
