/* The steps between red, green and blue (a, b and c) and the spaces that have a hue. */
#pragma once

#include "step.h"

#define GCV_HUE_STEPS(X)                                                                           \
  X(BYTE_HUE, byte_hue, INTEGER)                                                                   \
  X(BYTE_SATURATION, byte_saturation, INTEGER)                                                     \
  X(HUE, hue, SINGLE)                                                                              \
  X(HSV_SATURATION, hsv_saturation, SINGLE)                                                        \
  X(HLS_LIGHTNESS, hls_lightness, SINGLE)                                                          \
  X(HLS_SATURATION, hls_saturation, SINGLE)                                                        \
  X(FROM_HSV, from_hsv, SINGLE)                                                                    \
  X(FROM_HLS, from_hls, SINGLE)

#define GCV_HSV_BITS 12
#define GCV_F32_EPSILON 1.1920929e-7F

/* Declares the strongest and the weakest of a step's three inputs. */
#define GCV_EXTREMES(type)                                                                         \
  const type high_of_two = GCV_MAX(a, b), low_of_two = GCV_MIN(a, b);                              \
  const type high = GCV_MAX(high_of_two, c), low = GCV_MIN(low_of_two, c)

/* OpenCV's 8-bit division: factor * round(dividend / divisor), less its fractional bits, for a
 * divisor up to 255. With a divisor of 0 the factor must be 0.
 *
 * For the three dividends in use, no quotient comes within 4.5 ulp of a tie. The GPU's quick
 * reciprocal moves it by 2 at most, so it rounds as the exact one does. */
GCV_INLINE gcv_s32 gcv_times_quotient(gcv_s32 factor, gcv_f32 dividend, gcv_s32 divisor) {
  /* Adding 2^23 leaves the rounded quotient in the low bits. */
  const gcv_f32 rounder = 8388608.F;
  union {
    gcv_f32 number;
    gcv_s32 bits;
  } sum;
#ifdef __CUDA_ARCH__
  gcv_f32 reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"((gcv_f32)divisor));
  sum.number = fmaf(dividend, reciprocal, rounder);
#else
  sum.number = dividend / (gcv_f32)divisor + rounder;
#endif
  return (factor * (sum.bits - 0x4B000000) + (1 << (GCV_HSV_BITS - 1))) >> GCV_HSV_BITS;
}

/* Values: s32[0] is the full circle, and f32[1] a sixth of it in fixed point. */
GCV_STEP(byte_hue, s32) {
  GCV_EXTREMES(gcv_s32);
  const gcv_s32 spread = high - low;
  const gcv_s32 near_green = c - a + 2 * spread, near_blue = a - b + 4 * spread;
  const gcv_s32 near_red = b - c, not_red = high == b ? near_green : near_blue;
  const gcv_s32 hue = gcv_times_quotient(high == a ? near_red : not_red, v->f32[1], spread);
  /* The mask changes nothing, but lets the compiler drop the saturation. */
  return (hue < 0 ? hue + v->s32[0] : hue) & 255;
}

GCV_STEP(byte_saturation, s32) {
  GCV_EXTREMES(gcv_s32);
  return gcv_times_quotient(high - low, 255 << GCV_HSV_BITS, high) & 255;
}

/* Values: units in a degree, a guard for the divisor, and the spread up to which hue is 0. */
GCV_STEP(hue, f32) {
  GCV_EXTREMES(gcv_f32);
  const gcv_f32 spread = high - low;
  const gcv_f32 red_lean = b - c, green_lean = c - a, blue_lean = a - b;
  const gcv_f32 other_lean = high == b ? green_lean : blue_lean;
  const gcv_f32 red_angle = b < c ? 360.F : 0.F, other_angle = high == b ? 120.F : 240.F;
  const gcv_f32 degrees = fmaf(high == a ? red_lean : other_lean, 60 / (spread + v->f32[1]),
                               high == a ? red_angle : other_angle);
  const gcv_f32 hue = degrees * v->f32[0];
  return spread > v->f32[2] ? hue : 0;
}

GCV_STEP(hsv_saturation, f32) {
  GCV_EXTREMES(gcv_f32);
  return (high - low) / (fabsf(high) + GCV_F32_EPSILON);
}

/* Values: full scale. */
GCV_STEP(hls_lightness, f32) {
  GCV_EXTREMES(gcv_f32);
  return (high + low) * 0.5F * v->f32[0];
}

/* Values: full scale. */
GCV_STEP(hls_saturation, f32) {
  GCV_EXTREMES(gcv_f32);
  const gcv_f32 spread = high - low, sum = high + low, rest = 2 - sum;
  const gcv_f32 saturation = spread / GCV_MIN(sum, rest) * v->f32[0];
  return spread > GCV_F32_EPSILON ? saturation : 0;
}

/* How far a primary has faded at a hue: 0 within a sixth of the circle from its own hue, 1 beyond
 * two sixths. Values: sixths in a unit of hue, and sixths from the primary round to red. */
GCV_INLINE gcv_f32 gcv_hue_fade(const GcvValues *v, gcv_f32 hue) {
  const gcv_f32 sixths = hue * v->f32[0];
  const gcv_f32 turns = rintf((sixths + v->f32[1]) * (1.F / 6));
  const gcv_f32 beyond = fabsf(sixths + (v->f32[1] - 6 * turns)) - 1;
  const gcv_f32 raised = GCV_MAX(beyond, 0.F);
  return GCV_MIN(raised, 1.F);
}

/* One primary. Values: those of gcv_hue_fade(), then the reciprocal of full scale. */
GCV_STEP(from_hsv, f32) {
  return c * (1 - b * v->f32[2] * gcv_hue_fade(v, a));
}

/* One primary. Values: those of from_hsv, then full scale. */
GCV_STEP(from_hls, f32) {
  const gcv_f32 lightness = b * v->f32[2], saturation = c * v->f32[2];
  const gcv_f32 dark_swing = lightness * saturation, light_swing = saturation - dark_swing;
  const gcv_f32 swing = lightness <= 0.5F ? dark_swing : light_swing;
  return fmaf(swing, 1 - 2 * gcv_hue_fade(v, a), lightness) * v->f32[3];
}
