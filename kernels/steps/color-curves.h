/* The steps of transfer functions, tone mapping and grading. They use no function of a maths
 * library, since those differ between the back ends. */
#pragma once

#include "step.h"

#define GCV_CURVE_STEPS(X)                                                                         \
  X(CUBIC_KNEE, cubic_knee, SINGLE)                                                                \
  X(QUINTIC_KNEE, quintic_knee, SINGLE)                                                            \
  X(SQUARED_QUINTIC, squared_quintic, SINGLE)                                                      \
  X(PRODUCT, product, SINGLE)                                                                      \
  X(OCTAVE_LINES, octave_lines, SINGLE)                                                            \
  X(UNIT_CROSSTALK, unit_crosstalk, SINGLE)                                                        \
  X(CURVE, curve, SINGLE)                                                                          \
  X(LATTICE_RED, lattice_red, SINGLE)                                                              \
  X(LATTICE_GREEN, lattice_green, SINGLE)                                                          \
  X(LATTICE_BLUE, lattice_blue, SINGLE)

/* For numbers that are not NaN, in the form that is one instruction. */
#ifdef __CUDA_ARCH__
#define gcv_larger fmaxf
#define gcv_smaller fminf
#else
#define gcv_larger GCV_MAX
#define gcv_smaller GCV_MIN
#endif

/* Clamps to 0 to 1, which costs a GPU nothing. NaN and -0 become 0. */
GCV_INLINE gcv_f32 gcv_unit(gcv_f32 x) {
#ifdef __CUDA_ARCH__
  return __saturatef(x);
#else
  const gcv_f32 raised = x > 0 ? x : 0;
  return raised < 1 ? raised : 1;
#endif
}

/* Tables are read-only, and start on 16 bytes. */
GCV_INLINE gcv_f32 gcv_read_f32(const gcv_f32 *table, gcv_s32 index) {
#ifdef __CUDA_ARCH__
  return __ldg(table + (gcv_u32)index);
#else
  return table[index];
#endif
}

/* One of four numbers that a GPU loads together, even for several steps. */
GCV_INLINE gcv_f32 gcv_read_of_four(const gcv_f32 *table, gcv_s32 index, int which) {
#ifdef __CUDA_ARCH__
  const float4 four = __ldg((const float4 *)table + (gcv_u32)index);
  return which == 0 ? four.x : which == 1 ? four.y : which == 2 ? four.z : four.w;
#else
  return table[4 * index + which];
#endif
}

/* Bends the line y = x from a knee on, where t runs from 0 to 1. Values: the scale and offset that
 * give t, then the coefficients from that of t squared up. */
GCV_STEP(cubic_knee, f32) {
  const gcv_f32 t = gcv_unit(fmaf(a, v->f32[0], v->f32[1]));
  return fmaf(t * t, fmaf(t, v->f32[3], v->f32[2]), a);
}

GCV_STEP(quintic_knee, f32) {
  const gcv_f32 t = gcv_unit(fmaf(a, v->f32[0], v->f32[1]));
  return fmaf(t * t, fmaf(t, fmaf(t, fmaf(t, v->f32[5], v->f32[4]), v->f32[3]), v->f32[2]), a);
}

/* Values: the coefficients from that of a up. */
GCV_STEP(squared_quintic, f32) {
  const gcv_f32 *k = v->f32;
  const gcv_f32 root = a * fmaf(a, fmaf(a, fmaf(a, fmaf(a, k[4], k[3]), k[2]), k[1]), k[0]);
  return root * root;
}

GCV_STEP(product, f32) {
  return a * b;
}

/* Values: the weights of b and c. */
GCV_STEP(unit_crosstalk, f32) {
  return gcv_unit(fmaf(c, v->f32[1], fmaf(b, v->f32[0], a)));
}

/* A function from +0 to 1, in straight pieces that shrink towards 0: the top bits of a number pick
 * its piece. Table: a slope and an intercept for each. */
#define GCV_OCTAVE_PIECE_BITS 4
GCV_STEP(octave_lines, f32) {
  const union {
    gcv_f32 number;
    gcv_u32 bits;
  } x = {a};
  const gcv_s32 piece = (gcv_s32)(x.bits >> (23 - GCV_OCTAVE_PIECE_BITS));
#ifdef __CUDA_ARCH__
  const float2 line = __ldg((const float2 *)v->table + (gcv_u32)piece);
  return fmaf(a, line.x, line.y);
#else
  const gcv_f32(*lines)[2] = (const gcv_f32(*)[2])v->table;
  return fmaf(a, lines[piece][0], lines[piece][1]);
#endif
}

/* Interpolates linearly from 0 to 1. Table: the number of pieces, the samples, and the last one
 * again. */
GCV_STEP(curve, f32) {
  const gcv_f32 *table = (const gcv_f32 *)v->table;
  const gcv_f32 place = gcv_unit(a) * gcv_read_f32(table, 0);
  const gcv_s32 piece = (gcv_s32)place;
  const gcv_f32 from = gcv_read_f32(table + 1, piece), to = gcv_read_f32(table + 2, piece);
  return fmaf(place - (gcv_f32)piece, to - from, from);
}

/* Interpolates tetrahedrally in the unit cube. Table: four numbers that start with the cells along
 * a side, then red, green, blue and a spare for each point, with red changing fastest. */
GCV_INLINE gcv_f32 gcv_lattice(const gcv_f32 *table, gcv_f32 r, gcv_f32 g, gcv_f32 b, int channel) {
  const gcv_f32 cells = gcv_read_f32(table, 0);
  const gcv_s32 last = (gcv_s32)cells - 1, row = last + 2, layer = row * row;
  r = gcv_unit(r) * cells, g = gcv_unit(g) * cells, b = gcv_unit(b) * cells;
  const gcv_s32 x = GCV_MIN((gcv_s32)r, last), y = GCV_MIN((gcv_s32)g, last);
  const gcv_s32 z = GCV_MIN((gcv_s32)b, last);
  r -= (gcv_f32)x, g -= (gcv_f32)y, b -= (gcv_f32)z;

  /* The path from the cell's first corner to its last takes the axes by falling fraction. */
  const gcv_f32 upper = gcv_larger(r, g), lower = gcv_smaller(r, g);
  const gcv_f32 most = gcv_larger(upper, b), least = gcv_smaller(lower, b);
  const gcv_f32 middle = gcv_larger(lower, gcv_smaller(upper, b));
  const gcv_s32 upper_step = g > r ? row : 1, lower_step = g > r ? 1 : row;
  const gcv_s32 first = 1 + x + y * row + z * layer, fourth = first + 1 + row + layer;
  const gcv_s32 second = first + (b > upper ? layer : upper_step);
  const gcv_s32 third = fourth - (b < lower ? layer : lower_step);
  gcv_f32 sum = (1 - most) * gcv_read_of_four(table, first, channel);
  sum = fmaf(most - middle, gcv_read_of_four(table, second, channel), sum);
  sum = fmaf(middle - least, gcv_read_of_four(table, third, channel), sum);
  return fmaf(least, gcv_read_of_four(table, fourth, channel), sum);
}

GCV_STEP(lattice_red, f32) {
  return gcv_lattice((const gcv_f32 *)v->table, a, b, c, 0);
}

GCV_STEP(lattice_green, f32) {
  return gcv_lattice((const gcv_f32 *)v->table, a, b, c, 1);
}

GCV_STEP(lattice_blue, f32) {
  return gcv_lattice((const gcv_f32 *)v->table, a, b, c, 2);
}
