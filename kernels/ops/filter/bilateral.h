/* The bilateral filter's parameters and window. */
#pragma once

#include "portable.h"

#define GCV_MAX_BILATERAL 31
#define GCV_BILATERAL_WEIGHTS (GCV_MAX_BILATERAL / 2 + 1)
/* A weight below 2 to the minus this is 0. Products of three then stay clear of denormals. */
#define GCV_FAINTEST_WEIGHT 40

typedef struct {
  /* By distance across, and by distance down. */
  gcv_f64 weights_f64[2][GCV_BILATERAL_WEIGHTS];
  gcv_f32 weights_f32[2][GCV_BILATERAL_WEIGHTS];
  /* A difference in colour of d weighs 2 to the minus (d * sharpness) squared. */
  gcv_f64 sharpness_f64;
  gcv_f32 sharpness_f32;
} GcvBilateral;

/* OpenCV's window is a disc. Subsampled chroma may make it an ellipse. */
GCV_INLINE bool gcv_is_neighbour(int x, int y, int reach_x, int reach_y) {
  return (x != 0 || y != 0) && x * x <= reach_x * reach_x &&
         x * x * reach_y * reach_y + y * y * reach_x * reach_x <=
             reach_x * reach_x * reach_y * reach_y;
}

#define GCV_REAL f32
#define GCV_MATH(name) name##f
#include "bilateral-typed.h"
#define GCV_REAL f64
#define GCV_MATH(name) name
#include "bilateral-typed.h"
