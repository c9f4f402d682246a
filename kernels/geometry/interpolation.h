/* How a sample is made from those around a position. */
#pragma once

typedef enum {
  GCV_INTERPOLATION_LINEAR,
  GCV_INTERPOLATION_NEAREST,
  GCV_INTERPOLATION_CUBIC,
  GCV_INTERPOLATION_AREA,
} GcvInterpolation;
