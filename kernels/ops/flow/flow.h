/* Farneback's dense flow (SCIA 2003), with OpenCV's pyramid and borders. A quadratic is fitted
 * around each pixel of both frames. Their differences give two equations for each pixel's motion,
 * which are summed over a window and solved, from the coarsest level to the finest. */
#pragma once

#include "routine.h"
#include "saturate.h"

#define GCV_FLOW_MAX_REACH 31
#define GCV_FLOW_MAX_POLY 7
#define GCV_FLOW_TERMS 5
/* A block's pixels. Rows are padded to whole tiles. */
#define GCV_FLOW_TILE_WIDTH 64
#define GCV_FLOW_TILE_HEIGHT 16

typedef struct __attribute__((aligned(16))) {
  gcv_f32 y, x, yy, xx;
} GcvQuadratic;

/* One level. Its offsets are in bytes. */
typedef struct {
  int width, height, pitch;
  int n_taps, first_tap; /* of the Gaussian that comes before shrinking, in the table */
  int coarse_width, coarse_height, coarse_pitch; /* 0 for the coarsest */
  gcv_f32 steps[2], coarse_steps[2];
  gcv_u64 fits_at; /* in a frame's half of the state: quadratics, and then their terms in xy */
} GcvFlowLevel;

typedef struct {
  GcvFlowLevel level;
  gcv_u64 half_state;
  gcv_u32 signature; /* of what the fits depend on. It starts each half */
  int is_backward, reach, poly;
  int source, is_last; /* for a solve: which of the two sets of equations it reads */
  gcv_f32 growth;
  gcv_f32 weights[GCV_FLOW_MAX_REACH + 1], area_share;
  gcv_f32 powers[3][GCV_FLOW_MAX_POLY + 1]; /* the Gaussian times 1, x and x squared */
  gcv_f32 of_linear, of_mean, of_square, of_product;
  /* In the workspace. */
  gcv_u64 equations_at[2], coarse_at;
} GcvFlow;

#define GCV_FLOW_HEADER 128

typedef struct {
  GcvQuadratic *quadratics;
  gcv_f32 *products;
} GcvFits;

GCV_INLINE gcv_u32 *gcv_flow_half(const GcvFlow *flow, const GcvRoutineMemory *memory,
                                  bool is_new) {
  return (gcv_u32 *)((gcv_u8 *)memory->state + ((memory->age ^ is_new) & 1) * flow->half_state);
}

GCV_INLINE GcvFits gcv_flow_fits(const GcvFlow *flow, const GcvRoutineMemory *memory, bool is_new) {
  GcvQuadratic *quadratics =
      (GcvQuadratic *)((gcv_u8 *)gcv_flow_half(flow, memory, is_new) + flow->level.fits_at);
  const GcvFits fits = {quadratics,
                        (gcv_f32 *)(quadratics + flow->level.pitch * flow->level.height)};
  return fits;
}

GCV_INLINE bool gcv_flow_has_previous(const GcvFlow *flow, const GcvRoutineMemory *memory) {
  return memory->age > 0 && *gcv_flow_half(flow, memory, false) == flow->signature;
}

GCV_INLINE gcv_f32 *gcv_flow_plane(const GcvFlow *flow, const GcvRoutineMemory *memory, int set,
                                   int term) {
  return (gcv_f32 *)((gcv_u8 *)memory->workspace + flow->equations_at[set]) +
         (gcv_u64)term * flow->level.pitch * flow->level.height;
}

/* Before a level has equations, their room holds its picture: shrunk across, and then both ways. */
#define GCV_FLOW_NARROW(flow, memory) gcv_flow_plane(flow, memory, 0, 0)
#define GCV_FLOW_PICTURE(flow, memory) gcv_flow_plane(flow, memory, 1, 0)

GCV_INLINE int gcv_flow_clamp(int position, int length) {
  return gcv_clamp(position, 0, length - 1);
}

/* The first of the two samples that linear scaling mixes. */
GCV_INLINE int gcv_flow_locate(int position, gcv_f32 step, int length, gcv_f32 *fraction) {
  const gcv_f32 place = fmaf((gcv_f32)position + 0.5F, step, -0.5F);
  const gcv_f32 inside = GCV_MIN(GCV_MAX(place, 0.F), (gcv_f32)(length - 1));
  *fraction = inside - floorf(inside);
  return (int)inside;
}

