/* gcv_TO_from_FROM(): rounds to nearest, ties to even, and saturates. NaN becomes integer 0. */
#pragma once

#include "doubles.h"

#ifdef __CUDA_ARCH__
GCV_INLINE gcv_s32 gcv_s32_from_f32(gcv_f32 v) {
  return __float2int_rn(v);
}

#if !GCV_SOFT_DOUBLES
/* Adding 1.5 * 2^52 leaves the rounded number in the low word. The conversion instruction is
 * slower, and CUDA 13.0 merges two of them wrongly where their inputs are picked from constants. */
GCV_INLINE gcv_s32 gcv_s32_from_f64(gcv_f64 v) {
  const gcv_f64 clamped = fmin(fmax(v, -2147483648.), 2147483647.);
  return v == v ? __double2loint(clamped + 6755399441055744.) : 0;
}
#endif
#else
GCV_INLINE gcv_s32 gcv_s32_from_f32(gcv_f32 v) {
  const gcv_f32 number = v == v ? GCV_MAX(v, -2147483648.F) : 0;
  /* No float equals the largest integer, so it cannot be reached by clamping. */
  const gcv_s32 below = (gcv_s32)rintf(GCV_MIN(number, 2147483520.F));
  return number > 2147483520.F ? 2147483647 : below;
}

GCV_INLINE gcv_s32 gcv_s32_from_f64(gcv_f64 v) {
  const gcv_f64 number = v == v ? GCV_MAX(v, -2147483648.) : 0;
  return (gcv_s32)rint(GCV_MIN(number, 2147483647.));
}
#endif

GCV_INLINE gcv_s32 gcv_s32_from_s32(gcv_s32 v) {
  return v;
}

GCV_INLINE gcv_s32 gcv_clamp(gcv_s32 v, gcv_s32 low, gcv_s32 high) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (low == 0) {
    asm("min.relu.s32 %0, %0, %1;" : "+r"(v) : "r"(high));
    __builtin_assume((gcv_u32)v <= (gcv_u32)high);
    return v;
  }
#endif
  const gcv_s32 raised = GCV_MAX(v, low);
  return GCV_MIN(raised, high);
}

#define GCV_NARROW(to, from, low, high)                                                            \
  GCV_INLINE gcv_##to gcv_##to##_from_##from(gcv_##from v) {                                       \
    return (gcv_##to)gcv_clamp(gcv_s32_from_##from(v), low, high);                                 \
  }

#ifdef __CUDA_ARCH__
#define GCV_NARROW_f32 GCV_NARROW
#else
/* Adding 1.5 * 2^23 leaves the rounded number in the low bits, and the bits of larger and smaller
 * numbers above and below those. */
#define GCV_NARROW_f32(to, from, low, high)                                                        \
  GCV_INLINE gcv_##to gcv_##to##_from_f32(gcv_f32 v) {                                             \
    const union {                                                                                  \
      gcv_f32 number;                                                                              \
      gcv_s32 bits;                                                                                \
    } sum = {v + 12582912.F};                                                                      \
    return (gcv_##to)(gcv_clamp(sum.bits, 0x4B400000 + (low), 0x4B400000 + (high)) & -(v == v));   \
  }
#endif
#define GCV_NARROW_s32 GCV_NARROW
#define GCV_NARROW_f64 GCV_NARROW

#define GCV_CAST(to, from)                                                                         \
  GCV_INLINE gcv_##to gcv_##to##_from_##from(gcv_##from v) {                                       \
    return (gcv_##to)v;                                                                            \
  }

/* Arithmetic happens in s32, f32 or f64. The narrow types widen to s32 by themselves. */
#define GCV_CONVERSIONS(from)                                                                      \
  GCV_NARROW_##from(u8, from, 0, 255) GCV_NARROW_##from(s8, from, -128, 127)                       \
      GCV_NARROW_##from(u16, from, 0, 65535) GCV_NARROW_##from(s16, from, -32768, 32767)

GCV_CONVERSIONS(s32)
GCV_CONVERSIONS(f32)
GCV_CONVERSIONS(f64)

GCV_CAST(f32, s32)
GCV_CAST(f32, f32)
GCV_CAST(f64, f64)
#if !GCV_SOFT_DOUBLES
GCV_CAST(f32, f64)
GCV_CAST(f64, s32)
GCV_CAST(f64, f32)
#endif
