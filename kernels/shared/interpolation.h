/* How a sample is made from those around a position. */
#pragma once

#include "saturate.h"

/* Numbered as cv::InterpolationFlags. */
typedef enum {
  GCV_INTERPOLATION_NEAREST = 0,
  GCV_INTERPOLATION_LINEAR = 1,
  GCV_INTERPOLATION_CUBIC = 2,
  GCV_INTERPOLATION_AREA = 3,
  GCV_INTERPOLATION_LANCZOS = 4,
  GCV_INTERPOLATION_NEAREST_EXACT = 6,
  GCV_INTERPOLATION_ANTIALIAS = 64, /* Pillow's, clear of OpenCV's flags */
} GcvInterpolation;

/* gcv_weights_TYPE(): those of 2 or 4 taps, for a position that far past the middle of them. Four
 * follow Keys's cubic, with OpenCV's slope of -0.75. */
#define GCV_DEFINE_WEIGHTS(type)                                                                   \
  GCV_INLINE void gcv_weights_##type(int taps, gcv_##type fraction, gcv_##type *weights) {         \
    const gcv_##type rest = 1 - fraction, far = fraction + 1;                                      \
    if (taps == 2) {                                                                               \
      weights[0] = rest;                                                                           \
      weights[1] = fraction;                                                                       \
      return;                                                                                      \
    }                                                                                              \
    weights[0] = ((3.75F - 0.75F * far) * far - 6) * far + 3;                                      \
    weights[1] = (1.25F * fraction - 2.25F) * fraction * fraction + 1;                             \
    weights[2] = (1.25F * rest - 2.25F) * rest * rest + 1;                                         \
    weights[3] = 1 - weights[0] - weights[1] - weights[2];                                         \
  }

GCV_DEFINE_WEIGHTS(f32)
GCV_DEFINE_WEIGHTS(f64)