/* Blurring and then scaling, along one axis. `taps` has a 0 at each end. */
GCV_INLINE gcv_f32 gcv_flow_tap(const gcv_f32 *taps, int k, gcv_f32 fraction) {
  return fmaf(fraction, taps[k] - taps[k + 1], taps[k + 1]);
}

GCV_INLINE int gcv_flow_reflect(int position, int length) {
  const int beyond = position - (length - 1);
  return gcv_flow_clamp(beyond > 0     ? length - 1 - beyond
                        : position < 0 ? -position
                                       : position,
                        length);
}

GCV_INLINE gcv_f32 gcv_flow_shrink(const GcvFlowLevel *level, const gcv_f32 *table, int axis,
                                   const gcv_f32 *samples, gcv_s64 step, int length, int position) {
  gcv_f32 fraction, sum = 0;
  const int first =
      gcv_flow_locate(position, level->steps[axis], length, &fraction) - level->n_taps / 2;
  for (int k = 0; k <= level->n_taps; k++)
    sum = fmaf(gcv_flow_tap(table + level->first_tap, k, fraction),
               samples[gcv_flow_reflect(first + k, length) * step], sum);
  return sum;
}

/* A line's sums, weighted by 1, the position and its square. `middle` has `poly` on each side. */
GCV_INLINE void gcv_flow_weigh(const GcvFlow *flow, int poly, const gcv_f32 *middle,
                               gcv_f32 sums[3]) {
  sums[0] = middle[0] * flow->powers[0][0];
  sums[1] = sums[2] = 0;
  GCV_UNROLL_ALWAYS
  for (int k = 1; k <= poly; k++) {
    sums[0] = fmaf(flow->powers[0][k], middle[k] + middle[-k], sums[0]);
    sums[1] = fmaf(flow->powers[1][k], middle[k] - middle[-k], sums[1]);
    sums[2] = fmaf(flow->powers[2][k], middle[k] + middle[-k], sums[2]);
  }
}

/* From three rows of the columns' sums. Returns the term in xy. */
GCV_INLINE gcv_f32 gcv_flow_fit(const GcvFlow *flow, int poly, const gcv_f32 *columns, int pitch,
                                GcvQuadratic *quadratic) {
  gcv_f32 sums[3][3];
  GCV_UNROLL_ALWAYS
  for (int power = 0; power < 3; power++)
    gcv_flow_weigh(flow, poly, columns + power * pitch, sums[power]);
  const gcv_f32 level = sums[0][0] * flow->of_mean;
  const GcvQuadratic fitted = {sums[1][0] * flow->of_linear, sums[0][1] * flow->of_linear,
                               fmaf(sums[2][0], flow->of_square, level),
                               fmaf(sums[0][2], flow->of_square, level)};
  *quadratic = fitted;
  return sums[1][1] * flow->of_product;
}

/* Fits near an edge count for less. */
GCV_INLINE gcv_f32 gcv_flow_trust(int distance) {
  return distance < 2 ? 0.14F : distance < 5 ? 0.4472F : 1.F;
}

GCV_INLINE gcv_f32 gcv_flow_mix(const gcv_f32 weights[4], gcv_f32 a, gcv_f32 b, gcv_f32 c,
                                gcv_f32 d) {
  return fmaf(weights[3], d, fmaf(weights[2], c, fmaf(weights[1], b, weights[0] * a)));
}

/* A pixel's equations, given a guess at its motion: their symmetric matrix, and their right side.
 */
