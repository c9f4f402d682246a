/* The conversions that convert.c chooses among. */
#pragma once

#include "common/graph/build.h"
#include "common/graph/levels.h"
#include "common/graph/mix.h"
#include "common/ops/color/color.h"

/* OpenCV's conversions between full-range RGB and its other spaces. Each keeps the depth. */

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

/* YUV video formats, with the matrix, range and chroma sites of their caps. */

/* Gives full-range RGB at a depth. */
GcvColor gcv_yuv_to_rgb(const GcvImage *in, GcvDepth depth, GcvChromaFilter filter);
/* Gives f32 RGB, times a gain, from 0 to 1. */
GcvColor gcv_yuv_to_unit_rgb(const GcvImage *in, double gain, GcvChromaFilter filter);
/* Takes full-range RGB at any depth. */
void gcv_yuv_from_rgb(GcvColor rgb, GcvImage *out, GcvChromaFilter filter);
void gcv_yuv_from_yuv(const GcvImage *in, GcvImage *out, GcvChromaFilter filter);

/* Between transfer functions and primaries. */

/* The highest signal that counts: that of the stream's peak luminance, for PQ. */
double gcv_light_top_signal(const GcvFormat *from, const GcvFormat *to);
/* Takes f32 R'G'B' from 0 to 1 as shares of that signal, and gives f32 R'G'B'. */
GcvColor gcv_light_convert(GcvColor signal, const GcvFormat *from, const GcvFormat *to);

/* Bayer mosaics to colours, with the results of OpenCV's bilinear cvtColor(). */

/* Both take u8, u16 or f32, and keep the depth and the units. */
GcvColor gcv_demosaic(const GcvImage *mosaic);
const GcvNode *gcv_demosaic_to_gray(const GcvImage *mosaic);

/* For the routine. */
void gcv_demosaic_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);
