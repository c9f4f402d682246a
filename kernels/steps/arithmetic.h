/* The steps of general arithmetic. */
#pragma once

#include "step.h"

/* X(ID, name, working types): INTEGER is s32, SINGLE is f32, REAL is f32 and f64, ANY is all. */
#define GCV_ARITHMETIC_STEPS(X)                                                                    \
  X(COPY, copy, ANY)                                                                               \
  X(ADD, add, ANY)                                                                                 \
  X(SUBTRACT, subtract, ANY)                                                                       \
  X(ABSDIFF, absdiff, ANY)                                                                         \
  X(MIN, min, ANY)                                                                                 \
  X(MAX, max, ANY)                                                                                 \
  X(AND, bit_and, ANY)                                                                             \
  X(OR, bit_or, ANY)                                                                               \
  X(XOR, bit_xor, ANY)                                                                             \
  X(EQUAL, equal, ANY)                                                                             \
  X(UNEQUAL, unequal, ANY)                                                                         \
  X(LESS, less, ANY)                                                                               \
  X(AT_MOST, at_most, ANY)                                                                         \
  X(CHOOSE, choose, ANY)                                                                           \
  X(ABOVE_ELSE_ZERO, above_else_zero, ANY)                                                         \
  X(ZERO_IF_ABOVE, zero_if_above, ANY)                                                             \
  X(IN_RANGE, in_range, ANY)                                                                       \
  X(BLEND, blend, ANY)                                                                             \
  X(BIN, bin, REAL)                                                                                \
  X(NOT, bit_not, REAL)                                                                            \
  X(SCALE, scale, REAL)                                                                            \
  X(MULTIPLY, multiply, REAL)                                                                      \
  X(DIVIDE, divide, REAL)                                                                          \
  X(DIVIDE_OR_ZERO, divide_or_zero, REAL)                                                          \
  X(WEIGH, weigh, REAL)                                                                            \
  X(EXP, exp, REAL)                                                                                \
  X(LOG, log, REAL)                                                                                \
  X(SQRT, sqrt, REAL)                                                                              \
  X(POW, pow, REAL)                                                                                \
  X(MAGNITUDE, magnitude, REAL)                                                                    \
  X(WHOLE_MAGNITUDE, whole_magnitude, SINGLE)                                                      \
  X(PHASE, phase, REAL)                                                                            \
  X(POLAR_X, polar_x, REAL)                                                                        \
  X(POLAR_Y, polar_y, REAL)                                                                        \
  X(HALF_BITS, half_bits, SINGLE)                                                                  \
  X(DOT, dot, ANY)                                                                                 \
  X(LOOKUP_U8, lookup_u8, INTEGER)                                                                 \
  X(LOOKUP_S32, lookup_s32, INTEGER)

#define GCV_WORK s32
#define GCV_BITS gcv_u32
#define GCV_WRAPPING gcv_u32
#include "arithmetic-typed.h"

#define GCV_WORK f32
#define GCV_BITS gcv_u32
#define GCV_WRAPPING gcv_f32
#define GCV_MATH(function) function##f
#include "arithmetic-typed.h"

#define GCV_WORK f64
#define GCV_BITS gcv_u64
#define GCV_IS_DOUBLE
#define GCV_MATH(function) function
#include "arithmetic-typed.h"

/* The magnitude of two whole numbers. Their squares are never tiny or infinite, so the GPU's square
 * root can do without its branch for those, and still rounds correctly. */
GCV_STEP(whole_magnitude, f32) {
#ifdef __CUDA_ARCH__
  const gcv_f32 square = fmaf(a, a, b * b);
  gcv_f32 reciprocal;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(fmaxf(square, 1)));
  const gcv_f32 root = square * reciprocal;
  return fmaf(fmaf(-root, root, square), 0.5F * reciprocal, root);
#else
  return gcv_magnitude_f32(v, a, b, c);
#endif
}

/* The bits of the nearest f16, as a whole number. */
GCV_STEP(half_bits, f32) {
#ifdef __CUDA_ARCH__
  gcv_u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(a));
  return bits;
#else
  union {
    gcv_f32 number;
    gcv_u32 bits;
  } magnitude = {fabsf(a)};
  /* Drops 13 bits, ties to even, and takes the exponent's bias from 127 to 15. */
  const gcv_s32 normal =
      (gcv_s32)((magnitude.bits + 0xfff + (magnitude.bits >> 13 & 1)) >> 13) - (112 << 10);
  const gcv_f32 bits = magnitude.number < 0x1p-14F ? rintf(magnitude.number * 0x1p24F)
                                                   : (gcv_f32)GCV_MIN(normal, 0x7c00);
  return a != a ? 0x7fff : bits + (copysignf(1, a) < 0 ? 0x8000 : 0);
#endif
}

/* Fixed point: three weights, an offset that includes the rounding, and a shift. The CPU also
 * applies the macro to vectors. */
#define GCV_FIXED_DOT(v, a, b, c)                                                                  \
  (((a) * (v)->s32[0] + (b) * (v)->s32[1] + (c) * (v)->s32[2] + (v)->s32[3]) >> (v)->s32[4])
GCV_STEP(dot, s32) {
#ifdef __CUDA_ARCH__
  /* In this order pixels share their chroma's terms. The compiler would sort the offset last. */
  const gcv_s32 samples[] = {a, b, c};
  gcv_s32 sum = v->s32[3];
  GCV_UNROLL
  for (int i = 2; i >= 0; i--)
    asm("mad.lo.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(samples[i]), "r"(v->s32[i]));
  return sum >> v->s32[4];
#else
  return GCV_FIXED_DOT(v, a, b, c);
#endif
}

/* For samples of up to 16 bits. The bias makes the sum positive, so that the division rounds. */
GCV_STEP(blend, s32) {
  const gcv_s32 bias = 32768;
  return (gcv_s32)((gcv_u32)(a * c + b * (255 - c) + 127 + 255 * bias) / 255) - bias;
}

GCV_STEP(lookup_u8, s32) {
  return ((const gcv_u8 *)v->table)[a];
}

GCV_STEP(lookup_s32, s32) {
  return ((const gcv_s32 *)v->table)[a];
}
