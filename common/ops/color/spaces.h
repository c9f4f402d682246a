/* OpenCV's conversions between full-range RGB and its other spaces. Each keeps the depth. */
#pragma once

#include "common/graph/levels.h"

typedef GcvColor GcvSpaceConversion(GcvColor color, GcvSpace space);

/* Any depth. */
const GcvNode *gcv_gray_from_rgb(GcvColor rgb);

/* u8, u16 and f32. */
GcvSpaceConversion gcv_xyz_from_rgb, gcv_xyz_to_rgb;
GcvSpaceConversion gcv_differences_from_rgb, gcv_differences_to_rgb; /* ycrcb and yuv */

/* u8 and f32. */
GcvSpaceConversion gcv_hsv_from_rgb, gcv_hls_from_rgb, gcv_hue_to_rgb;
GcvSpaceConversion gcv_lab_from_rgb, gcv_lab_to_rgb;
GcvSpaceConversion gcv_luv_from_rgb, gcv_luv_to_rgb;
