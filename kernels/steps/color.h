/* The steps of colour conversion. */
#pragma once

#include "color-cie.h"
#include "color-hue.h"

#define GCV_COLOR_STEPS(X)                                                                         \
  X(CLAMPED_DOT, clamped_dot, SINGLE)                                                              \
  GCV_HUE_STEPS(X)                                                                                 \
  GCV_CIE_STEPS(X)

/* Values: three weights, an offset, the lowest and the highest result. */
GCV_STEP(clamped_dot, f32) {
  const gcv_f32 sum = fmaf(a, v->f32[0], fmaf(b, v->f32[1], fmaf(c, v->f32[2], v->f32[3])));
  const gcv_f32 raised = GCV_MAX(sum, v->f32[4]);
  return GCV_MIN(raised, v->f32[5]);
}
