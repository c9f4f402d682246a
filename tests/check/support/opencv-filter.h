/* OpenCV's window operations, on one channel. Names are the elements' nicks. */
#pragma once

#include "window.h"

G_BEGIN_DECLS

Mat *opencv_box(const Mat *source, const Window *window);
/* A window of size 0 follows from sigma. */
Mat *opencv_gaussian(const Mat *source, const Window *window, double sigma_x, double sigma_y);

typedef struct {
  Window window;
  gboolean scharr;
  int dx, dy; /* both 0 for the gradient's magnitude */
  double scale, delta;
} OpencvDerivative;

Mat *opencv_sobel(const Mat *source, const OpencvDerivative *derivative, Depth depth);
Mat *opencv_laplacian(const Mat *source, const OpencvDerivative *derivative, Depth depth);
Mat *opencv_filter2d(const Mat *source, const Window *window, const Mat *kernel, double delta,
                     Depth depth);
Mat *opencv_structuring_element(const char *shape, int width, int height);
Mat *opencv_morphology(const Mat *source, const Window *window, const char *op, const Mat *kernel,
                       int iterations);

G_END_DECLS
