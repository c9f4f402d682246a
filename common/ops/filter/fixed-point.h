/* Turns a filter's weights into whole numbers, which a GPU's matrix units multiply exactly. */
#pragma once

#include "common/graph/window.h"

/* Changes the window if that pays, and moves no result by more than a fraction of a step. Returns
 * what its sums must be multiplied by. The new taps live as long as the input's graph. */
double gcv_window_use_fixed_point(GcvWindow *window, const GcvNode *input, GcvDepth output);
