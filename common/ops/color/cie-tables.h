/* The constants of sRGB and the CIE spaces, and the tables through which OpenCV converts. */
#pragma once

#include "common/graph/levels.h"

/* Linear light on the way to 8-bit L*a*b*, and the fractional bits of its cube root. */
#define GCV_LAB_LIGHT_ONE (255 * 8)
#define GCV_LAB_ROOT_BITS 15
/* Linear light on the way back to 8-bit RGB. */
#define GCV_ENCODE_BITS 12
/* The spline of the cube root reaches beyond white. */
#define GCV_ROOT_SPLINE_END 1.5

extern const GcvMix gcv_rgb_to_xyz_rows[3], gcv_xyz_to_rgb_rows[3];
extern const double gcv_d65_white[3];
/* 13 times the white point's u' and v'. */
float gcv_luv_white_u(void);
float gcv_luv_white_v(void);

typedef gcv_f32 GcvSpline[GCV_SPLINE_PIECES][4];
typedef gcv_s16 GcvGrid[GCV_GRID_SIDE][GCV_GRID_SIDE][GCV_GRID_SIDE];

typedef struct {
  /* From 8 bits and to them. */
  gcv_s32 byte_to_light[256];
  gcv_s32 light_to_root[GCV_LAB_LIGHT_ONE + 2];
  gcv_u8 light_to_byte[1 << GCV_ENCODE_BITS];
  gcv_s32 lightness_to_y[256], lightness_to_root[256];
  /* Indexed [L*][u*] and [L*][v*]: X is Y times their product. */
  gcv_s32 luv_numerator[256][256], luv_reciprocal[256][256];

  /* Indexed [red][green][blue]. Each channel's 8-bit range spans the fixed-point unit. */
  GcvGrid lab[3], luv[3];

  GcvSpline decode, encode, root;
} GcvCieTables;

/* Computed on first use, and never freed. */
const GcvCieTables *gcv_cie_tables(void);
