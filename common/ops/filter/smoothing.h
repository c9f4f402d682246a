/* Gaussian and box filters, rounded as OpenCV rounds them. */
#pragma once

#include "common/graph/window.h"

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
