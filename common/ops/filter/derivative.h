/* Sobel's and Scharr's derivatives. */
#pragma once

#include "common/graph/build-window.h"

#define GCV_MAX_DERIVATIVE_WINDOW 31

typedef struct {
  int dx, dy;
  int width, height; /* odd */
  gboolean is_scharr;
} GcvDerivative;

/* The unscaled derivative of a channel, in s32 where that is exact. NULL after refusing. */
const GcvNode *gcv_build_derivative(GcvBuild *build, int channel, const GcvDerivative *derivative);
/* Gives a window with whole taps the cheapest total that is exact enough. */
void gcv_build_choose_total(const GcvBuild *build, GcvWindow *window);
/* node * scale + delta, as an output channel. */
void gcv_build_output_scaled(GcvBuild *build, int channel, const GcvNode *node, double scale,
                             double delta);
