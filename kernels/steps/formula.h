/* The steps that only formulas need. Truth is 1, as in C. */
#pragma once

#include "step.h"

#define GCV_FORMULA_STEPS(X)                                                                       \
  X(QUOTIENT, quotient, SINGLE)                                                                    \
  X(REMAINDER, remainder, SINGLE)                                                                  \
  X(IS_LESS, is_less, SINGLE)                                                                      \
  X(IS_AT_MOST, is_at_most, SINGLE)                                                                \
  X(IS_EQUAL, is_equal, SINGLE)                                                                    \
  X(IS_UNEQUAL, is_unequal, SINGLE)                                                                \
  X(BOTH, both, SINGLE)                                                                            \
  X(EITHER, either, SINGLE)                                                                        \
  X(NEGATE, negate, SINGLE)                                                                        \
  X(ABS, abs, SINGLE)                                                                              \
  X(FLOOR, floor, SINGLE)                                                                          \
  X(ROUND, round, SINGLE)                                                                          \
  X(SIN, sin, SINGLE)                                                                              \
  X(COS, cos, SINGLE)                                                                              \
  X(ATAN2, atan2, SINGLE)                                                                          \
  X(CLAMP, clamp, SINGLE)                                                                          \
  X(MIX, mix, SINGLE)                                                                              \
  X(SHIFT_LEFT, shift_left, INTEGER)                                                               \
  X(SHIFT_RIGHT, shift_right, INTEGER)

#define GCV_SINGLE_STEP(name, result)                                                              \
  GCV_STEP(name, f32) {                                                                            \
    return result;                                                                                 \
  }

GCV_SINGLE_STEP(quotient, a / b)
GCV_SINGLE_STEP(remainder, fmodf(a, b))
GCV_SINGLE_STEP(is_less, a < b ? 1.F : 0.F)
GCV_SINGLE_STEP(is_at_most, a <= b ? 1.F : 0.F)
GCV_SINGLE_STEP(is_equal, a == b ? 1.F : 0.F)
GCV_SINGLE_STEP(is_unequal, a != b ? 1.F : 0.F)
GCV_SINGLE_STEP(both, (a != 0) & (b != 0) ? 1.F : 0.F)
GCV_SINGLE_STEP(either, (a != 0) | (b != 0) ? 1.F : 0.F)
GCV_SINGLE_STEP(negate, -a)
GCV_SINGLE_STEP(abs, fabsf(a))
GCV_SINGLE_STEP(floor, floorf(a))
/* Halves go away from zero. The number just below a half keeps those below it from rounding up. */
GCV_SINGLE_STEP(round, truncf(a + copysignf(0.49999997F, a)))
GCV_SINGLE_STEP(sin, sinf(a))
GCV_SINGLE_STEP(cos, cosf(a))
GCV_SINGLE_STEP(atan2, atan2f(a, b))
GCV_SINGLE_STEP(clamp, GCV_MIN(GCV_MAX(a, b), c))
GCV_SINGLE_STEP(mix, a + (b - a) * c)

GCV_STEP(shift_left, s32) {
  return (gcv_u32)b < 32 ? (gcv_s32)((gcv_u32)a << b) : 0;
}

GCV_STEP(shift_right, s32) {
  return a >> ((gcv_u32)b < 32 ? b : 31);
}
