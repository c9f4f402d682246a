/* The units in which channels store colours, and changes between them. */
#pragma once

#include "common/color/mix.h"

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
/* The node itself if the levels are equal. */
const GcvNode *gcv_rescale(const GcvNode *node, GcvLevels from, GcvLevels to);
GcvColor gcv_color_rescale(GcvColor color, GcvLevels from, GcvLevels to);
