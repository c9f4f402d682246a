/* The steps of colour conversion. */
#pragma once

#include "color-cie.h"
#include "color-curves.h"
#include "color-hue.h"

#define GCV_COLOR_STEPS(X)                                                                         \
  X(CLAMPED_DOT, clamped_dot, SINGLE)                                                              \
  X(OFFSET_DOT, offset_dot, SINGLE)                                                                \
  X(UNIT_DOT, unit_dot, SINGLE)                                                                    \
  GCV_CURVE_STEPS(X)                                                                               \
  GCV_HUE_STEPS(X)                                                                                 \
  GCV_CIE_STEPS(X)

/* Values: three weights and an offset. */
GCV_STEP(offset_dot, f32) {
  return fmaf(a, v->f32[0], fmaf(b, v->f32[1], fmaf(c, v->f32[2], v->f32[3])));
}

GCV_STEP(unit_dot, f32) {
  return gcv_unit(gcv_offset_dot_f32(v, a, b, c));
}

/* Values: those, then the lowest and the highest result. */
GCV_STEP(clamped_dot, f32) {
  const gcv_f32 sum = gcv_offset_dot_f32(v, a, b, c);
  const gcv_f32 raised = GCV_MAX(sum, v->f32[4]);
  return GCV_MIN(raised, v->f32[5]);
}
