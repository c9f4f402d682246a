/* The steps of CIE L*a*b* and L*u*v*. */
#pragma once

#include "step.h"

#define GCV_CIE_STEPS(X)                                                                           \
  X(GRID, grid, INTEGER)                                                                           \
  X(SPLINE, spline, SINGLE)                                                                        \
  X(CIE_CUBE, cie_cube, SINGLE)                                                                    \
  X(FIXED_CIE_CUBE, fixed_cie_cube, INTEGER)                                                       \
  X(FIXED_LUV_X, fixed_luv_x, INTEGER)                                                             \
  X(FIXED_LUV_Z, fixed_luv_z, INTEGER)

/* The fixed point of OpenCV's integer paths. */
#define GCV_CIE_BITS 14
#define GCV_CIE_ONE (1 << GCV_CIE_BITS)

#define GCV_GRID_CELLS 32
#define GCV_GRID_SIDE (GCV_GRID_CELLS + 1)
#define GCV_SPLINE_PIECES 1024

typedef struct {
  gcv_s32 cell, sixteenths;
} GcvGridPlace;

GCV_INLINE GcvGridPlace gcv_grid_place(gcv_s32 coordinate) {
  const gcv_s32 raised = GCV_MAX(coordinate, 0);
  const gcv_s32 fine = GCV_MIN(raised, GCV_CIE_ONE) >> 5;
  const gcv_s32 cell = GCV_MIN(fine >> 4, GCV_GRID_CELLS - 1);
  const GcvGridPlace place = {cell, fine - 16 * cell};
  return place;
}

GCV_INLINE gcv_s32 gcv_grid_blend(gcv_s32 from, gcv_s32 to, GcvGridPlace place) {
  return 16 * from + (to - from) * place.sixteenths;
}

GCV_INLINE gcv_s32 gcv_grid_face(const gcv_s16 *grid, gcv_s32 corner, GcvGridPlace row,
                                 GcvGridPlace column) {
  const gcv_s32 below = corner + GCV_GRID_SIDE;
  return gcv_grid_blend(gcv_grid_blend(grid[corner], grid[corner + 1], column),
                        gcv_grid_blend(grid[below], grid[below + 1], column), row);
}

/* Trilinear interpolation at fixed-point coordinates. Table: a cube of s16, indexed [a][b][c]. */
GCV_STEP(grid, s32) {
  const gcv_s16 *grid = (const gcv_s16 *)v->table;
  const GcvGridPlace layer = gcv_grid_place(a), row = gcv_grid_place(b), column = gcv_grid_place(c);
  const gcv_s32 corner = (layer.cell * GCV_GRID_SIDE + row.cell) * GCV_GRID_SIDE + column.cell;
  const gcv_s32 front = gcv_grid_face(grid, corner, row, column);
  const gcv_s32 back = gcv_grid_face(grid, corner + GCV_GRID_SIDE * GCV_GRID_SIDE, row, column);
  return (gcv_grid_blend(front, back, layer) + 2048) >> 12;
}

/* Table: four f32 coefficients for each piece of length 1, from the constant up. */
GCV_STEP(spline, f32) {
  const gcv_f32 *terms = (const gcv_f32 *)v->table;
  const gcv_f32 raised = a > 0 ? a : 0;
  const gcv_s32 piece = (gcv_s32)GCV_MIN(raised, GCV_SPLINE_PIECES - 1.F);
  const gcv_s32 at = 4 * piece;
  const gcv_f32 x = a - (gcv_f32)piece;
  return fmaf(fmaf(fmaf(terms[at + 3], x, terms[at + 2]), x, terms[at + 1]), x, terms[at]);
}

/* Undoes CIE's cube root, which turns into a straight line near black. */
GCV_STEP(cie_cube, f32) {
  const gcv_f32 line = (a - 16.F / 116) * (108.F / 841), cube = a * a * a;
  return a <= 6.F / 29 ? line : cube;
}

GCV_STEP(fixed_cie_cube, s32) {
  const gcv_s32 line = a * 108 / 841 - GCV_CIE_ONE * 16 / 116 * 108 / 841;
  const gcv_s32 cube = (a * a >> GCV_CIE_BITS) * a >> GCV_CIE_BITS;
  return a <= 3390 ? line : cube;
}

GCV_INLINE gcv_s32 gcv_fixed_tristimulus(gcv_s64 value) {
  const gcv_s64 raised = GCV_MAX(value, 0);
  return (gcv_s32)GCV_MIN(raised, 2 * GCV_CIE_ONE);
}

/* X from Y, a numerator, and the reciprocal of its denominator. */
GCV_STEP(fixed_luv_x, s32) {
  return gcv_fixed_tristimulus(a * ((gcv_s64)b * c >> GCV_CIE_BITS) >> GCV_CIE_BITS);
}

/* Z likewise, but from a numerator that is 255 times too large. */
GCV_STEP(fixed_luv_z, s32) {
  const gcv_s64 ratio = ((gcv_s64)b * c >> GCV_CIE_BITS) - (gcv_s64)5 * 255 * GCV_CIE_ONE;
  const gcv_s64 z = a * ratio >> GCV_CIE_BITS;
  return gcv_fixed_tristimulus((z >> 8) + (z >> 16));
}