GCV_INLINE void gcv_flow_equate(const GcvFlowLevel *level, GcvFits from, GcvFits to, int x, int y,
                                const gcv_f32 motion[2], gcv_f32 terms[GCV_FLOW_TERMS]) {
  const int width = level->width, height = level->height, pitch = level->pitch;
  const GcvQuadratic own = from.quadratics[y * pitch + x];
  const gcv_f32 own_xy = from.products[y * pitch + x];
  const gcv_f32 across = (gcv_f32)x + motion[0], down = (gcv_f32)y + motion[1];
  GcvQuadratic other = {0, 0, own.yy, own.xx};
  gcv_f32 other_xy = own_xy;
  if (across >= 0 && across < (gcv_f32)(width - 1) && down >= 0 && down < (gcv_f32)(height - 1)) {
    const int at = (int)down * pitch + (int)across;
    const gcv_f32 u = across - floorf(across), v = down - floorf(down);
    const gcv_f32 weights[4] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
    const GcvQuadratic a = to.quadratics[at], b = to.quadratics[at + 1];
    const GcvQuadratic c = to.quadratics[at + pitch], d = to.quadratics[at + pitch + 1];
    other.y = gcv_flow_mix(weights, a.y, b.y, c.y, d.y);
    other.x = gcv_flow_mix(weights, a.x, b.x, c.x, d.x);
    other.yy = gcv_flow_mix(weights, a.yy, b.yy, c.yy, d.yy);
    other.xx = gcv_flow_mix(weights, a.xx, b.xx, c.xx, d.xx);
    const gcv_f32 *xy = to.products + at;
    other_xy = gcv_flow_mix(weights, xy[0], xy[1], xy[pitch], xy[pitch + 1]);
  }
  const gcv_f32 trust = gcv_flow_trust(x) * gcv_flow_trust(width - 1 - x) * gcv_flow_trust(y) *
                        gcv_flow_trust(height - 1 - y);
  const gcv_f32 half = 0.5F * trust, yy = (own.yy + other.yy) * half;
  const gcv_f32 xx = (own.xx + other.xx) * half, xy = (own_xy + other_xy) * (0.5F * half);
  const gcv_f32 dy = fmaf(yy, motion[1], fmaf(xy, motion[0], (own.y - other.y) * half));
  const gcv_f32 dx = fmaf(xy, motion[1], fmaf(xx, motion[0], (own.x - other.x) * half));
  terms[0] = fmaf(yy, yy, xy * xy);
  terms[1] = (yy + xx) * xy;
  terms[2] = fmaf(xx, xx, xy * xy);
  terms[3] = fmaf(yy, dy, xy * dx);
  terms[4] = fmaf(xy, dy, xx * dx);
}

/* a * b - c * d, without the cancellation that would call for doubles. */
GCV_INLINE gcv_f32 gcv_flow_cross(gcv_f32 a, gcv_f32 b, gcv_f32 c, gcv_f32 d) {
  const gcv_f32 product = c * d;
  return fmaf(a, b, -product) - fmaf(c, d, -product);
}

GCV_INLINE void gcv_flow_solve(const GcvFlow *flow, const gcv_f32 sums[GCV_FLOW_TERMS],
                               gcv_f32 motion[2]) {
  gcv_f32 m[GCV_FLOW_TERMS];
  GCV_UNROLL_ALWAYS
  for (int term = 0; term < GCV_FLOW_TERMS; term++)
    m[term] = sums[term] * flow->area_share;
  /* Rounding may take a determinant below 0. */
  const gcv_f32 determinant = gcv_flow_cross(m[0], m[2], m[1], m[1]);
  const gcv_f32 inverse = 1 / (GCV_MAX(determinant, 0.F) + 1e-3F);
  motion[0] = gcv_flow_cross(m[0], m[4], m[1], m[3]) * inverse;
  motion[1] = gcv_flow_cross(m[2], m[3], m[1], m[4]) * inverse;
}

/* The motion that the level before has found, as pairs. */
GCV_INLINE gcv_f32 *gcv_flow_coarse(const GcvFlow *flow, const GcvRoutineMemory *memory) {
  return (gcv_f32 *)((gcv_u8 *)memory->workspace + flow->coarse_at);
}

GCV_INLINE void gcv_flow_guess(const GcvFlow *flow, const gcv_f32 *coarse, int x, int y,
                               gcv_f32 motion[2]) {
  const GcvFlowLevel *level = &flow->level;
  motion[0] = motion[1] = 0;
  if (level->coarse_width == 0)
    return;
  gcv_f32 u, v;
  const int left = gcv_flow_locate(x, level->coarse_steps[0], level->coarse_width, &u);
  const int top = gcv_flow_locate(y, level->coarse_steps[1], level->coarse_height, &v);
  const gcv_f32 weights[4] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
  const int right = u > 0 ? 2 : 0, below = v > 0 ? 2 * level->coarse_pitch : 0;
  GCV_UNROLL_ALWAYS
  for (int axis = 0; axis < 2; axis++) {
    const gcv_f32 *at = coarse + 2 * (top * level->coarse_pitch + left) + axis;
    motion[axis] =
        flow->growth * gcv_flow_mix(weights, at[0], at[right], at[below], at[below + right]);
  }
}
