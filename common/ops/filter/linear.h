/* Filters that are weighted sums. */
#pragma once

#include "common/graph/build-window.h"
#include "common/graph/window.h"

/* Gaussian and box filters, rounded as OpenCV rounds them. */

/* The size that OpenCV takes for a sigma. */
int gcv_gaussian_size(double sigma, GcvDepth depth);
/* And the reverse. */
double gcv_gaussian_sigma(int size);

/* `placed` gives the extent and the border value. A sigma of 0 follows from the size. */
const GcvNode *gcv_node_gaussian(const GcvNode *node, const GcvWindow *placed, double sigma_x,
                                 double sigma_y);
const GcvNode *gcv_node_box(const GcvNode *node, const GcvWindow *placed);

/* The windows of those nodes. A box with no rounding gives the sum, not the mean. */
GcvWindow gcv_gaussian_window(const GcvNode *node, const GcvWindow *placed, double sigma_x,
                              double sigma_y);
GcvWindow gcv_box_window(const GcvNode *node, const GcvWindow *placed);

/* Sobel's and Scharr's derivatives. */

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

/* Turns a filter's weights into whole numbers, which a GPU's matrix units multiply exactly. */

/* Changes the window if that pays, and moves no result by more than a fraction of a step. Returns
 * what its sums must be multiplied by. The new taps live as long as the input's graph. */
double gcv_window_use_fixed_point(GcvWindow *window, const GcvNode *input, GcvDepth output);
