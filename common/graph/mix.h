/* What conversions are made of: weighted sums of three channels. */
#pragma once

#include "common/graph/graph.h"

/* The three channels of a colour, all of one size. */
typedef struct {
  const GcvNode *channels[3];
} GcvColor;

/* The sum of weight * (channel - zero), plus offset. Channels of weight 0 may be left out. */
typedef struct {
  double weights[3];
  double zeros[3];
  double offset;
} GcvMix;

/* With weights rounded to that many fractional bits. The result is rounded half up. */
const GcvNode *gcv_mix_fixed(GcvColor color, GcvMix mix, int bits, GcvDepth depth);
/* In single precision, clamped between low and high. */
const GcvNode *gcv_mix_clamped(GcvColor color, GcvMix mix, double low, double high, GcvDepth depth);
/* In single precision. */
const GcvNode *gcv_mix_real(GcvColor color, GcvMix mix, GcvDepth depth);

const GcvNode *gcv_color_step(GcvStep step, GcvDepth work, GcvDepth depth, const GcvValues *values,
                              GcvColor color);
/* A step whose second input is a number. */
const GcvNode *gcv_step_with_number(GcvStep step, GcvDepth depth, const GcvNode *node,
                                    double number);
