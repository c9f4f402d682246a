/* Where in its input a warp finds each output pixel. This is all in double precision: a float
 * cannot place a pixel of a large frame well enough for 16-bit samples. */
#pragma once

#include "interpolation.h"

typedef enum {
  GCV_MAP_AFFINE,
  GCV_MAP_PERSPECTIVE,
  GCV_MAP_OPERAND,      /* a frame holds it, and the matrix only says how large a box to expect */
  GCV_MAP_PINHOLE,      /* up to five coefficients */
  GCV_MAP_FULL_PINHOLE, /* also rational, thin prism and tilted */
  GCV_MAP_FISHEYE,
  GCV_MAP_RECTIFIED_PINHOLE, /* full */
  GCV_MAP_RECTIFIED_FISHEYE,
} GcvMapKind;

typedef struct {
  gcv_f64 x, y;
} GcvPoint;

typedef struct {
  gcv_f64 m[3][3];
} GcvProjection;

/* A lens has all three parts, and the others only the last. */
typedef struct {
  GcvProjection before;   /* to the plane at distance 1; upper triangular, unless it is rectified */
  gcv_f64 distortion[12]; /* in OpenCV's order */
  GcvProjection after;
  int kind;
} GcvMap;

/* NaN for 0. A GPU takes the steps of its own division, without the branch for rare numbers. */
GCV_INLINE gcv_f64 gcv_reciprocal(gcv_f64 number) {
#ifdef __CUDA_ARCH__
  gcv_f64 guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(number));
  const gcv_f64 error = fma(-number, guess, 1),
                better = fma(guess, fma(error, error, error), guess);
  return fma(better, fma(-number, better, 1), better);
#else
  return number == 0 ? GCV_INFINITY * number : 1 / number;
#endif
}

GCV_INLINE gcv_f64 gcv_cubic(gcv_f64 x, gcv_f64 constant, gcv_f64 first, gcv_f64 second,
                             gcv_f64 third) {
  return fma(fma(fma(third, x, second), x, first), x, constant);
}

/* The tangential terms are factored into the gain and the shifts. */
GCV_INLINE GcvPoint gcv_distort_pinhole(const gcv_f64 *k, bool is_full, GcvPoint p) {
  const gcv_f64 r2 = fma(p.x, p.x, p.y * p.y);
  const gcv_f64 tangential = fma(2 * k[3], p.x, fma(2 * k[2], p.y, is_full ? 0 : 1));
  gcv_f64 gain = gcv_cubic(r2, is_full ? 1 : tangential, k[0], k[1], k[4]), shift_x = k[3],
          shift_y = k[2];
  if (is_full) {
    gain = fma(gain, gcv_reciprocal(gcv_cubic(r2, 1, k[5], k[6], k[7])), tangential);
    shift_x += fma(k[9], r2, k[8]);
    shift_y += fma(k[11], r2, k[10]);
  }
  const GcvPoint distorted = {fma(gain, p.x, shift_x * r2), fma(gain, p.y, shift_y * r2)};
  return distorted;
}

/* atan(r) / r, to 1e-10, and the same on every processor. Halving the angle brings its tangent
 * below 1, where a Chebyshev fit takes over. */
GCV_INLINE gcv_f64 gcv_angle_over_radius(gcv_f64 r2) {
  const gcv_f64 fit[] = {-0.000663395350178083, 0.00473248316363121, -0.0158283191315907,
                         0.0338262123047268,    -0.0539566732841195, 0.0722827784240205,
                         -0.0897417173674361,   0.11091922902427,    -0.142838132456719,
                         0.199999011012901,     -0.333333312908578,  0.999999999929302};
  const gcv_f64 halving = gcv_reciprocal(1 + sqrt(1 + r2)), t2 = r2 * halving * halving;
  gcv_f64 sum = fit[0];
  GCV_UNROLL
  for (int i = 1; i < (int)(sizeof fit / sizeof *fit); i++)
    sum = fma(sum, t2, fit[i]);
  return 2 * halving * sum;
}

GCV_INLINE GcvPoint gcv_distort_fisheye(const gcv_f64 *k, GcvPoint p) {
  const gcv_f64 r2 = fma(p.x, p.x, p.y * p.y), ratio = gcv_angle_over_radius(r2);
  const gcv_f64 a2 = r2 * ratio * ratio;
  const gcv_f64 gain = ratio * gcv_cubic(a2, 1, k[0], k[1], fma(k[3], a2, k[2]));
  const GcvPoint distorted = {gain * p.x, gain * p.y};
  return distorted;
}

GCV_INLINE gcv_f64 gcv_project_row(const gcv_f64 *row, GcvPoint p, gcv_f64 bias) {
  return fma(row[0], p.x, fma(row[1], p.y, row[2] + bias));
}

GCV_INLINE GcvPoint gcv_find_ray(const GcvProjection *before, int kind, GcvPoint p) {
  GcvPoint ray = {gcv_project_row(before->m[0], p, 0), fma(before->m[1][1], p.y, before->m[1][2])};
  if (kind >= GCV_MAP_RECTIFIED_PINHOLE) {
    /* As in OpenCV, a fisheye sees nothing behind it. */
    const gcv_f64 distance = gcv_project_row(before->m[2], p, 0);
    const gcv_f64 scale =
        gcv_reciprocal(kind == GCV_MAP_RECTIFIED_FISHEYE && distance < 0 ? 0 : distance);
    ray.x *= scale;
    ray.y = gcv_project_row(before->m[1], p, 0) * scale;
  }
  return ray;
}

/* Adds the bias to both coordinates. The kind is the map's, as a constant. */
GCV_INLINE GcvPoint gcv_map_point(const GcvMap *map, int kind, GcvPoint p, gcv_f64 bias) {
  const bool is_full = kind == GCV_MAP_FULL_PINHOLE || kind == GCV_MAP_RECTIFIED_PINHOLE;
  if (kind >= GCV_MAP_PINHOLE) {
    const GcvPoint ray = gcv_find_ray(&map->before, kind, p);
    p = kind == GCV_MAP_FISHEYE || kind == GCV_MAP_RECTIFIED_FISHEYE
            ? gcv_distort_fisheye(map->distortion, ray)
            : gcv_distort_pinhole(map->distortion, is_full, ray);
  }
  const gcv_f64(*m)[3] = map->after.m;
  GcvPoint mapped;
  if (kind == GCV_MAP_AFFINE) {
    mapped.x = gcv_project_row(m[0], p, bias);
    mapped.y = gcv_project_row(m[1], p, bias);
  } else if (kind == GCV_MAP_PERSPECTIVE || is_full) {
    const gcv_f64 scale = gcv_reciprocal(gcv_project_row(m[2], p, 0));
    mapped.x = fma(gcv_project_row(m[0], p, 0), scale, bias);
    mapped.y = fma(gcv_project_row(m[1], p, 0), scale, bias);
  } else {
    mapped.x = fma(m[0][0], p.x, m[0][2] + bias);
    mapped.y = fma(m[1][1], p.y, m[1][2] + bias);
  }
  return mapped;
}
