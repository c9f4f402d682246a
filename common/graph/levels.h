/* The units in which channels store colours, and changes between them. */
#pragma once

#include "common/graph/mix.h"

/* What the 8-bit forms of u* and v* cover. */
#define GCV_LUV_U_LOW (-134)
#define GCV_LUV_U_RANGE 354
#define GCV_LUV_V_LOW (-140)
#define GCV_LUV_V_RANGE 262

/* How a channel stores a quantity: 0 as zero, and 1 as zero + span. */
typedef struct {
  GcvDepth depth;
  double zero, span;
  gboolean is_limited; /* leaves room below black and above white */
} GcvLevels;

GcvLevels gcv_levels_full(GcvDepth depth);
GcvLevels gcv_levels_of_space(GcvSpace space, GcvDepth depth, int channel);
/* For packed RGB, those of its fields once they are unpacked. */
GcvLevels gcv_levels_of(const GcvFormat *format, int channel);
/* Black and white: as the caps of video say, and else 0 and the depth's full scale. */
GcvLevels gcv_levels_of_tones(const GcvFormat *format, int channel);
/* Y from 0 to 1, or U or V from -0.5 to 0.5, of R, G and B from 0 to 1. */
double gcv_yuv_of_color(const GcvFormat *format, const double rgb[3], int channel);
/* A sample's value in other levels, neither rounded nor clipped. */
double gcv_levels_convert(double value, GcvLevels from, GcvLevels to);
/* The node itself if the levels are equal. */
const GcvNode *gcv_rescale(const GcvNode *node, GcvLevels from, GcvLevels to);
GcvColor gcv_color_rescale(GcvColor color, GcvLevels from, GcvLevels to);
