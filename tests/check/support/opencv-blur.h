/* OpenCV's filters that are not linear. What it refuses is worked out by the same formula. */
#pragma once

#include "window.h"

G_BEGIN_DECLS

/* On one channel. */
Mat *opencv_median(const Mat *source, const Window *window);
/* On all channels together. A window of size 0 follows from sigma. */
Mat *opencv_bilateral(const Mat *source, const Window *window, double sigma_x, double sigma_y,
                      double sigma_color);

G_END_DECLS
